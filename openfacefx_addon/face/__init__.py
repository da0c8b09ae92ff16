"""A small generated head, for trying takes without a character of one's own."""

import bpy

from ...core.channels import EMOTIONS, GESTURE_WEIGHTS, VISEMES
from .rig import add_rig


def add_face(collection: bpy.types.Collection) -> bpy.types.Object:
    """Link a new head and its armature to `collection`, and return the mesh object."""
    names = (*VISEMES, *EMOTIONS, *GESTURE_WEIGHTS)
    points = [(0.01 * (i // 2) - 0.07, -0.09, 0.1 + 0.1 * (i % 2)) for i in range(len(names))]
    mesh = bpy.data.meshes.new("Face")
    mesh.from_pydata(points, [], [(i, i + 2, i + 3, i + 1) for i in range(0, len(points) - 2, 2)])
    face = bpy.data.objects.new("Face", mesh)
    face.shape_key_add(name="Basis")
    for index, name in enumerate(names):
        key = face.shape_key_add(name=name, from_mix=False)
        key.data[index].co.y -= 0.02
        key.value = 0
    face.parent = rig = add_rig()
    face.vertex_groups.new(name="Head").add(range(len(points)), 1, "REPLACE")
    face.modifiers.new("Armature", "ARMATURE").object = rig
    collection.objects.link(rig)
    collection.objects.link(face)
    return face
