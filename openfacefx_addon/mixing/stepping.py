"""Blender's own evaluation, one frame at a time, for what the numpy model cannot follow."""

import math
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.curve import Floats
from ..scene import tweak
from ..scene.character import Character
from ..scene.strips import layer_of, tracks_of


def set_for_now(stack: ExitStack, owner: Any, **values: Any) -> None:
    """Set properties until `stack` closes."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)


@contextmanager
def stepping(character: Character, silent: Container[str | None]) -> Iterator[ExitStack]:
    """A scene in which `frame_set` shows the character in full; afterwards it is as it was."""
    scene = character.scene
    with ExitStack() as stack:
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        stack.enter_context(tweak.suspended(character))
        set_for_now(stack, scene.render, frame_map_old=100, frame_map_new=100)
        for obj in character.objects:
            # Blender does not evaluate a disabled object, or one in a disabled collection.
            if not obj.visible_get() and not obj.library:
                set_for_now(stack, obj, hide_viewport=False)
                if obj.name not in scene.collection.objects:
                    scene.collection.objects.link(obj)
                    stack.callback(scene.collection.objects.unlink, obj)
        for track in (track for host in character.hosts for track in tracks_of(host)):
            for strip in (strip for strip in track.strips if layer_of(strip) in silent):
                set_for_now(stack, strip, mute=True)
        yield stack


def each_frame(character: Character, frames: Floats, read: Callable[[Any], Any]) -> Floats:
    """What `read` finds in the dependency graph at each frame. Call inside `stepping`."""
    rows = []
    for frame in frames.tolist():
        character.scene.frame_set(math.floor(frame), subframe=frame % 1)
        rows.append(read(bpy.context.evaluated_depsgraph_get()))
    return np.array(rows, np.float64)
