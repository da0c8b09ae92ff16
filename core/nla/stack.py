"""What a stack of NLA tracks shows for one property, worked out on whole curves instead of frame by frame."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..curve import ONE, ZERO, Curve, joined, product, total
from .keyframes import resolution

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Strip:
    start: float
    end: float
    action_start: float
    action_end: float
    scale: float = 1.0
    reverse: bool = False
    blend: str = "ADD"
    extrapolation: str = "NOTHING"
    influence: Curve = ONE  # over scene frames; ZERO when muted

    @property
    def period(self) -> float:
        return (self.action_end - self.action_start or 1.0) * self.scale

    @property
    def cycles(self) -> int:
        return max(1, math.ceil((self.end - self.start - 4 * resolution(self.end)) / self.period))

    def scene_frame(self, action_frame: float) -> float:
        """Where the strip first plays this frame of its action."""
        elapsed = self.action_end - action_frame if self.reverse else action_frame - self.action_start
        return self.start + elapsed * self.scale


def through(curve: Curve, start: float, end: float) -> Curve:
    """The part from `start` to `end`, including a step that falls on `end`."""
    part = curve.cropped(start, end)
    last = curve.times.searchsorted(end, "right") - 1
    if last < 0 or curve.times[last] != end or curve.values[last] == part.values[-1]:
        return part
    return Curve(np.append(part.times, end), np.append(part.values, curve.values[last]))


def played(strip: Strip, curve: Curve) -> Curve:
    """An action's curve over scene frames, from the strip's start to its end."""
    cycle = through(curve, strip.action_start, strip.action_end)
    cycle = cycle.retimed(-strip.scale if strip.reverse else strip.scale, strip.scene_frame(0))
    if strip.reverse:
        # On the very frame of a step Blender shows the side that comes later in the action.
        same = cycle.times[1:] == cycle.times[:-1]
        delay = (np.append(same, False) | np.append(False, same)) * resolution(strip.end)
        cycle = Curve(np.maximum.accumulate(cycle.times + delay), cycle.values)
    if strip.cycles > 1:
        cycle = joined([cycle.retimed(1, turn * strip.period) for turn in range(strip.cycles)])
    return (
        cycle if cycle.end <= strip.end + 4 * resolution(strip.end) else cycle.cropped(strip.start, strip.end)
    )


def reigns(track: Sequence[Strip], span: Span) -> Iterator[tuple[float, float, Strip | None]]:
    """Cut the span into the stretches that each strip plays or holds, and the gaps between them."""
    now, until = span
    for index, strip in enumerate(track):
        start = -math.inf if index == 0 and strip.extrapolation == "HOLD" else strip.start
        # A strip owns its last frame, even where the next one starts on it.
        end = strip.end + 4 * resolution(strip.end)
        if strip.extrapolation != "NOTHING":
            end = max(end, track[index + 1].start) if index + 1 < len(track) else math.inf
        for limit, owner in ((start, None), (end, strip)):
            if now < min(limit, until):
                yield now, min(limit, until), owner
                now = min(limit, until)
    if now < until:
        yield now, until, None


def mix(
    tracks: Sequence[Sequence[Strip]],
    curve_of: Callable[[Strip], Curve | None],
    span: Span,
    tolerance: float,
    base: float = 0.0,
) -> Curve:
    """The property over `span`, before slider limits. Tracks go from the bottom up."""
    result = Curve.constant(base) if base else ZERO
    for track in tracks:
        # Every blend mode is lower(t) x gain(t) + offset(t).
        stretches = []
        for start, end, strip in reigns(track, span):
            curve = curve_of(strip) if strip and strip.influence is not ZERO else None
            gain, offset = (
                _blend(strip, curve, base, tolerance) if strip and curve is not None else (ONE, ZERO)
            )
            stretches.append((start, end, gain, offset))
        if result is not ZERO and any(gain is not ONE for _, _, gain, _ in stretches):
            gains = joined([_held(gain, start, end) for start, end, gain, _ in stretches])
            result = product(result, gains.tidied(), tolerance)
        if any(offset is not ZERO for *_, offset in stretches):
            offsets = joined([_held(offset, start, end) for start, end, _, offset in stretches])
            result = total((result, offsets.tidied()))
    return result


def _held(curve: Curve, start: float, end: float) -> Curve:
    if len(curve) == 1:
        return Curve(np.array([start, end]), curve.values.repeat(2))
    return curve.cropped(start, end)


def _blend(strip: Strip, curve: Curve, base: float, tolerance: float) -> tuple[Curve, Curve]:
    values = played(strip, curve).scaled(1, -base if strip.blend == "COMBINE" else 0)
    weighted = product(strip.influence, values, tolerance)
    if strip.blend == "REPLACE":
        return strip.influence.scaled(-1, 1), weighted
    if strip.blend == "MULTIPLY":
        return total((strip.influence.scaled(-1, 1), weighted)), ZERO
    return ONE, weighted.scaled(-1 if strip.blend == "SUBTRACT" else 1)


def fade(start: float, end: float, blend_in: float, blend_out: float) -> Curve:
    """A strip's influence when it is not animated. Where the two fades overlap, the fade-in wins."""
    falling = Curve.from_keys([[end - blend_out, 1], [end, 0]]) if blend_out > 0 else ONE
    if blend_in <= 0:
        return falling
    rising = Curve.from_keys([[start, 0], [start + blend_in, 1]])
    return joined((rising, falling.cropped(start + blend_in, max(end, start + blend_in)))).cropped(start, end)
