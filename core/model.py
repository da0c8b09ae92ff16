"""A character as an engine will see it, in Blender's names and axes. Engine writers translate both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .curve import Floats


@dataclass(frozen=True, eq=False)
class Node:
    """An object or a bone. A root bone's parent is its armature; a bone-parented object's is the bone."""

    name: str
    kind: Literal["mesh", "armature", "bone", "empty"]
    parent: "Node | None" = None
    skinned_to: "Node | None" = None  # the armature that deforms this mesh


@dataclass(frozen=True)
class Shape:
    mesh: Node
    name: str


@dataclass(frozen=True, eq=False)
class Rotation:
    """A node's whole rotation relative to its parent, as (w, x, y, z) rows, to be joined by slerp."""

    node: Node
    rest: Floats
    times: Floats
    quaternions: Floats


@dataclass(frozen=True)
class Model:
    """Where each channel of a clip plays. A channel that is not in `shapes` has no place on the character."""

    nodes: Sequence[Node]  # every object and bone, parents first
    shapes: Mapping[str, Sequence[Shape]]
    rest_values: Mapping[Shape, float] = field(
        default_factory=dict
    )  # mapped shapes that the clip leaves still
    rotations: Sequence[Rotation] = ()
    # For each of the track's layers, rest x that layer's turn. Rest x all the turns in order is `rotations`.
    layer_rotations: Sequence[Sequence[Rotation]] = ()
