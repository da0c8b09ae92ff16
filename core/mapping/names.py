"""Take names apart: words, prefixes and sides."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[左右]|[^\x00-\x7f左右]+")
_NAMESPACE = re.compile(r".*(?:__|[:|])(?=.)")
_COPY_NUMBER = re.compile(r"\.[0-9]{3}$")
_JOINED_SIDE = re.compile(
    r"(?<=[a-z]{3})(?:(?<!c)left|(?<!b)right)$|(?<=[A-Z]{3})(?:LEFT|(?<!B)RIGHT)$"
    r"|^(?:[Ll]eft|[Rr]ight)(?=eye|brow|blink|wink|cheek|mouth|smile)"
)
# Spellings that run words together: Daz's controls, names all in one case, and quarters of the lips.
_RUN_TOGETHER = (
    (re.compile(r"(?:[eE]?CTRLv|VSM)(?=[A-Z])"), "vis_"),
    (re.compile(r"[eE]?CTRL(?=[A-Z])"), ""),
    (_JOINED_SIDE, r"_\g<0>_"),
    (re.compile(r"(?<=[_a-z][UD])(?=[LR]$)|(?<=_[LR])(?=[TB]$)"), "_"),
)
_SIDES = (("l", "r"), ("left", "right"), ("lf", "rt"), ("左", "右"))
_SIDE_WORDS = {word: side for pair in _SIDES for word, side in zip(pair, "lr", strict=True)}
_OPPOSITES = dict(_SIDES) | {right: left for left, right in _SIDES}
_WINKS = re.compile(r"(?:ウ[ィイ]ンク|ｳｨﾝｸ)[2２]?")  # the left eye, unless 右 follows


@lru_cache(maxsize=8192)
def words_of(name: str) -> tuple[str, tuple[str, ...]]:
    """The name's namespace, and its lower-case words after that, with every side spelled `l` or `r`."""
    text = _COPY_NUMBER.sub("", unicodedata.normalize("NFKC", name)).replace("ウインク", "ウィンク")
    namespace = found[0] if (found := _NAMESPACE.match(text)) else ""
    text = text[len(namespace) :]
    for pattern, spaced in _RUN_TOGETHER:
        text = pattern.sub(spaced, text)
    words = [word.lower() for word in _WORD.findall(text)]
    return namespace, tuple(_SIDE_WORDS.get(word, word) for word in words)


def plain(name: str) -> str:
    """The name without its namespace, case and separators."""
    return "".join(words_of(name)[1])


def _side_words(name: str) -> list[re.Match[str]]:
    words = list(_WORD.finditer(name))
    sides = [word for word in words if word[0].lower() in _SIDE_WORDS]
    if not sides:
        return list(_JOINED_SIDE.finditer(name))
    return sides if len(words) > 1 else []


def side_of(name: str) -> tuple[str, str]:
    """The name without its side, and "L", "R" or "". A left and right pair share the first item."""
    if _WINKS.fullmatch(name.removesuffix("右")):
        return unicodedata.normalize("NFKC", name.removesuffix("右")), "R" if name.endswith("右") else "L"
    sides = _side_words(name)
    if not sides:
        return name, ""
    # In Eye_L_Look_R the first is the eye; in Eye_Look_Right_L the last is.
    word = sides[0] if len(sides[0][0]) == len(sides[-1][0]) else sides[-1]
    before, after = name[: word.start()], name[word.end() :]
    rest = (
        before.rstrip("_.- ") + after if before and not after[:1].isalnum() else before + after.lstrip("_.- ")
    )
    return rest, _SIDE_WORDS[word[0].lower()].upper()


def mirrored(name: str) -> str:
    """The name with every left and right exchanged."""
    if _WINKS.fullmatch(name):
        return name + "右"
    if _WINKS.fullmatch(name.removesuffix("右")):
        return name.removesuffix("右")
    for word in reversed(_side_words(name)):
        other = _OPPOSITES[word[0].lower()]
        other = other.title() if word[0].istitle() else other.upper() if word[0].isupper() else other
        name = name[: word.start()] + other + name[word.end() :]
    return name
