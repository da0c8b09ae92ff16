"""The built-in face, judged by what rays from in front of it meet."""

import json
import math
from collections import Counter

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from openfacefx_tracks.core.channels import EMOTIONS, GESTURE_WEIGHTS, VISEMES
from openfacefx_tracks.openfacefx_addon.face import add_face

SHAPES = (*VISEMES, *EMOTIONS, *GESTURE_WEIGHTS)
INSIDE = {"Mouth", "Teeth", "Tongue"}
EYEBALL = {"Eye White", "Iris", "Pupil"}
MOUTH_HEIGHTS = np.arange(0.085, 0.146, 0.0004)


@pytest.fixture
def head():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return add_face(bpy.context.scene.collection)


def posed(head, **weights):
    for key in head.data.shape_keys.key_blocks[1:]:
        key.value = weights.get(key.name, 0)
    mesh = head.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


def material_names(head):
    names = [material.name.removeprefix("Face ") for material in head.data.materials]
    return [names[polygon.material_index] for polygon in head.data.polygons]


def seen(head, xs, zs, **weights):
    """The material, place and normal of whatever each ray meets first."""
    tree = BVHTree.FromPolygons(posed(head, **weights).tolist(), [p.vertices[:] for p in head.data.polygons])
    names = material_names(head)
    hits = (tree.ray_cast((x, -1, z), (0, 1, 0)) for x in xs for z in zs)
    return [(names[index], place, normal) for place, normal, index, _ in hits if place]


def down_the_middle(head, **weights):
    return [name for name, _, _ in seen(head, [0.0003], MOUTH_HEIGHTS, **weights)]


def opening(head, **weights):
    """Width and height of what shows between the lips, in millimetres."""
    hits = seen(head, np.arange(-0.0453, 0.045, 0.001), MOUTH_HEIGHTS, **weights)
    return np.ptp([(place.x, place.z) for name, place, _ in hits if name in INSIDE], axis=0) * 1000


def eye_area(head, side, **weights):
    centre = head.parent.data.bones[f"Eye.{side}"].head_local
    offsets = np.arange(-0.03, 0.03, 0.0006)
    hits = seen(head, centre.x + offsets, centre.z + offsets, **weights)
    return sum(name in EYEBALL for name, _, _ in hits)


def test_it_is_a_life_size_skinned_mesh_with_every_shape_at_zero(head):
    rig = head.parent
    assert (head.name, rig.name, head.modifiers[0].object) == ("Face", "FaceRig", rig)
    parents = {bone.name: bone.parent and bone.parent.name for bone in rig.data.bones}
    assert parents == {"Root": None, "Neck": "Root", "Head": "Neck", "Eye.L": "Head", "Eye.R": "Head"}
    assert rig.data.bones["Eye.L"].head_local.x > 0
    keys = head.data.shape_keys.key_blocks[1:]
    assert [(key.name, key.value) for key in keys] == [(name, 0) for name in SHAPES]
    assert all(0.15 < size < 0.4 for size in np.ptp(posed(head), axis=0))
    totals = [sum(group.weight for group in vertex.groups) for vertex in head.data.vertices]
    assert totals == pytest.approx([1] * len(totals))


def test_the_mesh_is_sound(head):
    assert not head.data.validate()
    assert min(polygon.area for polygon in head.data.polygons) > 1e-9
    assert not any(edge.is_loose for edge in head.data.edges)


def test_every_shape_moves_something_of_its_own(head):
    shapes = [posed(head), *(posed(head, **{name: 1}) for name in SHAPES)]
    for index, shape in enumerate(shapes):
        assert all(np.abs(shape - other).max() > 1e-4 for other in shapes[:index])


@pytest.mark.parametrize("mix", [{}, {"aa": 1, "smile": 1}, {"U": 1, "frown": 1}, {"blink_L": 0.5, "FF": 1}])
def test_no_holes_or_back_faces_show(head, mix):
    """Engines draw only the front of a face."""
    xs, zs = np.arange(-0.0551, 0.055, 0.0013), np.arange(0.11, 0.25, 0.0013)
    hits = seen(head, xs, zs, **mix)
    assert len(hits) == len(xs) * len(zs)
    assert Counter(name for name, _, normal in hits if normal.y > 0.1) == {}


@pytest.mark.parametrize("mix", [{}, {"sil": 1}, {"PP": 1}, {"PP": 1, "smile": 1}])
def test_closed_lips_hide_the_teeth(head, mix):
    hits = seen(head, np.arange(-0.0403, 0.04, 0.002), MOUTH_HEIGHTS, **mix)
    assert {name for name, _, _ in hits} - {"Mouth", "Shirt"} == {"Skin", "Lips"}


def test_consonants_show_what_makes_them(head):
    assert down_the_middle(head, PP=1).count("Lips") < 0.6 * down_the_middle(head).count("Lips")
    bite = Counter(down_the_middle(head, FF=1))
    assert bite["Teeth"] > 2 * bite["Mouth"]
    assert bite["Tongue"] == 0
    hits = seen(head, [0.0003], MOUTH_HEIGHTS, TH=1)
    tongue, teeth = (min(place.y for name, place, _ in hits if name == part) for part in ("Tongue", "Teeth"))
    assert tongue < teeth


def test_vowels_have_their_outlines(head):
    width, height = {}, {}
    for vowel in ("aa", "E", "I", "O", "U"):
        width[vowel], height[vowel] = opening(head, **{vowel: 1})
    assert height["aa"] > height["E"] > height["I"]
    assert width["I"] > width["aa"] > width["O"] > width["U"]
    assert 0.75 < height["O"] / width["O"] < 1.33
    lips = [
        p.vertices[0]
        for p, name in zip(head.data.polygons, material_names(head), strict=True)
        if name == "Lips"
    ]
    assert posed(head, U=1)[lips, 1].min() < posed(head)[lips, 1].min() - 0.008


@pytest.mark.parametrize(("side", "other"), ["LR", "RL"])
def test_a_blink_closes_its_own_eye_fully(head, side, other):
    blink = f"blink_{side}"
    wide, half, shut = (eye_area(head, side, **{blink: weight}) for weight in (0, 0.5, 1))
    assert 0.35 * wide < half < 0.6 * wide
    assert shut == 0
    assert eye_area(head, side, **{blink: 1}, brow_raise=1, browUp=1, aa=1) == 0
    assert eye_area(head, side, **{blink: 1}, smile=1, cheek_raise=1) == 0
    assert eye_area(head, other, **{blink: 1}) == eye_area(head, other)


def test_bones_turn_their_own_parts(head):
    rest = posed(head)

    def moved_by(name):
        bone = head.parent.pose.bones[name]
        bone.rotation_quaternion = (math.cos(0.1), 0, 0, math.sin(0.1))
        moved = np.linalg.norm(posed(head) - rest, axis=1) > 1e-5
        bone.rotation_quaternion = (1, 0, 0, 0)
        return moved

    eye = rest[moved_by("Eye.L")]
    assert np.ptp(np.linalg.norm(eye - head.parent.data.bones["Eye.L"].head_local, axis=1)) < 0.001
    with_head = moved_by("Head")
    assert with_head[rest[:, 2] > 0.14].all()
    assert not with_head[rest[:, 2] < 0.06].any()


@pytest.mark.parametrize(
    ("add", "mode"),
    [("mesh.primitive_cube_add", mode) for mode in ("OBJECT", "EDIT", "SCULPT")]
    + [("object.armature_add", mode) for mode in ("EDIT", "POSE")],
)
def test_it_leaves_mode_and_selection_alone(head, add, mode):
    group, name = add.split(".")
    getattr(getattr(bpy.ops, group), name)()
    bpy.ops.object.mode_set(mode=mode)
    context, chosen = bpy.context, bpy.context.object
    hidden = bpy.data.collections.new("Hidden")
    context.scene.collection.children.link(hidden)
    context.view_layer.layer_collection.children["Hidden"].exclude = True
    for collection in (context.scene.collection, hidden):
        second = add_face(collection)
        assert (second.users_collection, len(second.parent.data.bones)) == ((collection,), 5)
        assert second.parent.mode == "OBJECT"
    assert (context.object, context.selected_objects, chosen.mode) == (chosen, [chosen], mode)
    assert len(bpy.data.scenes) == 1


def test_it_is_the_same_every_time(head):
    mix = dict.fromkeys(SHAPES, 0.3)
    assert np.array_equal(posed(head, **mix), posed(add_face(bpy.context.scene.collection), **mix))


def test_gltf_gets_the_shapes_bones_and_colours(head, tmp_path):
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "face.gltf"), export_format="GLTF_SEPARATE")
    gltf = json.loads((tmp_path / "face.gltf").read_text())
    assert gltf["meshes"][0]["extras"]["targetNames"] == list(SHAPES)
    assert len(gltf["skins"][0]["joints"]) == 5
    for material in gltf["materials"]:
        surface = material["pbrMetallicRoughness"]
        shown = bpy.data.materials[material["name"]].diffuse_color[:]
        assert surface.get("baseColorFactor", [1] * 4) == pytest.approx(shown)
        assert surface["metallicFactor"] == 0
