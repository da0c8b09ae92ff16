"""The face's plain colours, set both for Solid view and for renders and exports."""

from typing import Any

import bpy

# Linear red, green and blue, and roughness.
_LOOKS = {
    "Skin": (1.0, 0.6, 0.42, 0.65),
    "Lips": (0.88, 0.25, 0.22, 0.5),
    "Mouth": (0.07, 0.006, 0.01, 1.0),
    "Teeth": (1.0, 0.98, 0.93, 0.4),
    "Tongue": (1.0, 0.24, 0.3, 0.5),
    "Eye White": (1.0, 1.0, 1.0, 0.3),
    "Iris": (0.05, 0.27, 0.25, 0.3),
    "Pupil": (0.006, 0.008, 0.01, 0.3),
    "Lashes": (0.03, 0.012, 0.008, 0.9),
    "Hair": (0.16, 0.05, 0.02, 0.5),
    "Shirt": (0.04, 0.3, 0.38, 0.9),
}


def add_material(name: str) -> bpy.types.Material:
    *colour, roughness = _LOOKS[name]
    material = bpy.data.materials.new(f"Face {name}")
    material.diffuse_color = (*colour, 1)  # type: ignore[assignment]
    material.roughness = roughness
    # Solid view lays a grey sheen over everything but metal, which would light up the dark parts.
    material.metallic = max(colour) < 0.1
    if material.node_tree is None:  # before Blender 5
        material.use_nodes = True
    assert material.node_tree
    # By type, as a node's name follows the user's language.
    shader: Any = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = roughness
    return material
