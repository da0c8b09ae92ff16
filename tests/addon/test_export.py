"""What the viewport shows, the engine plays."""

import json

import bpy
import godot_player
import numpy as np
import pytest
import unity_player
from mathutils import Quaternion
from openfacefx_tracks.core.formats import WRITERS
from stage import *
from support import EXAMPLES, shared

TIMES = np.arange(0.004, 3.3, 0.0473)
RAMP = [[0, 0], [1, 1]]
Y_UP = Quaternion((1, 0, 0), -np.pi / 2)
RIGS = ["rocketbox_Female_Adult_01_facial.fbx", "gene_mmd_split.glb", "godotllf_duck.glb"]


def open_character(name):
    if name == "built-in":
        return add_face()
    path = shared(f"rigs/{name}")
    importer = bpy.ops.import_scene
    importer.fbx(filepath=str(path)) if path.suffix == ".fbx" else importer.gltf(
        filepath=str(path), disable_bone_shape=True
    )
    return activate(meshes()[-1])


def meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.data.shape_keys]


def turned_bones():
    rigs = [obj for obj in bpy.context.scene.objects if obj.pose]
    return [bone for rig in rigs for bone in rig.pose.bones if "OpenFaceFX" in bone.constraints]


def assert_godot_shows_the_viewport(played):
    frames = 1 + TIMES * fps()
    for mesh in meshes():
        viewport = shown(mesh, frames)
        node = next(
            shapes for name, shapes in played["shapes"].items() if name.endswith(mesh.name.replace(".", "_"))
        )
        assert {name for name, values in viewport.items() if values.any()} <= set(node)
        if any(np.ptp(values) for values in viewport.values()):
            assert_same(node, viewport, 2e-3)
    assert turned_bones()
    for bone in turned_bones():
        # Changes from the first moment, as the importer gives bones axes of its own.
        name = bone.name if bone.name in played["bones"] else f"{bone.name}_2"
        engine = [Quaternion((w, x, y, z)) for x, y, z, w in played["bones"][name]]
        viewport = [Y_UP @ rotation for rotation in world_rotations(bone, frames)]
        changes = ([each @ rows[0].inverted() for each in rows] for rows in (engine, viewport))
        assert degrees_between(*changes) < 0.1


@pytest.mark.parametrize("name", ["built-in", *RIGS])
def test_godot_plays_the_viewport_on_the_imported_character(tmp_path, name):
    open_character(name)
    bpy.context.scene.frame_current = 1
    load(EXAMPLES / "full.track.json")
    bpy.context.scene.frame_set(1)
    before = snapshot()
    model = export(tmp_path / "model.glb", "glb")
    assert snapshot() == before
    assert_godot_shows_the_viewport(
        godot_player.play(export(tmp_path / "a.tres", "godot"), model=model, times=TIMES)
    )
    export(tmp_path / "a.layers.tres", "godot-layers")
    assert_godot_shows_the_viewport(godot_player.play(tmp_path / "a.layers.tscn", model=model, times=TIMES))
    line = next(obj.openfacefx.line for obj in bpy.data.objects if obj.openfacefx.lines)
    line.layers["emotion"].mute = True
    assert_godot_shows_the_viewport(
        godot_player.play(tmp_path / "a.layers.tscn", model=model, times=TIMES, parameters={"emotion": 0})
    )


def test_godot_finds_bone_parented_and_renamed_meshes_and_driven_correctives(face, tmp_path):
    face.name, face.parent.name = "Hero.001", "My Rig.001"
    teeth = add_mesh(["aa", "jaw fix"], "Teeth.Low", face.parent)
    teeth.parent_type, teeth.parent_bone = "BONE", "Head"
    driver = teeth.data.shape_keys.key_blocks["jaw fix"].driver_add("value").driver
    target = driver.variables.new().targets[0]
    driver.variables[0].type, driver.expression = "TRANSFORMS", "abs(var) * 5"
    target.id, target.bone_target, target.transform_type, target.transform_space = (
        face.parent,
        "Head",
        "ROT_X",
        "LOCAL_SPACE",
    )
    load(WEIGHTED)
    assert np.ptp(shown(teeth, 1 + TIMES * 24)["jaw fix"]) > 0.01
    model = export(tmp_path / "model.glb", "glb")
    assert_godot_shows_the_viewport(
        godot_player.play(export(tmp_path / "a.tres", "godot"), model=model, times=TIMES)
    )


@pytest.mark.parametrize("flattened", [False, True])
def test_godot_layers_fade_driven_shapes_and_keep_held_ones(face, tmp_path, flattened):
    teeth = add_mesh(["follower", "chipped"], "Teeth", face.parent)
    teeth.data.shape_keys.key_blocks["chipped"].value = 0.6
    driver = teeth.data.shape_keys.key_blocks["follower"].driver_add("value").driver
    for name in ("aa", "smile"):
        variable = driver.variables.new()
        variable.name, target = name, variable.targets[0]
        target.id_type, target.id, target.data_path = (
            "KEY",
            face.data.shape_keys,
            f'key_blocks["{name}"].value',
        )
    driver.expression = "aa * 0.5 + aa * smile * 0.5"
    load(WEIGHTED)
    model = export(tmp_path / "model.glb", "glb")
    if flattened:
        ops.flatten()
    export(tmp_path / "a.layers.tres", "godot-layers")
    if flattened:
        ops.unflatten()
    line_of(face).layers["emotion"].mute = True
    assert_godot_shows_the_viewport(
        godot_player.play(tmp_path / "a.layers.tscn", model=model, times=TIMES, parameters={"emotion": 0})
    )


@pytest.mark.parametrize("bone", ["", "Neck"])
def test_godot_plays_a_face_rig_that_hangs_on_a_body_rig(scene, face, tmp_path, bone):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    face.parent.parent = add_rig({"Neck": ((0, 0, 0), (0, 0, 1), 0, None)}, "Body")
    face.parent.parent_type, face.parent.parent_bone = "BONE" if bone else "OBJECT", bone
    activate(face)
    load(WEIGHTED)
    model = export(tmp_path / "model.glb", "glb")
    assert_godot_shows_the_viewport(
        godot_player.play(export(tmp_path / "a.tres", "godot"), model=model, times=TIMES)
    )


def test_a_glb_lasts_as_long_as_the_take_at_ntsc_rates_and_keeps_pose_mode(scene, face, tmp_path):
    scene.render.fps, scene.render.fps_base = 30, 1.001
    load(write_take(tmp_path / "a.json", {"aa": [[0, 0], [10.01, 1]]}))
    activate(face.parent)
    bpy.ops.object.mode_set(mode="POSE")
    data = export(tmp_path / "a.glb", "glb").read_bytes()
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    times = document["accessors"][document["animations"][0]["samplers"][0]["input"]]
    assert times["max"] == pytest.approx([10.01], abs=1e-3)
    assert (face.parent.mode, scene.render.fps_base) == ("POSE", pytest.approx(1.001))


def test_a_unity_clip_plays_the_edited_viewport_with_rest_keys(scene, face, tmp_path):
    scene.frame_current = 50
    load(WEIGHTED)
    strips(face)[0].scale = 0.9
    for point in curve_of(strips(face)[0].action, "aa").keyframe_points:
        point.interpolation = "BEZIER"
    curves = unity_player.curves(export(tmp_path / "a.anim", "unity"))
    assert {shape for _, shape in curves} >= set(VISEMES)
    assert {mesh for mesh, _ in curves} == {"Face"}
    clip = {shape: unity_player.evaluate(keys, TIMES) / 100 for (_, shape), keys in curves.items()}
    assert_same(clip, shown(face, 50 + TIMES * 24), 2e-3)


@pytest.mark.parametrize("format", ["glb", "fbx"])
@pytest.mark.parametrize("start", [1, 300])
def test_the_character_formats_hold_the_mix_as_a_named_clip(scene, face, tmp_path, format, start):
    scene.frame_current = start
    load(WEIGHTED)
    times = np.arange(1, 390, 7) / 120
    viewport = shown(face, start + times * 24)
    turns = world_rotations(face.parent.pose.bones["Head"], start + times * 24)
    before = snapshot()
    path = export(tmp_path / f"hello.{format}", format)
    assert snapshot() == before
    empty_scene()
    if format == "fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    assert all("hello" in name for name in bpy.data.actions.keys())
    frames = bpy.data.actions[0].frame_range[0] + times * fps()
    assert_same(shown(meshes()[0], frames), viewport, 2e-3)
    again = world_rotations(bpy.data.objects["FaceRig"].pose.bones["Head"], frames)
    assert degrees_between(*([each @ rows[0].inverted() for each in rows] for rows in (again, turns))) < 0.1


def test_a_track_goes_through_blender_whole(face, tmp_path):
    source = json.loads((EXAMPLES / "full.track.json").read_text()) | {
        "studio": {"take": 3},
        "source_id": "vo_1",
    }
    (tmp_path / "a.json").write_text(json.dumps(source))
    load(tmp_path / "a.json")
    written = json.loads(export(tmp_path / "b.json", "track").read_text())
    for key in ("studio", "source_id", "events", "variants", "fps", "duration"):
        assert written.get(key) == source.get(key)
    assert [(each["name"], each["priority"]) for each in written["layers"]] == [
        ("speech", 0),
        ("emotion", 10),
        ("gesture", 20),
    ]
    expected = file_says(tmp_path / "a.json", TIMES)
    for flat in (True, False):
        assert file_says(tmp_path / "b.json", TIMES, flat).keys() == expected.keys()
        assert_same(file_says(tmp_path / "b.json", TIMES, flat), expected, 2e-3)


def test_one_click_writes_every_format_for_every_line(scene, face, tmp_path):
    load(LINE)
    load(WEIGHTED)
    line_of(face, 1).name = "../up: there"
    scene.openfacefx.folder, scene.openfacefx.library = str(tmp_path / "out"), "all"
    formats = [row for row in WRITERS.values() if row.id != "fuz"]
    for row in formats:
        scene.openfacefx.target(row.id).enabled = True
    assert ops.export_targets() == {"FINISHED"}
    expected = {stem + row.suffix for row in formats for stem in ("line", "_._up_ there")} | {
        "all.library.tres"
    }
    assert expected <= {path.name for path in (tmp_path / "out").iterdir()}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_export_settings_are_saved_and_keywords_override_them(face, tmp_path):
    load(LINE)
    bpy.context.scene.openfacefx.unity.mesh_path = "Body/Skin"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.context.scene.openfacefx.folder = "//clips"
    ops.export_targets()
    assert {mesh for mesh, _ in unity_player.curves(tmp_path / "clips/line.anim")} == {"Body/Skin"}
    assert {mesh for mesh, _ in unity_player.curves(export(tmp_path / "b.anim", "unity", mesh_path="X"))} == {
        "X"
    }


def test_a_clip_that_cannot_hold_the_only_motion_is_refused(face, tmp_path):
    load(LINE, region="head")
    with pytest.raises(RuntimeError, match=r"nothing would move.*rotation_curves"):
        export(tmp_path / "a.anim", "unity")


def test_a_naming_that_is_asked_for_replaces_the_characters(tmp_path):
    add_mesh([f"viseme_{name}" for name in VISEMES])
    load(LINE)
    curves = unity_player.curves(export(tmp_path / "a.anim", "unity", naming="vrchat"))
    assert {"vrc.v_aa", "vrc.v_ou"} < {shape for _, shape in curves}


def test_one_click_never_overwrites_the_take_it_came_from(scene, face, tmp_path):
    path = write_take(tmp_path / "a.track.json", {"aa": RAMP})
    text = path.read_text()
    load(path)
    scene.openfacefx.folder, scene.openfacefx.track.enabled = str(tmp_path), True
    with pytest.raises(RuntimeError, match="overwritten"):
        ops.export_targets()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], text)


@pytest.mark.parametrize("format", ["unity", "glb", "blend"])
def test_an_unwritable_folder_gets_one_message(face, tmp_path, format):
    load(LINE)
    (tmp_path / "file").touch()
    with pytest.raises(RuntimeError, match="cannot write") as failure:
        export(tmp_path / "file" / "a.out", format)
    assert "Traceback" not in str(failure.value)


def test_a_disabled_button_says_why(face):
    with pytest.raises(RuntimeError, match="Choose a folder"):
        ops.export_targets()
    with pytest.raises(RuntimeError, match="Import a take first"):
        ops.reload_line()


@pytest.mark.skipif(not bpy.app.binary_path, reason="Blender as a module cannot start another Blender")
def test_a_folder_bakes_from_the_panel_without_touching_the_scene(scene, face, tmp_path):
    (tmp_path / "takes/act").mkdir(parents=True)
    write_take(tmp_path / "takes/act/a.json", {"aa": RAMP})
    load(LINE)
    scene.openfacefx.folder = str(tmp_path / "out")
    before = snapshot()
    assert ops.bake_folder(directory=str(tmp_path / "takes")) == {"FINISHED"}
    assert snapshot() == before
    curves = unity_player.curves(tmp_path / "out/act/a.anim")
    assert {shape for (_, shape), keys in curves.items() if keys[:, 1].any()} == {"aa"}
