"""Read one data-block's NLA stack into the numpy model, noting what the model cannot follow."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...core.curve import ONE, ZERO, Curve
from ...core.mapping import TURNS
from ...core.nla.keyframes import Keyframes, spliced
from ...core.nla.stack import Span, Strip, mix
from ..scene.fcurves import is_plain, property_path
from ..scene.strips import is_ours, layer_of, timing_of
from ..scene.weights import influence_of
from .survey import Survey

# Of the 1e-3 that is promised, the rest is left for float32 keys.
TOLERANCE = 8e-4
# Curved keys in degrees are followed within 0.04 degree, where 0.1 is promised.
_ANGLE_SLACK, _ANGLE_PATHS = 50, frozenset(map(property_path, TURNS))


@dataclass(frozen=True, eq=False)
class Entry:
    """A strip, or the active action, with the F-curves that it plays."""

    strip: Strip
    fcurves: dict[str, FCurve]
    modelled: bool = True


def playing_tracks(host: Any, unflattened: bool = False) -> list[Any]:
    """The tracks that Blender evaluates. With `unflattened`, also ours that Flatten has muted."""
    animation = host.animation_data
    tracks = list(animation.nla_tracks) if animation and animation.use_nla else []
    solo = [track for track in tracks if track.is_solo]
    return solo or [track for track in tracks if not track.mute or (unflattened and is_ours(track))]


def active_action(host: Any) -> tuple[Any, int]:
    """The action on top of the stack and its slot's handle; in tweak mode, the one that was set aside."""
    animation = host.animation_data
    if not animation or (animation.use_nla and any(track.is_solo for track in animation.nla_tracks)):
        return None, 0
    if animation.use_tweak_mode:
        return animation.action_tweak_storage, animation.action_slot_handle_tweak_storage
    return animation.action, animation.action_slot_handle


class Reader:
    """Mixes each property once over `span`, however many meshes share its strips."""

    def __init__(self, survey: Survey, span: Span) -> None:
        self.survey, self.span = survey, span
        self._mixes: dict[object, Curve] = {}
        self._numbers: dict[object, int] = {}

    def entry(self, strip: Any) -> Entry:
        fcurves = self.survey.fcurves(strip.action, strip.action_slot_handle)
        for inner in strip.strips if strip.type == "META" else ():
            fcurves = fcurves | self.entry(inner).fcurves
        influence = ZERO if strip.mute else influence_of(strip)
        timing = replace(timing_of(strip), influence=influence)
        # Splitting a repeated strip leaves a count that no longer fits its length.
        fits = strip.repeat == 1 or abs(timing.end - timing.start - timing.period * strip.repeat) < 0.01
        is_plain_clip = strip.type == "CLIP" and not strip.use_animated_time and not len(strip.modifiers)
        return Entry(timing, fcurves, strip.mute or (is_plain_clip and fits))

    def stack(self, host: Any, silent: Container[str | None]) -> "Stack":
        """The host's stack. Strips of the `silent` layers count as muted."""
        tracks = []
        for track in playing_tracks(host):
            entries = [self.entry(strip) for strip in track.strips if layer_of(strip) not in silent]
            if any(strip.type == "TRANSITION" and not strip.mute for strip in track.strips):
                entries = [replace(entry, modelled=False) for entry in entries]
            tracks.append(entries)
        action, handle = active_action(host)
        if action:
            animation, (start, end) = host.animation_data, self.span
            # With no strip beneath it, Blender plays the action as it is and ignores its blending.
            alone = not any(len(track.strips) for track in playing_tracks(host))
            blend, influence = (
                ("REPLACE", 1) if alone else (animation.action_blend_type, animation.action_influence)
            )
            strip = Strip(start, end, start, end, blend=blend, influence=Curve.constant(influence))
            modelled = alone or animation.action_extrapolation == "HOLD"
            tracks.append([Entry(strip, self.survey.fcurves(action, handle), modelled)])
        return Stack(self, tracks)

    def mixed(
        self, tracks: list[list[Entry]], path: str, base: float, stand_in: Curve | None = None
    ) -> Curve:
        by_strip = {entry.strip: entry for track in tracks for entry in track}
        budget = TOLERANCE / max(1, len(tracks))
        for_keys, for_weights = (budget / 2 * (_ANGLE_SLACK if path in _ANGLE_PATHS else 1), budget / 2)
        if all(
            self.survey.keyframes(e.fcurves[path]).handles for e in by_strip.values() if path in e.fcurves
        ):
            # Curves are cut into short pieces, on which a weight has little left to bend.
            for_keys, for_weights = 1.8 * for_keys, 0.2 * for_keys

        def curve_of(strip: Strip) -> Curve | None:
            fcurve = by_strip[strip].fcurves.get(path)
            if fcurve is None or stand_in is not None:
                return stand_in if fcurve else None
            return self.survey.curve(fcurve, (strip.action_start, strip.action_end), for_keys)

        return mix(
            [[entry.strip for entry in track] for track in tracks], curve_of, self.span, for_weights, base
        )

    def number(self, signature: object) -> int:
        """The same small number for tracks that play alike."""
        return self._numbers.setdefault(signature, len(self._numbers))

    def shared(self, key: object, make: Callable[[], Curve]) -> Curve:
        if key not in self._mixes:
            self._mixes[key] = make()
        return self._mixes[key]


class Stack:
    def __init__(self, reader: Reader, tracks: list[list[Entry]]) -> None:
        self.reader, self.tracks = reader, [track for track in tracks if track]
        self.paths = dict.fromkeys(path for entry in self.entries for path in entry.fcurves)
        self.unmodelled = {path for entry in self.entries if not entry.modelled for path in entry.fcurves}
        self._signatures = [reader.number(tuple(map(_signature, track))) for track in self.tracks]

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for track in self.tracks for entry in track)

    def _involved(self, path: str) -> list[int]:
        return [i for i, track in enumerate(self.tracks) if any(path in entry.fcurves for entry in track)]

    def identity(self, path: str) -> object:
        return (path, *(self._signatures[i] for i in self._involved(path)))

    def curve(self, path: str, base: float = 0.0, limits: Span = (-np.inf, np.inf)) -> Curve:
        """Meshes with the same strips get the very same Curve."""
        key = (self.identity(path), base, limits)
        tracks = [self.tracks[i] for i in self._involved(path)]
        return self.reader.shared(key, lambda: self.reader.mixed(tracks, path, base).clamped(*limits))

    def bezier_keys(self, path: str) -> Keyframes | None:
        """Where one strip alone plays Bezier keys, those keys in scene frames: exact, and few to edit."""
        sources = [e for e in self.entries if path in e.fcurves and e.strip.influence is not ZERO]
        if len(sources) != 1 or path in self.unmodelled:
            return None
        strip, fcurve = sources[0].strip, sources[0].fcurves[path]
        gain = strip.influence.level
        if gain is None or strip.reverse or strip.cycles > 1 or strip.blend in ("MULTIPLY", "SUBTRACT"):
            return None
        keys = self.reader.survey.keyframes(fcurve)
        if not is_plain(fcurve) or not keys.handles or keys.interpolation.max() > 2 or len(keys) < 2:
            return None
        ends = keys.points[[0, -1]].astype(np.float64)
        if ends[0, 0] < strip.action_start or strip.scene_frame(ends[1, 0]) > strip.end + 1e-4:
            return None
        tracks = [self.tracks[i] for i in self._involved(path)]
        outline = self.reader.mixed(tracks, path, 0.0, Curve.from_keys(ends)).trimmed()
        return spliced(outline, keys.transformed(strip.scale, strip.scene_frame(0), gain))

    def unweighted(self) -> "Stack":
        return Stack(
            self.reader, [[replace(e, strip=replace(e.strip, influence=ONE)) for e in t] for t in self.tracks]
        )


def _signature(entry: Entry) -> object:
    strip = entry.strip
    influence = (strip.influence.times.tobytes(), strip.influence.values.tobytes())
    return (
        id(entry.fcurves),
        *influence,
        *(value for value in vars(strip).values() if value is not strip.influence),
    )
