"""Papagayo projects: voices, of phrases, of words, of mouth shapes on frames counted from 0."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..errors import OptionError, TrackError, counted, listed, shown
from ..frames import as_frame, frames_until
from ..jsondata import as_number, as_text
from ..limits import MAX_FPS, check_fps
from ..options import option
from ..tables import first_lines, lines_of
from ..track import Track
from ._cue_reading import named_cue_track
from ._cue_writing import CueOptions, speech_as_read, speech_in
from .spec import Clip, Format, ReadOptions, Written

_HEADER = "lipsync version 1"


@dataclass(frozen=True)
class Options(CueOptions):
    fps: float | None = option(
        None, "Whole frame rate: 24, or the take's if it is stepped cues on frames", within=(1, MAX_FPS)
    )
    sound_path: str = option("openfacefx", "The audio file, which may be relative to the project")
    voice_name: str = option("Voice 1", "Name of the voice")


@dataclass(frozen=True)
class _Voice:
    name: str
    words: list[tuple[dict[int, str], int]]  # each word's shapes by frame, and the frame after its last
    hidden: int  # shapes that share a frame with a later one


class _Parser:
    """Takes the file's items in order, one to a line."""

    def __init__(self, lines: Iterable[str]) -> None:
        # Only text can be empty, so a line with nothing at all is skipped and then allowed for in `text`.
        self._items = [(number, line) for number, line in enumerate(lines, 1) if line.strip("\r\n")]
        self._items.reverse()
        self.line = 0
        self.fps = 1.0

    def item(self, what: str) -> str:
        if not self._items:
            raise TrackError(f"the file ends before {what}; is it cut off?")
        self.line, text = self._items.pop()
        return text.strip()

    def text(self, what: str) -> str:
        if self._items and self._items[-1][0] > self.line + 1 and self._items[-1][1].strip().isdecimal():
            return ""
        return as_text(self.item(what), what)

    def cells(self, what: str, count: int) -> list[str]:
        while not (text := self.item(what)):
            pass
        if len(cells := text.split()) < count:
            raise TrackError(f"expected {what}, not {shown(text)}")
        return cells

    def frame(self, what: str) -> int:
        return as_frame(" ".join(self.cells(what, 1)), what, self.fps)

    def count(self, what: str, text: str | None = None) -> range:
        text = text or " ".join(self.cells(what, 1))
        if not text.isdecimal() or len(text) > 9:
            raise TrackError(f"{what} must be a whole number, not {shown(text)}")
        return range(int(text))

    def voice(self) -> _Voice:
        name, _ = self.text("a voice's name"), self.text("a voice's text")
        words, hidden = [], 0
        for _phrase in self.count("the number of phrases"):
            self.text("a phrase's text")
            self.frame("a phrase's first frame")
            self.frame("a phrase's last frame")
            for _word in self.count("the number of words"):
                *_, last, total = self.cells("a word, its first and last frame and its number of shapes", 3)
                end = as_frame(last, "a word's last frame", self.fps)
                shapes: dict[int, str] = {}
                for _shape in self.count("the number of shapes", total):
                    cell, *shape = self.cells("a frame and a shape", 2)
                    frame = as_frame(cell, "the frame", self.fps)
                    hidden += frame in shapes
                    shapes[frame] = as_text(" ".join(shape), "the shape")
                if shapes:
                    words.append((shapes, max(end, *shapes) + 1))
        return _Voice(name, sorted(words, key=lambda word: min(word[0])), hidden)

    def project(self) -> tuple[str, int, list[_Voice]]:
        while self.item(f"the line '{_HEADER}'").lower() != _HEADER:
            pass
        sound = self.text("the sound file")
        self.fps = as_number(" ".join(self.cells("the frame rate", 1)), "the frame rate")
        check_fps(self.fps)
        length = self.frame("the length")
        voices = [self.voice() for _ in self.count("the number of voices")]
        while self._items:
            if extra := self.item("its end"):
                raise TrackError(f"{shown(extra)} is more than the counts above allow for")
        return sound, length, voices


def read(data: bytes, options: ReadOptions) -> Track:
    # Old files are Latin-1, but only in the spoken text and in names.
    parser = _Parser(lines_of(data, "replace"))
    try:
        sound, length, voices = parser.project()
    except TrackError as error:
        raise TrackError(f"line {parser.line}: {error}") from None
    voice = _chosen(voices, options.voice)
    cues: list[tuple[int, str]] = []
    silent_from = 0
    for shapes, end in voice.words:
        cues += [(silent_from, "rest")] if min(shapes) > silent_from else []
        cues += shapes.items()
        silent_from = max(silent_from, end)
    timed = [(frame / parser.fps, shape) for frame, shape in (*cues, (silent_from, "rest"))]
    track = named_cue_track(timed, max(length, silent_from) / parser.fps, parser.fps, options.stepped)
    notes = list(track.notes)
    if others := [other.name for other in voices if other is not voice]:
        notes.append(f"Read the voice {shown(voice.name)}; option voice picks another: {listed(others)}")
    if voice.hidden:
        notes.append(f"Passed over {counted(voice.hidden, 'shape')} hidden by a later one on the same frame")
    return replace(track, source_id=sound or None, notes=notes)


def _chosen(voices: list[_Voice], wanted: str | None) -> _Voice:
    if wanted:
        numbered = [voice for number, voice in enumerate(voices, 1) if str(number) == wanted]
        matches = [voice for voice in voices if voice.name.casefold() == wanted.casefold()] or numbered
        if not matches:
            raise OptionError(
                f"there is no voice {shown(wanted)}, only: {listed(voice.name for voice in voices)}"
            )
        voices = matches
    if not (speaking := [voice for voice in voices if voice.words]):
        raise TrackError("there are no mouth cues; break the text down in Papagayo first")
    return speaking[0]


def write(clip: Clip, options: Options) -> Written:
    for name, text in (("sound_path", options.sound_path), ("voice_name", options.voice_name)):
        if text.splitlines() != [text]:
            raise OptionError(f"option {name} must be one line of text, not {shown(text)}")
    speech = speech_as_read(clip, "papagayo", options) or speech_in(clip, "preston_blair", options)
    wanted = options.fps or speech.drawing_fps
    fps = round(wanted)
    count = max(frames_until(speech.cues.end, fps), 1)
    frames, shapes = speech.cues.on_frames(fps, count)
    # One phrase of one word, with the pauses as rest shapes, plays the same in every Papagayo version.
    head = (
        f"{_HEADER}\n{options.sound_path}\n{fps}\n{count}\n1\n\t{options.voice_name}\n\tspeech\n\t1\n"
        f"\t\tspeech\n\t\t0\n\t\t{count - 1}\n\t\t1\n\t\t\tspeech 0 {count - 1} {len(frames)}\n"
    )
    rows = [f"\t\t\t\t{frame} {shape}\n" for frame, shape in zip(frames, shapes, strict=True)]
    notes = [f"papagayo counts at {fps} fps, as it has no {wanted:g}"] if fps != wanted else []
    return speech.written(head + "".join(rows), shapes, notes)


FORMAT = Format(
    "papagayo",
    "Papagayo Project",
    ".pgo",
    write=write,
    options=Options,
    read=read,
    sniff=lambda data: any(line.strip().lower() == _HEADER for line in first_lines(data)),
    read_suffixes=(".pgo",),
)
