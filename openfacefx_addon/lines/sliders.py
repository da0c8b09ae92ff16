"""Shape key sliders that a line needs changed, and their way back."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from ...core.errors import TrackError, listed, shown
from ..scene.character import Character, is_editable

_BEFORE = "openfacefx_sliders"  # JSON: each shape's value and limits before we touched it
_WIDEST = 10

Ranges = Mapping[str, tuple[float, float]]


def check_ranges(ranges: Ranges) -> None:
    for name, (low, high) in ranges.items():
        if max(-low, high) > _WIDEST:
            reach = low if -low > high else high
            raise TrackError(f"shape {shown(name)} would reach {reach:g}, and Blender stops at {_WIDEST}")


def prepare(character: Character, ranges: Ranges, resting: Collection[str] = ()) -> list[str]:
    """Widen sliders that would clamp the take, and zero the `resting` shapes. Returns notes."""
    widened, zeroed = {}, {}
    for key in filter(is_editable, character.keys):
        before = json.loads(key.get(_BEFORE, "{}"))
        for name in (*ranges, *resting):
            if block := key.key_blocks.get(name):
                before.setdefault(name, (block.value, block.slider_min, block.slider_max))
                low, high = ranges.get(name, (0, 0))
                if low < block.slider_min - 1e-6 or high > block.slider_max + 1e-6:
                    block.slider_min, block.slider_max = (
                        min(low, block.slider_min),
                        max(high, block.slider_max),
                    )
                    widened[name] = True
                if name not in ranges and block.value:
                    block.value = 0
                    zeroed[name] = True
        if before:
            key[_BEFORE] = json.dumps(before)
    notes = {"Widened the sliders of": widened, "Set to 0, as the take leaves them at rest:": zeroed}
    return [f"{text} {listed(names)}" for text, names in notes.items() if names]


def release(character: Character, dropped: Collection[str] | None = None) -> None:
    """Put back the sliders of shapes that no line drives any more, or all of them."""
    for key in character.keys:
        if _BEFORE not in key:
            continue
        before: dict[str, Any] = json.loads(key[_BEFORE])
        for name in [name for name in before if dropped is None or name in dropped]:
            value, low, high = before.pop(name)
            if block := key.key_blocks.get(name):
                block.slider_min, block.slider_max, block.value = low, high, value
        if before:
            key[_BEFORE] = json.dumps(before)
        else:
            del key[_BEFORE]
