"""NLA tweak mode, in which a strip's keys can be edited."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .character import Character
from .strips import Placed, own_actions, tracks_of


@contextmanager
def _nla_editor() -> Iterator[Any]:
    """Borrow an area: only the NLA editor's operators keep upper layers playing and set the scene's flag."""
    context: Any = bpy.context
    window = context.window or context.window_manager.windows[0]
    area = min(
        window.screen.areas, key=lambda area: (area.type != "NLA_EDITOR", area.type != "DOPESHEET_EDITOR")
    )
    kind, area.ui_type = area.ui_type, "NLA_EDITOR"
    filters = area.spaces.active.dopesheet
    shown = filters.show_only_selected, filters.show_hidden
    filters.show_only_selected, filters.show_hidden = False, True
    try:
        with context.temp_override(window=window, area=area, region=area.regions[-1]):
            yield filters
    finally:
        filters.show_only_selected, filters.show_hidden = shown
        area.ui_type = kind


def tweaked(character: Character) -> list[Any]:
    animations = (host.animation_data for host in character.hosts)
    return [animation for animation in animations if animation and animation.use_tweak_mode]


def is_open(placed: Placed) -> bool:
    animation = placed.host.animation_data
    return bool(animation.use_tweak_mode and animation.action == placed.strip.action)


def leave(character: Character) -> None:
    opened = tweaked(character)
    if character.scene.is_nla_tweakmode:
        with _nla_editor():
            bpy.ops.nla.tweakmode_exit()
    for animation in opened:
        animation.use_tweak_mode = False
        animation.action = animation.action  # has Blender notice that the body's action is back


def enter(character: Character, strips: list[Placed]) -> None:
    """Open a layer's first strip on each host, so that keys go to the layer whichever mesh is keyed."""
    action = own_actions(strips)[0]
    opened = {each.host: each for each in reversed(strips) if each.strip.action == action}
    # The animation editors list selected objects only, and start with their shape keys folded away.
    for mesh in character.meshes:
        if mesh.data.shape_keys == strips[0].host and mesh.visible_get():
            mesh.select_set(True)
    with _nla_editor() as filters:
        filters.show_only_selected = True
        bpy.ops.anim.channels_expand()
        filters.show_only_selected = False
        bpy.ops.nla.select_all(action="DESELECT")
        for host in character.hosts:
            for track in tracks_of(host):
                track.select = False
        for host, track, strip in opened.values():
            host.animation_data.nla_tracks.active = track
            track.select = strip.select = True
        bpy.ops.nla.tweakmode_enter(use_upper_stack_evaluation=True)
    for animation in tweaked(character):
        if animation.id_data not in opened:
            animation.use_tweak_mode = False


@contextmanager
def suspended(character: Character) -> Iterator[None]:
    """The whole stack plays meanwhile, and the artist finds tweak mode as they left it."""
    animations = tweaked(character)
    for animation in animations:
        animation.use_tweak_mode = False
    try:
        yield
    finally:
        for animation in animations:
            animation.use_tweak_mode = True
