"""The Lines and Layers panels' operators."""

import json
import wave

import bpy
import numpy as np
import pytest
from stage import *

PEAK = [[0, 0], [1, 1], [2, 0]]
NOD = {"t": 0.5, "type": "gesture", "name": "nod", "dur": 0.25}


def two_layers(path, speech=PEAK, smile=0.5, weight=((0, 0), (2, 1)), **more):
    layers = [
        layer("speech", {"aa": speech}),
        layer("emotion", {"smile": [[0, smile], [2, smile]]}, weight, 10),
    ]
    return write_take(path, layers=layers, **({"events": [NOD]} | more))


def add_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(32000))


def sound_start(scene, index=0):
    strip = scene.sequence_editor.strips[index]
    return strip.left_handle if hasattr(strip, "left_handle") else strip.frame_final_start


@pytest.fixture
def head():
    return add_mesh(["aa", "O", "smile"])


def values(head, frame):
    return pytest.approx([float(each[0]) for each in shown(head, [frame]).values()], abs=1e-4)


def events_in(path):
    return [(event["name"], event["t"]) for event in json.loads(path.read_text()).get("events", [])]


def test_a_line_moves_with_its_weight_sound_and_events(scene, head, tmp_path):
    add_sound(tmp_path / "a.wav")
    load(two_layers(tmp_path / "a.track.json"))
    assert (scene.timeline_markers["nod"].frame, sound_start(scene)) == (13, 1)
    ops.move_line(frame=301)
    assert values(head, 325) == [1, 0, 0.25]
    assert values(head, 25) == [0, 0, 0]
    assert (scene.timeline_markers["nod"].frame, sound_start(scene)) == (
        313,
        301,
    )
    assert scene.frame_end == 349
    assert events_in(export(tmp_path / "b.json", "track")) == [("nod", 0.5)]


def test_the_sounds_of_overlapping_lines_both_play(scene, head, tmp_path):
    add_sound(tmp_path / "a.wav")
    load(two_layers(tmp_path / "a.json"))
    load(tmp_path / "a.json")
    assert len({strip.channel for strip in scene.sequence_editor.strips}) == 2


def test_events_export_where_their_markers_were_dragged(scene, head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    scene.timeline_markers["nod"].frame += 6
    assert events_in(export(tmp_path / "b.json", "track")) == [("nod", 0.75)]


def test_overlapping_lines_add_up_and_export_alone_or_together(scene, head, tmp_path):
    load(two_layers(tmp_path / "a.json", speech=[[0, 0], [1, 0.5], [2, 0]]))
    load(write_take(tmp_path / "b.json", {"aa": [[0, 0.25], [2, 0.25]], "O": PEAK}))
    ops.move_line(frame=13)
    assert values(head, 25) == [0.75, 0.5, 0.25]
    alone = file_says(export(tmp_path / "line.json", "track", scope="LINE"), [0.5])
    assert alone == {"aa": pytest.approx(0.25), "O": pytest.approx(0.5)}
    assert file_says(export(tmp_path / "all.json", "track"), [1])["aa"] == pytest.approx(0.75, abs=1e-3)


def test_a_line_moves_past_its_neighbour(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    bpy.context.scene.frame_current = 60
    load(two_layers(tmp_path / "b.json", smile=1))
    head.openfacefx.active_line = 0
    for start, expected in ((60, [2, 0, 0.75]), (200, [1, 0, 0.25])):
        ops.move_line(frame=start)
        assert values(head, start + 24) == expected


def test_removing_the_last_line_leaves_nothing_behind(face, tmp_path):
    face.data.shape_keys.key_blocks["TH"].value = 0.3
    before = snapshot()
    (tmp_path / "a.json").write_bytes(WEIGHTED.read_bytes())
    add_sound(tmp_path / "a.wav")
    load(tmp_path / "a.json")
    load(write_take(tmp_path / "b.json", {"aa": [[0, 2], [1, -1]], "tail": PEAK}))
    ops.add_layer()
    shown(face, [20])
    ops.flatten(bone_keys=True)
    ops.remove_line()
    ops.remove_line()
    assert snapshot() == before
    assert not face.parent.openfacefx.channels


def test_the_artists_own_animation_is_left_alone(head, tmp_path):
    key = head.data.shape_keys
    key.key_blocks["O"].value = 0.4
    key.key_blocks["O"].keyframe_insert("value", frame=1)
    key.animation_data.nla_tracks.new().strips.new("mine", 1, key.animation_data.action)
    before = snapshot()
    load(two_layers(tmp_path / "a.json"))
    assert values(head, 25) == [1, 0.4, 0.25]
    ops.flatten()
    assert values(head, 25) == [1, 0.4, 0.25]
    ops.remove_line()
    assert snapshot() == before


def test_mute_solo_and_weight(scene, head, tmp_path):
    load(two_layers(tmp_path / "a.json", weight=None))
    speech, emotion = line_of(head).layers
    shown(head, [25])
    speech.mute = True
    assert values(head, 25) == [0, 0, 0.5]
    ops.solo_layer(index=0)
    assert values(head, 25) == [1, 0, 0]
    ops.solo_layer(index=0)
    assert (speech.mute, emotion.mute) == (True, False)
    emotion.weight = 0.5
    assert values(head, 40) == [0, 0, 0.25]
    ops.key_weight(index=1)
    scene.frame_current = 49
    emotion.weight = 1
    assert values(head, 25) == [0, 0, 0.375]
    written = json.loads(export(tmp_path / "b.json", "track").read_text())["layers"]
    assert [each["weight"] for each in written] == [[[0, 0]], [[0, 0.5], [2, 1]]]


def test_exporting_a_face_at_rest_is_an_error(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    for each in line_of(head).layers:
        each.mute = True
    with pytest.raises(RuntimeError, match="nothing would move"):
        export(tmp_path / "b.anim", "unity")
    assert not (tmp_path / "b.anim").exists()


def test_keys_set_on_a_touch_up_layer_play_on_every_mesh_and_export(scene, tmp_path):
    rig = add_rig({"Root": ((0, 0, 0), (0, 0, 1), 0, None)})
    teeth, head = add_mesh(["aa"], "Teeth", rig), add_mesh(["aa", "O", "smile"], "Head", rig)
    load(two_layers(tmp_path / "a.json"))
    ops.add_layer(name="fix")
    ops.edit_layer(index=2)
    scene.frame_set(25)
    block = head.data.shape_keys.key_blocks["aa"]
    block.value = 0.75
    assert block.keyframe_insert("value", frame=25)
    ops.edit_layer(index=2)
    assert [shown(mesh, [25])["aa"][0] for mesh in (head, teeth)] == pytest.approx([0.75, 0.75])
    written = json.loads(export(tmp_path / "b.json", "track").read_text())
    assert [(each["name"], each["priority"]) for each in written["layers"]][:3] == [
        ("speech", 0),
        ("emotion", 10),
        ("fix", 20),
    ]
    assert file_says(tmp_path / "b.json", [1])["aa"] == pytest.approx(0.75, abs=1e-3)


def test_reload_keeps_placement_weights_and_own_layers(scene, head, tmp_path):
    path = two_layers(tmp_path / "a.json", weight=None)
    load(path)
    ops.move_line(frame=101)
    ops.add_layer(name="mine")
    line_of(head).layers["emotion"].weight = 0.5
    shown(head, [110])
    two_layers(path, speech=[[0, 0], [3, 0.75]], smile=1, weight=None, events=[NOD | {"t": 1}])
    ops.reload_line()
    assert values(head, 125) == [0.25, 0, 0.5]
    assert values(head, 173) == [0.75, 0, 0.5]
    assert line_of(head).layers.keys() == ["speech", "emotion", "mine"]
    assert [(marker.name, marker.frame) for marker in scene.timeline_markers] == [("nod", 125)]


def test_reload_overwrites_edited_keys_only_when_told_to(head, tmp_path):
    path = two_layers(tmp_path / "a.json")
    load(path)
    curve_of(strips(head)[0].action, "aa").keyframe_points[1].co.y = 0.9
    two_layers(path, speech=[[0, 0], [2, 0.5]], smile=1)
    ops.reload_line()
    assert values(head, 25) == [0.9, 0, 0.5]
    ops.reload_line(overwrite_edits=True)
    assert values(head, 25) == [0.25, 0, 0.5]


def test_reloading_a_broken_file_changes_nothing(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    (tmp_path / "a.json").write_text("{")
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"a\.json"):
        ops.reload_line()
    assert snapshot() == before


def test_a_take_joins_a_line_as_a_layer_by_region(face, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    ops.move_line(frame=11)
    load(
        write_take(tmp_path / "b.json", {"aa": PEAK, "blink_L": PEAK, "browUp": PEAK}),
        as_layer=True,
        region="eyes",
    )
    at_peak = {name: float(each[0]) for name, each in shown(face, [35]).items() if each[0]}
    assert at_peak == pytest.approx({"aa": 1, "smile": 0.25, "blink_L": 1})
    assert len(face.parent.openfacefx.lines) == 1


def test_a_duplicated_character_has_lines_of_its_own(scene, face, tmp_path):
    path = two_layers(tmp_path / "a.json")
    load(path)
    bpy.ops.object.duplicate()
    twin = bpy.context.view_layer.objects.active
    two_layers(path, speech=[[0, 0], [2, 0.5]])
    ops.reload_line()
    assert [shown(mesh, [25])["aa"][0] for mesh in (face, twin)] == pytest.approx([1, 0.25])
    ops.remove_line()
    assert [shown(mesh, [25])["aa"][0] for mesh in (face, twin)] == pytest.approx([1, 0])


def test_a_duplicate_leaves_the_originals_markers_sound_and_head_alone(scene, face, tmp_path):
    add_sound(tmp_path / "a.wav")
    load(write_take(tmp_path / "a.json", {"aa": PEAK, "headYaw": [[0, 0], [2, 40]]}, events=[NOD]))
    heads = [face.parent.pose.bones["Head"]]
    turned = world_rotations(heads[0], [25])
    bpy.ops.object.duplicate()
    heads.append(bpy.context.view_layer.objects.active.parent.pose.bones["Head"])
    ops.move_line(frame=101)
    assert sorted(marker.frame for marker in scene.timeline_markers) == [13, 113]
    assert sorted(sound_start(scene, index) for index in (0, 1)) == [1, 101]
    for head, frame in zip(heads, (25, 125), strict=True):
        assert degrees_between(world_rotations(head, [frame]), turned) < 1e-2
    ops.remove_line()
    assert ([marker.frame for marker in scene.timeline_markers], sound_start(scene)) == ([13], 1)


def test_a_duplicate_keeps_its_motion_when_the_original_changes(face, tmp_path):
    load(write_take(tmp_path / "a.json", {"aa": PEAK, "headYaw": [[0, 0], [2, 40]]}))
    turned = world_rotations(face.parent.pose.bones["Head"], [25])
    bpy.ops.object.duplicate()
    twin = bpy.context.view_layer.objects.active
    activate(face)
    ops.edit_layer(index=0)
    curve_of(face.data.shape_keys.animation_data.action, "aa").keyframe_points[1].co.y = 0.5
    ops.edit_layer(index=0)
    assert [shown(mesh, [25])["aa"][0] for mesh in (face, twin)] == pytest.approx([0.5, 1])
    line_of(face).layers["gesture"].mute = True
    assert degrees_between(world_rotations(twin.parent.pose.bones["Head"], [25]), turned) < 1e-2


def test_a_linked_duplicates_line_leaves_the_first_head_turning(face, tmp_path):
    bpy.ops.object.duplicate(linked=True)
    twin = bpy.context.view_layer.objects.active
    activate(face)
    load(write_take(tmp_path / "a.json", {"aa": PEAK, "headYaw": [[0, 0], [2, 40]]}))
    activate(twin)
    load(write_take(tmp_path / "b.json", {"O": PEAK}))
    ops.remove_line()
    assert degrees_between(*world_rotations(face.parent.pose.bones["Head"], [1, 25])) == pytest.approx(
        20, abs=0.1
    )


def test_keys_go_to_the_open_layer_from_any_mesh(scene, tmp_path):
    rig = add_rig({"Root": ((0, 0, 0), (0, 0, 1), 0, None)})
    head, teeth = add_mesh(["aa", "O", "smile"], "Head", rig), add_mesh(["aa"], "Teeth", rig)
    load(two_layers(tmp_path / "a.json"))
    ops.edit_layer(index=0)
    scene.frame_set(25)
    teeth.data.shape_keys.key_blocks["aa"].value = 0.5
    teeth.data.shape_keys.key_blocks["aa"].keyframe_insert("value", frame=25)
    ops.edit_layer(index=0)
    assert [shown(mesh, [25])["aa"][0] for mesh in (head, teeth)] == pytest.approx([0.5, 0.5])
    assert teeth.data.shape_keys.animation_data.action is None


def test_a_removed_touch_up_leaves_no_shape_stuck(scene, head, tmp_path):
    head.shape_key_add(name="scar").value = 0.2
    load(two_layers(tmp_path / "a.json"))
    ops.add_layer()
    ops.edit_layer(index=2)
    head.data.shape_keys.key_blocks["scar"].value = 0.6
    head.data.shape_keys.key_blocks["scar"].keyframe_insert("value", frame=1)
    assert values(head, 25) == [1, 0, 0.25, 0.6]
    ops.remove_layer(index=2)
    assert values(head, 25) == [1, 0, 0.25, 0.2]


def test_takes_that_add_up_past_a_slider_are_not_clipped(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    load(write_take(tmp_path / "b.json", {"aa": PEAK}), as_layer=True)
    assert values(head, 25) == [2, 0, 0.25]


def test_a_flat_action_does_not_hide_that_an_import_would_not_move(head, tmp_path):
    load(write_take(tmp_path / "a.json", {"aa": PEAK}))
    mask_with_action(head)
    ops.flatten()
    with pytest.raises(RuntimeError, match="nothing would move"):
        load(tmp_path / "a.json")
    assert head.openfacefx.flattened


def test_an_appended_character_leaves_the_scenes_markers_alone(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    bpy.data.libraries.write(str(tmp_path / "a.blend"), {head})
    scene = empty_scene()
    scene.timeline_markers.new("nod", frame=200)
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (_, appended):
        appended.objects = ["Head"]
    scene.collection.objects.link(appended.objects[0])
    activate(appended.objects[0])
    assert events_in(export(tmp_path / "b.json", "track")) == [("nod", 0.5)]
    ops.remove_line()
    assert scene.timeline_markers.keys() == ["nod"]


def test_removing_the_solo_layer_brings_the_others_back(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    ops.solo_layer(index=1)
    ops.remove_layer(index=1)
    assert values(head, 25) == [1, 0, 0]


def test_a_layer_grows_to_play_keys_moved_past_its_end(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    ops.edit_layer(index=0)
    curve_of(strips(head)[0].action, "aa").keyframe_points[2].co.x = 72
    ops.edit_layer(index=0)
    assert values(head, 61) == [0.25, 0, 0]


def test_a_touch_up_layer_grows_with_its_reloaded_line(head, tmp_path):
    load(two_layers(tmp_path / "a.json"))
    ops.add_layer()
    two_layers(tmp_path / "a.json", speech=[[0, 0], [4, 1]])
    ops.reload_line()
    assert [strip.frame_end for strip in strips(head)] == [97] * 3


def test_a_held_shape_is_not_doubled_where_two_lines_meet(head, tmp_path):
    for name in ("emotion", "mood"):
        write_take(tmp_path / f"{name}.json", layers=[layer(name, {"smile": [[0, 0.4], [1, 0.4]]})])
    ops.import_track(directory=str(tmp_path), files=[{"name": "emotion.json"}, {"name": "mood.json"}])
    assert shown(head, range(1, 50))["smile"] == pytest.approx([0.4] * 49)


def test_a_line_inside_a_meta_strip_is_not_half_removed(head, tmp_path):
    from openfacefx_tracks.openfacefx_addon.scene.tweak import _nla_editor

    load(two_layers(tmp_path / "a.json"))
    strips(head)[0].select = True
    with _nla_editor():
        bpy.ops.nla.meta_add()
    before = snapshot()
    with pytest.raises(RuntimeError, match="inside a meta strip"):
        ops.remove_line()
    assert snapshot() == before


def mask_with_action(head):
    head.data.shape_keys.key_blocks["aa"].value = 0
    head.data.shape_keys.key_blocks["aa"].keyframe_insert("value", frame=1)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (mask_with_action, "hides the layers"),
        (lambda head: setattr(head, "show_only_shape_key", True), "pinned"),
        (lambda head: setattr(head.data.shape_keys.key_blocks["aa"], "mute", True), "muted shape keys"),
        (lambda head: setattr(head.data.shape_keys.key_blocks["O"], "value", 1), "at 1 throughout"),
        (lambda head: setattr(head.data.shape_keys.animation_data, "use_nla", False), "NLA is off"),
    ],
)
def test_a_problem_is_named_and_its_cure_works(scene, head, tmp_path, spoil, cause):
    from openfacefx_tracks.openfacefx_addon.ui.overview import overview_of

    def moved():
        return at_frames([25], lambda graph: head.evaluated_get(graph).data.vertices[0].co.y)[0]

    load(two_layers(tmp_path / "a.json"))
    healthy = moved()
    spoil(head)
    assert moved() != healthy
    bpy.context.view_layer.update()
    [(named, _, _)] = overview_of(head).problems
    assert cause in named
    ops.cure(cause=named)
    assert moved() == healthy


@pytest.mark.parametrize(
    "act",
    [
        lambda: ops.move_line("EXEC_DEFAULT", True, frame=40),
        lambda: ops.remove_line("EXEC_DEFAULT", True),
        lambda: ops.add_layer("EXEC_DEFAULT", True),
        lambda: ops.remove_layer("EXEC_DEFAULT", True, index=1),
        lambda: ops.solo_layer("EXEC_DEFAULT", True, index=1),
        lambda: ops.flatten("EXEC_DEFAULT", True, bone_keys=True),
    ],
)
def test_every_operator_undoes_in_one_step(face, act):
    load(LINE)
    bpy.context.scene.frame_set(1)
    bpy.ops.ed.undo_push()
    before = snapshot()
    act()
    assert snapshot() != before
    bpy.ops.ed.undo()
    assert snapshot() == before
    assert np.ptp(shown(bpy.data.objects["Face"], range(1, 60))["aa"]) > 0.1
