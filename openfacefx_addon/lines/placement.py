"""Where lines lie on the timeline: move and remove them."""

import math
from typing import Any

from ...core import TrackError
from ..scene import timeline
from ..scene.character import Character
from ..scene.strips import (
    move_strip,
    remove_strip,
    strips_by_layer,
    strips_of_line,
)
from ..scene.weights import refresh, weight_checksum
from .plan import LAST_FRAME


def check_room(start: float, frames: float) -> None:
    if abs(start) > LAST_FRAME or start + frames > LAST_FRAME:
        raise TrackError(
            f"the line would end on frame {start + frames:,.0f}, and Blender stops at {LAST_FRAME:,}"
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
    start, end = line_range(character, line)
    check_room(start + offset, end - start)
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
    timeline.move(character.scene, line, offset)
    grow_scene(character, line)
    refresh(character)


def remove_layer(character: Character, line: Any, layer: Any) -> None:
    for placed in strips_by_layer(character).get(layer.uid, ()):
        remove_strip(placed)
    line.layers.remove(list(line.layers).index(layer))


def remove_line(character: Character, line: Any) -> None:
    for placed in strips_of_line(character, line):
        remove_strip(placed)
    timeline.remove(character.scene, line)
    data = character.data
    data.lines.remove(list(data.lines).index(line))
    data.active_line = max(0, min(data.active_line, len(data.lines) - 1))
