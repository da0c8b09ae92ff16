"""Curves as engines can hold them: from time 0, and with no two keys at one time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..curve import ZERO, Curve, Floats, Indices, Mask, subdivisions
from ..quaternions import continuous

Lane = tuple[Curve, ...]  # curves with the same key times: one weight, or x, y, z and w of a rotation

# Up to this many radians between keys, blending the four numbers is within 0.002 degrees of slerp.
_WIDEST_TURN = 0.17


@dataclass(frozen=True)
class Keys:
    """The keys of several lanes, end to end, so that each step of the work is one numpy call."""

    times: Floats
    columns: Sequence[Floats]
    counts: Sequence[int]
    last: Indices  # each lane's last key
    spans: Floats  # seconds to the lane's next key; infinite on its last
    holds: Mask | None = None  # keys whose value stands until the next, if there are any

    @classmethod
    def of(cls, lanes: Sequence[Lane], holds: Mask | None = None) -> "Keys":
        counts = [len(lane[0].times) for lane in lanes]
        times = np.concatenate([lane[0].times for lane in lanes])
        columns = [np.concatenate([curve.values for curve in curves]) for curves in zip(*lanes, strict=True)]
        last = np.array(counts).cumsum() - 1
        spans = rises(times)
        spans[last] = np.inf
        return cls(times, columns, counts, last, spans, holds)

    @property
    def sudden(self) -> Mask:
        """Keys that the next follows at once."""
        return self.spans < instant(self.times)


def rises(values: Floats) -> Floats:
    """From each value to the next; 0 on the last."""
    result = np.zeros(len(values))
    np.subtract(values[1:], values[:-1], out=result[:-1])
    return result


def instant(times: Floats) -> Floats:
    """The least gap that surely keeps two keys apart once their times are 32-bit floats."""
    return np.maximum(times * 2.5e-7, 2e-5)


def parted(lanes: Sequence[Lane], gap_per_second: float = 0.0) -> Keys:
    """The keys, with the first of each step moved back along its curve and held until the second."""
    keys = Keys.of(lanes)
    sudden = keys.sudden
    if not sudden.any():
        return keys
    parts = [
        _parted(lane, steps, gap_per_second) if steps.any() else (lane, steps)
        for lane, steps in zip(lanes, np.split(sudden, keys.last[:-1] + 1), strict=True)
    ]
    return Keys.of([lane for lane, _ in parts], np.concatenate([holds for _, holds in parts]))


def _parted(lane: Lane, sudden: Mask, gap_per_second: float) -> tuple[Lane, Mask]:
    times = lane[0].times
    gaps = np.maximum(instant(times), np.maximum(times, 1) * gap_per_second)
    gaps = np.where(sudden, gaps, np.minimum(gaps, rises(times)))
    room = np.cumsum(gaps) - gaps
    latest = np.minimum.accumulate((times - room)[::-1])[::-1] + room
    moved = latest < times - 1e-9
    times = np.where(moved, latest, times)
    kept = times >= 0
    curves = (Curve(times[kept], np.where(moved, curve.sample(times), curve.values)[kept]) for curve in lane)
    return tuple(curves), sudden[kept]


def from_zero(curve: Curve) -> Curve:
    """The curve with at least one key, and none before time 0."""
    if not len(curve.times):
        return ZERO
    if curve.times[0] >= 0:
        return curve
    later = curve.times > 0
    return Curve(np.append(0.0, curve.times[later]), np.append(curve.sample(0.0), curve.values[later]))


def lasting(curve: Curve, length: float) -> Curve:
    """The curve with a key at `length`, for players that take a clip's length from its keys."""
    if curve.end >= length:
        return curve
    return Curve(np.append(curve.times, length), np.append(curve.values, curve.values[-1]))


def rotation_lane(times: Floats, quaternions: Floats) -> Lane:
    """(w, x, y, z) rows that slerp joins, with keys added inside wide turns."""
    rows = continuous(quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True))
    half_turns = np.arccos(np.minimum((rows[1:] * rows[:-1]).sum(axis=1), 1))
    pieces = np.ceil(2 * half_turns / _WIDEST_TURN) * (np.diff(times) > 0)
    if (pieces > 1).any():
        at, fraction = subdivisions(pieces)
        angle = np.maximum(half_turns[at], 1e-9)
        before, after = np.sin(np.array([1 - fraction, fraction]) * angle) / np.sin(angle)
        rows = np.vstack((rows[at] * before[:, None] + rows[at + 1] * after[:, None], rows[-1]))
        times = np.append(times[at] + np.diff(times)[at] * fraction, times[-1])
    return tuple(from_zero(Curve(times, rows[:, part])) for part in (1, 2, 3, 0))


def unit_length(columns: Sequence[Floats]) -> list[Floats]:
    length = np.linalg.norm(columns, axis=0)
    return [column / length for column in columns]
