"""New keys for lines that are already there: reload their files, or apply another mapping."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...core import Layer
from ...core.files import take_name
from ...core.mapping import Choices, choices_to_json
from ..scene import timeline
from ..scene.character import Character
from ..scene.fcurves import bags, checksum
from ..scene.records import VERSION, as_links
from ..scene.strips import (
    Placed,
    actions_of,
    copy_strip,
    own_actions,
    strips_by_layer,
)
from ..scene.weights import weight_checksum
from . import sliders
from .adding import add_planned, finish_take, set_file_weight
from .content import Rebinding, hosts_for, write_layer
from .placement import check_room, check_ungrouped, line_range, resize_layer
from .plan import LayerPlan, Plan, length_in_frames, plan_take, slider_ranges
from .removing import remove_layer


def edited_layers(character: Character, line: Any) -> list[Any]:
    """The layers from a file whose keys differ from what was imported."""
    strips = strips_by_layer(character)
    return [
        layer for layer in line.layers if layer.take >= 0 and _is_edited(layer, strips.get(layer.uid, []))
    ]


def _is_edited(layer: Any, strips: list[Placed]) -> bool:
    return any(str(checksum(action)) != layer.keys_checksum for action in actions_of(strips))


def _reach_new_hosts(character: Character, strips: list[Placed], targets: Any) -> None:
    present = {placed.host for placed in strips}
    for host in hosts_for(character, targets):
        for placed in strips if host not in present else ():
            if placed.host == strips[0].host:
                copy_strip(placed, host)


def plan_reload(character: Character, line: Any) -> list[Plan]:
    check_ungrouped(character, [line])
    plans = [
        plan_take(character, Path(bpy.path.abspath(take.filepath)), json.loads(take.options_json))
        for take in line.takes
    ]
    check_room(line_range(character, line)[0], max(plan.frames for plan in plans))
    return plans


def reload_line(character: Character, line: Any, plans: Sequence[Plan], kept: set[str]) -> list[str]:
    """Placement, changed weights, the artist's own layers and the `kept` ones stay. Returns notes."""
    first, last = line_range(character, line)
    start, notes = math.floor(first), []
    timeline.separate(character.scene, line)
    for index, (take, plan) in enumerate(zip(line.takes, plans, strict=True)):
        prefix = f"{take_name(plan.path)} " if index else ""
        frames = length_in_frames(plan.track, line.fps)
        waiting = {layer.uid: layer.name for layer in line.layers if layer.take == index}
        for each in (replace(each, name=prefix + each.name) for each in plan.layers):
            uid = next((uid for uid, name in waiting.items() if name == each.name), None)
            if uid is None:
                add_planned(character, line, index, each, start, frames)
            elif waiting.pop(uid) is not None and uid not in kept:
                _refill(character, line, layer_by_uid(line, uid), each, frames)
        for uid in waiting.keys() - kept:
            remove_layer(character, line, layer_by_uid(line, uid))
        same_events = timeline.header_of(take).fired_events == plan.track.fired_events
        dragged = timeline.dragged_markers(character.scene, take) if same_events else {}
        timeline.remove_markers(character.scene, take)
        notes += [*finish_take(character, line, take, plan, on_timeline=True), *plan.track.notes]
        timeline.drag_markers(character.scene, take, dragged)
    _extend_own_layers(character, line, last)
    return notes


def _extend_own_layers(character: Character, line: Any, old_end: float) -> None:
    """Touch-up layers that reached the end of the line still do."""
    gained = math.ceil(line_range(character, line)[1] - old_end)
    for layer in (layer for layer in line.layers if layer.take < 0 < gained):
        strips = [placed.strip for placed in strips_by_layer(character).get(layer.uid, ())]
        if any(strip.frame_end >= old_end for strip in strips):
            resize_layer(character, layer, round(strips[0].action.frame_end) + gained)


def layer_by_uid(line: Any, uid: str) -> Any:
    return next(layer for layer in line.layers if layer.uid == uid)


def _refill(character: Character, line: Any, layer: Any, plan: LayerPlan, frames: int) -> None:
    strips = strips_by_layer(character).get(layer.uid, [])
    weight_is_the_files = layer.weight_checksum == weight_checksum(strips)
    if weight_is_the_files:
        layer.weight_scale = plan.weight_scale
    layer.store(plan.record)
    for action in own_actions(strips):
        for bag in bags(action):
            bag.fcurves.clear()
        layer.keys_checksum = str(write_layer(character, action, plan, line.fps, layer.weight_scale))
    resize_layer(character, layer, frames)
    _reach_new_hosts(character, strips_by_layer(character).get(layer.uid, []), plan.targets)
    if weight_is_the_files:
        set_file_weight(layer, strips_by_layer(character).get(layer.uid, []), plan, line.fps)


def plan_remap(character: Character, choices: Choices) -> Callable[[], None]:
    """Check the artist's mapping against every line, and return what stores and applies it."""
    check_ungrouped(character, character.data.lines)
    strips = strips_by_layer(character)
    work = []
    for layer in (layer for line in character.data.lines for layer in line.layers if layer.take >= 0):
        record = layer.record
        bindings = character.bind(list(record.links), record.declared, record.literal, choices)
        if bindings != record.bindings:
            actions = actions_of(strips.get(layer.uid, []))
            changes = [
                Rebinding(character, action, record, bindings, layer.weight_scale) for action in actions
            ]
            ranges = slider_ranges([Layer("", change.targets) for change in changes[:1]])
            sliders.check_ranges(ranges)
            work.append((layer, replace(record, links=as_links(bindings)), changes, ranges))

    def apply() -> None:
        character.data.choices_json, character.data.version = choices_to_json(choices), VERSION
        for layer, record, changes, ranges in work:
            own = strips.get(layer.uid, [])
            was_edited = _is_edited(layer, own)
            for change, action in zip(changes, own_actions(own), strict=True):
                change.action = action
                change.apply()
                _reach_new_hosts(character, own, change.targets)
                if not was_edited:
                    layer.keys_checksum = str(checksum(action))
            layer.store(record)
            sliders.prepare(character, ranges)

    return apply
