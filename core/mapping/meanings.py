"""Read what a name means: one movement of the face, or one pose of a family of mouths."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from . import movements
from .names import mirrored, words_of
from .vocabularies import FAMILIES

Recipe = tuple[tuple[str, float], ...]
Words = tuple[str, ...]

_CORRECTIVES, _MOUTHS, _FILLERS = (
    frozenset(words.split())
    for words in (movements.CORRECTIVE_WORDS, movements.MOUTH_WORDS, movements.FILLER_WORDS)
)
_SYNONYMS, _PARTS = (
    {word: meaning for meaning, words in table.items() for word in words.split()}
    for table in (movements.SYNONYMS, movements.PART_WORDS)
)
_SIDES = ("l", "r")
_LONGEST_SPELLING = 7  # words
_AFFIXES = tuple(map(re.compile, (r"^[^.]+\.", r"^[^_]+_", r"[._ ][^._ ]+$")))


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

    @property
    def viseme(self) -> str:
        """The viseme that the pose shows most."""
        return visemes_of(self.family, self.slot)[0][0]


@cache
def recipes(text: str) -> tuple[Recipe, ...]:
    """The alternatives in `a*.5+b|c`."""
    terms = [[term.partition("*") for term in part.split("+")] for part in text.split("|") if part.strip("-")]
    return tuple(tuple((name, float(gain or 1)) for name, _, gain in recipe) for recipe in terms)


@cache
def _movement_table() -> dict[str, tuple[str, str, int]]:
    return {
        spelling + half: (kind, half, 2 * rank)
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


def region_of_kind(kind: str) -> str:
    return next((region for region, starts in movements.REGIONS.items() if kind.startswith(starts)), "other")


@lru_cache(maxsize=8192)
def _endings(name: str) -> tuple[tuple[Words, Words], ...]:
    """Every way to cut a name into a prefix and the rest, longest rest first."""
    words = words_of(name)[1]
    # Numbers count only in MMD's second wink and in a bare FACS action unit.
    if words[:2] != ("ウィンク", "2"):
        spoken = tuple(word for word in words if not word.isdigit())
        is_unit = "au" in spoken and {*spoken[spoken.index("au") + 1 :]} <= {*_SIDES}
        words = tuple(word.lstrip("0") for word in words) if is_unit else spoken
    side = words[-1:] if words[-1:] in (("l",), ("r",)) else ()
    words = words[: len(words) - len(side)]
    while len(words) > 1 and words[-1] in _FILLERS:
        words = words[:-1]
    words += side
    cuts = range(max(len(words) - _LONGEST_SPELLING, 0), len(words))
    return tuple((words[:cut], words[cut:]) for cut in cuts)


def _sided(words: Words) -> Iterator[tuple[Words, str]]:
    """The words as they are, then without each left or right, which is then the side of the face."""
    if "l" not in words and "r" not in words:
        yield words, ""
        return
    words = tuple(word.upper() if word in _SIDES else word for word in words)
    if len(words) == 3 and words[0] == "eye" and {*words[1:]} <= {"L", "R"}:  # SRanipal's Eye_Left_Right
        yield ("look", words[2]), words[1]
    yield words, ""
    for at in range(len(words) - 1, -1, -1):
        if words[at] in ("L", "R"):
            yield words[:at] + words[at + 1 :], words[at]


def _usual(words: Words) -> Words:
    return tuple(map(_SYNONYMS.get, words, words))


def _spelled(words: Words) -> tuple[str, str, int] | None:
    """The movement, its half and the spelling's rank, for the words as they are or in their usual form."""
    table = _movement_table()
    if found := table.get("".join(words)):
        return found
    usual = _usual(words)
    if len(usual) > 1 and usual[-1] in _PARTS and usual[0] not in _PARTS:  # Close_Eyes
        usual = (usual[-1], *usual[:-1])
    found = table.get("".join(usual))
    return found and (found[0], found[1], found[2] + 1)


@lru_cache(maxsize=1024)
def _marks_a_corrective(prefix: Words) -> bool:
    """Whether the prefix says so, or names a second movement. A mood may be the character's name."""
    runs = (prefix[start:end] for end in range(1, len(prefix) + 1) for start in range(max(end - 3, 0), end))
    return not _CORRECTIVES.isdisjoint(_usual(prefix)) or any(
        region_of_kind(found[0]) != "other" for found in map(_spelled, runs) if found
    )


def _marks_another_part(prefix: Words, rest: Words, kind: str) -> bool:
    parts = {_PARTS[word] for word in _usual(prefix) if word in _PARTS}
    return (
        bool(parts)
        and region_of_kind(kind) not in parts - {"other"}
        and _PARTS.keys().isdisjoint(_usual(rest))
    )


@lru_cache(maxsize=8192)
def movement_of(name: str) -> Movement | None:
    for prefix, rest in _endings(name):
        for words, side in _sided(rest):
            if not (found := _spelled(words)):
                continue
            kind, half, rank = found
            if _marks_a_corrective(prefix) or _marks_another_part(prefix, rest, kind):
                return None
            side = side or next((word.upper() for word in prefix if word in _SIDES), "")
            if not side and (kind == "wink" or words[0] == "ウィンク"):
                side = "L"
            kind = movements.GAZE_BY_EYE.get((kind, side), kind)
            shared = " ".join(word for word in prefix if word not in _SIDES)
            return Movement(kind, side, half, rank, words_of(name)[0] + shared)
    return None


@lru_cache(maxsize=8192)
def pose_readings(name: str) -> tuple[tuple[Words, str, str], ...]:
    """Each (prefix, family, slot) that the name could be, if the names around it agree."""
    table = _pose_table()
    return tuple(
        (prefix, family, slot)
        for prefix, rest in _endings(name)
        for family, slot in table.get("".join(rest), {}).items()
    )


def _is_a_set(prefix: Words, family: str, members: dict[str, str], lettered: bool) -> bool:
    """Short names mean nothing alone. The less the prefix says, the more of the family must be there.

    `lettered` says that the prefix is also followed by B and C, as in a series of variants.
    """
    slots = set(members.values())
    telling = [word for word in prefix if word not in _FILLERS]
    marked, bare = not _MOUTHS.isdisjoint(telling[-1:]), not telling
    if family == "rhubarb":
        return len(slots) >= 4 if marked else len(slots) >= 6 and (bare or "X" in slots)
    is_short = family in ("visemes", "vowels")
    if not is_short and len(slots) < 4:
        return False
    ends = ["".join(rest) for name in members for start, rest in _endings(name) if start == prefix]
    letters = sum(len(end) == 1 and end.isascii() for end in ends)
    if not is_short:
        return letters < len(ends)
    if lettered and letters == len(ends):
        return False
    if marked or (bare and not all(end.isascii() for end in ends)):
        return True
    return len(slots) >= (3 if bare else 4) - (not letters) - (bare and "aa" in slots)


def without_shared_affix(names: Sequence[str]) -> dict[str, str]:
    """How to read a mesh's names: as they are, unless a tag on most of them hides what they mean."""

    def known(spellings: Collection[str]) -> int:
        return len({*poses_of(spellings), *filter(movement_of, spellings)})

    readings = {name: name for name in names}
    for pattern in _AFFIXES:
        affixes = {name: found[0] for name in names if (found := pattern.search(name))}
        for shared, count in Counter(affixes.values()).most_common(1):
            bare = {name: pattern.sub("", name) for name in affixes if affixes[name] == shared}
            if 2 * count > len(names) and known(list(bare.values())) >= max(5, count / 2, 2 * known(names)):
                return readings | bare
    return readings


def poses_of(
    names: Collection[str],
    *,
    take: bool = False,
    declared: Collection[str] = (),
    likely: Collection[str] = (),
) -> dict[str, Pose]:
    """The names that are mouth poses, largest set first.

    A take holds only the poses that fire, so there one name is enough. Between families that fit equally
    well, the `declared` names decide, and then the `likely` families.
    """
    groups: dict[tuple[Words, str], dict[str, str]] = defaultdict(dict)
    for name in names:
        for prefix, family, slot in pose_readings(name):
            # With Mouth_R beside it, Mouth_L is a direction and no sound.
            if slot not in ("L", "R") or not movement_of(name) or mirrored(name) not in names:
                groups[prefix, family][name] = slot

    def fit(group: tuple[Words, str]) -> tuple[float, ...]:
        prefix, family = group
        members, written = groups[group], FAMILIES[family].written
        count = len(set(members.values()))
        return (
            count - take * FAMILIES[family].handicap,
            any(name in written for name in members),
            0 if prefix else sum(name in declared for name in written),
            family in likely,
            sum(name in written for name in members) if take else count / len(FAMILIES[family].poses),
            -list(FAMILIES).index(family),
        )

    def holds(group: tuple[Words, str], members: dict[str, str]) -> bool:
        if take and any(name in FAMILIES[group[1]].written for name in members):
            return True
        lettered = {"B", "C"} <= {*groups.get((group[0], "rhubarb"), {}).values()}
        return _is_a_set(*group, members, lettered)

    poses: dict[str, Pose] = {}
    for group in sorted((group for group in groups if holds(group, groups[group])), key=fit, reverse=True):
        members = {name: slot for name, slot in groups[group].items() if name not in poses}
        if members and holds(group, members):
            poses |= {name: Pose(group[1], slot, len(members)) for name, slot in members.items()}
    return poses
