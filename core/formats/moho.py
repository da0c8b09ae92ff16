"""Moho switch data, which OpenToonz reads too: a frame and a mouth shape on each line."""

from dataclasses import dataclass, replace

from ..cues import named_cue_track
from ..errors import TrackError, located, shown
from ..frames import TIME_SLACK, as_frame, assumed_fps, frames_until
from ..jsondata import as_text
from ..limits import MAX_FPS
from ..mapping import RHUBARB
from ..options import option
from ..tables import first_lines, lines_of
from ..track import Track
from ._cue_writing import FAMILIES, RESTS, CueOptions, speech_in
from .spec import Clip, Format, ReadOptions, Written

_HEADER = "MohoSwitch1"


@dataclass(frozen=True)
class Options(CueOptions):
    fps: float = option(24.0, "Frame rate of the Moho or OpenToonz scene", within=(1, MAX_FPS))
    preston_blair: bool = option(True, "Name the shapes AI, E, MBP and so on, not with Rhubarb's letters")


def _is_header(line: str) -> bool:
    return line.strip().lower() == _HEADER.lower()


def read(data: bytes, options: ReadOptions) -> Track:
    lines = enumerate(lines_of(data.decode("utf-8-sig")), 1)
    if not any(_is_header(line) for _, line in lines):
        raise TrackError(f"not Moho switch data: no line says {_HEADER}")
    fps, notes = assumed_fps(options.fps, 24.0)
    cues = []
    for number, line in lines:
        if cells := line.split(maxsplit=1):
            with located(f"line {number}"):
                if len(cells) < 2:
                    raise TrackError(f"expected a frame and a shape, not {shown(line.strip())}")
                cues.append(
                    ((as_frame(cells[0], "the frame", fps) - 1) / fps, as_text(cells[1].strip(), "the shape"))
                )
    if not cues:
        raise TrackError("there are no mouth cues")
    names = {name.upper() for _, name in cues}
    family = "rhubarb" if names <= set(RHUBARB) and names != {"E"} else "preston_blair"
    end, last = max(reversed(cues), key=lambda cue: cue[0])
    if last.lower() != RESTS[family].lower():
        end += 1 / fps
        notes.append(f"The file has no closing rest, so its last shape, {shown(last)}, lasts one frame")
    track = named_cue_track(cues, max(end, 0.0), FAMILIES[family], RESTS[family], options.stepped)
    return replace(track, fps=fps, notes=[*notes, *track.notes])


def write(clip: Clip, options: Options) -> Written:
    family = "preston_blair" if options.preston_blair else "rhubarb"
    speech = speech_in(clip, family, options)
    count = max(frames_until(speech.cues.end, options.fps), 1)
    frames, shapes = speech.cues.on_frames(options.fps, count)
    # The closing rest sits on the frame in which the clip ends, or on the next if that one is taken.
    closing = int((speech.cues.end + TIME_SLACK) * options.fps)
    if closing == frames[-1] or shapes[-1] != RESTS[family]:
        closing = count
    rows = zip((*frames, closing), (*shapes, RESTS[family]), strict=True)
    return speech.written(
        _HEADER + "\n" + "".join([f"{frame + 1} {shape}\n" for frame, shape in rows]), shapes
    )


FORMAT = Format(
    "moho",
    "Moho Switch Data",
    ".dat",
    write=write,
    options=Options,
    read=read,
    sniff=lambda data: any(map(_is_header, first_lines(data))),
    read_suffixes=(".dat",),
)
