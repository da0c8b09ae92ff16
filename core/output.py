"""A format with its options: the one way from a clip to the bytes of its files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .errors import OptionError, TrackError, counted, listed, shown
from .formats import WRITERS, writer
from .formats.spec import Clip, Format, Member, Written
from .options import make_options
from .track import Track

_NOT_IN_CLIP_NAMES = re.compile(r"[/:,.[]")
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

    def render(self, clip: Clip, layers: int = 0) -> Written:
        """Run the writer, and refuse a result that has lost all motion. `layers` were mixed into the clip."""
        row = self.format
        if row.write is None:
            raise OptionError(f"{row.id} needs a character in Blender; use bake or the Export panel")
        written = row.write(clip, self.options)
        if not written.moves and (moving := _moving(clip)):
            hints = "".join(f"; {note}" for note in written.notes)
            raise TrackError(f"nothing would move: {row.label} has no place for {listed(moving)}{hints}")
        return self.with_losses(written, clip.track, layers or len(clip.track.layers))

    def with_losses(self, written: Written, track: Track, layers: int) -> Written:
        """Add notes on the channels, events and layers that the files do not hold."""
        row = self.format
        notes = [*written.notes, *left_out_note(row.id, written.left_out)]
        if not row.holds_events and (events := track.fired_events):
            notes.append(f"{row.id} leaves out {counted(len(events), 'event')}")
        if not row.holds_layers and layers > 1:
            notes.append(f"{row.id} holds the mix of the {layers} layers, not each layer")
        return replace(written, notes=notes)


def _moving(clip: Clip) -> list[str]:
    rotations = clip.model.rotations if clip.model else ()
    turning = [each.node.name for each in rotations if np.ptp(each.quaternions, axis=0).max() > 1e-5]
    return [name for name, curve in clip.channels.items() if curve.moves] + turning


def left_out_note(format_id: str, names: Sequence[str]) -> list[str]:
    return [f"{format_id} leaves out {counted(len(names), 'channel')}: {listed(names)}"] if names else []


def file_name(text: str) -> str:
    """A name that every system takes, and that stays in its folder."""
    return _NOT_IN_FILE_NAMES.sub("_", text).encode()[:200].decode(errors="ignore") or "_"


def check_library(name: str, keys: Iterable[str], outputs: Iterable[Output]) -> None:
    if name != file_name(name):
        raise OptionError(f"the library's name must be a plain file name, not {shown(name)}")
    if not any(output.format.gather for output in outputs):
        able = listed(row.id for row in WRITERS.values() if row.gather)
        raise OptionError(f"a library needs one of these formats: {able}")
    seen: dict[str, str] = {}
    for key in keys:
        if (first := seen.setdefault(_NOT_IN_CLIP_NAMES.sub("_", key).casefold(), key)) != key:
            raise OptionError(f"{first} and {key} would have one name in the library; rename one")


def library_files(
    folder: Path, name: str, lines: Mapping[str, Mapping[str, Any]], outputs: Sequence[Output]
) -> dict[Path, bytes]:
    """`lines` has, for each written line's key, each format's `Written.entry`."""
    files: dict[Path, bytes] = {}
    for output in outputs:
        if gather := output.format.gather:
            members = [
                Member(key, output.path_in(folder, key), own[output.format.id])
                for key, own in sorted(lines.items())
            ]
            files |= gather(folder / name, members, output.options)
    return files
