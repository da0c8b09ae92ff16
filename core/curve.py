"""Piecewise-linear curves and exact arithmetic on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .limits import MAX_SAMPLES, check_count

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False, slots=True)
class Curve:
    """Keys in time order, joined by straight lines and held at both ends.

    Two keys at one time are a step, and the later one counts at that instant. No keys means 0.
    The arrays are shared between curves, so never write to them.
    """

    times: Floats
    values: Floats

    @classmethod
    def from_keys(cls, keys: ArrayLike) -> "Curve":
        """From [time, value] pairs in any order."""
        times, values = np.asarray(keys, dtype=np.float64).reshape(-1, 2).T
        return cls.sorted(times, values)

    @classmethod
    def sorted(cls, times: Floats, values: Floats) -> "Curve":
        if (times[1:] < times[:-1]).any():
            order = np.argsort(times, kind="stable")
            return cls(times[order], values[order])
        return cls(np.ascontiguousarray(times), np.ascontiguousarray(values))

    @classmethod
    def constant(cls, value: float) -> "Curve":
        return cls(np.zeros(1), np.array([float(value)]))

    def __len__(self) -> int:
        return len(self.times)

    @property
    def keys(self) -> Floats:
        return np.column_stack((self.times, self.values))

    @property
    def end(self) -> float:
        return float(self.times[-1]) if len(self) else 0.0

    @property
    def step_times(self) -> Floats:
        return self.times[1:][self.times[1:] == self.times[:-1]]

    @property
    def bounds(self) -> tuple[float, float]:
        values = self.values
        return (values.item(values.argmin()), values.item(values.argmax())) if len(values) else (0.0, 0.0)

    @property
    def level(self) -> float | None:
        """The curve's one value, or None if it varies."""
        if len(self.values) > 1 and self.values[0] != self.values[1]:
            return None
        low, high = self.bounds
        return low if low == high else None

    @property
    def moves(self) -> bool:
        return self.level is None

    def sample(self, times: ArrayLike) -> Floats:
        at: Any = times
        if not len(self):
            return np.zeros(np.shape(at))
        return np.asarray(np.interp(at, self.times, self.values))

    def sample_before(self, times: ArrayLike) -> Floats:
        """Like `sample`, but on a step it gives the value that is being left."""
        return Curve(-self.times[::-1], self.values[::-1]).sample(-np.asarray(times, np.float64))

    def scaled(self, gain: float, offset: float = 0.0) -> "Curve":
        if gain == 1 and offset == 0:
            return self
        return Curve(self.times, self.values * gain + offset) if len(self) else Curve.constant(offset)

    def retimed(self, scale: float, offset: float) -> "Curve":
        """Move each key to time x scale + offset. A negative scale plays it backwards."""
        order = slice(None, None, -1 if scale < 0 else 1)
        return Curve(self.times[order] * scale + offset, self.values[order])

    def cropped(self, start: float, end: float) -> "Curve":
        """The part from `start` to `end`, with a key on each."""
        first, last = self.times.searchsorted(start, "right"), self.times.searchsorted(end, "left")
        near = slice(max(min(first, last) - 1, 0), max(first, last) + 1)
        part = Curve(self.times[near], self.values[near])
        return Curve(
            np.concatenate(([start], self.times[first:last], [end])),
            np.concatenate((part.sample([start]), self.values[first:last], part.sample_before([end]))),
        )

    def clamped(self, low: float, high: float) -> "Curve":
        """Limit the values, with a new key wherever the curve crosses a limit."""
        least, most = self.bounds
        if low <= least and most <= high:
            return self
        times, values = self.times, self.values
        for limit in (low, high):
            over = values - limit
            at = np.flatnonzero(over[:-1] * over[1:] < 0)
            if len(at):
                crossings = times[at] + (times[at + 1] - times[at]) * over[at] / (over[at] - over[at + 1])
                times, values = with_inserted(
                    at + 1, (times, np.minimum(crossings, times[at + 1])), (values, limit)
                )
        return Curve(times, np.clip(values, low, high)).tidied()

    def tidied(self) -> "Curve":
        """The same curve without repeated keys, or keys inside a level stretch or a step."""
        times, values = self.times, self.values
        if len(times) < 2:
            return self
        same_time, same_value = times[1:] == times[:-1], values[1:] == values[:-1]
        repeated = same_time & same_value
        if repeated.any():
            keep = np.concatenate(([True], ~repeated))
            return Curve(times[keep], values[keep]).tidied()
        idle = (same_time[1:] & same_time[:-1]) | (same_value[1:] & same_value[:-1])
        if not idle.any():
            return self
        keep = np.concatenate(([True], ~idle, [True]))
        return Curve(times[keep], values[keep])

    def trimmed(self) -> "Curve":
        """Tidied, and without an outer key that only repeats the held end value."""
        curve = self.tidied()
        if curve.level is not None:
            return Curve(curve.times[:1], curve.values[:1])
        values = curve.values
        inner = slice(int(values[0] == values[1]), len(curve) - int(values[-1] == values[-2]))
        return Curve(curve.times[inner], values[inner])


_BLOCK = 8192  # keys; keeps the work on a dense curve in the processor's cache
ZERO = Curve.constant(0.0)
ONE = Curve.constant(1.0)


def with_inserted(before: Indices, *columns: tuple[Any, Any]) -> list[Any]:
    """`np.insert` for several (array, new items) at the same places, which are worked out only once."""
    if not len(before):
        return [old for old, _ in columns]
    places = np.empty_like(before)
    places[before.argsort(kind="stable")] = np.arange(len(before))
    places += before
    is_old = np.ones(len(columns[0][0]) + len(before), bool)
    is_old[places] = False
    merged = [np.empty(len(is_old), old.dtype) for old, _ in columns]
    for array, (old, new) in zip(merged, columns, strict=True):
        array[is_old], array[places] = old, new
    return merged


def distinct(times: Floats) -> Floats:
    """Sorted times, each once."""
    times = np.sort(times, kind="stable")
    return times[np.concatenate(([True], times[1:] != times[:-1]))] if len(times) else times


def aligned(curves: Sequence[Curve]) -> tuple[Floats, list[Floats]]:
    """Every curve's values on the union of all key times. The time of a step appears twice."""
    times = distinct(np.concatenate([curve.times for curve in curves]))
    steps = np.concatenate([curve.step_times for curve in curves])
    if not len(steps):
        return times, [curve.sample(times) for curve in curves]
    steps = distinct(steps)
    times = np.sort(np.concatenate((times, steps)), kind="stable")
    leaving = times.searchsorted(steps)
    rows = [curve.sample(times) for curve in curves]
    for row, curve in zip(rows, curves, strict=True):
        row[leaving] = curve.sample_before(steps)
    return times, rows


def total(curves: Iterable[Curve]) -> Curve:
    """The exact sum."""
    terms = [curve for curve in curves if curve is not ZERO]
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    if len(terms) > 16:  # halves, so that memory grows with the keys and not with keys times terms
        return total((total(terms[: len(terms) // 2]), total(terms[len(terms) // 2 :])))
    times, rows = aligned(terms)
    return Curve(times, sum(rows[1:], rows[0]))


def difference(whole: Curve, part: Curve) -> Curve:
    return total((whole, part.scaled(-1))).tidied()


def product(first: Curve, second: Curve, tolerance: float) -> Curve:
    """first(t) x second(t), with keys added only where both vary."""
    for factor, other in ((first, second), (second, first)):
        if (level := factor.level) is not None:
            return other.scaled(level)
    times, (a, b) = aligned((first, second))
    blocks = (slice(start, start + _BLOCK + 1) for start in range(0, len(times) - 1, _BLOCK))
    return joined([_multiplied(np.array((times[at], a[at], b[at])), tolerance) for at in blocks]).tidied()


def _multiplied(rows: Floats, tolerance: float) -> Curve:
    """From times and two rows of values."""
    # Between keys the product is a parabola, |da x db| / 4 off its chord; n pieces divide that by n squared.
    spans = rows[:, 1:] - rows[:, :-1]
    at, fraction = subdivisions(
        np.ceil(np.sqrt(np.abs(spans[1] * spans[2]) * (spans[0] > 0) / (4 * tolerance)))
    )
    times, a, b = np.concatenate((rows.take(at, 1) + spans.take(at, 1) * fraction, rows[:, -1:]), axis=1)
    return Curve(times.copy(), a * b)


def subdivisions(pieces: Floats) -> tuple[Indices, Floats]:
    """Cut each segment into its number of pieces: for every piece, its segment and where in it it starts."""
    counts = np.maximum(pieces, 1).astype(np.intp)
    check_count(int(counts.sum()), MAX_SAMPLES, "keys")
    segment = np.arange(len(counts)).repeat(counts)
    position = np.arange(len(segment)) - (counts.cumsum() - counts)[segment]
    return segment, position / counts[segment]


def joined(parts: Sequence[Curve]) -> Curve:
    """Curves that follow one another in time, as one."""
    if len(parts) == 1:
        return parts[0]
    times = np.maximum.accumulate(np.concatenate([part.times for part in parts]))
    return Curve(times, np.concatenate([part.values for part in parts]))


def largest_gap(first: Curve, second: Curve) -> float:
    """The greatest vertical distance between two curves."""
    low, high = difference(first, second).bounds
    return max(-low, high)
