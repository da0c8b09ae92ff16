"""What the file says, the viewport shows."""

import json

import bpy
import numpy as np
import pytest
from stage import *
from support import EXAMPLES

TIMES = np.linspace(0, 3.4, 83)
RAMP = [[0, 0], [1, 1]]


@pytest.mark.parametrize("take", ["line", "line-weights", "line-flat", "full"])
@pytest.mark.parametrize(("rate", "base", "start"), [(24, 1, 1), (30, 1.001, 100), (60, 1, 0)])
def test_blender_plays_what_the_file_says(scene, face, take, rate, base, start):
    scene.render.fps, scene.render.fps_base, scene.frame_current = rate, base, start
    path = EXAMPLES / f"{take}.track.json"
    load(path)
    assert_same(shown(face, start + TIMES * fps()), file_says(path, TIMES), 1e-4)


def test_each_layer_is_an_additive_strip_in_priority_order_with_sparse_keys(tmp_path):
    head = add_mesh(["aa"])
    keys = [[0.1, 0], [0.53, 1]]
    layers = [
        layer(name, {"aa": keys}, priority=rank) for name, rank in (("top", 9), ("low", -1), ("mid", 3))
    ]
    load(write_take(tmp_path / "a.json", layers=layers))
    assert head.data.shape_keys.animation_data.nla_tracks.keys() == ["low", "mid", "top"]
    assert {strip.blend_type for strip in strips(head)} == {"ADD"}
    points = curve_of(strips(head)[0].action, "aa").keyframe_points
    assert [tuple(point.co) for point in points] == [pytest.approx((2.4, 0)), pytest.approx((12.72, 1))]
    assert points[0].interpolation == "LINEAR"


def test_a_flat_track_is_split(face):
    load(EXAMPLES / "line-flat.track.json")
    assert face.data.shape_keys.animation_data.nla_tracks.keys() == ["speech", "emotion", "gesture"]


@pytest.mark.parametrize(
    ("weight", "keys"),
    [
        ([[0, 0], [1, 2.5]], RAMP),
        ([[0, -1], [1, -0.2]], RAMP),
        ([[0, -1], [1, 1]], RAMP),
        ([[0, 1]], [[0, -0.5], [1, 1.8]]),
        ([[0, 1], [0.5, 1], [0.5, 0.2]], [[0, 0], [0.3, 0.5], [0.3, 1], [1, 0]]),
    ],
)
def test_values_that_blender_would_clamp_or_merge_play_right(tmp_path, weight, keys):
    head = add_mesh(["aa"])
    path = write_take(tmp_path / "a.json", layers=[layer("one", {"aa": keys}, weight)])
    load(path)
    times = np.linspace(0.003, 0.997, 60)
    assert_same(shown(head, 1 + times * 24), file_says(path, times), 1e-4)
    assert_same(file_says(export(tmp_path / "b.json", "track"), times), file_says(path, times), 1e-3)


@pytest.mark.parametrize("shape", ["viseme_aa", "vrc.v_aa"])
def test_oculus_and_vrchat_names_bind(tmp_path, shape):
    head = add_mesh([shape, shape.replace("aa", "PP")])
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    assert shown(head, [13])[shape] == pytest.approx(0.5)


def test_awkward_names_bind_and_come_back(tmp_path):
    names = ['say "a"', "back\\slash", "[x]: #1", "two\nlines", "笑い😀"]
    head = add_mesh(names)
    path = write_take(
        tmp_path / "名前.json", layers=[layer('"odd"\n' * 20, dict.fromkeys([*names, "x" * 200], RAMP))]
    )
    load(path)
    assert [values[0] for values in shown(head, [13]).values()] == pytest.approx([0.5] * 5)
    again = json.loads(export(tmp_path / "b.json", "track").read_text())
    assert again["layers"][0]["name"] == '"odd"\n' * 20
    assert {each["name"] for each in again["channels"]} == {*names, "x" * 200}


def test_an_unmatched_channel_is_reported_and_carried(tmp_path, capfd):
    add_mesh(["aa"])
    path = write_take(tmp_path / "a.json", {"aa": RAMP, "tail_wag": [[0, 3], [1, -40]]})
    load(path)
    assert "tail_wag" in "".join(capfd.readouterr())
    assert file_says(export(tmp_path / "b.json", "track"), [0.5])["tail_wag"] == pytest.approx(-18.5)


def test_visemes_that_the_take_never_uses_come_to_rest(tmp_path):
    head = add_mesh([*VISEMES, "Fat"])
    for block in head.data.shape_keys.key_blocks:
        block.value = 1  # as Blender 5 makes them
    load(write_take(tmp_path / "a.json", {"aa": RAMP}))
    assert {name for name, values in shown(head, [13]).items() if values[0]} == {"aa", "Fat"}


def test_every_mesh_gets_its_own_subset(tmp_path):
    rig = add_rig({"Root": ((0, 0, 0), (0, 0, 1), 0, None)})
    head, teeth, lashes = (
        add_mesh(shapes, "Part", rig) for shapes in (["aa", "O", "blink_L"], ["aa"], ["blink_L"])
    )
    path = write_take(tmp_path / "a.json", {"aa": RAMP, "O": RAMP, "blink_L": [[0, 1], [1, 0]]})
    load(path)
    for mesh in (head, teeth, lashes):
        assert_same(shown(mesh, 1 + TIMES[:20] * 24), file_says(path, TIMES[:20]), 1e-4)


def test_a_saved_file_plays_without_the_extension(face, tmp_path):
    load(WEIGHTED)
    before = world_rotations(face.parent.pose.bones["Head"], [30, 50])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    module = next(
        name for name in bpy.context.preferences.addons.keys() if name.endswith("openfacefx_tracks")
    )
    bpy.ops.preferences.addon_disable(module=module)
    try:
        assert not hasattr(bpy.types.Object, "openfacefx")
        assert not [name for name in dir(bpy.types) if "OPENFACEFX" in name]
        assert not [
            each for each in bpy.app.handlers.depsgraph_update_post if "openfacefx" in each.__module__
        ]
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"), use_scripts=False)
        face = bpy.data.objects["Face"]
        assert_same(shown(face, 1 + TIMES * 24), file_says(WEIGHTED, TIMES), 1e-4)
        assert degrees_between(world_rotations(face.parent.pose.bones["Head"], [30, 50]), before) < 1e-3
    finally:
        bpy.ops.preferences.addon_enable(module=module)
    assert line_of(face).layers.keys() == ["speech", "emotion", "gesture"]


def test_dropped_files_go_end_to_end(tmp_path):
    head = add_mesh(["aa"])
    names = [write_take(tmp_path / f"{name}.json", {"aa": RAMP}).name for name in "ab"]
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(area=area):
        bpy.ops.wm.drop_import_file(directory=f"{tmp_path}/", files=[{"name": name} for name in names])
    assert [(strip.frame_start, strip.frame_end) for strip in strips(head)] == [(1, 25), (25, 49)]
    assert shown(head, [13, 25, 37, 60])["aa"] == pytest.approx([0.5, 1, 0.5, 0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "openfacefx.track", "ver', "not valid JSON"),
        ('{"format": "other"}', "not an OpenFaceFX track"),
        ('{"format": "openfacefx.track", "version": 2, "fps": 60}', "only version 1"),
        ('{"format": "openfacefx.track", "version": 1, "fps": 60, "layers": [{}]}', "layer 0"),
        ('{"format": "openfacefx.track", "version": 1, "fps": 60}', "no channels"),
        ({"aa": [[0, float("nan")]]}, "not a finite number"),
        ({"aa": [[0, 0], [1e15, 1]]}, "past the limit"),
        ({"aa": [[0, 0], [1, 50]]}, "Blender stops at 10"),
        ({"aa": [[0, 0], [1, 0]]}, "nothing would move"),
        ({"tail_wag": RAMP}, "nothing would move.*tail_wag"),
    ],
)
def test_a_bad_take_is_named_and_changes_nothing(face, tmp_path, text, cause):
    good, bad = write_take(tmp_path / "good.json", {"aa": RAMP}), tmp_path / "bad.json"
    bad.write_text(text) if isinstance(text, str) else write_take(bad, text)
    before = snapshot()
    with pytest.raises(RuntimeError, match=f"bad.json.*{cause}") as failure:
        ops.import_track(directory=str(tmp_path), files=[{"name": good.name}, {"name": bad.name}])
    assert "Traceback" not in str(failure.value)
    assert snapshot() == before


def test_a_mesh_without_shape_keys_is_refused():
    add_mesh([])
    with pytest.raises(RuntimeError, match="Head has no shape keys"):
        load(LINE)


def test_a_linked_mesh_is_refused(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {add_mesh(VISEMES).data})
    scene = empty_scene()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.meshes = ["Head"]
    scene.collection.objects.link(bpy.data.objects.new("Head", linked.meshes[0]))
    activate(scene.objects[0])
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"linked.*Make Local"):
        load(LINE)
    assert snapshot() == before


def test_a_take_that_an_action_would_hide_is_refused_with_the_cure(tmp_path):
    head = add_mesh(["aa"])
    head.data.shape_keys.key_blocks["aa"].keyframe_insert("value", frame=1)
    with pytest.raises(RuntimeError, match=r"nothing would move.*Add"):
        load(write_take(tmp_path / "a.json", {"aa": RAMP}))


def test_import_undoes_in_one_step(face):
    bpy.ops.ed.undo_push()
    before = snapshot()
    ops.import_track("EXEC_DEFAULT", True, filepath=str(LINE))
    after = snapshot()
    bpy.ops.ed.undo()
    assert snapshot() == before != after
