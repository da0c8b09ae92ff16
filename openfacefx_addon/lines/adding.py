"""New lines, takes and layers."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

import bpy

from ...core import to_dict
from ...core.files import take_name
from ...core.output import file_name
from ..scene import timeline
from ..scene.character import HOME, Character
from ..scene.records import VERSION, new_uid
from ..scene.strips import (
    LAYER,
    PRIORITY,
    Placed,
    add_strip,
    strips_by_layer,
    strips_of_line,
    timing_of,
)
from ..scene.weights import set_influence, weight_checksum
from . import sliders
from .content import hosts_for, write_layer
from .placement import grow_scene, line_range
from .plan import LayerPlan, Plan


def new_line(character: Character, name: str) -> Any:
    taken = {file_name(each).casefold() for each in character.data.lines.keys()}  # they name the exports
    names = chain([name], (f"{name}.{number:03}" for number in count(1)))
    name = next(each for each in names if file_name(each).casefold() not in taken)
    line = character.data.lines.add()
    line.name, line.uid, line.fps = name, new_uid(), character.fps
    character.data.active_line = len(character.data.lines) - 1
    character.data.version = VERSION
    character.home[HOME] = True
    return line


def add_take(character: Character, line: Any, plan: Plan, start: int, on_timeline: bool = True) -> list[str]:
    """Put a take's layers on a line. Returns notes for the artist."""
    take = line.takes.add()
    take.filepath, take.options_json = str(plan.path), json.dumps(plan.options)
    is_first = len(line.takes) == 1
    for each in plan.layers:
        name = each.name if is_first else f"{take_name(plan.path)} {each.name}"
        add_planned(character, line, len(line.takes) - 1, replace(each, name=name), start, plan.frames)
    notes = finish_take(character, line, take, plan, on_timeline)
    return notes + (
        timeline.add_sound(character.scene, line, plan.path, start) if on_timeline and is_first else []
    )


def _new_layer(line: Any, name: str, priority: int, frames: int) -> tuple[Any, Any]:
    layer = line.layers.add()
    layer.name, layer.uid, layer.priority = name, new_uid(), priority
    action = bpy.data.actions.new(f"{line.name} {name}")
    action[LAYER], action[PRIORITY] = layer.uid, priority
    # Without a range of its own, a strip would start at the first key instead of at time 0.
    action.use_frame_range, action.frame_start, action.frame_end = True, 0, frames
    return layer, action


def add_planned(character: Character, line: Any, take: int, plan: LayerPlan, start: int, frames: int) -> None:
    layer, action = _new_layer(line, plan.name, plan.priority, frames)
    layer.take, layer.weight_scale = take, plan.weight_scale
    layer.store(plan.record)
    layer.keys_checksum = str(write_layer(character, action, plan, line.fps, plan.weight_scale))
    strips = [add_strip(host, plan.name, action, start) for host in hosts_for(character, plan.targets)]
    set_file_weight(layer, strips, plan, line.fps)


def set_file_weight(layer: Any, strips: Sequence[Placed], plan: LayerPlan, fps: float) -> None:
    for placed in strips:
        timing = timing_of(placed.strip)
        pace = fps * timing.scale * (-1 if timing.reverse else 1)
        set_influence([placed], plan.influence.retimed(pace, timing.scene_frame(0)))
    layer.weight_checksum = weight_checksum(strips)


def finish_take(character: Character, line: Any, take: Any, plan: Plan, on_timeline: bool) -> list[str]:
    header = replace(plan.track, channels={}, layers=())
    take.header_json = json.dumps(to_dict(header))
    if on_timeline and (anchors := timeline.event_anchors(line, take, strips_by_layer(character))):
        clock, events = timeline.event_clock(anchors, line.fps), header.fired_events
        timeline.add_markers(character.scene, take, events, [clock(event.t)[0] for event in events])
    grow_scene(character, line)
    return sliders.prepare(character, plan.ranges, plan.resting)


def add_empty_layer(character: Character, line: Any, name: str) -> Any:
    """A layer for touch-ups, over the whole line and on every mesh that the character animates."""
    start, end = line_range(character, line)
    hosts = dict.fromkeys(
        (*(p.host for p in strips_of_line(character, line)), *hosts_for(character, character.targets))
    )
    priority = max(layer.priority for layer in line.layers) + 10
    layer, action = _new_layer(line, name, priority, math.ceil(end) - math.floor(start))
    for host in hosts:
        add_strip(host, name, action, math.floor(start))
    return layer
