"""Curves for values that can only be asked for frame by frame."""

from collections.abc import Callable, Iterable

import numpy as np

from ..curve import Curve, Floats, distinct
from ..reduce import reduced
from .keyframes import resolution
from .stack import Span


def probe(evaluate: Callable[[Floats], Floats], frames: Floats, tolerance: float) -> list[Curve]:
    """Sample at `frames`, then halve every interval whose middle is off the straight line.

    `evaluate` gives a row for each frame and a column for each property; the result has a curve per column.
    """
    frames = _as_blender_sees(frames)
    rows = evaluate(frames)
    found = [(frames, rows)]
    left, right, left_rows, right_rows = frames[:-1], frames[1:], rows[:-1], rows[1:]
    while (wide := right - left > 2 * resolution(np.abs(frames).max())).any():
        left, right, left_rows, right_rows = left[wide], right[wide], left_rows[wide], right_rows[wide]
        middle = ((left + right) / 2).astype(np.float32).astype(np.float64)
        rows = evaluate(middle)
        line = left_rows + (right_rows - left_rows) * ((middle - left) / (right - left))[:, None]
        # A corner can be twice as far off the line as the middle is.
        off = (np.abs(rows - line) > tolerance / 4).any(axis=1)
        found.append((middle, rows))
        left, right = np.append(left[off], middle[off]), np.append(middle[off], right[off])
        left_rows, right_rows = (
            np.vstack((left_rows[off], rows[off])),
            np.vstack((rows[off], right_rows[off])),
        )
    times, table = np.concatenate([each for each, _ in found]), np.vstack([each for _, each in found])
    return [reduced(Curve.sorted(times, column), tolerance / 2) for column in table.T]


def seeds(span: Span, step: float | None, curves: Iterable[Curve]) -> Floats:
    """Frames at which to start probing: a regular grid, the curves' keys, and both sides of their steps."""
    parts = [np.array(span), np.arange(np.ceil(span[0]), span[1], step) if step else np.zeros(0)]
    margin = 2 * resolution(max(map(abs, span)))
    for curve in curves:
        steps = curve.step_times
        parts += (curve.times, steps - margin, steps + margin)
    return np.concatenate(parts).clip(*span)


def _as_blender_sees(frames: Floats) -> Floats:
    return distinct(frames.astype(np.float32).astype(np.float64))
