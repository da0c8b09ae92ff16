"""What a character plays over one line or the whole timeline, in seconds from its start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from ...core import Track
from ...core.curve import ONE, ZERO, Curve, joined, product, total
from ...core.errors import listed
from ...core.mapping import TURNS, Binding
from ...core.nla.stack import through
from ...core.reduce import reduced
from ..mixing.sampling import Sampler, span_of
from ..mixing.stacks import Entry, Stack, playing_tracks
from ..mixing.survey import Survey
from ..scene import timeline
from ..scene.drivers import Address
from ..scene.fcurves import property_path, shape_name
from ..scene.properties import exists
from ..scene.records import LayerRecord, distinct_records

Curves = dict[Address, Curve]
LEFTOVER = "edits"


@dataclass(frozen=True)
class ShownLayer:
    name: str
    priority: int
    weight: Curve
    curves: Curves
    record: LayerRecord
    uids: frozenset[str] = frozenset()


class Performance:
    def __init__(self, survey: Survey, line: Any = None) -> None:
        self.survey, self.character = survey, survey.character
        self.lines = [line] if line else list(self.character.data.lines)
        self.span = span_of(survey, line)
        others = survey.strips.keys() - {each.uid for each in line.layers} if line else ()
        self.sampler = Sampler(survey, self.span, frozenset(others))
        self.notes: list[str] = []
        self.in_seconds = cache(self._in_seconds)

    def seconds(self, frames: Any) -> Any:
        return (frames - self.span[0]) / self.character.fps

    def _in_seconds(self, curve: Curve) -> Curve:
        part = through(curve, *self.span)
        # Past six decimals there is only float32 noise.
        return Curve(self.seconds(part.times).round(6), part.values.round(6)).tidied()

    @cached_property
    def records(self) -> list[LayerRecord]:
        return distinct_records(self.lines)

    @cached_property
    def bindings(self) -> dict[str, tuple[Binding, ...]]:
        return {name: record.bindings[name] for record in self.records for name in record.channels}

    @cached_property
    def declared(self) -> list[str]:
        return list(dict.fromkeys(name for record in self.records for name in record.declared))

    @cached_property
    def in_frames(self) -> Curves:
        """Every animated property of the face, and every driven shape that moves."""
        sampler, keys = self.sampler, self.character.keys
        keyed = [(host, path) for host in self.character.hosts for path in sampler.keyed(host)]
        driven = [(key, path) for key in keys for path in sampler.drivers(key) if exists(key, path)]
        curves = sampler.sample(dict.fromkeys((*keyed, *driven)))
        idle = {address for address in set(driven) - set(keyed) if np.ptp(curves[address].bounds) < 1e-5}
        shown = {address: curve for address, curve in curves.items() if address not in idle}
        if muted := [address for address in shown if self.is_muted(address)]:
            names = dict.fromkeys(shape_name(path) or path for _, path in muted)
            self.notes.append(f"Muted shape keys go out as 0, as the viewport shows them: {listed(names)}")
        return shown | dict.fromkeys(muted, ZERO)

    def is_muted(self, address: Address) -> bool:
        name = shape_name(address[1])
        return name is not None and bool(address[0].key_blocks[name].mute)

    @cached_property
    def mix(self) -> Curves:
        return {address: self.in_seconds(curve) for address, curve in self.in_frames.items()}

    @property
    def is_visible(self) -> bool:
        """Whether any shape or turning part leaves its rest."""
        turning = {property_path(angle) for angle in self.character.rig.turns}
        shapes = {each.path for name, each in self.character.targets.items() if name not in TURNS}
        return any(
            curve.level != 0 and (path in turning or path in shapes or shape_name(path) is not None)
            for (_, path), curve in self.mix.items()
        )

    @cached_property
    def header(self) -> Track:
        """Everything but the curves. One take keeps its variants; several give the events that fire."""
        headers = [
            timeline.placed_events(
                self.character.scene, line, take, anchors, self.survey.markers, self.seconds
            )
            for line in self.lines
            for take in line.takes
            if (anchors := timeline.event_anchors(line, take, self.survey.strips))
        ]
        if len(headers) < 2:
            return headers[0] if headers else Track(self.character.fps)
        if any(header.variants for header in headers):
            self.notes.append("Event variants are resolved, since a track holds only one line's")
        events = sorted((event for header in headers for event in header.fired_events), key=lambda e: e.t)
        return replace(headers[0], events=events, variants=None, source_id=None)

    @cached_property
    def layers(self) -> list[ShownLayer]:
        return self.with_leftover(self.own_layers)

    @cached_property
    def own_layers(self) -> list[ShownLayer]:
        groups: dict[tuple[int, str, int], list[Any]] = {}
        for line in self.lines:
            seen = []
            for layer in (layer for layer in line.layers if layer.uid in self.survey.strips):
                seen.append((layer.priority, layer.name))
                groups.setdefault((*seen[-1], seen.count(seen[-1])), []).append(layer)
        playing = {
            track
            for host in self.character.hosts
            for track in playing_tracks(host, self.character.data.flattened)
        }
        ordered = sorted(groups.values(), key=lambda group: group[0].priority)
        return [self._layer(group, playing) for group in ordered]

    def with_leftover(self, layers: list[ShownLayer]) -> list[ShownLayer]:
        """The layers, and one more for whatever else shapes the face, so that together they make the mix."""
        leftover = cache(_leftover)
        rest = {
            address: leftover(
                curve, tuple((each.weight, each.curves[address]) for each in layers if address in each.curves)
            )
            for address, curve in self.mix.items()
        }
        if rest := {address: curve for address, curve in rest.items() if curve is not ZERO}:
            priority = max((layer.priority for layer in layers), default=-10) + 10
            return [*layers, ShownLayer(LEFTOVER, priority, ONE, rest, LayerRecord())]
        return layers

    def _layer(self, group: Sequence[Any], playing: set[Any]) -> ShownLayer:
        """The layers of one name, from all lines."""
        reader = self.sampler.reader
        tracks: dict[Any, dict[Any, list[Entry]]] = {}
        for host, track, strip in (placed for layer in group for placed in self.survey.strips[layer.uid]):
            entry = reader.entry(strip)
            if track not in playing:
                entry = replace(entry, strip=replace(entry.strip, influence=ZERO))
            tracks.setdefault(host, {}).setdefault(track, []).append(entry)
        stacks = {
            host: Stack(reader, [sorted(entries, key=lambda e: e.strip.start) for entries in own.values()])
            for host, own in tracks.items()
        }
        scales = {layer.weight_scale for layer in group}
        weight, scale = _weight(next(iter(stacks.values())).entries), scales.pop()
        if weight is None or scales:
            weight, scale = ONE, 1.0
        else:
            stacks = {host: stack.unweighted() for host, stack in stacks.items()}
        unscaled = cache(lambda curve: self.in_seconds(curve).scaled(1 / scale))
        curves = {
            (host, path): unscaled(stack.curve(path))
            for host, stack in stacks.items()
            for path in stack.paths
            if exists(host, path) and not self.is_muted((host, path))
        }
        weight = self.in_seconds(weight).scaled(scale)
        weight = weight if weight.level is None else Curve.constant(weight.level)
        uids = frozenset(layer.uid for layer in group)
        return ShownLayer(group[0].name, group[0].priority, weight, curves, group[0].record, uids)


def _weight(entries: Iterable[Entry]) -> Curve | None:
    """One weight curve for all the strips, or None where they overlap and have to be mixed instead."""
    strips = sorted((entry.strip for entry in entries), key=lambda strip: strip.start)
    ends = [*(strip.start for strip in strips[1:]), strips[-1].end]
    if any(strip.end > end for strip, end in zip(strips, ends, strict=True)):
        return None
    return joined(
        [strip.influence.cropped(strip.start, end) for strip, end in zip(strips, ends, strict=True)]
    )


def _leftover(mix: Curve, parts: tuple[tuple[Curve, Curve], ...]) -> Curve:
    difference = total((mix, *(product(weight, curve, 5e-5).scaled(-1) for weight, curve in parts)))
    # Times are rounded, so compare a moment away from any step.
    gaps = np.diff(difference.times)
    lasting = np.append(gaps, 1) > 2e-4 if len(gaps) else np.ones(1, bool)
    arriving = np.append(False, lasting[:-1])
    probes = np.concatenate((difference.times[lasting] + 1e-4, difference.times[arriving] - 1e-4))
    if np.abs(difference.sample(probes)).max() < 1e-3 + 1e-4 * max(map(abs, mix.bounds)):
        return ZERO
    return reduced(difference, 2e-4)
