"""A performance: named curves over seconds, optionally in weighted layers, with events."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .curve import ONE, Curve, Floats
from .errors import TrackError, shown
from .events import Event, Variants, resolve_events
from .limits import MAX_CHANNELS, MAX_EVENTS, MAX_LAYERS, MAX_SECONDS, MAX_VALUE, check_count, check_fps

Channels = Mapping[str, Curve]
Extra = Mapping[str, Any]  # JSON keys that are not ours, written back as they came


@dataclass(frozen=True, eq=False)
class Layer:
    """Channels that play together, multiplied by `weight`. Priority only orders layers."""

    name: str
    channels: Channels = field(default_factory=dict)
    weight: Curve = ONE
    priority: int = 0
    extra: Extra = field(default_factory=dict)
    channel_extra: Mapping[str, Extra] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Scripts may give a curve as its [time, value] pairs, or as one number."""
        weight = _as_curve(self.weight)
        # OpenFaceFX plays a layer with an empty weight list in full.
        object.__setattr__(self, "weight", weight if len(weight) else ONE)
        object.__setattr__(self, "channels", _as_curves(self.channels))


def _as_curve(keys: Any) -> Curve:
    if isinstance(keys, int | float):
        return Curve.constant(keys)
    return keys if isinstance(keys, Curve) else Curve.from_keys(keys)


def _as_curves(channels: Mapping[str, Any]) -> Channels:
    return {name: _as_curve(keys) for name, keys in channels.items()}


@dataclass(frozen=True, eq=False)
class Track:
    """Where there are `layers` they are what plays, and `channels` is their mix, for simpler readers."""

    fps: float = 60.0
    channels: Channels = field(default_factory=dict)
    layers: Sequence[Layer] = ()
    events: Sequence[Event] = ()
    variants: Variants | None = None
    source_id: str | None = None
    viseme_set: Sequence[str] | None = None  # every name the track may use; None means the 15 visemes
    extra: Extra = field(default_factory=dict)
    channel_extra: Mapping[str, Extra] = field(default_factory=dict)
    notes: Sequence[str] = ()  # what the reader assumed or passed over, for the user
    read_as: str | None = None  # the id of the format that it came from
    layers_as_read: Sequence[Layer] | None = None  # once `layers` differs from these, `channels` is stale

    def __post_init__(self) -> None:
        object.__setattr__(self, "channels", _as_curves(self.channels))

    @property
    def playing(self) -> list[Channels]:
        """The channels of each layer, or the flat ones."""
        return [layer.channels for layer in self.layers] or [self.channels]

    @property
    def names(self) -> list[str]:
        """The channels that play."""
        return list(dict.fromkeys(name for channels in self.playing for name in channels))

    @property
    def duration(self) -> float:
        groups = (self.channels, *self.playing)
        return max([0.0, *(curve.end for channels in groups for curve in channels.values())])

    @property
    def fired_events(self) -> list[Event]:
        return resolve_events(self.events, self.variants)

    def with_events(self, change: Callable[[Event], Event | None]) -> "Track":
        """The track with `change` applied to every event, those in variants too. None drops one."""
        variants = self.variants and self.variants.with_events(change)
        return replace(self, events=tuple(filter(None, map(change, self.events))), variants=variants)


def check_track(track: Track) -> None:
    """Refuse non-finite numbers and anything past the limits, naming the place."""
    check_fps(track.fps)
    check_count(len(track.layers), MAX_LAYERS, "layers")
    check_count(len({*track.names, *track.channels}), MAX_CHANNELS, "channels")
    check_count(len(track.events), MAX_EVENTS, "events")
    places = {curve: ("", name) for name, curve in track.channels.items()}
    for layer in track.layers:
        prefix = f"layer {shown(layer.name)}: "
        _check_curve(layer.weight, prefix + "weight")
        places |= {curve: (prefix, name) for name, curve in layer.channels.items()}
    if places and not (
        _within(np.concatenate([curve.times for curve in places]), MAX_SECONDS)
        and _within(np.concatenate([curve.values for curve in places]), MAX_VALUE)
    ):
        for curve, (prefix, name) in places.items():
            _check_curve(curve, f"{prefix}channel {shown(name)}")


def _within(numbers: Floats, limit: float) -> bool:
    return not len(numbers) or bool(-limit <= numbers.min() and numbers.max() <= limit)


def _check_curve(curve: Curve, place: str) -> None:
    for what, numbers, limit in (("time", curve.times, MAX_SECONDS), ("value", curve.values, MAX_VALUE)):
        if not _within(numbers, limit):
            index = int(np.argmin(np.abs(numbers) <= limit))
            cause = (
                f"past the limit of {limit:,.0f}" if np.isfinite(numbers[index]) else "not a finite number"
            )
            raise TrackError(f"{place}: key {index}: the {what} {numbers[index]:g} is {cause}")
