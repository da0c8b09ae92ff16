"""Read what a name means: one movement of the face, or one pose of a family of mouths."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from . import movements
from .names import words_of
from .vocabularies import FAMILIES

Recipe = tuple[tuple[str, float], ...]

_ACTIONS, _PARTS, _MOUTHS, _FILLERS = (
    frozenset(words.split())
    for words in (movements.ACTION_WORDS, movements.PART_WORDS, movements.MOUTH_WORDS, movements.FILLER_WORDS)
)
_LONGEST_SPELLING = 7  # words


class Movement(NamedTuple):
    kind: str
    side: str  # "L", "R" or ""
    half: str
    rank: int  # 0 for the usual spelling
    prefix: str


class Pose(NamedTuple):
    family: str
    slot: str
    set_size: int


@cache
def recipes(text: str) -> tuple[Recipe, ...]:
    """The alternatives in `a*.5+b|c`."""
    terms = [[term.partition("*") for term in part.split("+")] for part in text.split("|") if part.strip("-")]
    return tuple(tuple((name, float(gain or 1)) for name, _, gain in recipe) for recipe in terms)


@cache
def _movement_table() -> dict[str, tuple[str, str, int]]:
    return {
        spelling + half: (kind, half, rank)
        for kind, spellings in movements.SPELLINGS.items()
        for rank, spelling in enumerate(spellings.split())
        for half in ("", *(movements.HALVES if kind in movements.HALVED else ()))
    }


@cache
def _pose_table() -> dict[str, dict[str, str]]:
    """For each spelling, its slot in every family that has it."""
    table: dict[str, dict[str, str]] = defaultdict(dict)
    for name, family in FAMILIES.items():
        for spellings in family.poses:
            for spelling in spellings.lower().split():
                table[spelling][name] = spellings.split()[0]
    return dict(table)


@cache
def visemes_of(family: str, slot: str) -> Recipe:
    return next(
        recipes(shows)[0] for names, shows in FAMILIES[family].poses.items() if names.split()[0] == slot
    )


def _endings(name: str) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Every way to cut a name into a prefix and the rest, longest rest first. Numbers do not count."""
    words = words_of(name)[1]
    if words[:2] != ("ウィンク", "2"):
        words = tuple(word for word in words if not word.isdigit())
    while len(words) > 1 and words[-1] in _FILLERS:
        words = words[:-1]
    for cut in range(max(len(words) - _LONGEST_SPELLING, 0), len(words)):
        yield words[:cut], words[cut:]


def _sided(words: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if len(words) == 3 and words[0] == "eye" and {*words[1:]} <= {"l", "r"}:  # SRanipal's Eye_Left_Right
        yield "look" + words[2], words[1].upper()
    yield "".join(words), ""
    for at in range(len(words) - 1, -1, -1):
        if words[at] in ("l", "r"):
            yield "".join(words[:at] + words[at + 1 :]), words[at].upper()


@lru_cache(maxsize=8192)
def movement_of(name: str) -> Movement | None:
    table = _movement_table()
    for prefix, rest in _endings(name):
        for spelling, side in _sided(rest):
            if spelling not in table:
                continue
            if _ACTIONS.intersection(prefix) or (_PARTS.intersection(prefix) and _PARTS.isdisjoint(rest)):
                return None
            kind, half, rank = table[spelling]
            side = side or ("L" if spelling in movements.LEFT_BY_DEFAULT else "")
            kind = movements.GAZE_BY_EYE.get((kind, side), kind)
            return Movement(kind, side, half, rank, words_of(name)[0] + " ".join(prefix))
    return None


@lru_cache(maxsize=8192)
def pose_readings(name: str) -> tuple[tuple[tuple[str, ...], str, str], ...]:
    """Each (prefix, family, slot) that the name could be, if the names around it agree."""
    table = _pose_table()
    return tuple(
        (prefix, family, slot)
        for prefix, rest in _endings(name)
        for family, slot in table.get("".join(rest), {}).items()
    )


def _is_a_set(prefix: tuple[str, ...], family: str, members: dict[str, str]) -> bool:
    """Short names mean nothing alone. The less the prefix says, the more of the family must be there."""
    count = len(set(members.values()))
    marked = bool(prefix) and prefix[-1] in _MOUTHS
    bare = _FILLERS.issuperset(prefix)
    if family == "rhubarb":
        return count >= 4 if marked else bare and count >= 6
    if family not in ("visemes", "vowels"):
        return count >= 4
    if marked or (bare and not all(words_of(name)[1][-1].isascii() for name in members)):
        return True
    spelled_out = all(len(words_of(name)[1][-1]) > 1 for name in members)
    return count >= (3 if bare else 4) - spelled_out


def poses_of(
    names: Iterable[str], *, take: bool = False, declared: Collection[str] = (), likely: Collection[str] = ()
) -> dict[str, Pose]:
    """The names that are mouth poses, largest set first.

    A take holds only the poses that fire, so there one name is enough. Between families that fit equally
    well, the `declared` names decide, and then the `likely` families.
    """
    groups: dict[tuple[tuple[str, ...], str], dict[str, str]] = defaultdict(dict)
    for name in names:
        for prefix, family, slot in pose_readings(name):
            groups[prefix, family][name] = slot

    def fit(group: tuple[tuple[str, ...], str]) -> Sequence[float]:
        prefix, family = group
        members, written = groups[group], FAMILIES[family].written
        count = len(set(members.values()))
        return (
            count,
            any(name in written for name in members),
            0 if prefix else sum(name in declared for name in written),
            family in likely,
            sum(name in written for name in members) if take else count / len(FAMILIES[family].poses),
            -list(FAMILIES).index(family),
        )

    def holds(group: tuple[tuple[str, ...], str], members: dict[str, str]) -> bool:
        written = FAMILIES[group[1]].written
        return (take and any(name in written for name in members)) or _is_a_set(*group, members)

    poses: dict[str, Pose] = {}
    for group in sorted((group for group in groups if holds(group, groups[group])), key=fit, reverse=True):
        members = {name: slot for name, slot in groups[group].items() if name not in poses}
        if members and holds(group, members):
            poses |= {name: Pose(group[1], slot, len(members)) for name, slot in members.items()}
    return poses
