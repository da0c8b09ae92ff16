"""Timed events, and variants: groups of alternative events of which each line gets one."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from operator import itemgetter
from typing import Any


@dataclass(frozen=True)
class Event:
    t: float
    type: str
    name: str
    dur: float = 0.0
    payload: Mapping[str, Any] = field(default_factory=dict)
    blend_in: float = 0.0
    blend_out: float = 0.0
    extra: Mapping[str, Any] = field(default_factory=dict)  # `channel`, `id` and unknown keys


@dataclass(frozen=True)
class Alternative:
    weight: float = 1.0
    events: tuple[Event, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class VariantGroup:
    group: str
    seed_salt: str = ""
    alternatives: tuple[Alternative, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)

    def choose(self, line_id: str | None) -> Alternative:
        """The alternative that every OpenFaceFX runtime picks for this line."""
        import hashlib  # slow to load, and few takes have variants

        seed = "\x1f".join((line_id or "", self.group, self.seed_salt))
        draw = int.from_bytes(hashlib.sha256(seed.encode()).digest()[:8], "big") / 2**64
        sums = list(accumulate(max(option.weight, 0.0) for option in self.alternatives))
        ranked = zip(self.alternatives, sums, strict=True)
        return next((option for option, upto in ranked if upto > draw * sums[-1]), self.alternatives[-1])


@dataclass(frozen=True)
class Variants:
    line_id: str | None = None
    groups: tuple[VariantGroup, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)

    def with_events(self, change: Callable[[Event], Event | None]) -> "Variants":
        def changed(group: VariantGroup) -> VariantGroup:
            options = (
                replace(each, events=tuple(filter(None, map(change, each.events))))
                for each in group.alternatives
            )
            return replace(group, alternatives=tuple(options))

        return replace(self, groups=tuple(map(changed, self.groups)))


def event_calls(events: Iterable[Event]) -> list[tuple[float, str, str]]:
    """(time, type, text) for players that pass one string, in time order. A ranged event makes two calls."""
    tails: dict[str, str] = {}  # most payloads recur, and repr is much faster than JSON
    calls = []
    for event in events:
        if (key := repr(event.payload)) not in tails:
            text = json.dumps(event.payload, separators=(",", ":"), sort_keys=True)
            tails[key] = f"|{text}" if event.payload else ""
        for delay, end in ((0.0, "_Begin"), (event.dur, "_End")) if event.dur > 0 else ((0.0, ""),):
            calls.append((max(event.t + delay, 0.0), event.type, event.name + end + tails[key]))
    return sorted(calls, key=itemgetter(0))


def resolve_events(events: Iterable[Event], variants: Variants | None) -> list[Event]:
    """The events that fire, in time order."""
    fired = list(events)
    if variants:
        for group in variants.groups:
            if group.alternatives:
                fired += group.choose(variants.line_id).events
    return sorted(fired, key=lambda event: event.t)
