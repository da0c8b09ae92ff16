"""Keys whose Hermite tangents make Unity draw straight lines and steps."""

from collections.abc import Sequence

import numpy as np

from ..curve import Floats
from ..numbers import format_rows
from .engine_keys import Keys, Lane, parted, rises, unit_length

# Broken tangents, linear on both sides; and what a constant tangent adds to that on the left and right.
_LINEAR, _HELD_IN, _HELD_OUT = 69, 2, 32
_THIRD = "0.33333334"
_KEY = """      - serializedVersion: 3
        time: %s
        value: {0}
        inSlope: {0}
        outSlope: {0}
        tangentMode: {1}
        weightedMode: 0
        inWeight: {2}
        outWeight: {2}
"""


def float_keys(lanes: Sequence[Lane], scale: float) -> list[bytes]:
    """The keys of each lane of one curve."""
    if not lanes:
        return []
    keys = parted(lanes)
    decimals = 4 if scale >= 100 else 6
    columns = _columns(keys, [keys.columns[0] * scale], decimals)
    places = [6, decimals, decimals, decimals]
    if keys.holds is None:
        return format_rows(_KEY.format("%s", _LINEAR, _THIRD), columns, keys.counts, places)
    modes = _LINEAR + _HELD_IN * np.roll(keys.holds, 1) + _HELD_OUT * keys.holds
    texts = format_rows(_KEY.format("%s", "%s!", _THIRD), [*columns, modes * 1.0], keys.counts, [*places, 1])
    return [text.replace(b".0!", b"") for text in texts]


def rotation_keys(lanes: Sequence[Lane]) -> list[bytes]:
    if not lanes:
        return []
    keys = parted(lanes)
    four = "{x: %s, y: %s, z: %s, w: %s}"
    template = _KEY.format(four, 0, four % ((_THIRD,) * 4))
    return format_rows(template, _columns(keys, unit_length(keys.columns), 6), keys.counts)


def _columns(keys: Keys, columns: Sequence[Floats], decimals: int) -> list[Floats]:
    """Times, values, slopes in and slopes out. The slopes join the numbers as they are written."""
    # Rounded down, so that a frame which lands on a step shows the new value.
    times = np.floor(keys.times * 1e6 + 1e-3) / 1e6
    spans = rises(times)
    spans[keys.last] = np.inf
    values = [column.round(decimals) for column in columns]
    leaving = [rises(column) / spans for column in values]
    if keys.holds is not None:
        leaving = [np.where(keys.holds, np.inf, slopes) for slopes in leaving]
    return [times, *values, *(np.concatenate(([0.0], slopes[:-1])) for slopes in leaving), *leaving]
