"""One take of a batch: what it is given, and what comes of it."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..disk import write_files
from ..errors import TrackError, located
from ..formats.spec import Written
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


def process(take: Take, renderer: Renderer, settings: Settings) -> Result:
    """Write all of a take's files, or none of them."""
    try:
        rendered = renderer(take)
        files = {path: data for each in rendered.written.values() for path, data in each.files.items()}
        with located(take.path):
            write_files(files)
    except TrackError as error:
        return Result(error=str(error))
    notes = [*rendered.notes, *(note for each in rendered.written.values() for note in each.notes)]
    return Result(
        {path.relative_to(settings.out).as_posix(): zlib.crc32(data) for path, data in files.items()},
        rendered.unmatched,
        list(dict.fromkeys(notes)),
        {format_id: each.entry for format_id, each in rendered.written.items()},
    )
