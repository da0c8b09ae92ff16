import json
import subprocess
import sys

import numpy as np
import pytest
from openfacefx_tracks import core
from sample_takes import AWKWARD, example, track_of, written
from support import ROOT, shared

FPS = 64  # exact in the runtime's 32-bit clock
RISE = [[0, 0], [1, 1]]


def played(folder, track, ids, **options):
    """The times of the frames, and each parameter on them as the Cubism runtime plays it."""
    pytest.importorskip("live2d")
    model = shared("samples/live2d/params_only.model3.json")
    core.write(track, folder / "動き.motion3.json", **options)
    times = np.arange(int(track.duration * FPS)) / FPS
    arguments = [ROOT / "tests/live2d_player.py", model, folder / "動き.motion3.json", len(times), FPS, *ids]
    run = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=True)
    values = json.loads(run.stdout.partition("PLAYED ")[2].splitlines()[0])
    return times, [np.array(values[name]) for name in ids]


def motion(folder, track, **options):
    return json.loads(written(folder, track, "live2d", **options))


def curves(folder, track, **options):
    """Each parameter's points."""
    return {
        curve["Id"]: np.array([0, *curve["Segments"]]).reshape(-1, 3)[:, 1:].tolist()
        for curve in motion(folder, track, **options)["Curves"]
    }


def test_the_mouth_shuts_on_closures_and_opens_on_vowels(tmp_path):
    track = example("full")
    times, (mouth,) = played(tmp_path, track, ["ParamMouthOpenY"])
    closed, wide = (track.channels[name].sample(times) > 0.7 for name in ("PP", "aa"))
    assert mouth[closed].max() < 0.1
    assert mouth[wide].min() > 0.6


def test_the_mouth_follows_an_arkit_take(tmp_path):
    track = example("line-arkit")
    times, (mouth,) = played(tmp_path, track, ["ParamMouthOpenY"])
    assert mouth[track.channels["mouthPressLeft"].sample(times) > 0.35].max() < 0.1
    assert mouth[track.channels["jawOpen"].sample(times) > 0.45].min() > 0.6


def test_the_rest_of_the_face_plays_on_the_standard_parameters(tmp_path):
    angles = {"headYaw": 20, "headPitch": 10, "headRoll": 5, "eyeYaw": 17.5, "eyePitch": 7}
    weights = {"blink_L": 1, "blink_R": 0.5, "brow_raise": 0.6, "smile": 0.8, "breath": 0.4}
    track = track_of({name: [[0, 0], [1, end]] for name, end in (angles | weights).items()})
    ends = {
        "ParamAngleX": 20, "ParamAngleY": -10, "ParamAngleZ": -5, "ParamEyeBallX": 0.5, "ParamEyeBallY": -0.2,
        "ParamEyeLOpen": -1, "ParamEyeROpen": -0.5, "ParamBrowLY": 0.6, "ParamBrowRY": 0.6,
        "ParamMouthForm": 0.8, "ParamBreath": 0.4,
    }  # fmt: skip
    times, values = played(tmp_path, track, ends)
    for (name, end), got in zip(ends.items(), values, strict=True):
        assert got == pytest.approx(name.endswith("Open") + end * times, abs=1e-3), name


def test_steps_lone_keys_tiny_numbers_and_awkward_events_play(tmp_path):
    events = [core.Event(0.1, "marker", name, payload={"é": name}) for name in (*AWKWARD, "\x01", "end\\")]
    steps = [[0, 1e-7], [0.51, 1e-7], [0.51, 0.6], [1, 0.6]]
    track = track_of({"jawOpen": steps, "smile": [[0.3, 0.5]]}, events=events)
    times, (mouth, form) = played(tmp_path, track, ["ParamMouthOpenY", "ParamMouthForm"])
    assert mouth == pytest.approx((times > 0.51) * 1.0, abs=1e-4)
    assert form == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["full", "line-arkit", "line-weights", "line-flat"])
def test_meta_counts_are_exact(tmp_path, name):
    points, content = curves(tmp_path, example(name)), motion(tmp_path, example(name))
    meta, events = content["Meta"], content.get("UserData", [])
    assert meta["CurveCount"] == len(points)
    assert meta["TotalPointCount"] == sum(map(len, points.values()))
    assert meta["TotalSegmentCount"] == meta["TotalPointCount"] - len(points)
    assert meta["UserDataCount"] == len(events)
    assert meta["TotalUserDataSize"] == sum(len(event["Value"].encode()) for event in events)
    assert min(map(len, points.values())) >= 2


def test_events_and_options(tmp_path):
    events = [core.Event(0.5, "gaze", "見る", dur=1.5), core.Event(1, "marker", 'a "b"', payload={"n": 1})]
    content = motion(tmp_path, track_of({"aa": RISE}, events=events), fps=30, loop=True, mouth_param="口")
    assert content["UserData"] == [
        {"Time": 0.5, "Value": "見る_Begin"},
        {"Time": 1.0, "Value": 'a "b"|{"n":1}'},
        {"Time": 2.0, "Value": "見る_End"},
    ]
    assert [content["Meta"][key] for key in ("Duration", "Fps", "Loop", "TotalUserDataSize")] == [
        2,
        30,
        True,
        35,
    ]
    assert content["Curves"][0]["Id"] == "口"


def test_a_map_replaces_the_mouth_curve_and_shared_ids_sum(tmp_path):
    track = track_of({"aa": RISE, "E": RISE, "O": [[0, 1], [1, 0]], "kk": RISE, "blink_L": RISE})
    params = {"aa": "ParamA", "E": "ParamA", "O": "ParamO"}
    assert curves(tmp_path, track, params=params) == {
        "ParamA": [[0, 0], [0.5, 1], [1, 1]],
        "ParamO": [[0, 1], [1, 0]],
        "ParamEyeLOpen": [[0, 1], [1, 0]],
    }
    assert core.write(track, tmp_path / "a.motion3.json", params=params).left_out == ["kk"]


@pytest.mark.parametrize("params", [{"cheekPuff": "ParamCheek"}, {"TH": ""}])
def test_a_map_without_speech_keeps_the_mouth_curve(tmp_path, params):
    track = track_of({"aa": RISE, "cheekPuff": RISE, "TH": RISE})
    assert "ParamMouthOpenY" in curves(tmp_path, track, params=params)


def test_a_viseme_map_serves_an_arkit_take(tmp_path):
    points = curves(
        tmp_path, track_of({"jawOpen": [[0, 0], [1, 0.6]]}), params={"aa": "ParamA", "O": "ParamO"}
    )
    assert points["ParamA"][-1][1] > 0.5


def test_the_models_lipsync_parameters(tmp_path):
    model = tmp_path / "a.model3.json"
    groups = [{"Name": "EyeBlink", "Ids": ["x"]}, {"Name": "LipSync", "Ids": ["ParamA", "PARAM_OPEN"]}]
    model.write_text(json.dumps({"FileReferences": {}, "Groups": groups}))
    assert core.lipsync_param_ids(model) == ["ParamA", "PARAM_OPEN"]
    assert list(curves(tmp_path, track_of({"aa": RISE}), model3=model)) == ["ParamA", "PARAM_OPEN"]
    model.write_text('{"FileReferences": {}}')
    assert core.lipsync_param_ids(model) == []
    with pytest.raises(core.OptionError, match="lists no LipSync parameter"):
        curves(tmp_path, track_of({"aa": RISE}), model3=model)


def test_a_motionless_export_is_an_error(tmp_path):
    with pytest.raises(core.TrackError, match=r"nothing would move.*tail"):
        core.write(track_of({"tail": RISE}), tmp_path / "a.motion3.json")
    assert not list(tmp_path.iterdir())


def test_a_standard_parameter_keeps_its_sign_and_range_when_it_is_chosen(tmp_path):
    track = track_of({"blink_R": RISE, "eyeYaw": [[0, 0], [1, 17.5]]})
    params = {"blink_R": "ParamEyeROpen", "eyeYaw": "ParamEyeBallX"}
    curves = {each["Id"]: each["Segments"] for each in motion(tmp_path, track, params=params)["Curves"]}
    assert curves == {"ParamEyeROpen": [0, 1, 0, 1, 0], "ParamEyeBallX": [0, 0, 0, 1, 0.5]}
    assert "smiel" in core.write(track, tmp_path / "a", "live2d", params={"smiel": "ParamA"}).notes[0]
