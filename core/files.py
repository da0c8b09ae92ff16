"""Read and write takes through the format table."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .channels import VISEMES
from .disk import read_bytes, write_files
from .errors import OptionError, TrackError, counted, listed, located
from .formats import FORMATS, READ_SUFFIXES, READERS, WRITERS
from .formats.spec import Clip, Format, ReadOptions
from .mapping import region_of
from .options import make_options
from .output import Output
from .schema import amended
from .track import Channels, Layer, Track, check_track

PathLike = str | os.PathLike[str]
_SOUNDS = (".xwm", ".wav", ".ogg", ".flac", ".mp3")
# Our reports and mappings, and what Live Link Face saves beside each take.
_NOT_TAKES = re.compile(rb'"format": *"openfacefx\.(report|mapping)"|"slate" *:')
_SIDECARS = ("frame_log.csv", "audio_metadata.json", "video_metadata.json")


@dataclass(frozen=True)
class Report:
    """What a write produced, and in `notes` what the format could not hold."""

    paths: Sequence[Path]
    left_out: Sequence[str]
    notes: Sequence[str]


def read(path: PathLike, format: str | None = None, **options: Any) -> Track:
    """Read a take in any readable format, which is told from its suffix and content unless given."""
    path = Path(path)
    settings = make_options(ReadOptions, options)
    with located(path):
        data = read_bytes(path)
        if not data or data.isspace():
            raise TrackError("the file is empty")
        row = FORMATS.get(format) if format else detect(path, data)
        if row is None or row.read is None:
            raise OptionError(f"cannot read {format!r}; the formats are: {listed(r.id for r in READERS)}")
        track = replace(row.read(data, settings), read_as=row.id)
        check_track(track)
        if early := _moving_before_zero(track):
            note = f"Clips and strips start at time 0, so they miss the earlier motion of {listed(early)}"
            track = replace(track, notes=[*track.notes, note])
        return track if settings.region == "all" else _region_only(track, settings.region)


def _moving_before_zero(track: Track) -> list[str]:
    curves = {curve: name for channels in track.playing for name, curve in channels.items()}
    early = (curve for curve in curves if len(curve) and curve.times[0] < 0)
    return [curves[curve] for curve in early if curve.cropped(curve.times[0], 0).moves]


def _region_only(track: Track, region: str) -> Track:
    def inside(channels: Channels) -> Channels:
        return {name: curve for name, curve in channels.items() if region_of(name) == region}

    layers = [replace(layer, channels=own) for layer in track.layers if (own := inside(layer.channels))]
    if not (layers if track.layers else inside(track.channels)):
        raise TrackError(f"the take has no channel for the {region}; it has {listed(track.names[:8])}")
    others = [name for name in track.names if region_of(name) != region]
    return replace(
        track,
        channels=inside(track.channels),
        layers=layers,
        viseme_set=[name for name in track.viseme_set or VISEMES if region_of(name) == region] or None,
        notes=[*track.notes, f"Took the {region} only, passing over {counted(len(others), 'channel')}"],
    )


def may_be_take(path: Path) -> bool:
    """For searching folders. A damaged take counts, so that it gets an error instead of going missing."""
    written_only = (row.suffix for row in WRITERS.values() if not row.read)
    if path.suffix.lower() not in READ_SUFFIXES or path.name.lower().endswith((*written_only, *_SIDECARS)):
        return False
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(2000)
                return b'"openfacefx.track"' in head or not _NOT_TAKES.search(head)
    return True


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
    output = Output.of(format or writer_for(Path(path)).id, options)
    with located(path):
        check_track(track)
        written = output.render(Clip(track, Path(path), take_name(Path(path))))
    write_files(written.files)
    return Report(list(written.files), written.left_out, written.notes)


def take_name(path: Path) -> str:
    """The file's name without its suffix: `hello` for `hello.track.json`."""
    suffixes = [row.suffix for row in FORMATS.values() if path.name.lower().endswith(row.suffix)]
    name = path.name[: -max(map(len, suffixes))] if suffixes else path.stem
    return name if name.strip(".") else path.name


def sounds_beside(take: Path) -> list[Path]:
    """The sound files that share a take's name and folder."""
    name = take_name(take)
    paths = (take.parent / (name + spelling) for each in _SOUNDS for spelling in (each, each.upper()))
    return list(filter(os.path.isfile, paths))


def writer_for(path: Path) -> Format:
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
    return write(amended(track, source_id, layers), path, "track")
