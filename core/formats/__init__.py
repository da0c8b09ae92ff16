"""The format table. Menus, options, flags and the reference are all built from it."""

from ..errors import OptionError, listed, shown
from . import track_json
from .spec import Format

_TABLE = (
    Format(
        "track",
        "OpenFaceFX Track",
        ".track.json",
        write=track_json.write,
        options=track_json.Options,
        read=track_json.read,
        sniff=track_json.sniff,
        read_suffixes=(".json", ".offxtrack"),
        view="edit",
        holds_events=True,
        holds_layers=True,
    ),
    Format("glb", "glTF Character", ".glb", view="scene"),
    Format("fbx", "FBX Character", ".fbx", view="scene"),
    Format("blend", "Blender Scene", ".blend", view="scene", holds_events=True, holds_layers=True),
)

FORMATS = {row.id: row for row in _TABLE}
READERS = tuple(row for row in _TABLE if row.read)
WRITERS = {row.id: row for row in _TABLE if row.writable}
READ_SUFFIXES = tuple(dict.fromkeys(suffix for row in READERS for suffix in row.read_suffixes))


def writer(format_id: str) -> Format:
    if format_id not in WRITERS:
        raise OptionError(f"cannot write {shown(format_id)}; the formats are: {listed(WRITERS)}")
    return WRITERS[format_id]
