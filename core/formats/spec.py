"""What a format is: one row of the table, and what its reader and writer take and give."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ..disk import Content
from ..errors import listed
from ..layers import mix_of
from ..limits import MAX_FPS
from ..mapping import recognised
from ..model import Model
from ..options import option
from ..track import Channels, Track


@dataclass(frozen=True)
class NoOptions:
    pass


@dataclass(frozen=True)
class ReadOptions:
    """Shared by all readers; each uses those that apply to it."""

    fps: float | None = option(None, "Frame rate of a file that does not state one", within=(1, MAX_FPS))
    tolerance: float = option(
        0.005, "Largest error when dense capture is reduced; 0 keeps every key", within=(0, 1)
    )
    smoothing: float = option(0.0, "Seconds over which dense capture is smoothed", within=(0, 2))
    neutral_frame: int | None = option(
        None, "Frame of a capture, counted from 0, that shows the face at rest", within=(0, 10**7)
    )
    stepped: bool = option(False, "Switch mouth cues at once, for 2D mouths, instead of blending them")
    voice: str | None = option(None, "Voice of a Papagayo file, by name or number")
    region: str = option("all", "Part of the face to take", choices=("all", "mouth", "eyes", "brows", "head"))


@dataclass(frozen=True)
class Clip:
    """What a writer is given."""

    track: Track
    path: Path  # the main file to be written
    name: str  # that file's name without its suffix
    model: Model | None = None  # the character, for "rig" formats written from Blender
    key: str = ""  # the output's place in the export folder, such as "act1/hello"; empty means `name`
    sound: Path | None = None  # the sound file beside the take

    @cached_property
    def channels(self) -> Channels:
        """What plays: the mix of the layers, or the flat channels."""
        return mix_of(self.track)

    def unknown_names(self, option_name: str, names: Iterable[str] | None) -> list[str]:
        """A note on names in an option that look mistyped, as neither the take nor any rig has them."""
        known = {*self.track.names, *(self.track.viseme_set or ())}
        unknown = [name for name in names or () if name not in known and not recognised(name)]
        return [f"option {option_name}: the clip has no {listed(unknown)}"] if unknown else []


@dataclass(frozen=True)
class Written:
    """What a writer gives back. Writers never touch the disk, except to read."""

    files: Mapping[Path, Content]
    moves: bool  # whether anything in the output changes over time
    left_out: Sequence[str] = ()  # channels that the output does not carry
    notes: Sequence[str] = ()
    entry: Mapping[str, Any] = field(default_factory=dict)  # small JSON data, for `Format.gather`


@dataclass(frozen=True)
class Member:
    """One written line of a library."""

    name: str  # unique in the library; "/" separates folders
    path: Path
    entry: Mapping[str, Any]


@dataclass(frozen=True)
class Format:
    id: str
    label: str
    suffix: str
    write: Callable[[Clip, Any], Written] | None = None
    options: type = NoOptions
    read: Callable[[bytes, ReadOptions], Track] | None = None
    sniff: Callable[[bytes], bool] | None = None  # recognises the content; needed with `read`
    read_suffixes: tuple[str, ...] = ()  # last suffixes of the files it reads, such as ".json"
    # What it wants from a character. "edit": the layers, under the take's names where a shape has one.
    # "rig": every shape that moves, with a Model. "take": the take's own vocabulary, such as visemes.
    # "scene": the Blender scene itself, so the add-on writes it.
    view: Literal["edit", "rig", "take", "scene"] = "take"
    holds_events: bool = False
    holds_layers: bool = False
    # Makes one library or controller out of lines already written: (path without suffix, lines, options).
    gather: Callable[[Path, Sequence[Member], Any], Mapping[Path, bytes]] | None = None

    @property
    def abilities(self) -> str:
        able = {"read": self.read, "write": self.write, "bake only": self.view == "scene"}
        return ", ".join(word for word, can in able.items() if can)

    @property
    def writable(self) -> bool:
        return self.write is not None or self.view == "scene"
