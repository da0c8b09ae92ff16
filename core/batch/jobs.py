"""One take of a batch: what it is given, and what comes of it."""

import os
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from ..disk import Content, pieces_of, write_files
from ..errors import TrackError, located
from ..formats.spec import Written
from ..jsondata import as_text
from ..mapping import Choices, read_choices
from ..output import Output


@dataclass(frozen=True)
class Settings:
    """What all takes of a batch share. Plain data, so that it can be sent to a worker."""

    out: str
    formats: Mapping[str, Mapping[str, Any]]  # each format's id, and the options given for it
    read_options: Mapping[str, Any] = field(default_factory=dict)
    mapping: str | None = None
    character: str | None = None

    @cached_property
    def outputs(self) -> list[Output]:
        return [Output.of(format_id, options) for format_id, options in self.formats.items()]

    @property
    def inputs(self) -> list[Path]:
        """The files, besides takes, that are read."""
        values = (value for options in self.formats.values() for value in options.values())
        files = [Path(each) for each in (self.character, self.mapping, *values) if isinstance(each, str)]
        buffers = [each.with_suffix(".bin") for each in files if each.suffix.lower() == ".gltf"]
        return list(filter(os.path.isfile, files + buffers))

    @cached_property
    def choices(self) -> Choices | None:
        return read_choices(Path(self.mapping)) if self.mapping else None


@dataclass(frozen=True)
class Take:
    path: str
    key: str  # its place in the output folder, without a suffix: "act1/hello"


@dataclass(frozen=True)
class Rendered:
    written: Mapping[str, Written]  # by format id
    unmatched: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Result:
    outputs: Mapping[str, int] = field(default_factory=dict)  # path in the output folder: CRC-32
    unmatched: Sequence[str] = ()
    notes: Sequence[str] = ()
    entries: Mapping[str, Any] = field(default_factory=dict)  # what each format's library needs to know
    error: str | None = None


Renderer = Callable[[Take], Rendered]


def _checksum(content: Content) -> int:
    return reduce(lambda so_far, piece: zlib.crc32(piece, so_far), pieces_of(content), 0)


def process(take: Take, renderer: Renderer, settings: Settings) -> Result:
    """Write all of a take's files, or none of them."""
    try:
        with located(take.path):
            as_text(take.key, "its name")
        rendered = renderer(take)
        files = {path: data for each in rendered.written.values() for path, data in each.files.items()}
        with located(take.path):
            write_files(files)
    except TrackError as error:
        return Result(error=str(error))
    notes = [*rendered.notes, *(note for each in rendered.written.values() for note in each.notes)]
    return Result(
        {path.relative_to(settings.out).as_posix(): _checksum(data) for path, data in files.items()},
        rendered.unmatched,
        list(dict.fromkeys(notes)),
        {format_id: each.entry for format_id, each in rendered.written.items()},
    )
