"""Long CSV: one row of time, channel and value for each key."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..channels import VISEMES
from ..curve import Curve
from ..errors import TrackError, listed, shown
from ..frames import assumed_fps, check_times
from ..numbers import format_rows
from ..tables import find_header, grouped, read_columns, required_header
from ..track import Track
from .spec import Clip, Format, NoOptions, ReadOptions, Written

_COLUMNS = ("time", "channel", "value")


def _is_header(keys: Sequence[str]) -> bool:
    return set(_COLUMNS) <= set(keys)


def read(data: bytes, options: ReadOptions) -> Track:
    header = required_header(data, _is_header, "time, channel and value, or with Timecode and shape names")
    time, channel, value = map(header.column, _COLUMNS)
    lines, cells, keys = read_columns(data, header, channel, (time, value))
    check_times(keys[:, 0], lines)
    name_of = {cell: _name(cell) for cell in dict.fromkeys(cells)}
    if faulty := [cell for cell in name_of if not cell.strip() or "\0" in cell]:
        raise TrackError(f"line {lines[cells.index(faulty[0])]}: {shown(faulty[0])} is no name for a channel")
    channels = {
        name: Curve.from_keys(keys[at]) for name, at in grouped([name_of[cell] for cell in cells]).items()
    }
    fps, notes = assumed_fps(options.fps, 60.0)
    notes += header.unread({time, channel, value}) + _lookalikes(channels)
    names = None if channels.keys() <= set(VISEMES) else tuple(channels)
    return Track(fps, channels, viseme_set=names, notes=notes)


def _lookalikes(names: Iterable[str]) -> list[str]:
    """A note on names that are probably one channel, typed in two ways."""
    bare = {name: unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in names}
    counts = Counter(bare.values())
    alike = [name for name in bare if counts[bare[name]] > 1]
    return [f"Kept as separate channels, though they look alike: {listed(alike)}"] if alike else []


def write(clip: Clip, options: NoOptions) -> Written:
    curves = {name: curve for name, curve in clip.channels.items() if len(curve)}
    parts = [",".join(_COLUMNS).encode() + b"\n"]
    if curves:
        times = np.concatenate([curve.times for curve in curves.values()])
        values = np.concatenate([curve.values for curve in curves.values()])
        texts = format_rows("%s,%s\n", (times, values), [len(c) for c in curves.values()], 4, "fixed")
        parts += (
            text.replace(b",", f",{_cell(name)},".encode()) for name, text in zip(curves, texts, strict=True)
        )
    return Written(
        {clip.path: b"".join(parts)},
        moves=True,
        left_out=[name for name in clip.channels if name not in curves],
    )


def _needs_guard(name: str) -> bool:
    """Whether a spreadsheet would run the name as a formula, or a reader would trim it."""
    bare = name.lstrip("'")
    return bare != bare.strip() or bare[:1] in "=+-@＝＋－＠"


def _cell(name: str) -> str:
    text = "'" + name if _needs_guard(name) else name
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t"\r\n') else text


def _name(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell.strip()


FORMAT = Format(
    "csv",
    "CSV Keys",
    ".csv",
    write=write,
    read=read,
    sniff=lambda data: find_header(data, _is_header) is not None,
    read_suffixes=(".csv",),
    view="edit",
)
