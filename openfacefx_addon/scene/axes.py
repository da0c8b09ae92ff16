"""Which way a character faces, from its own build and not from how it is turned in the scene."""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ...core.mapping import side_of
from .character import Character, is_bone

_SNAP = 0.94  # about 20 degrees


def rest_matrix(character: Character, part: Any) -> Any:
    """A pose bone's or object's unposed transform, in the root's space."""
    if is_bone(part):
        return part.bone.matrix_local
    if part == character.root or part.parent is None:
        return (
            Matrix()
            if part == character.root
            else character.root.matrix_basis.inverted_safe() @ part.matrix_basis
        )
    above = rest_matrix(character, part.parent)
    if part.parent_type == "BONE" and (bone := part.parent.data.bones.get(part.parent_bone)):
        above = above @ bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return above @ part.matrix_parent_inverse @ part.matrix_basis


def facing(character: Character) -> Any:
    """The rotation that takes a figure facing -Y, with Z up, into the root's space."""
    up = _up(character)
    left = _bone_sides(character) or _part_sides(character) or _shape_sides(character) or Vector((1, 0, 0))
    left -= up * left.dot(up)
    left = left.normalized() if left.length > 1e-9 else up.orthogonal().normalized()
    if left.dot(_nearest_axis(left)) > _SNAP:
        left = _nearest_axis(left)
    return Matrix((left, up.cross(left), up)).transposed().to_quaternion()


def _nearest_axis(direction: Any) -> Any:
    axis, index = Vector((0, 0, 0)), int(np.abs(np.array(direction)).argmax())
    axis[index] = np.sign(direction[index])
    return axis


def _up(character: Character) -> Any:
    head = character.parts.get("head")
    rise = Vector((0, 0, 0))
    if head is not None and is_bone(head):
        base = head.bone.parent_recursive[-1:]
        rise = head.bone.head_local - (base[0].head_local if base else rise)
    if rise.length < 1e-6:
        rise = character.root.matrix_world.to_quaternion().inverted() @ Vector((0, 0, 1))
    # An animal's head is more in front of its hips than above them.
    return Vector((0, 0, 1)) if rise.normalized().z > 0.2 else _nearest_axis(rise)


def _across(places: dict[str, Any]) -> Any:
    """From right to left, summed over every pair of names; None without a pair."""
    sides: dict[str, dict[str, Any]] = {}
    for name, place in places.items():
        stem, side = side_of(name)
        sides.setdefault(stem, {})[side] = place
    pairs = [pair["L"] - pair["R"] for pair in sides.values() if "L" in pair and "R" in pair]
    across = sum(pairs, Vector((0, 0, 0)))
    return across if across.length > 1e-6 else None


def _bone_sides(character: Character) -> Any:
    bones = character.root.data.bones if character.root.type == "ARMATURE" else ()
    return _across({bone.name: bone.head_local for bone in bones})


def _part_sides(character: Character) -> Any:
    eyes = {name: character.parts.get(part) for part, name in (("eye_left", "eye.L"), ("eye_right", "eye.R"))}
    return _across({name: rest_matrix(character, eye).translation for name, eye in eyes.items() if eye})


def _shape_sides(character: Character) -> Any:
    """For a rig without paired bones: where its left and right eye shapes move the mesh."""
    mesh = next(mesh for mesh in character.meshes if mesh.data.shape_keys == character.home)

    def points(block: Any) -> Any:
        flat = np.empty(3 * len(block.points), np.float32)
        block.points.foreach_get("co", flat)
        return flat.reshape(-1, 3)

    blocks, centres = character.home.key_blocks, {}
    basis = points(blocks[0])
    for block in blocks:
        if side_of(block.name)[1] and any(word in block.name.lower() for word in ("blink", "squint")):
            moved = np.linalg.norm(points(block) - basis, axis=1)
            if moved.any():
                centres[block.name] = rest_matrix(character, mesh) @ Vector(moved @ basis / moved.sum())
    return _across(centres)
