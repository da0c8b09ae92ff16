"""Mapping on a character: retargeted, edited, and exported without losing an edit."""

import json

import bpy
import numpy as np
import pytest
from openfacefx_tracks.core.mapping import ARKIT
from stage import *

RAMP = [[0, 0], [1, 1]]
FRAMES = np.arange(1.2, 80, 1.37)


def moving(mesh, frame=25):
    return {name: round(float(each[0]), 4) for name, each in shown(mesh, [frame]).items() if each[0]}


def test_a_change_applies_to_lines_already_imported(tmp_path):
    head = add_mesh(["aa", "Grin", "Wide", "blink_L", "blink_R"])
    load(write_take(tmp_path / "a.json", {"aa": RAMP, "tail": RAMP, "blink_L": RAMP}))
    rows = head.openfacefx.channels
    assert [row.name for row in rows if row.unmatched] == ["tail"]
    assert moving(head) == {"aa": 1, "blink_L": 1}
    ops.link_channel(channel="tail", target="Grin", gain=0.5)
    ops.link_channel(channel="tail", target="Wide")
    rows["tail"].links["Wide"].strength = 0.25
    ops.unlink_channel(channel="aa", target="aa")
    head.openfacefx.mirror = True
    assert moving(head) == {"Grin": 0.5, "Wide": 0.25, "blink_R": 1}
    ops.save_mapping(filepath=str(tmp_path / "map.json"))
    ops.reset_channel(channel="aa")
    ops.reset_channel(channel="tail")
    assert moving(head) == {"aa": 1, "blink_R": 1}
    ops.load_mapping(filepath=str(tmp_path / "map.json"))
    assert moving(head) == {"Grin": 0.5, "Wide": 0.25, "blink_R": 1}


def test_a_take_that_matches_nothing_can_be_mapped_first(tmp_path):
    head = add_mesh(["Key 1"])
    path = write_take(tmp_path / "a.json", {"aa": RAMP})
    ops.list_channels(filepath=str(path))
    assert head.openfacefx.channels["aa"].unmatched
    ops.link_channel(channel="aa", target="Key 1")
    load(path)
    assert moving(head) == {"Key 1": 1}


def test_an_edit_follows_its_channel_to_a_new_shape(tmp_path):
    head = add_mesh(["aa", "Wide"])
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    curve_of(strips(head)[0].action, "aa").keyframe_points[1].co.y = 0.6
    ops.link_channel(channel="aa", target="Wide")
    ops.unlink_channel(channel="aa", target="aa")
    assert moving(head) == {"Wide": 0.6}


@pytest.mark.parametrize(
    "shapes", [ARKIT, [f"viseme_{name}" for name in VISEMES], list("AIUEO"), ["jawOpen"]]
)
def test_an_edited_character_exports_a_track_that_gives_the_same_face(tmp_path, shapes):
    head = add_mesh(shapes)
    load(WEIGHTED)
    for point in fcurves(strips(head)[0].action)[0].keyframe_points:
        point.co.y *= 0.5
    strips(head)[0].action.update_tag()
    edited = shown(head, FRAMES)
    path = export(tmp_path / "a.json", "track")
    if "viseme_aa" in shapes:
        assert "aa" in file_says(path, [0])
    for format in ("rhubarb-tsv", "live2d", "lip", "moho", "vmd", "livelink"):
        assert export(tmp_path / format, format) and list(tmp_path.glob(f"{format}.*"))
    assert len({row.split()[1] for row in (tmp_path / "rhubarb-tsv.tsv").read_text().splitlines()}) > 4
    empty_scene()
    head = add_mesh(shapes)
    load(path)
    assert_same(shown(head, FRAMES), edited, 2e-3)


def test_a_mirrored_and_remixed_face_is_not_mapped_twice(tmp_path):
    head = add_mesh(ARKIT)
    head.openfacefx.mirror = True
    ops.link_channel(channel="jawOpen", target="jawOpen", gain=0.5)
    ops.link_channel(channel="jawOpen", target="mouthFunnel", gain=0.25)
    load(
        write_take(
            tmp_path / "a.json", {"jawOpen": RAMP, "eyeYaw": [[0, 0], [1, 20]], "mouthSmileLeft": RAMP}
        )
    )
    face = moving(head)
    assert (face["jawOpen"], face["mouthSmileRight"]) == (0.5, 1)
    export(tmp_path / "b.json", "track")
    ops.remove_line()
    load(tmp_path / "b.json")
    assert moving(head) == face


def head_with_a_control():
    rig = add_rig({"Control": ((0, 0, 0), (0, 0, 1), 0, None)})
    head = add_mesh(["aa", "O"], parent=rig)
    rig.pose.bones["Control"]["open"] = 0.0
    driver = head.data.shape_keys.key_blocks["aa"].driver_add("value").driver
    target = driver.variables.new().targets[0]
    target.id, target.data_path, driver.expression = rig, 'pose.bones["Control"]["open"]', "var / 10"
    return head, rig.pose.bones["Control"]


def test_a_shape_driven_by_a_rig_property_is_played_through_it(tmp_path):
    head, control = head_with_a_control()
    load(write_take(tmp_path / "a.json", {"aa": RAMP, "O": RAMP}))
    assert moving(head, 13) == {"aa": 0.5, "O": 0.5}
    assert file_says(export(tmp_path / "b.json", "track"), [0.5])["aa"] == pytest.approx(0.5, abs=1e-3)
    ops.flatten()
    assert moving(head, 13) == {"aa": 0.5, "O": 0.5}
    bpy.context.scene.frame_set(13)
    ops.remove_line()
    assert control["open"] == 0


def test_a_rig_propertys_default_and_limits_give_way_until_the_line_goes(tmp_path):
    head, control = head_with_a_control()
    control.id_properties_ui("open").update(default=1.0, min=0.0, max=1.0)
    before = control.id_properties_ui("open").as_dict()
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    assert (moving(head, 1), moving(head, 13)) == ({}, {"aa": 0.5})
    ops.remove_line()
    assert control.id_properties_ui("open").as_dict() == before


def test_the_body_moves_again_after_a_rig_property_was_edited(tmp_path):
    _, control = head_with_a_control()
    for frame in (1, 3):
        control.location.x = frame
        control.keyframe_insert("location", frame=frame)
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    ops.edit_layer(index=0)
    bpy.context.scene.frame_set(2)
    control.keyframe_insert('["open"]')
    bpy.context.view_layer.update()
    ops.edit_layer(index=0)
    assert at_frames([1, 3], lambda _: control.matrix.translation.x) == pytest.approx([1, 3])


def test_an_action_that_keys_the_rig_property_is_named(tmp_path):
    head_with_a_control()[1].keyframe_insert('["open"]', frame=1)
    with pytest.raises(RuntimeError, match="nothing would move: Action RigAction on Rig hides"):
        load(write_take(tmp_path / "a.json", {"aa": RAMP}))


def test_two_heads_under_one_empty_are_two_characters(tmp_path):
    crowd = bpy.data.objects.new("Crowd", None)
    bpy.context.scene.collection.objects.link(crowd)
    first, second = add_mesh(["aa"], "A", crowd), add_mesh(["aa"], "B", crowd)
    second.location.x = 3
    activate(second)
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    assert (moving(first, 13), moving(second, 13)) == ({}, {"aa": 0.5})


def test_a_mesh_with_a_face_rig_and_a_body_rig_talks_with_its_teeth(tmp_path):
    face_rig, body = (add_rig({"Root": ((0, 0, 0), (0, 0, 1), 0, None)}, name) for name in ("Face", "Body"))
    teeth, head = add_mesh(["aa"], "Teeth", body), add_mesh(["aa"], "Head", body)
    for mesh, rig in ((teeth, body), (head, face_rig), (head, body)):
        mesh.modifiers.new("Skin", "ARMATURE").object = rig
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    assert moving(head, 13) == moving(teeth, 13) == {"aa": 0.5}


def test_the_mapping_is_saved_in_the_blend(tmp_path):
    add_mesh(["Wide"])
    ops.link_channel(channel="aa", target="Wide", gain=0.5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    ops.save_mapping(filepath=str(tmp_path / "map.json"))
    assert json.loads((tmp_path / "map.json").read_text())["channels"] == {"aa": {"Wide": 0.5}}
