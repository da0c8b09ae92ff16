"""What a character can play, and what each channel drives on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..channels import ANGLES

# Targets that are bone rotations in degrees. Every other target is a shape.
TURNS = (*ANGLES, "jawPitch")


@dataclass(frozen=True)
class Rig:
    """The shape names of each mesh, and which TURNS the character can play."""

    meshes: Mapping[str, Sequence[str]]
    turns: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Binding:
    """A channel times `gain` drives `target` on every mesh that has it."""

    target: str
    gain: float
    reason: str


Bindings = Mapping[str, Sequence[Binding]]


def one_to_one(bindings: Bindings) -> dict[str, Binding]:
    """The channels that can be read back from their target alone."""
    drivers = Counter(binding.target for bound in bindings.values() for binding in bound if binding.gain)
    return {
        channel: bound[0]
        for channel, bound in bindings.items()
        if len(bound) == 1
        and bound[0].gain
        and drivers[bound[0].target] == 1
        and (channel not in TURNS or bound[0].target in TURNS)
    }
