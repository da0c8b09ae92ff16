"""The format table. Menus, options, flags and the reference are all built from it."""

from ..errors import OptionError, listed, shown
from ..options import Option, options_of
from . import (
    audio2face,
    bethesda,
    bundled,
    godot,
    godot_layers,
    live2d,
    livelink,
    long_csv,
    moho,
    papagayo,
    rhubarb,
    track_json,
    unity,
    unity_layers,
    vmd,
    vrma,
)
from .spec import Format

_TABLE = (
    track_json.FORMAT,
    unity.FORMAT,
    unity_layers.FORMAT,
    godot.FORMAT,
    godot_layers.FORMAT,
    *bundled.FORMATS,
    long_csv.FORMAT,
    live2d.FORMAT,
    *rhubarb.FORMATS,
    moho.FORMAT,
    papagayo.FORMAT,
    *bethesda.FORMATS,
    livelink.FORMAT,
    *audio2face.FORMATS,
    vmd.FORMAT,
    vrma.FORMAT,
)

FORMATS = {row.id: row for row in _TABLE}
READERS = tuple(row for row in _TABLE if row.read)
WRITERS = {row.id: row for row in _TABLE if row.writable}
READ_SUFFIXES = tuple(dict.fromkeys(suffix for row in READERS for suffix in row.read_suffixes))


def writer(format_id: str) -> Format:
    if format_id not in WRITERS:
        raise OptionError(f"cannot write {shown(format_id)}; the formats are: {listed(WRITERS)}")
    return WRITERS[format_id]


def options_by_name() -> dict[str, dict[str, Option]]:
    """Each writer option's name, and its declaration in every format that has it."""
    found: dict[str, dict[str, Option]] = {}
    for row in WRITERS.values():
        for option in options_of(row.options):
            found.setdefault(option.name, {})[row.id] = option
    return found
