"""The F-curves in a layer's action: one per target, and one per channel that has no shape to itself."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from bpy.types import Action

from ...core.curve import ZERO, Curve, difference, largest_gap, total
from ...core.mapping import TURNS, Bindings, one_to_one, retarget
from ..scene.character import Character, Target
from ..scene.fcurves import bag_of, drop_curve, property_path, read_curve, set_curve, slot_for
from ..scene.records import LayerRecord
from .plan import LayerPlan

CARRIED = "channel:"
_LONGEST_NAME = 63  # bytes, for a custom property


def carried_name(channel: str) -> str:
    name = (CARRIED + channel).encode()
    if len(name) <= _LONGEST_NAME:
        return name.decode()
    return f"{name[: _LONGEST_NAME - 8].decode(errors='ignore')}{zlib.crc32(name):08x}"


def carrier(character: Character, channel: str) -> Target:
    """A custom property of the home shape keys, so that the channel moves and mixes with its strip."""
    return Target((character.home,), property_path(carried_name(channel)))


def hosts_for(character: Character, targets: Iterable[str]) -> list[Any]:
    reached = (
        host for name in targets if name in character.targets for host in character.targets[name].hosts
    )
    return list(dict.fromkeys((character.home, *reached)))


def _bag(action: Action, target: Target) -> Any:
    return bag_of(action, slot_for(action, target.hosts[0]))


def _declare(character: Character, targets: Iterable[str], carried: Iterable[str]) -> None:
    """A custom property has to exist before it can be animated."""
    for name in (*(name for name in targets if name in TURNS), *map(carried_name, carried)):
        if name not in character.home:
            character.home[name] = 0.0


def write_layer(character: Character, action: Action, plan: LayerPlan, fps: float, scale: float) -> int:
    """Key a planned layer into an action, and return the action's checksum."""
    _declare(character, plan.targets, plan.carried)
    keyed = [(character.targets[name], curve) for name, curve in plan.targets.items()]
    keyed += [(carrier(character, name), curve) for name, curve in plan.carried.items()]
    bags = {target.hosts[0]: target for target, _ in keyed}
    bag_for = {host: _bag(action, target) for host, target in bags.items()}
    return sum(
        set_curve(bag_for[target.hosts[0]], target.path, curve.retimed(fps, 0).scaled(scale / target.gain))
        for target, curve in keyed
    )


class Rebinding:
    """One action under new bindings, worked out in full before `apply` changes anything.

    Edits on a shape that was a channel's own follow the channel. Edits on a mixed shape stay on that shape.
    """

    def __init__(
        self, character: Character, action: Action, record: LayerRecord, new: Bindings, scale: float
    ) -> None:
        self.character, self.action, self.scale = character, action, scale
        old = record.bindings
        was_direct, direct = one_to_one(old), one_to_one(new)
        sources = {}
        for channel in record.channels:
            own = was_direct.get(channel)
            curve = self._read(character.targets.get(own.target) if own else carrier(character, channel))
            if curve is not None:
                sources[channel] = curve.scaled(1 / own.gain) if own else curve
        before, after = retarget(sources, old), retarget(sources, new)
        self.targets = after
        self.changed: dict[str, Curve | None] = {}
        for name in {**before, **after}:
            if name in character.targets and _recipe(name, old) != _recipe(name, new):
                edit = self._edit(character.targets[name], before.get(name, ZERO))
                result = total((after.get(name, ZERO), edit))
                self.changed[name] = None if result is ZERO else result
        self.carried: Mapping[str, Curve | None] = {
            channel: None if channel in direct else curve
            for channel, curve in sources.items()
            if (channel in direct) != (channel in was_direct)
        }

    def _read(self, target: Target | None) -> Curve | None:
        fcurve = _bag(self.action, target).fcurves.find(target.path) if target else None
        if not target or not fcurve:
            return None
        return read_curve(fcurve, (self.action.frame_start, self.action.frame_end), 2e-4).scaled(
            target.gain / self.scale
        )

    def _edit(self, target: Target, imported: Curve) -> Curve:
        current = self._read(target)
        if current is None or largest_gap(current, imported) < 1e-3:
            return ZERO
        return difference(current, imported)

    def apply(self) -> None:
        character = self.character
        _declare(character, self.targets, (name for name, curve in self.carried.items() if curve is not None))
        keyed = [(character.targets[name], curve) for name, curve in self.changed.items()]
        for target, curve in (*keyed, *((carrier(character, name), c) for name, c in self.carried.items())):
            if curve is None:
                drop_curve(_bag(self.action, target), target.path)
            else:
                set_curve(_bag(self.action, target), target.path, curve.scaled(self.scale / target.gain))


def _recipe(target: str, bindings: Bindings) -> set[tuple[str, float]]:
    return {
        (channel, each.gain) for channel, bound in bindings.items() for each in bound if each.target == target
    }
