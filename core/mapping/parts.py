"""Find the head, eyes and jaw among bone or object names."""

from collections.abc import Sequence

from .names import words_of

# Each part's names without side, prefix and separators, best first.
_SPELLINGS = {
    "head": ("head", "頭", "头", "kopf", "tete", "skull"),
    "eye": ("eye", "faceeye", "eyeball", "目", "眼"),
    "jaw": ("jawmaster", "jawroot", "jaw", "jawbone", "lowerjaw", "jawlower", "mandible", "あご", "顎"),
}
_PARTS = {("head", ""): "head", ("eye", "l"): "eye_left", ("eye", "r"): "eye_right", ("jaw", ""): "jaw"}
# Bones that other bones move, in order of last resort.
_MACHINERY = ("def", "org", "mch", "dummy", "shadow")
_OTHER_PARTS = frozenset((
    "upper", "fore", "master", "target", "aim", "look", "ik", "end", "top", "tip", "hair", "hat", "lid",
    "brow",
))  # fmt: skip
_ENDINGS = frozenset((
    "bone", "joint", "jnt", "j", "bind", "bn", "x", "m", "c", "ctrl", "fk", "grp", "geo", "mesh", "def",
))  # fmt: skip


def find_parts(names: Sequence[str]) -> dict[str, str]:
    """The best name for each of "head", "eye_left", "eye_right" and "jaw" that is present."""
    best: dict[str, tuple[tuple[int, ...], str]] = {}
    for name in names:
        if found := _read(name):
            part, cost = found
            if part not in best or cost < best[part][0]:
                best[part] = (cost, name)
    # Without its controls, a Rigify human has only the last of its spine bones for a head.
    for prefix in ("", "DEF-"):
        if f"{prefix}spine.006" in names and f"{prefix}spine.007" not in names:
            best.setdefault("head", ((), f"{prefix}spine.006"))
    return {part: best[part][1] for part in _PARTS.values() if part in best}


def _read(name: str) -> tuple[str, tuple[int, ...]] | None:
    words = [word for word in words_of(name)[1] if not word.isdigit()]
    side = "".join({word for word in words if word in ("l", "r")})
    words = [word for word in words if word not in ("l", "r")]
    while words and words[-1] in _ENDINGS:
        words.pop()
    for cut in range(max(len(words) - 2, 0), len(words)):
        prefix, spelling = words[:cut], "".join(words[cut:])
        for kind, spellings in _SPELLINGS.items():
            if spelling in spellings and (kind, side) in _PARTS and _OTHER_PARTS.isdisjoint(prefix):
                machinery = max((at + 1 for at, word in enumerate(_MACHINERY) if word in prefix), default=0)
                # Auto-Rig Pro's c_head.x is the control, and its head.x follows.
                length = -1 if name.startswith("c_") else len(prefix)
                return _PARTS[kind, side], (machinery, length, spellings.index(spelling), len(name))
    return None
