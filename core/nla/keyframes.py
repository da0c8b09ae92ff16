"""Blender keyframes as arrays, to and from piecewise-linear curves."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..curve import Curve, Floats, subdivisions, with_inserted

Points = NDArray[np.float32]
Codes = NDArray[np.uint8]

CONSTANT, LINEAR, BEZIER = 0, 1, 2
_AUTO_CLAMPED = 4
# Blender merges keys under 0.01 frame apart whenever it tidies a curve.
_SAFE_GAP = 0.02


@dataclass(frozen=True, eq=False)
class Handles:
    left: Points
    right: Points
    left_type: Codes
    right_type: Codes


@dataclass(frozen=True, eq=False)
class Keyframes:
    points: Points  # [frame, value] rows
    interpolation: Codes  # of the segment that each key starts
    handles: Handles | None = None  # None lets Blender work them out

    def __len__(self) -> int:
        return len(self.points)

    @property
    def checksum(self) -> int:
        shapes = (self.points, self.handles.left, self.handles.right) if self.handles else (self.points,)
        return zlib.crc32(self.interpolation.tobytes()) + sum(zlib.crc32(each.tobytes()) for each in shapes)

    def transformed(self, scale: float, offset: float, gain: float = 1.0) -> "Keyframes":
        """Frames become frame x scale + offset, and values value x gain."""

        def move(points: Points) -> Points:
            moved = np.empty_like(points)
            moved[:, 0], moved[:, 1] = points[:, 0].astype(np.float64) * scale + offset, points[:, 1] * gain
            return moved

        handles = self.handles
        moved = handles and replace(handles, left=move(handles.left), right=move(handles.right))
        return Keyframes(move(self.points), self.interpolation, moved)


def resolution(frame: float) -> float:
    """The smallest gap at which Blender tells two keys apart near this frame."""
    return max(2.5e-4, abs(frame) * 2.0**-22)


def to_keyframes(curve: Curve) -> Keyframes:
    """Keys that Blender plays as `curve`. A step becomes a constant segment."""
    frames, values = (curve.times, curve.values) if len(curve) else (np.zeros(1), np.zeros(1))
    interpolation = np.full(len(frames), LINEAR, np.uint8)
    gaps = frames[1:] - frames[:-1]
    if len(gaps) and gaps.min() < resolution(max(frames[-1], -frames[0])):
        frames, values, interpolation = _with_steps(Curve(frames, values))
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0], points[:, 1] = frames, values
    return Keyframes(points, interpolation)


def _with_steps(curve: Curve) -> tuple[Floats, Floats, Codes]:
    tiny = np.maximum(resolution(0), np.abs(curve.times) * 2.0**-22)
    last = np.append(np.diff(curve.times) >= tiny[1:], True)
    first = np.append(True, last[:-1])
    frames, values, arriving, tiny = curve.times[last], curve.values[last], curve.values[first], tiny[last]
    interpolation = np.full(len(frames), LINEAR, np.uint8)
    room = np.diff(frames, prepend=frames[0] - 2)
    jumps = arriving != values
    from_level = jumps & np.append(False, (values[:-1] == arriving[1:]) | (room[1:] < 2 * tiny[1:]))
    interpolation[np.flatnonzero(from_level) - 1] = CONSTANT
    # A slope that ends in a jump needs a key of its own just before it.
    at = np.flatnonzero(jumps & ~from_level)
    frames, values, interpolation = with_inserted(
        at,
        (frames, frames[at] - np.where(at, tiny[at], 1)),
        (values, arriving[at]),
        (interpolation, CONSTANT),
    )
    # If Blender ever merges such a pair, a spare key keeps the jump from spreading over the whole slope.
    gaps = np.diff(frames)
    at = 1 + np.flatnonzero(
        (gaps[1:] < _SAFE_GAP / 2)
        & (gaps[:-1] > 2 * _SAFE_GAP)
        & (interpolation[1:-1] == CONSTANT)
        & (interpolation[:-2] == LINEAR)
    )
    spare = frames[at] - _SAFE_GAP
    frames, values, interpolation = with_inserted(
        at, (frames, spare), (values, np.interp(spare, frames, values)), (interpolation, LINEAR)
    )
    return frames, values, interpolation


def to_curve(keys: Keyframes, tolerance: float) -> Curve | None:
    """Straight lines within `tolerance` of the keys, or None if they use easing that only Blender knows."""
    frames, values = keys.points[:, 0].astype(np.float64), keys.points[:, 1].astype(np.float64)
    modes = keys.interpolation[:-1]
    if (frames[1:] < frames[:-1]).any() or (modes > BEZIER).any():
        return None
    if (modes == LINEAR).all():
        return Curve(frames, values)
    held = np.flatnonzero((modes == CONSTANT) & (values[1:] != values[:-1]))
    curved = np.flatnonzero((modes == BEZIER) & (frames[1:] > frames[:-1]))
    after, extra = held, np.column_stack((frames[held + 1], values[held]))
    if len(curved) and keys.handles:
        start, end = keys.points[curved].astype(np.float64), keys.points[curved + 1].astype(np.float64)
        out, into = keys.handles.right[curved] - start, keys.handles.left[curved + 1] - end
        if (out[:, 0] < 0).any() or (into[:, 0] > 0).any():
            return None
        segment, points = _bezier_points(end - start, out, into, tolerance)
        after, extra = np.append(held, curved[segment]), np.concatenate((extra, start[segment] + points))
    frames, values = with_inserted(after + 1, (frames, extra[:, 0]), (values, extra[:, 1]))
    return Curve(np.maximum.accumulate(frames), values)


def _bezier_points(
    chord: Floats, out: Floats, into: Floats, tolerance: float
) -> tuple[NDArray[np.intp], Floats]:
    """Points inside each segment, relative to its start, and the segment that each belongs to."""
    # Blender shortens a handle that reaches past the neighbouring key.
    out, into = (h * (chord[:, :1] / np.maximum(np.abs(h[:, :1]), chord[:, :1])) for h in (out, into))
    linear, square = 3 * out, 3 * (chord + into - 2 * out)
    cubic = chord - linear - square
    # Distances from the chord are vertical errors too, and zero for a straight segment at any pace.
    slope = chord[:, 1] / chord[:, 0]
    bend = [term[:, 1] - slope * term[:, 0] for term in (square, cubic)]
    pieces = np.ceil(np.sqrt(np.maximum(np.abs(bend[0]), np.abs(bend[0] + 3 * bend[1])) / (4 * tolerance)))

    def point(segment: NDArray[np.intp], u: Floats) -> Floats:
        a, b, c = (term.take(segment, axis=0) for term in (cubic, square, linear))  # faster than indexing
        return ((a * u[:, None] + b) * u[:, None] + c) * u[:, None]

    # That count is enough where time runs evenly along the segment. Measure the others, and cut them finer.
    unsure = np.flatnonzero((np.abs(square[:, 0]) + np.abs(cubic[:, 0]) > 0.01 * chord[:, 0]) & (pieces > 0))
    for _ in range(6):
        if not len(unsure):
            break
        which, u = subdivisions(pieces[unsure])
        width = 1 / pieces[unsure][which]
        a, b, middle = (point(unsure[which], u + width * part) for part in (0, 1, 0.5))
        along = (middle[:, 0] - a[:, 0]) / np.maximum(b[:, 0] - a[:, 0], 1e-12)
        error = np.abs(a[:, 1] + (b[:, 1] - a[:, 1]) * along - middle[:, 1])
        excess = np.maximum.reduceat(error, np.flatnonzero(u == 0)) / (0.8 * tolerance)
        unsure, excess = unsure[excess > 1], excess[excess > 1]
        pieces[unsure] = np.minimum(np.ceil(pieces[unsure] * np.sqrt(excess) * 1.1), 4096)
    segment, u = subdivisions(pieces)
    segment, u = segment[u > 0], u[u > 0]
    return segment, point(segment, u)


def spliced(outline: Curve, body: Keyframes) -> Keyframes:
    """`body` as it is, with the keys of `outline` before and after it."""
    (start, first), (end, last) = body.points[0].tolist(), body.points[-1].tolist()
    before, after = outline.times < start + resolution(start) / 2, outline.times > end + resolution(end) / 2
    if (outline.values[before] == first).all() and (outline.values[after] == last).all():
        return body
    lead_times = np.minimum(outline.times[before], start)
    lead = to_keyframes(Curve(np.append(lead_times, start), np.append(outline.values[before], first)))
    trail = to_keyframes(Curve(np.append(end, outline.times[after]), np.append(last, outline.values[after])))
    assert body.handles

    def around(middle: Points) -> Points:
        return np.concatenate((lead.points[:-1], middle, trail.points[1:]))

    def types(middle: Codes) -> Codes:
        ends = [np.full(len(each) - 1, _AUTO_CLAMPED, np.uint8) for each in (lead, trail)]
        return np.concatenate((ends[0], middle, ends[1]))

    handles = body.handles
    return Keyframes(
        around(body.points),
        np.concatenate((lead.interpolation[:-1], body.interpolation[:-1], trail.interpolation)),
        Handles(
            around(handles.left), around(handles.right), types(handles.left_type), types(handles.right_type)
        ),
    )
