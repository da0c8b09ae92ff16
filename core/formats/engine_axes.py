"""Local rotations after Blender's exporters, which turn Z-up into Y-up."""

from ..curve import Floats
from ..model import Node
from ..quaternions import conjugate, multiply

_Y_UP = (0.5**0.5, -(0.5**0.5), 0.0, 0.0)


def in_gltf_axes(node: Node, quaternions: Floats) -> Floats:
    """Objects get new axes of their own, and bones keep theirs."""
    if node.parent is None or node.parent.kind != "bone":
        quaternions = multiply(_Y_UP, quaternions)
    return quaternions if node.kind == "bone" else multiply(quaternions, conjugate(_Y_UP))


def in_fbx_axes(node: Node, quaternions: Floats) -> Floats:
    """Only the top nodes are turned."""
    return multiply(_Y_UP, quaternions) if node.parent is None else quaternions
