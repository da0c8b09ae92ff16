"""Moho switch data, which OpenToonz reads too: a frame and a mouth shape on each line."""

from dataclasses import dataclass, replace

from ..errors import TrackError, located, shown
from ..frames import TIME_SLACK, as_frame, assumed_fps, frames_until
from ..jsondata import as_text
from ..limits import MAX_FPS
from ..options import option
from ..tables import first_lines, lines_of
from ..track import Track
from ._cue_reading import named_cue_track
from ._cue_writing import CueOptions, speech_as_read, speech_in
from .spec import Clip, Format, ReadOptions, Written

_HEADER = "MohoSwitch1"


@dataclass(frozen=True)
class Options(CueOptions):
    fps: float | None = option(
        None,
        "Frame rate: 24, or the take's if it is stepped cues on frames",
        within=(1, MAX_FPS),
    )
    preston_blair: bool = option(True, "Name the shapes AI, E, MBP and so on, not with Rhubarb's letters")


def _is_header(line: str) -> bool:
    return line.strip().lower() == _HEADER.lower()


def read(data: bytes, options: ReadOptions) -> Track:
    lines = enumerate(lines_of(data), 1)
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
    end, last = max(reversed(cues), key=lambda cue: cue[0])
    if last.lower() not in ("rest", "x"):
        end += 1 / fps
        notes.append(f"The file has no closing rest, so its last shape, {shown(last)}, lasts one frame")
    track = named_cue_track(cues, max(end, 0.0), fps, options.stepped)
    return replace(track, notes=[*notes, *track.notes])


def write(clip: Clip, options: Options) -> Written:
    if options.preston_blair:
        speech = speech_as_read(clip, "moho", options) or speech_in(clip, "preston_blair", options)
    else:
        speech = speech_in(clip, "rhubarb", options)
    fps = options.fps or speech.drawing_fps
    count = max(frames_until(speech.cues.end, fps), 1)
    frames, shapes = speech.cues.on_frames(fps, count)
    # The closing rest sits on the frame in which the clip ends, or on the next if that one is taken.
    closing = int((speech.cues.end + TIME_SLACK) * fps)
    if closing == frames[-1] or shapes[-1] != speech.rest:
        closing = count
    rows = zip((*frames, closing), (*shapes, speech.rest), strict=True)
    text = _HEADER + "\n" + "".join([f"{frame + 1} {shape}\n" for frame, shape in rows])
    notes = [] if options.fps else [f"moho counts at {fps:g} fps; option fps sets another"]
    return speech.written(text, shapes, notes)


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
