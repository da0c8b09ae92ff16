"""The paths and axes that Unity's importers give to a character from Blender's exporters."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..curve import Floats
from ..model import Node
from .engine_axes import in_fbx_axes, in_gltf_axes


def imported_paths(
    nodes: Sequence[Node], given: Mapping[str, str], importer: str, preserve_hierarchy: bool
) -> dict[Node, str]:
    """Paths from the prefab's root."""

    def parent_of(node: Node) -> Node | None:
        # Blender's FBX exporter takes a mesh out of the armature that deforms it.
        return None if importer == "fbx" and node.parent is node.skinned_to else node.parent

    is_prefab_root = not preserve_hierarchy and sum(parent_of(node) is None for node in nodes) == 1
    paths: dict[Node, str] = {}
    for node in nodes:
        parent = parent_of(node)
        if node.kind != "bone" and node.name in given:
            paths[node] = given[node.name]
        elif parent is None:
            paths[node] = "" if is_prefab_root else node.name
        else:
            paths[node] = f"{paths[parent]}/{node.name}" if paths[parent] else node.name
    return paths


def in_unity_axes(importer: str, node: Node, quaternions: Floats) -> Floats:
    """Unity is left-handed, and its importers mirror X."""
    exported = in_fbx_axes if importer == "fbx" else in_gltf_axes
    return exported(node, quaternions) * np.array([1.0, 1.0, -1.0, -1.0])
