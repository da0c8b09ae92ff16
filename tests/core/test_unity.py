"""Unity clips, against unityparser, files that the editor saved, and Unity's Hermite arithmetic."""

import inspect
import json
from dataclasses import replace
from zlib import crc32

import numpy as np
import openfacefx
import pytest
import support
from godot.character import AWKWARD, character, curve, dense_speech, expected, export, meshes, posed_model
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks import core
from openfacefx_tracks.core import Curve, Event, Track
from openfacefx_tracks.core.channels import ANGLES
from openfacefx_tracks.core.model import Model, Node, Shape
from unity_player import curves, documents, evaluate, layout

RISE = curve((0, 0), (1, 1))
LINE = Track(channels={"aa": RISE})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "line.anim"


def fields(path):
    return documents(path)[7400000][1]


def written(track, path, **options):
    core.write(track, path, **options)
    return fields(path)


def sample(name):
    return fields(support.shared(f"samples/unity/{name}.anim"))


def keys(clip):
    return clip["m_FloatCurves"][0]["curve"]["m_Curve"]


def test_field_for_field_as_the_editor_saves_it(path):
    track = Track(channels={"aa": curve((0, 0.5), (1 / 60, 1))})
    ours = written(track, path, naming="vrchat", clip_name="aa", include_all_visemes=False)
    theirs = sample("blendshape")
    assert layout(ours) == layout(theirs)
    for clip in (ours, theirs):
        stop = clip["m_AnimationClipSettings"].pop("m_StopTime")
        assert float(stop) == pytest.approx(1 / 60)
        assert clip.pop("m_EditorCurves") == clip["m_FloatCurves"]
        for key in keys(clip):  # the sample eases, and ours is linear
            key.update(time=round(float(key["time"]), 4), value=float(key["value"]))
            key.update(inSlope=None, outSlope=None, tangentMode=None)
    assert ours == theirs
    assert path.read_text().splitlines()[:3] == [
        "%YAML 1.1",
        "%TAG !u! tag:unity3d.com,2011:",
        "--- !u!74 &7400000",
    ]


def test_linear_keys_are_the_editors(path):
    def numbers(rows):
        return np.array(
            [[row[name] for name in ("time", "value", "inSlope", "outSlope", "tangentMode")] for row in rows],
            float,
        )

    theirs = numbers(keys(sample("linear")))
    theirs[:, :2] /= 1e4  # it lasts for months; the slopes stay as they are
    ours = written(Track(channels={"aa": curve(*theirs[:, :2])}), path, weight_scale=1)
    assert numbers(keys(ours)) == pytest.approx(theirs, rel=1e-3)


def test_a_step_has_the_editors_constant_tangents(path):
    before, after = keys(written(Track(channels={"aa": curve((0, 0), (1, 0), (1, 1), (2, 1))}), path))[1:3]
    held = keys(sample("stepped"))[0]
    assert before["outSlope"] == after["inSlope"] == held["outSlope"]
    # Bit 0 is broken, bits 1-4 the left mode and bits 5-8 the right.
    assert (int(before["tangentMode"]) >> 5, int(after["tangentMode"]) & 31) == divmod(
        int(held["tangentMode"]), 32
    )


@pytest.mark.parametrize("name", ["full", "line-arkit", "line-flat", "line-weights"])
def test_real_takes_play_as_the_mix(name, path):
    track = core.read(support.EXAMPLES / f"{name}.track.json")
    report = core.write(track, path, naming="own")
    times, found = np.linspace(-1, 9, 5000), curves(path)
    for channel, values in expected(track, times).items():
        if channel not in ANGLES:
            assert evaluate(found["Body", channel], times) / 100 == pytest.approx(values, abs=1e-3), channel
    assert set(report.left_out) == set(track.names) & set(ANGLES)


def test_twenty_minutes_stay_exact(path):
    track = Track(channels={"aa": dense_speech(1200), "O": curve((0, 0), (1200, 1))})
    core.write(track, path, naming="own")
    times, found = np.linspace(0, 1200, 50_000), curves(path)
    for channel, values in expected(track, times).items():
        assert np.abs(evaluate(found["Body", channel], times) / 100 - values).max() < 2e-4


@given(
    st.sampled_from([-0.5, 0, 100, 14_000]),
    st.lists(
        st.tuples(st.sampled_from([0, 1e-7, 1e-5, 3e-5, 1e-3, 1 / 30, 2]), st.floats(-2, 2)), min_size=1
    ),
)
def test_any_curve_has_rising_times_and_plays(tmp_path_factory, start, rows):
    gaps, values = np.array(rows).T
    source = Curve(start + gaps.cumsum(), values)
    path = export("unity", Track(channels={"x": source}), tmp_path_factory.getbasetemp()).path
    # Clear of the moments just before keys that are too close for 32 bits.
    times = np.append(source.times[:-1][gaps[1:] == 2] + 1, source.times[-1] + 1)
    assert evaluate(curves(path)["Body", "x"], times) / 100 == pytest.approx(source.sample(times), abs=1e-3)


def test_steps_switch_on_their_frame(path):
    frames = np.arange(60) / 29.97
    steps = Curve(frames.repeat(2)[1:], (np.arange(60) % 3 / 2).repeat(2)[:-1])
    core.write(Track(channels={"x": steps}), path)
    times = np.union1d(frames, frames[1:] - 1e-3)
    assert evaluate(curves(path)["Body", "x"], times) == pytest.approx(
        100 * np.interp(times, steps.times, steps.values)
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"naming": "vrchat", "mesh_path": "Rig/Face", "clip_name": "hi", "sample_rate": 30, "loop": True},
        {"include_all_visemes": False, "events": False},
        {"names": {name: name + "_" for name in openfacefx.VISEMES}, "mesh_path": ""},
        {"event_func_map": {"emphasis": "OnBeat"}, "event_message_options": 0},
    ],
)
def test_options_and_events_mean_what_they_do_in_openfacefx(options, path, tmp_path):
    data = json.loads((support.EXAMPLES / "line-flat.track.json").read_text())
    data["channels"] = [{"name": "aa", "keys": [[0, 0], [4, 1]]}]
    data["events"] = [
        {"t": 2, "type": "emphasis", "name": "beat", "payload": {"z": "é", "a": [1, 0.5]}},
        {"t": 0.5, "type": "gesture", "name": "nod", "dur": 2, "payload": {"a": 1}},
    ]
    choices = [
        {"events": [{"t": 1 + index / 10, "type": "gaze", "name": f"look{index}"}]} for index in range(9)
    ]
    data["variants"] = {"line_id": "línea", "groups": [{"group": "gaze", "alternatives": choices}]}
    openfacefx.write_unity_anim(openfacefx.from_dict(data), str(tmp_path / "peer.anim"), **options)

    def facts(clip, text):
        targets = {(each["path"], each["attribute"]) for each in clip["m_FloatCurves"]}
        events = [
            (float(e["time"]), e["functionName"], e[text], e["messageOptions"]) for e in clip["m_Events"]
        ]
        return (
            targets,
            events,
            clip["m_Name"],
            clip["m_SampleRate"],
            clip["m_AnimationClipSettings"]["m_LoopTime"],
        )

    ours = written(core.from_dict(data), path, **options)
    assert facts(ours, "data") == facts(fields(tmp_path / "peer.anim"), "stringParameter")


def test_every_option_of_openfacefx_is_taken_with_its_default(path):
    defaults = {
        name: each.default for name, each in inspect.signature(openfacefx.write_unity_anim).parameters.items()
    }
    del defaults["track"], defaults["path"]
    assert written(LINE, path, **defaults) == written(LINE, path)


def test_events_have_the_editors_fields_and_lie_inside_the_clip(path):
    clip = written(replace(LINE, events=[Event(-1, "marker", "m"), Event(2, "gesture", "nod", 1.5)]), path)
    assert [(float(each["time"]), each["data"]) for each in clip["m_Events"]] == [
        (0, "m"),
        (2, "nod_Begin"),
        (3.5, "nod_End"),
    ]
    assert float(clip["m_AnimationClipSettings"]["m_StopTime"]) == float(keys(clip)[-1]["time"]) == 3.5
    assert layout(clip["m_Events"]) == layout(sample("event")["m_Events"])


@pytest.mark.parametrize("text", [*AWKWARD, "007", "1e3", "~", "a|b@c<d>#", "\x85\u2028"])
def test_awkward_text_stays_text(text, path):
    track = Track(channels={text: RISE}, events=[Event(0, "custom", text)])
    options = {"mesh_path": text, "clip_name": text, "event_func_map": {"custom": text}}
    clip = written(track, path, include_all_visemes=False, **options)
    (shape,), (event,) = clip["m_FloatCurves"], clip["m_Events"]
    assert {clip["m_Name"], shape["path"], event["data"], event["functionName"]} == {text}
    assert shape["attribute"] == "blendShape." + text and list(curves(path)) == [(text, text)]
    (binding,) = clip["m_ClipBindingConstant"]["genericBindings"]
    assert int(binding["path"]) == int(binding["attribute"]) == crc32(text.encode())


def test_an_empty_clip_is_valid(path):
    assert written(Track(), path, include_all_visemes=False)["m_FloatCurves"] == []


@pytest.mark.parametrize(
    ("options", "full"),
    [({}, 100), ({"importer": "gltf"}, 1), ({"importer": "gltf", "weight_scale": 100}, 100)],
)
def test_weight_scale(options, full, path):
    core.write(LINE, path, **options)
    assert evaluate(curves(path)["Body", "viseme_aa"], [0.25, 1]) == pytest.approx([full / 4, full])


def test_channels_that_share_a_name_add_up(path):
    core.write(
        Track(channels={"aa": RISE, "O": curve((0, 0.5), (2, 0))}), path, names={"aa": "open", "O": "open"}
    )
    assert evaluate(curves(path)["Body", "open"], [0, 1, 2]) == pytest.approx([50, 125, 100])


def test_fbx_paths_are_those_in_blenders_file(tmp_path):
    found = curves(export("unity", LINE, tmp_path, model=posed_model(["aa"])).path)
    assert len(found) == len(meshes())
    assert {path for path, _ in found} <= set(character().fbx)


def test_gltf_paths_are_those_in_blenders_file(tmp_path):
    data = character().glb.read_bytes()
    nodes = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["nodes"]
    parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}

    def path_of(index):
        return (path_of(parents[index]) + "/" if index in parents else "") + nodes[index]["name"]

    found = curves(export("unity", LINE, tmp_path, model=posed_model(["aa"]), importer="gltf").path)
    assert {path for path, _ in found} == {
        path_of(index) for index, node in enumerate(nodes) if "mesh" in node
    }


@pytest.mark.parametrize(
    ("options", "mesh"),
    [
        ({}, ""),
        ({"preserve_hierarchy": True}, "Face"),
        ({"paths": {"Face": "A/B"}}, "A/B"),
        ({"mesh_path": "C"}, "C"),
    ],
)
def test_a_lone_mesh_is_the_prefabs_root(options, mesh, tmp_path):
    face = Node("Face", "mesh")
    model = Model([face], {"aa": [Shape(face, "open")]}, {Shape(face, "wide"): 0.25})
    found = curves(export("unity", LINE, tmp_path, model=model, **options).path)
    assert {target: rows[-1, 1] for target, rows in found.items()} == {
        (mesh, "open"): 100,
        (mesh, "wide"): 25,
    }


def test_rotation_is_an_option_that_is_marked_unverified(tmp_path):
    model = posed_model(["aa"])
    without = export("unity", LINE, tmp_path, model=model)
    assert not fields(without.path)["m_RotationCurves"]
    assert ["rotation_curves" in note and "unverified" in note for note in without.notes] == [True]

    turned = export("unity", LINE, tmp_path, model=model, rotation_curves=True)
    assert "unverified" in turned.notes[0]
    found = {each["path"]: each["curve"]["m_Curve"] for each in fields(turned.path)["m_RotationCurves"]}
    assert len(found) == 6 and set(found) <= set(character().fbx)
    # Below the top nodes, an FBX file keeps Blender's local rotations, and Unity mirrors X.
    w, x, y, z = next(row["local"] for row in character().posed if row["key"] == "TrueHead")
    last = found["Cast.001/Rig: ヒーロー/mixamorig:Neck/Head"][-1]["value"]
    assert abs(np.dot([float(last[part]) for part in "xyzw"], [x, -y, -z, w])) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("names", ["X D E A", "rest AI E O U MBP", "A I U E O"])
def test_mouths_that_share_a_name_with_a_viseme_keep_their_own(path, names):
    core.write(Track(channels=dict.fromkeys(names.split(), RISE)), path)
    assert [shape for _, shape in curves(path)] == names.split()
