"""A small generated head, for trying takes without a character of one's own."""

from typing import cast

import bpy
import numpy as np

from .materials import add_material
from .model import Model, build_model
from .rig import add_rig


def add_face(collection: bpy.types.Collection) -> bpy.types.Object:
    """Link a new head and its armature to `collection`, and return the mesh object."""
    model = build_model()
    rig = add_rig()
    face = bpy.data.objects.new("Face", _add_mesh(model))
    for name, points in {"Basis": model.points, **model.shapes}.items():
        key = face.shape_key_add(name=name, from_mix=False)
        key.points.foreach_set("co", points.astype(np.float32).ravel())
        key.value = 0
    for bone, weights in model.weights.items():
        group = face.vertex_groups.new(name=bone)
        for weight in np.unique(weights[weights > 0]):
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    face.parent = rig
    cast("bpy.types.ArmatureModifier", face.modifiers.new("Armature", "ARMATURE")).object = rig
    collection.objects.link(rig)
    collection.objects.link(face)
    return face


def _add_mesh(model: Model) -> bpy.types.Mesh:
    mesh = bpy.data.meshes.new("Face")
    mesh.from_pydata(model.points.tolist(), [], model.faces, shade_flat=False)
    slots = {name: index for index, name in enumerate(dict.fromkeys(model.materials))}
    for name in slots:
        mesh.materials.append(add_material(name))
    mesh.polygons.foreach_set("material_index", [slots[name] for name in model.materials])
    return mesh
