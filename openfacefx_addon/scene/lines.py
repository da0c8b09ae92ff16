"""Lines: the takes on a character. Add, move, reload, remap and remove them."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...core import Layer, TrackError, to_dict
from ...core.files import take_name
from ...core.mapping import TURNS, Choices, choices_to_json, match, one_to_one
from . import sliders, timeline, turns, tweak
from .character import HOME, PART_ANGLES, Character
from .content import CARRIED, Rebinding, carried_name, hosts_for, write_layer
from .fcurves import bags, checksum
from .plan import LAST_FRAME, LayerPlan, Plan, plan_take, slider_ranges
from .records import VERSION, as_links
from .stacks import timing_of
from .strips import (
    LAYER,
    PRIORITY,
    Placed,
    actions_of,
    add_strip,
    copy_strip,
    move_strip,
    own_actions,
    remove_strip,
    strips_by_layer,
    strips_of_line,
)
from .weights import refresh, set_influence, weight_checksum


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


def new_line(character: Character, name: str) -> Any:
    line = character.data.lines.add()
    line.name, line.uid, line.fps = name, os.urandom(8).hex(), character.fps
    character.data.active_line = len(character.data.lines) - 1
    character.data.version = VERSION
    character.home[HOME] = True
    character.data.home_name = next(m.name for m in character.meshes if m.data.shape_keys == character.home)
    return line


def add_take(character: Character, line: Any, plan: Plan, start: int, on_timeline: bool = True) -> list[str]:
    """Put a take's layers on a line. Returns notes for the artist."""
    take = line.takes.add()
    take.filepath, take.options_json = str(plan.path), json.dumps(plan.options)
    is_first = len(line.takes) == 1
    for each in plan.layers:
        name = each.name if is_first else f"{take_name(plan.path)} {each.name}"
        _add_planned(character, line, len(line.takes) - 1, replace(each, name=name), start, plan.frames)
    notes = _finish_take(character, line, take, plan, on_timeline)
    return notes + (
        timeline.add_sound(character.scene, line, plan.path, start) if on_timeline and is_first else []
    )


def _new_layer(line: Any, name: str, priority: int, frames: int) -> tuple[Any, Any]:
    layer = line.layers.add()
    layer.name, layer.uid, layer.priority = name, os.urandom(8).hex(), priority
    action = bpy.data.actions.new(f"{line.name} {name}")
    action[LAYER], action[PRIORITY] = layer.uid, priority
    # Without a range of its own, a strip would start at the first key instead of at time 0.
    action.use_frame_range, action.frame_start, action.frame_end = True, 0, frames
    return layer, action


def _add_planned(
    character: Character, line: Any, take: int, plan: LayerPlan, start: int, frames: int
) -> None:
    layer, action = _new_layer(line, plan.name, plan.priority, frames)
    layer.take, layer.weight_scale = take, plan.weight_scale
    layer.store(plan.record)
    layer.keys_checksum = str(write_layer(character, action, plan, line.fps, plan.weight_scale))
    strips = [add_strip(host, plan.name, action, start) for host in hosts_for(character, plan.targets)]
    layer.strip_name = strips[0].strip.name
    _set_file_weight(layer, strips, plan, line.fps)


def _set_file_weight(layer: Any, strips: Sequence[Placed], plan: LayerPlan, fps: float) -> None:
    for placed in strips:
        timing = timing_of(placed.strip)
        pace = fps * timing.scale * (-1 if timing.reverse else 1)
        set_influence([placed], plan.influence.retimed(pace, timing.scene_frame(0)))
    layer.weight_checksum = weight_checksum(strips)


def _finish_take(character: Character, line: Any, take: Any, plan: Plan, on_timeline: bool) -> list[str]:
    header = replace(plan.track, channels={}, layers=())
    take.header_json = json.dumps(to_dict(header))
    if on_timeline and (anchors := timeline.event_anchors(line, take, strips_by_layer(character))):
        clock, events = timeline.event_clock(anchors, line.fps), header.fired_events
        timeline.add_markers(character.scene, take, events, [clock(event.t)[0] for event in events])
    grow_scene(character, line)
    return sliders.prepare(character, plan.ranges, plan.resting)


def grow_scene(character: Character, line: Any) -> None:
    end = math.ceil(line_range(character, line)[1])
    if end > character.scene.frame_end:
        character.scene.frame_end = end


def add_empty_layer(character: Character, line: Any, name: str) -> Any:
    """A layer for touch-ups, over the whole line and on every mesh that the character animates."""
    start, end = line_range(character, line)
    hosts = dict.fromkeys(
        (*(p.host for p in strips_of_line(character, line)), *hosts_for(character, character.targets))
    )
    priority = max(layer.priority for layer in line.layers) + 10
    layer, action = _new_layer(line, name, priority, math.ceil(end) - math.floor(start))
    strips = [add_strip(host, name, action, math.floor(start)) for host in hosts]
    layer.strip_name = strips[0].strip.name
    return layer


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


def _usage(character: Character) -> tuple[set[str], set[str]]:
    """The targets that the lines drive, and the channels that they carry."""
    targets, carried = set(), set()
    distinct = {layer.record_json: layer for line in character.data.lines for layer in line.layers}
    for record in (layer.record for layer in distinct.values()):
        targets.update(each.target for channel in record.channels for each in record.bindings[channel])
        carried.update(set(record.channels) - set(one_to_one(record.bindings)))
    return targets, carried


def settle(character: Character) -> None:
    """After any change: set up what the lines need, and take away what they no longer do."""
    targets, carried = _usage(character)
    has_lines = bool(len(character.data.lines))
    dropped = character.data.targets - targets
    character.data.targets_json = json.dumps(sorted(targets))
    sliders.release(character, dropped if has_lines else None)
    if character.keys:
        turns.set_up(character, targets)
        turning = {angle for turner in turns.turners(character) for angle in PART_ANGLES[turner.part]}
        needed = {*map(carried_name, carried), *targets, *turning, *[HOME] * has_lines}
        home = character.home
        for name in list(home.keys()):
            if name not in needed and (name in (*TURNS, HOME) or name.startswith(CARRIED)):
                del home[name]
            elif name in dropped:
                home[name] = 0.0
    refresh(character)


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


def reload_line(character: Character, line: Any, overwrite_edits: bool) -> list[str]:
    """Read the line's files again. Placement, changed weights and the artist's own layers stay."""
    start = math.floor(line_range(character, line)[0])
    paths = [Path(bpy.path.abspath(take.filepath)) for take in line.takes]
    plans = [
        plan_take(character, p, json.loads(t.options_json)) for p, t in zip(paths, line.takes, strict=True)
    ]
    check_room(start, max(plan.frames for plan in plans))
    tweak.leave(character)
    kept = {} if overwrite_edits else {layer.uid: layer.name for layer in edited_layers(character, line)}
    notes = [f"Kept your edits, so did not reload: {', '.join(kept.values())}"] if kept else []
    for index, (take, plan) in enumerate(zip(line.takes, plans, strict=True)):
        prefix = f"{take_name(plan.path)} " if index else ""
        frames = max(1, math.ceil(plan.track.duration * line.fps - 1e-4))
        waiting = {layer.uid: layer.name for layer in line.layers if layer.take == index}
        for each in (replace(each, name=prefix + each.name) for each in plan.layers):
            uid = next((uid for uid, name in waiting.items() if name == each.name), None)
            if uid is None:
                _add_planned(character, line, index, each, start, frames)
            elif waiting.pop(uid) is not None and uid not in kept:
                _refill(character, line, layer_by_uid(line, uid), each, frames)
        for uid in waiting.keys() - kept.keys():
            remove_layer(character, line, layer_by_uid(line, uid))
        same_events = timeline.header_of(take).fired_events == plan.track.fired_events
        dragged = timeline.dragged_markers(character.scene, take) if same_events else {}
        timeline.remove_markers(character.scene, take)
        notes += [*_finish_take(character, line, take, plan, on_timeline=True), *plan.warnings]
        timeline.drag_markers(character.scene, take, dragged)
    return notes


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
        old_end, action.frame_end = action.frame_end, frames
        for placed in strips:
            if placed.strip.action == action and placed.strip.action_frame_end == old_end != frames:
                move_strip(placed, 0, max(frames, placed.strip.action_frame_start + 1))
        strips = strips_by_layer(character)[layer.uid]
    _reach_new_hosts(character, strips, plan.targets)
    if weight_is_the_files:
        _set_file_weight(layer, strips_by_layer(character).get(layer.uid, []), plan, line.fps)


def remap(character: Character, choices: Choices) -> None:
    """Store the artist's mapping and apply it to every line."""
    strips = strips_by_layer(character)
    work = []
    for layer in (layer for line in character.data.lines for layer in line.layers if layer.take >= 0):
        record = layer.record
        bindings = match(list(record.links), character.rig, choices, record.declared)
        if bindings != record.bindings:
            actions = actions_of(strips.get(layer.uid, []))
            changes = [
                Rebinding(character, action, record, bindings, layer.weight_scale) for action in actions
            ]
            ranges = slider_ranges([Layer("", change.targets) for change in changes[:1]])
            sliders.check_ranges(ranges)
            work.append((layer, replace(record, links=as_links(bindings)), changes, ranges))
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
