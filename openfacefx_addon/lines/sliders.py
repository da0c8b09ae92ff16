"""Shape key sliders and rig properties that a line needs changed, and their way back."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ...core.errors import TrackError, listed, shown
from ...core.mapping import TURNS
from ..scene.character import Character, is_editable
from ..scene.properties import exists, settings_of

_BEFORE = "openfacefx_sliders"  # JSON: each shape's or property's settings before we touched it
WIDEST = 10

Ranges = Mapping[str, tuple[float, float]]


def check_ranges(ranges: Ranges) -> None:
    for name, (low, high) in ranges.items():
        if max(-low, high) > WIDEST:
            reach = low if -low > high else high
            raise TrackError(f"shape {shown(name)} would reach {reach:g}, and Blender stops at {WIDEST}")


@contextmanager
def _remembered(host: Any) -> Iterator[dict[str, Any]]:
    before = json.loads(host.get(_BEFORE, "{}"))
    yield before
    if before:
        host[_BEFORE] = json.dumps(before)
    elif _BEFORE in host:
        del host[_BEFORE]


def prepare(character: Character, ranges: Ranges, resting: Collection[str] = ()) -> list[str]:
    """Widen sliders that would clamp the take, and zero the `resting` shapes. Returns notes."""
    widened, zeroed = {}, {}
    for key in filter(is_editable, character.keys):
        with _remembered(key) as before:
            for name in (*ranges, *resting):
                if block := key.key_blocks.get(name):
                    before.setdefault(name, (block.value, block.slider_min, block.slider_max))
                    low, high = ranges.get(name, (0, 0))
                    if low < block.slider_min - 1e-6 or high > block.slider_max + 1e-6:
                        block.slider_min = min(low, block.slider_min)
                        block.slider_max = max(high, block.slider_max)
                        widened[name] = True
                    if name not in ranges and block.value:
                        block.value = 0
                        zeroed[name] = True
    _prepare_controls(character, ranges)
    notes = {"Widened the sliders of": widened, "Set to 0, as the take leaves them at rest:": zeroed}
    return [f"{text} {listed(names)}" for text, names in notes.items() if names]


def _prepare_controls(character: Character, ranges: Ranges) -> None:
    """Strips add to a rig property's default, which Blender's New button sets to 1."""
    for name in ranges.keys() & character.targets.keys() - set(TURNS):
        target = character.targets[name]
        if (host := target.hosts[0]).id_type != "KEY":
            settings = settings_of(host, target.path)
            current = settings.as_dict()
            old = {each: current[each] for each in ("default", "min", "max", "soft_min", "soft_max")}
            low, high = sorted(limit / target.gain for limit in ranges[name])
            with _remembered(host) as before:
                before.setdefault(name, (target.path, old))
            settings.update(default=0.0, min=min(low, old["min"]), max=max(high, old["max"]))


def release(character: Character, dropped: Collection[str] | None = None) -> None:
    """Put back the sliders of shapes that no line drives any more, or all of them."""
    for host in (host for host in character.hosts if _BEFORE in host):
        with _remembered(host) as before:
            for name in [name for name in before if dropped is None or name in dropped]:
                saved = before.pop(name)
                if host.id_type != "KEY":
                    if exists(host, saved[0]):
                        settings_of(host, saved[0]).update(**saved[1])
                elif block := host.key_blocks.get(name):
                    block.slider_min, block.slider_max, block.value = saved[1], saved[2], saved[0]
