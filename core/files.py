"""Read and write takes through the format table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .disk import read_bytes, write_files
from .errors import OptionError, TrackError, counted, listed, located
from .formats import FORMATS, READ_SUFFIXES, READERS, WRITERS, writer
from .formats.spec import Clip, Format, ReadOptions, Written
from .options import make_options
from .track import Layer, Track, check_track

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Report:
    """What a write produced, and in `notes` what the format could not hold."""

    paths: Sequence[Path]
    left_out: Sequence[str]
    notes: Sequence[str]


def read(path: PathLike, format: str | None = None, **options: Any) -> Track:
    """Read a take in any readable format, which is told from its suffix and content unless given."""
    settings = make_options(ReadOptions, options)
    with located(path):
        data = read_bytes(Path(path))
        if not data or data.isspace():
            raise TrackError("the file is empty")
        row = FORMATS.get(format) if format else detect(Path(path), data)
        if row is None or row.read is None:
            raise OptionError(f"cannot read {format!r}; the formats are: {listed(r.id for r in READERS)}")
        track = row.read(data, settings)
        check_track(track)
        return track


def detect(path: Path, data: bytes) -> Format:
    by_suffix = [row for row in READERS if path.suffix.lower() in row.read_suffixes]
    for row in (*by_suffix, *READERS):
        if row.sniff and row.sniff(data):
            return row
    if not by_suffix:
        raise TrackError(f"not a kind of take that can be read; those end in {listed(READ_SUFFIXES)}")
    return by_suffix[0]  # its reader says what is wrong


def write(track: Track, path: PathLike, format: str | None = None, **options: Any) -> Report:
    """Write a track in the given format, or in the one that the suffix names."""
    row = writer(format) if format else _writer_for(Path(path))
    settings: Any = make_options(row.options, options)
    with located(path):
        check_track(track)
        written = render(row, Clip(track, Path(path), take_name(Path(path))), settings)
    write_files(written.files)
    return Report(list(written.files), written.left_out, written.notes)


def render(row: Format, clip: Clip, options: Any) -> Written:
    """Run a writer, refuse a result that has lost all motion, and say what it left out."""
    if row.write is None:
        raise OptionError(f"{row.id} needs a character in Blender; use bake or the Export panel")
    written = row.write(clip, options)
    if not written.moves and (moving := [name for name, curve in clip.channels.items() if curve.moves]):
        raise TrackError(f"nothing would move: {row.label} has no place for {listed(moving)}")
    notes = list(written.notes)
    if written.left_out:
        notes.append(
            f"{row.id} leaves out {counted(len(written.left_out), 'channel')}: {listed(written.left_out)}"
        )
    return replace(written, notes=notes + losses(row, clip.track))


def losses(row: Format, track: Track) -> list[str]:
    """What the format can never hold."""
    notes = []
    if not row.holds_events and (events := track.fired_events):
        notes.append(f"{row.id} leaves out {counted(len(events), 'event')}")
    if not row.holds_layers and len(track.layers) > 1:
        notes.append(f"{row.id} holds the mix of the {len(track.layers)} layers, not each layer")
    return notes


def take_name(path: Path) -> str:
    """The file's name without its suffix: `hello` for `hello.track.json`."""
    suffixes = [row.suffix for row in FORMATS.values() if path.name.lower().endswith(row.suffix)]
    name = path.name[: -max(map(len, suffixes))] if suffixes else path.stem
    return name if name.strip(".") else path.name


def _writer_for(path: Path) -> Format:
    name = path.name.lower()
    exact = [row for row in WRITERS.values() if name.endswith(row.suffix)]
    loose = [row for row in WRITERS.values() if path.suffix.lower() in row.read_suffixes]
    if not exact and not loose:
        raise OptionError(f"{path}: the suffix names no format; give one of {listed(WRITERS)}")
    return max(exact, key=lambda row: len(row.suffix)) if exact else loose[0]


def read_json(path: PathLike) -> Track:
    return read(path, "track")


def write_json(
    track: Track, path: PathLike, source_id: str | None = None, layers: Sequence[Layer] | None = None
) -> Report:
    """Write track JSON, with `source_id` and `layers` in place of the track's own where given."""
    source_id = track.source_id if source_id is None else source_id
    return write(
        replace(track, source_id=source_id, layers=track.layers if layers is None else layers), path, "track"
    )
