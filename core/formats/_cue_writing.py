"""What the cue writers share: a clip's speech in Rhubarb or Preston Blair shapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..channels import VISEMES
from ..cues import Cues, speech_of, strongest
from ..errors import TrackError, listed
from ..frames import TIME_SLACK
from ..mapping import PRESTON_BLAIR, RHUBARB, onto, vocabulary_of
from ..options import option
from ..track import Channels
from .spec import Clip, Written

FAMILIES = {"rhubarb": RHUBARB, "preston_blair": PRESTON_BLAIR}
_RESTS = {"rhubarb": "X", "preston_blair": "rest"}


@dataclass(frozen=True)
class CueOptions:
    retarget_preset: str | None = option(
        None, "Shape set through which to convert a take that has no visemes or cues", choices=tuple(FAMILIES)
    )


@dataclass(frozen=True)
class Speech:
    clip: Clip
    cues: Cues
    left_out: list[str]

    @property
    def drawing_fps(self) -> float:
        """24, unless the take is stepped cues on its own frames, which any other rate would move."""
        fps, starts = self.clip.track.fps, self.cues.starts
        speech = speech_of(self.clip.channels)
        has_frames = self.clip.track.read_as in ("moho", "papagayo") or speech.keys() <= set(PRESTON_BLAIR)
        as_read = has_frames and _is_stepped(speech)
        return fps if as_read and np.abs(starts - np.rint(starts * fps) / fps).max() < TIME_SLACK else 24.0

    @property
    def rest(self) -> str:
        return self.cues.shapes[0]

    def written(self, text: str, shapes: list[str], notes: Sequence[str] = ()) -> Written:
        moves = len({*shapes, self.cues.last_shape}) > 1
        return Written({self.clip.path: text.encode()}, moves, self.left_out, notes)


def _is_stepped(speech: Channels) -> bool:
    return not any((np.diff(curve.times) * np.diff(curve.values)).any() for curve in speech.values())


def speech_as_read(clip: Clip, format_id: str, options: CueOptions) -> Speech | None:
    """Stepped cues that go back to their own format keep their names, of whatever set."""
    track, declared = clip.track, tuple(clip.track.viseme_set or VISEMES)
    if track.read_as != format_id or options.retarget_preset or declared == VISEMES:
        return None
    if not _is_stepped(clip.channels):
        return None
    rest = "rest" if "rest" in declared else "X"
    return Speech(clip, strongest(clip.channels, track.fps, track.duration, rest), [])


def speech_in(
    clip: Clip, family: str, options: CueOptions, stand_ins: Mapping[str, str] | None = None
) -> Speech:
    """The clip's cues in that family's shapes, with `stand_ins` for the shapes that may not be used."""
    speech, declared = speech_of(clip.channels), clip.track.viseme_set or ()
    vocabulary = vocabulary_of(list(speech), declared)
    steps = [family] if vocabulary != family else []
    if vocabulary not in ("visemes", *FAMILIES):
        if options.retarget_preset:
            steps = list(dict.fromkeys((options.retarget_preset, family)))
        elif speech:
            raise TrackError(
                f"cues are made from visemes, Rhubarb shapes or Preston Blair shapes, and this take has "
                f"{listed(list(speech)[:4])}; set retarget_preset to {family} to convert its mouth shapes"
            )
    shapes = speech if steps else {name: curve for name, curve in speech.items() if name in FAMILIES[family]}
    lost = speech.keys() - shapes.keys()
    for step in steps:
        converted, dropped = onto(shapes, FAMILIES[step], declared)
        shapes, declared = dict(sorted(converted.items())), FAMILIES[step]
        lost.update(dropped)
    cues = strongest(shapes, clip.track.fps, clip.track.duration, _RESTS[family])
    if stand_ins:
        names = list(dict.fromkeys(stand_ins.get(shape, shape) for shape in cues.shapes))
        codes = np.array([names.index(stand_ins.get(shape, shape)) for shape in cues.shapes])
        cues = replace(cues, codes=codes[cues.codes], shapes=names)
    return Speech(clip, cues, [name for name in clip.channels if name in lost or name not in speech])
