"""Cues from Moho and Papagayo, in which a shape may have any name."""

from collections.abc import Collection, Mapping, Sequence

from ..channels import VISEMES
from ..cues import cue_curves
from ..errors import listed
from ..mapping import PRESTON_BLAIR, RHUBARB
from ..track import Track

# For each of VISEMES, the sounds that it shows. Papagayo-NG calls this set CMU 39.
_SOUNDS = (
    "rest", "p b m", "f v", "th dh", "t d l", "k g hh", "ch jh sh zh", "s z", "n ng", "r er",
    "aa ae ah ay", "eh ey ih", "iy y", "ao ow oy aw", "uw uh w",
)  # fmt: skip
_VOWELS = ("A", "I", "U", "E", "O", "rest")
# Each set of shapes, with the shape for each name in lower case. Every set has one for "rest".
_SETS = (
    (PRESTON_BLAIR, {shape.lower(): shape for shape in PRESTON_BLAIR} | {"other": "etc"}),
    (RHUBARB, {shape.lower(): shape for shape in RHUBARB} | {"rest": "X"}),
    (_VOWELS, {shape.lower(): shape for shape in _VOWELS}),
    (VISEMES, {name: shape for shape, names in zip(VISEMES, _SOUNDS, strict=True) for name in names.split()}),
)


def _set_of(names: Collection[str]) -> tuple[Sequence[str], Mapping[str, str]]:
    """The first set that has all the names, or else Preston Blair's."""
    return next((each for each in _SETS if all(name.lower() in each[1] for name in names)), _SETS[0])


def named_cue_track(cues: Sequence[tuple[float, str]], end: float, fps: float, stepped: bool) -> Track:
    """From (start, name) cues. Names of a known set count in any letter case; others stay as they are."""
    family, shape_of = _set_of({name for _, name in cues})
    shapes = [(start, shape_of.get(name.lower(), name)) for start, name in cues]
    channels = cue_curves(shapes, end, shape_of["rest"], stepped)
    others = [name for name in channels if name not in family]
    notes = [f"Not standard mouth shapes, kept under their own names: {listed(others)}"] if others else []
    if family is VISEMES:
        notes.append("The cues name sounds, which are read as visemes")
    return Track(fps, channels, viseme_set=(*family, *others), notes=notes)
