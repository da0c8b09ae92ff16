"""Work out what a take will become on a character, and refuse it before anything is touched."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...core import Layer, Track, TrackError, read
from ...core.channels import VISEMES
from ...core.curve import ONE, Curve, product
from ...core.errors import counted, listed, located
from ...core.layers import layers_of, mix_layers
from ...core.mapping import TURNS, Bindings, one_to_one, retarget, rig_warnings, unmatched_channels
from ..scene.character import Character
from ..scene.problems import find_problems
from ..scene.records import LITERAL, LayerRecord, as_links
from .sliders import Ranges, check_ranges

LAST_FRAME = 1_048_574


@dataclass(frozen=True)
class LayerPlan:
    name: str
    priority: int
    record: LayerRecord
    targets: Mapping[str, Curve]
    carried: Mapping[str, Curve]  # channels with no shape to themselves
    influence: Curve
    weight_scale: float


@dataclass(frozen=True)
class Plan:
    path: Path
    options: Mapping[str, Any]
    track: Track
    frames: int
    layers: Sequence[LayerPlan]
    ranges: Ranges
    resting: Sequence[str]  # shapes of channels that the take declares and never uses
    unmatched: Sequence[str]
    warnings: Sequence[str]


def plan_take(character: Character, path: Path, options: Mapping[str, Any]) -> Plan:
    character.check_editable()
    home = character.home
    options = {"fps": character.fps, **options}
    track = read(path, **options)
    with located(path):
        declared = tuple(track.viseme_set or ())
        literal = [name for name, extra in track.channel_extra.items() if extra.get(LITERAL)]
        bindings = character.bind(track.names, declared, literal)
        shared = LayerRecord(links=as_links(bindings), declared=declared, literal=literal)
        layers = [_plan_layer(layer, bindings, shared) for layer in layers_of(track)]
        ranges = slider_ranges(
            [Layer("", each.targets, each.influence.scaled(each.weight_scale)) for each in layers]
        )
        check_ranges(ranges)
        warnings = _check_visible(character, home, track, bindings, layers)
    unmatched = unmatched_channels(bindings)
    if unmatched:
        warnings.insert(
            0, f"{counted(len(unmatched), 'channel')} kept but driving nothing: {listed(unmatched)}"
        )
    unused = [name for name in declared or VISEMES if name not in bindings]
    idle = character.bind(unused, declared) if unused else {}
    resting = [each.target for bound in idle.values() for each in bound if each.target not in TURNS]
    frames = length_in_frames(track, character.fps)
    return Plan(path, options, track, frames, layers, ranges, resting, unmatched, warnings)


def length_in_frames(track: Track, fps: float) -> int:
    return max(1, math.ceil(track.duration * fps - 1e-4))


def _plan_layer(layer: Layer, bindings: Bindings, shared: LayerRecord) -> LayerPlan:
    direct = one_to_one(bindings)
    targets = retarget(layer.channels, bindings)
    carried = {name: curve for name, curve in layer.channels.items() if name not in direct}
    low, high = layer.weight.bounds
    scale = max(high, 1.0) if low >= 0 else low
    influence = layer.weight.scaled(1 / scale)
    if low < 0 < high:  # influence cannot change sign, so this weight goes into the keys
        targets, carried = (
            {name: product(layer.weight, curve, 2e-5) for name, curve in curves.items()}
            for curves in (targets, carried)
        )
        influence, scale = ONE, 1.0
    record = replace(
        shared, channels=list(layer.channels), extra=layer.extra, channel_extra=layer.channel_extra
    )
    return LayerPlan(layer.name, layer.priority, record, targets, carried, influence, scale)


def slider_ranges(layers: Sequence[Layer]) -> dict[str, tuple[float, float]]:
    """How far each shape's slider must go for the sum of these layers."""
    ranges: dict[str, tuple[float, float]] = {}
    for layer in layers:
        weights = layer.weight.bounds
        for name, curve in layer.channels.items():
            if name not in TURNS:
                reach = [0.0, *(value * weight for value in curve.bounds for weight in weights)]
                low, high = ranges.get(name, (0.0, 0.0))
                ranges[name] = (low + min(reach), high + max(reach))
    # That bound is cheap but loose; where it leaves 0 to 1, look at the mix itself.
    loose = {name for name, (low, high) in ranges.items() if low < 0 or high > 1}
    parts = (
        Layer("", {n: c for n, c in each.channels.items() if n in loose}, each.weight) for each in layers
    )
    for name, curve in mix_layers(parts).items():
        low, high = curve.bounds
        ranges[name] = (low - 1e-3 if low < -1e-6 else 0.0, high + 1e-3 if high > 1 + 1e-6 else high)
    return ranges


def _check_visible(
    character: Character, home: Any, track: Track, bindings: Bindings, layers: Sequence[LayerPlan]
) -> list[str]:
    """Fail if the viewport would show nothing of the take; otherwise say what holds parts of it back."""
    if not track.names:
        raise TrackError("the take has no channels")
    active = {name for layer in layers for name, curve in layer.targets.items() if curve.level != 0}
    bound = {each.target for links in bindings.values() for each in links}
    problems = find_problems(character, (bound | set(bindings)).__contains__)
    if not active and (not bound or any(c.level != 0 for layer in layers for c in layer.carried.values())):
        cure = problems[0] if problems else "Choose the shapes in the Mapping panel"
        shapes = listed(home.key_blocks.keys()[1:9])
        raise TrackError(
            f"nothing would move: no shape key of {character.root.name} ({shapes}) "
            f"matches {listed(track.names[:8])}. {cure}"
        )
    if not active:
        raise TrackError("nothing would move: every channel stays at 0")
    shapes_in_use = [(host, name) for name in active - set(TURNS) for host in character.targets[name].hosts]
    blockers = [
        next((p for p in problems if p.key == host and name in p.shapes), None)
        for host, name in shapes_in_use
    ]
    if blockers and all(blockers):
        raise TrackError(f"nothing would move: {blockers[0]}")
    return [*map(str, problems), *rig_warnings(character.rig)]
