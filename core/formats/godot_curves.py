"""Keys that Godot plays within a thousandth, although it finds a key a little before its time.

Godot takes any moment within 1e-5 x time of a key for that key, and follows the next segment backwards from
there. A transition other than 1 makes it hold the key's value instead. Where that is still too far off, the
key is written a few microseconds late, and where that is not enough, the track is compressed.
"""

from collections.abc import Sequence

import numpy as np

from ..curve import Floats
from ..numbers import format_rows
from .engine_keys import Keys, Lane, parted, rises, unit_length
from .godot_packed import can_pack

EARLY = 1e-5
TOLERANCE = 9.5e-4  # a weight, or radians

_NEARLY_LINEAR = 1.00001
_LATEST_STEP = 60.0  # seconds; from here on a step in plain keys comes noticeably early


def encoded(lanes: Sequence[Lane], tolerance: float, may_pack: bool) -> tuple[list[bytes | None], float]:
    """For lanes that are all weights or all rotations: each one's numbers, or None if it is to be
    compressed; and the most by which the plain ones play off."""
    if not lanes:
        return [], 0.0
    keys = parted(lanes, 2.5 * EARLY)
    delays, errors = _delays(keys, tolerance)
    packed = [
        may_pack and error > tolerance and can_pack(lane) for lane, error in zip(lanes, errors, strict=True)
    ]
    if all(packed):
        return [None] * len(lanes), 0.0
    columns = [keys.times + delays, *(keys.columns if len(keys.columns) == 1 else unit_length(keys.columns))]
    transition = str(_NEARLY_LINEAR)
    if keys.holds is not None:
        transition = "%s"
        columns.insert(1, ~keys.holds * _NEARLY_LINEAR)
    counts = [0 if skip else count for skip, count in zip(packed, keys.counts, strict=True)]
    if any(packed):
        plain = ~np.repeat(packed, keys.counts)
        columns = [column[plain] for column in columns]
    texts = format_rows(f"%s, {transition}, " + "%s, " * len(keys.columns), columns, counts)
    left = max(error for error, skip in zip(errors, packed, strict=True) if not skip)
    return [text[:-2] or None for text in texts], left


def _delays(keys: Keys, tolerance: float) -> tuple[Floats, list[float]]:
    """How late to write each key, and the error that is then left on each lane."""
    moves = [rises(column) for column in keys.columns]
    distance = np.abs(moves[0]) if len(moves) == 1 else 2 * np.linalg.norm(moves, axis=0)
    leaving = distance / keys.spans
    window = np.maximum(keys.times, 1) * EARLY
    if keys.holds is not None:
        leaving[keys.holds] = 0
        window[keys.holds] *= 2.5
    arriving = np.concatenate(([1e-30], leaving[:-1] + 1e-30))
    delays = np.clip(window - 0.999 * tolerance / arriving, 0, np.minimum(window, keys.spans) / 2)
    errors = np.maximum(arriving * (window - delays), leaving * delays)
    if keys.holds is not None:
        delays[keys.holds] = 0
        late = keys.times > _LATEST_STEP
        errors = np.where(keys.holds, np.maximum(arriving * window, late * 2 * tolerance), errors)
    return delays, np.maximum.reduceat(errors, keys.last + 1 - keys.counts).tolist()
