"""Where lines lie on the timeline: place, move and resize them."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...core import TrackError
from ..scene import timeline
from ..scene.character import Character
from ..scene.strips import (
    actions_of,
    layer_of,
    move_strip,
    own_actions,
    strips_by_layer,
    strips_of_line,
    tracks_of,
)
from ..scene.weights import weight_checksum
from .plan import LAST_FRAME, Plan


def check_room(start: float, frames: float) -> None:
    if abs(start) > LAST_FRAME or start + frames > LAST_FRAME:
        raise TrackError(
            f"the line would end on frame {start + frames:,.0f}, and Blender stops at {LAST_FRAME:,}"
        )


def end_to_end(plans: Sequence[Plan]) -> list[int]:
    """The frame on which each take starts, from 0."""
    starts = [0]
    for first, second in pairwise(plans):
        # Strips on different tracks both play on a frame that they share, which would double a held shape.
        names, targets = (
            {each.name for each in first.layers},
            {t for each in first.layers for t in each.targets},
        )
        doubles = any(
            curve.sample(np.zeros(1))[0]
            for each in second.layers
            if each.name not in names
            for target, curve in each.targets.items()
            if target in targets
        )
        starts.append(starts[-1] + first.frames + doubles)
    return starts


def check_ungrouped(character: Character, lines: Iterable[Any]) -> None:
    """Scripts cannot move or remove the strips inside a meta strip."""
    names = {layer.uid: line.name for line in lines for layer in line.layers}
    strips = (strip for host in character.hosts for track in tracks_of(host) for strip in track.strips)
    groups = [strip for strip in strips if strip.type == "META"]
    for group in groups:
        groups += [inner for inner in group.strips if inner.type == "META"]
        if name := next(filter(None, (names.get(layer_of(inner)) for inner in group.strips)), None):
            raise TrackError(
                f"strips of {name} are inside a meta strip. Select it in the NLA editor "
                "and use Strip > Remove Meta first"
            )


def line_range(character: Character, line: Any) -> tuple[float, float]:
    strips = [placed.strip for placed in strips_of_line(character, line)]
    if not strips:
        raise TrackError(f"the strips of {line.name} have been deleted. Remove the line and import it again")
    return min(strip.frame_start for strip in strips), max(strip.frame_end for strip in strips)


def grow_scene(character: Character, line: Any) -> None:
    end = math.ceil(line_range(character, line)[1])
    if end > character.scene.frame_end:
        character.scene.frame_end = end


def move_line(character: Character, line: Any, offset: int) -> None:
    before = strips_by_layer(character)
    as_imported = [
        each for each in line.layers if each.weight_checksum == weight_checksum(before.get(each.uid, ()))
    ]
    # The leading strip goes first, so that the halves of a split strip do not run into each other.
    for placed in sorted(strips_of_line(character, line), key=lambda each: -offset * each.strip.frame_start):
        move_strip(placed, offset)
    after = strips_by_layer(character)
    for layer in as_imported:
        layer.weight_checksum = weight_checksum(after.get(layer.uid, ()))
    timeline.separate(character.scene, line)
    timeline.move(character.scene, line, offset)
    grow_scene(character, line)


def resize_layer(character: Character, layer: Any, frames: int) -> None:
    """Set the length of its actions, and of the strips that play them to the end."""
    for action in own_actions(strips_by_layer(character).get(layer.uid, [])):
        old_end, action.frame_end = action.frame_end, frames
        for placed in strips_by_layer(character)[layer.uid]:
            if placed.strip.action == action and placed.strip.action_frame_end == old_end != frames:
                move_strip(placed, 0, max(frames, placed.strip.action_frame_start + 1))


def fit_keys(character: Character) -> None:
    """Lengthen the layers that have keys past their end, where they would not play."""
    strips = strips_by_layer(character)
    for line, layer in [(each, own) for each in character.data.lines for own in each.layers]:
        for action in actions_of(strips.get(layer.uid, [])):
            if (last := math.ceil(action.curve_frame_range[1] - 1e-2)) > action.frame_end:
                resize_layer(character, layer, last)
                grow_scene(character, line)
