"""Which character an object belongs to."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Vector

from .records import CharacterData


def data_of(root: Any) -> CharacterData:
    data: CharacterData = root.openfacefx
    return data


def shape_keys(obj: Any) -> Any:
    keys = obj.data.shape_keys if obj.type == "MESH" else None
    return keys if keys and len(keys.key_blocks) > 1 else None


def armatures_of(obj: Any) -> list[Any]:
    return [each.object for each in obj.modifiers if each.type == "ARMATURE" and each.object]


def skinned_to(obj: Any) -> Object | None:
    """Where a face rig and a body rig both deform a mesh: its parent, or else the one with more bones."""
    return max(armatures_of(obj), key=lambda rig: (rig == obj.parent, len(rig.data.bones)), default=None)


def ancestry(obj: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on."""
    while obj:
        yield obj
        obj = obj.parent


def root_of(obj: Object) -> Object:
    """The object that stands for the character of which `obj` is a part."""
    line = [part for each in ancestry(obj) for part in (each, skinned_to(each)) if part]
    rig = next((each for each in line if each.type == "ARMATURE"), None)
    # A character keeps its root once it has lines, even if it is parented or skinned later.
    for each in line:
        if len(data_of(each).lines) or each == rig:
            return each
    root = obj
    for each in line:
        if rigs := [child for child in each.children_recursive if child.type == "ARMATURE"]:
            return rigs[0] if len(rigs) == 1 and each == obj and not shape_keys(obj) else root
        if each != obj and _holds_two_faces(each):
            break
        root = each
    return root


def _holds_two_faces(group: Any) -> bool:
    """Whether its largest mesh with shapes has a like one that stands apart, as teeth and lashes do not."""
    boxes = {
        mesh: np.array([mesh.matrix_world @ Vector(corner) for corner in mesh.bound_box])
        for mesh in (group, *group.children_recursive)
        if shape_keys(mesh)
    }
    sizes = {mesh: np.ptp(box, axis=0).max() for mesh, box in boxes.items()}
    face = max(sizes, key=sizes.__getitem__, default=None)
    return any(
        sizes[mesh] > sizes[face] / 2
        and ((box.min(0) > boxes[face].max(0)) | (box.max(0) < boxes[face].min(0))).any()
        and shape_keys(mesh).key_blocks.keys() == shape_keys(face).key_blocks.keys()
        for mesh, box in boxes.items()
    )
