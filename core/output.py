"""A format with its options: the one way from a clip to the bytes of its files."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .errors import OptionError, TrackError, counted, listed, shown
from .formats import WRITERS, writer
from .formats.spec import Clip, Format, Member, Written
from .options import make_options
from .track import Track

_NOT_IN_FILE_NAMES = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE
)


@dataclass(frozen=True)
class Output:
    format: Format
    options: Any

    @classmethod
    def of(cls, format_id: str, given: Mapping[str, Any]) -> "Output":
        row = writer(format_id)
        return cls(row, make_options(row.options, given))

    def path_in(self, folder: Path, key: str) -> Path:
        return folder / (key + self.format.suffix)

    def render(self, clip: Clip, write: Callable[[Clip, Any], Written] | None = None) -> Written:
        """Refuse a result that has lost all motion, and say what it left out. Blender brings its own `write`."""
        row = self.format
        if not (write := write or row.write):
            raise OptionError(f"{row.id} needs a character in Blender; use bake or the Export panel")
        written = write(clip, self.options)
        if not written.moves and (moving := [name for name, curve in clip.channels.items() if curve.moves]):
            raise TrackError(f"nothing would move: {row.label} has no place for {listed(moving)}")
        notes = list(written.notes)
        if lost := written.left_out:
            notes.append(f"{row.id} leaves out {counted(len(lost), 'channel')}: {listed(lost)}")
        return replace(written, notes=notes + self.losses(clip.track, len(clip.track.layers)))

    def losses(self, track: Track, layers: int) -> list[str]:
        """What the format can never hold."""
        row, notes = self.format, []
        if not row.holds_events and (events := track.fired_events):
            notes.append(f"{row.id} leaves out {counted(len(events), 'event')}")
        if not row.holds_layers and layers > 1:
            notes.append(f"{row.id} holds the mix of the {layers} layers, not each layer")
        return notes


def file_name(text: str) -> str:
    """A name that every system takes, and that stays in its folder."""
    return _NOT_IN_FILE_NAMES.sub("_", text).encode()[:200].decode(errors="ignore") or "_"


def check_library(name: str, outputs: Iterable[Output]) -> None:
    if name != file_name(name):
        raise OptionError(f"the library's name must be a plain file name, not {shown(name)}")
    if not any(output.format.gather for output in outputs):
        able = listed(row.id for row in WRITERS.values() if row.gather)
        raise OptionError(f"a library needs one of these formats: {able}")


def library_files(
    folder: Path, name: str, lines: Mapping[str, Mapping[str, Any]], outputs: Sequence[Output]
) -> dict[Path, bytes]:
    """The files that gather written lines. `lines` has, for each line's key, each format's `Written.entry`."""
    files: dict[Path, bytes] = {}
    for output in outputs:
        if gather := output.format.gather:
            members = [
                Member(key, output.path_in(folder, key), own[output.format.id]) for key, own in lines.items()
            ]
            files |= gather(folder / name, members, output.options)
    return files
