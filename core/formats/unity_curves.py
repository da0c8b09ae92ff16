"""Keys whose Hermite tangents make Unity draw straight lines and steps."""

from collections.abc import Sequence

import numpy as np

from ..curve import Curve, Floats
from ..numbers import format_rows
from .engine_keys import Keys, Lane, parted, rises, unit_length

# Broken tangents, linear on both sides; and what a constant tangent adds to that on the left and right.
_LINEAR, _HELD_IN, _HELD_OUT = 69, 2, 32
_THIRD = b"0.33333334"
_START = b"      - serializedVersion: 3\n        time: "
_END = b"\n        weightedMode: 0\n        inWeight: %s\n        outWeight: %s\n"
# A key is mostly fixed text. Marks stand for it while the numbers are formatted, which is much faster.
_MARKS = {
    b"@": b"\n        value: ",
    b"<": b"\n        inSlope: ",
    b">": b"\n        outSlope: ",
}
_MODE = b"\n        tangentMode: "


def float_keys(curves: Sequence[Curve], scale: float) -> list[bytes]:
    """The keys of each curve."""
    if not curves:
        return []
    distinct = list(dict.fromkeys(curves))
    keys = parted([(curve,) for curve in distinct])
    decimals = 4 if scale >= 100 else 6
    columns = _columns(keys, [keys.columns[0] * scale], decimals)
    places = [6, decimals, decimals, decimals]
    end = _END % (_THIRD, _THIRD)
    if keys.holds is None:
        rows = format_rows("%s@%s<%s>%s|", columns, keys.counts, places)
        end = b"%s%d%s" % (_MODE, _LINEAR, end)
    else:
        modes = float(_LINEAR) + _HELD_IN * np.roll(keys.holds, 1) + _HELD_OUT * keys.holds
        rows = format_rows("%s@%s<%s>%s#%s|", [*columns, modes], keys.counts, [*places, 1])
        rows = [text.replace(b".0|", b"|").replace(b"#", _MODE) for text in rows]
    texts = {curve: _spelled_out(text, end) for curve, text in zip(distinct, rows, strict=True)}
    return [texts[curve] for curve in curves]


def rotation_keys(lanes: Sequence[Lane]) -> list[bytes]:
    if not lanes:
        return []
    keys = parted(lanes)
    four = "{x: %s, y: %s, z: %s, w: %s}"
    rows = format_rows(f"%s@{four}<{four}>{four}|", _columns(keys, unit_length(keys.columns), 6), keys.counts)
    thirds = four.encode() % ((_THIRD,) * 4)
    return [_spelled_out(text, _MODE + b"0" + _END % (thirds, thirds)) for text in rows]


def _spelled_out(rows: bytes, end: bytes) -> bytes:
    for mark, text in _MARKS.items():
        rows = rows.replace(mark, text)
    return (_START + rows[:-1] + end).replace(b"|", end + _START)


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
