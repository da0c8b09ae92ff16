"""Degree channels turn the right bones the right way."""

import math
import re

import bpy
import pytest
from mathutils import Euler, Quaternion, Vector
from stage import *

FRAMES = [1, 7.5, 13, 20.25, 25]
BONES = {
    "Hips": ((0, 0, 0.9), (0, 0, 1.2), 0, None),
    "Head": ((0, 0, 1.5), (0.03, -0.08, 1.7), 0.7, "Hips"),
    "Eye.L": ((0.03, -0.08, 1.6), (0.03, -0.1, 1.63), -1.1, "Head"),
    "Eye.R": ((-0.03, -0.08, 1.6), (-0.05, -0.08, 1.6), 2, "Head"),
}


def turning_take(path):
    def ramps(**ends):
        return {name: [[0, 0], [1, end]] for name, end in ends.items()}

    layers = [
        layer("speech", ramps(aa=1, headYaw=20, headPitch=-10, eyeYaw=25)),
        layer("gesture", ramps(headYaw=30, headPitch=50, headRoll=-30, eyePitch=20), [[0, 0.5]], 20),
    ]
    return write_take(path, layers=layers)


def turn(frame, yaw, pitch, roll=0):
    """For a figure that faces -Y."""
    part = math.radians((frame - 1) / 24)
    return (
        Quaternion((0, 0, 1), yaw * part)
        @ Quaternion((1, 0, 0), pitch * part)
        @ Quaternion((0, -1, 0), roll * part)
    )


def head_turn(frame):
    return turn(frame, 35, 15, -15)


def character(mode="QUATERNION", rotation=(0, 0, 0)):
    rig = add_rig(BONES)
    rig.rotation_euler = rotation
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    add_mesh(["aa"], "Face", rig)
    return rig


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "ZXY", "AXIS_ANGLE"])
@pytest.mark.parametrize("rotation", [(0, 0, 0), (0.3, -0.2, 2)])
def test_layers_add_up_in_degrees_whatever_the_axes(tmp_path, mode, rotation):
    rig = character(mode, rotation)
    load(turning_take(tmp_path / "a.json"))
    world = Euler(rotation).to_quaternion()
    for flatten in (lambda: None, ops.flatten, lambda: ops.flatten(bone_keys=True)):
        flatten()
        for name in ("Head", "Eye.L", "Eye.R"):
            bone = rig.pose.bones[name]
            own = [turn(frame, 25, 10) if name != "Head" else Quaternion() for frame in FRAMES]
            rest = bone.bone.matrix_local.to_quaternion()
            expected = [world @ head_turn(frame) @ eye @ rest for frame, eye in zip(FRAMES, own, strict=True)]
            assert degrees_between(world_rotations(bone, FRAMES), expected) < 0.1
    assert not any(each.enabled for bone in rig.pose.bones for each in bone.constraints)


def test_the_turn_is_on_top_of_a_body_action_that_stays_as_it_was(tmp_path):
    rig = character()
    for name, axis in (("Hips", (1, 0, 0)), ("Head", (0, 1, 0))):
        for frame, angle in ((1, 0.2), (25, -0.5)):
            rig.pose.bones[name].rotation_quaternion = Quaternion(axis, angle)
            rig.pose.bones[name].keyframe_insert("rotation_quaternion", frame=frame)
    head, body = rig.pose.bones["Head"], rig.animation_data.action
    rest = head.bone.matrix_local.to_quaternion()
    posed = zip(FRAMES, world_rotations(head, FRAMES), strict=True)
    expected = [pose @ rest.inverted() @ head_turn(frame) @ rest for frame, pose in posed]
    load(turning_take(tmp_path / "a.json"))
    assert degrees_between(world_rotations(head, FRAMES), expected) < 0.1
    ops.flatten(bone_keys=True)
    assert degrees_between(world_rotations(head, FRAMES), expected) < 0.1
    ops.unflatten()
    assert rig.animation_data.action == body
    assert [len(fcurve.keyframe_points) for fcurve in fcurves(body)] == [2] * 8


def test_bone_keys_keep_a_body_strip_that_outlasts_the_line(tmp_path):
    rig = character()
    head = rig.pose.bones["Head"]
    for frame, angle in ((1, 0.2), (400, -0.5)):
        head.rotation_quaternion = Quaternion((0, 1, 0), angle)
        head.keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.nla_tracks.new().strips.new("body", 1, rig.animation_data.action)
    rig.animation_data.action = None
    load(turning_take(tmp_path / "a.json"))
    before = world_rotations(head, [13, 300, 400])
    ops.flatten(bone_keys=True)
    assert degrees_between(world_rotations(head, [13, 300, 400]), before) < 0.1


def test_bone_keys_are_refused_where_a_constraint_would_override_them(tmp_path):
    rig = character()
    rig.pose.bones["Head"].constraints.new("COPY_ROTATION").target = add_mesh([], "Aim")
    activate(rig)
    load(turning_take(tmp_path / "a.json"))
    with pytest.raises(RuntimeError, match="Copy Rotation on Head"):
        ops.flatten(bone_keys=True)


def test_bone_keys_leave_a_weakened_turn_as_it_shows(tmp_path):
    head = character().pose.bones["Head"]
    load(turning_take(tmp_path / "a.json"))
    head.constraints["OpenFaceFX"].influence = 0.3
    before = world_rotations(head, FRAMES)
    ops.flatten(bone_keys=True)
    assert degrees_between(world_rotations(head, FRAMES), before) < 0.1


def test_rest_position_is_named_and_cured(tmp_path):
    rig = character()
    rig.data.pose_position = "REST"
    load(turning_take(tmp_path / "a.json"))
    ops.cure(cause="Rig is in Rest Position, so no bone turns")
    assert degrees_between(*world_rotations(rig.pose.bones["Head"], [1, 25])) > 30


def test_a_character_in_an_overridden_collection_turns(tmp_path):
    cast = bpy.data.collections.new("Cast")
    for obj in (rig := character(), *rig.children):
        cast.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "cast.blend"), {cast})
    scene = empty_scene()
    with bpy.data.libraries.load(str(tmp_path / "cast.blend"), link=True) as (_, linked):
        linked.collections = ["Cast"]
    linked.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    activate(scene.objects["Rig"])
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.make_local(type="SELECT_OBDATA")
    load(turning_take(tmp_path / "a.json"))
    assert degrees_between(*world_rotations(scene.objects["Rig"].pose.bones["Head"], [1, 25])) > 30


def test_eye_objects_turn(tmp_path):
    head = add_mesh(["aa"])
    eyes = [add_mesh([], name, head) for name in ("Eye_L", "Eye_R")]
    for eye, x in zip(eyes, (0.03, -0.03), strict=True):
        eye.location, eye.rotation_euler = (x, -0.1, 0), (1.57, 0, 0.2)
    load(turning_take(tmp_path / "a.json"))
    expected = [turn(frame, 25, 10) @ eyes[0].rotation_euler.to_quaternion() for frame in FRAMES]
    assert degrees_between(world_rotations(eyes[0], FRAMES), expected) < 0.1


def test_the_artist_can_choose_the_bone(tmp_path):
    rig = character()
    load(turning_take(tmp_path / "a.json"))
    rig.openfacefx.head_part = "Hips"
    assert [bone.name for bone in rig.pose.bones if bone.constraints] == ["Hips", "Eye.L", "Eye.R"]


def test_rigify_is_turned_by_its_controls(tmp_path):
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    rig = bpy.data.objects["rig"]
    add_mesh(["aa"], "Face", rig)
    head, eye = rig.pose.bones["DEF-spine.006"], rig.pose.bones["ORG-eye.L"]
    rests = [world_rotations(bone, [1])[0] for bone in (head, eye)]
    load(turning_take(tmp_path / "a.json"))
    assert {bone.name for bone in rig.pose.bones if "OpenFaceFX" in bone.constraints} == {
        "head",
        "eye.L",
        "eye.R",
    }
    assert (
        degrees_between(world_rotations(head, FRAMES), [head_turn(frame) @ rests[0] for frame in FRAMES])
        < 0.1
    )
    gaze = world_rotations(eye, [25])[0] @ rests[1].inverted() @ Vector((0, -1, 0))
    assert math.degrees(gaze.angle(head_turn(25) @ turn(25, 25, 10) @ Vector((0, -1, 0)))) < 0.1

    def exported_bones():
        return set(re.findall(r'Skeleton3D:([^"]+)"', export(tmp_path / "a.tres", "godot").read_text()))

    bones = exported_bones()
    ops.flatten(bone_keys=True)
    assert {"head", "DEF-eye.L"} & bones and exported_bones() == bones
