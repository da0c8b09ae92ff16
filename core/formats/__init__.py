"""The format table. Menus, options, flags and the reference are all built from it."""

from ..errors import OptionError, listed, shown
from . import _engine_rows, _other_rows, bundled, track_json
from .spec import Format

_TABLE = (
    track_json.FORMAT,
    *_engine_rows.ROWS,
    *_other_rows.ROWS,
    *bundled.FORMATS,
)

FORMATS = {row.id: row for row in _TABLE}
READERS = tuple(row for row in _TABLE if row.read)
WRITERS = {row.id: row for row in _TABLE if row.writable}
READ_SUFFIXES = tuple(dict.fromkeys(suffix for row in READERS for suffix in row.read_suffixes))


def writer(format_id: str) -> Format:
    if format_id not in WRITERS:
        raise OptionError(f"cannot write {shown(format_id)}; the formats are: {listed(WRITERS)}")
    return WRITERS[format_id]
