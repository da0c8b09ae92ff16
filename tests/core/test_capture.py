"""Live Link Face and Audio2Face, and what is done to dense capture."""

import csv
import io
import json
from math import degrees

import numpy as np
import openfacefx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks import core
from sample_takes import A2F, A2F_CSV, LIVELINK, example, keys_of, read, track_of, written
from support import EXAMPLES, shared

REAL = "takes/llf_alex_rom_3.csv"


def columns_of(text):
    """Times from 0 on the app's base of 60, and each column."""
    titles, *rows = csv.reader(io.StringIO(text))
    times = np.array([row[0].split(":") for row in rows], float) @ (3600, 60, 1, 1 / 60)
    return times - times[0], dict(zip(titles[2:], np.array([row[2:] for row in rows], float).T, strict=True))


def capture(folder, columns, **options):
    """Columns at 60 fps, read through an Audio2Face file."""
    table = np.column_stack(list(columns.values())).tolist()
    text = json.dumps({"exportFps": 60, "facsNames": list(columns), "weightMat": table})
    return read(folder, "a.json", text, **options).channels


def timed(folder, timecodes):
    rows = "".join(f"{timecode},1,{index % 2}\n" for index, timecode in enumerate(timecodes))
    return read(folder, "a.csv", "Timecode,BlendshapeCount,jawOpen\n" + rows, tolerance=0)


@pytest.mark.parametrize(("options", "error", "share"), [({}, 0.005, 0.2), ({"tolerance": 0}, 1e-6, 1)])
def test_a_real_take_is_within_the_stated_error(options, error, share):
    track = core.read(shared(REAL), **options)
    times, columns = columns_of(shared(REAL).read_text())
    assert (track.fps, round(track.duration)) == (30, 134)
    assert "Bridged 3 dropped frames" in track.notes
    for title, values in list(columns.items())[:52]:
        curve = track.channels[title[0].lower() + title[1:]]
        assert np.abs(curve.sample(times) - values).max() <= error + 2e-5, title
    assert track.channels["eyeBlinkLeft"].values.max() == pytest.approx(columns["EyeBlinkLeft"].max())
    assert sum(map(len, track.channels.values())) <= share * len(times) * len(track.channels)


def test_gaze_angles_agree_with_the_look_shapes_of_a_real_take():
    look = {name: curve.values for name, curve in core.read(shared(REAL), tolerance=0).channels.items()}
    left = look["eyeLookOutLeft"] - look["eyeLookInLeft"] + look["eyeLookInRight"] - look["eyeLookOutRight"]
    assert look["eyeYaw"] == pytest.approx(35 * left / 2, abs=1)
    assert np.corrcoef(look["eyePitch"], look["eyeLookDownLeft"] - look["eyeLookUpLeft"])[0, 1] > 0.95


def test_timecode_is_rebased_and_angles_keep_their_signs(tmp_path):
    track = read(tmp_path, "a.csv", LIVELINK, tolerance=0)
    assert track.channels["jawOpen"].times == pytest.approx(np.array([0, 1, 2, 4]) / 30, abs=1e-6)
    assert track.channels["eyeBlinkLeft"].values.max() == 1.05
    assert track.channels["headYaw"].values == pytest.approx([degrees(x) for x in (-0.25, 0, 0.5, 0.125)])


@pytest.mark.parametrize(
    ("timecodes", "fps"),
    [
        (["23:59:59:58.000", "23:59:59:59.000", "00:00:00:00.000", "00:00:00:01.000"], 60),
        ([f"01:00:{n // 24:02}:{n % 24:02}" for n in range(20, 60)], 24),
        ([f"01:00:{n // 30:02};{n % 30:02}" for n in range(70)], 30),
        ([f"00:00:{n // 25:02}:{n % 25 * 40:03}" for n in range(70)], 25),
        ([f"00:00:{n // 30:02}:{n % 30:02}.{n % 1000:03}" for n in range(1, 1100)], 30),
    ],
    ids=["midnight", "base 24", "semicolon", "milliseconds", "a frame counter after the point"],
)
def test_timecode_dialects(tmp_path, timecodes, fps):
    track = timed(tmp_path, timecodes)
    assert track.fps == fps
    assert track.channels["jawOpen"].times == pytest.approx(np.arange(len(timecodes)) / fps, abs=1e-6)


@pytest.mark.parametrize(
    "row", ["13:13:05:02.500,0\n", "13:13:05:02.500,0,0,0,0\n", "13:13:05:00.500,3,0,0,0\n"]
)
def test_rows_without_a_face_or_a_new_time_are_passed_over(tmp_path, row):
    assert keys_of(read(tmp_path, "a.csv", LIVELINK + row)) == keys_of(read(tmp_path, "a.csv", LIVELINK))


@pytest.mark.parametrize("fps", [24, 30, 60])
@pytest.mark.parametrize("format", ["livelink_csv", "a2f"])
def test_the_peers_files(tmp_path, format, fps):
    peer = openfacefx.read_json(str(EXAMPLES / "line-arkit.track.json"))
    getattr(openfacefx, f"write_{format}")(peer, str(tmp_path / "peer"), fps=fps)
    track, times = core.read(tmp_path / "peer", tolerance=0), np.arange(6 * fps) / fps
    assert track.fps == fps
    expected = example("line-arkit").channels["jawOpen"].sample(times)
    assert track.channels["jawOpen"].sample(times) == pytest.approx(expected, abs=1e-3)


def test_audio2face(tmp_path):
    expected = {
        "jawOpen": [[0, 0.1], [0.04, 0.7], [0.08, 0.2]],
        "mouthClose": [[0, 0.5], [0.04, 0], [0.08, 0.25]],
    }
    for track in (
        read(tmp_path, "a.csv", A2F_CSV, fps=60),
        read(tmp_path, "a.json", json.dumps(A2F), fps=60),
    ):
        assert (track.fps, keys_of(track)) == (25, expected)
    assert track.source_id == "hello.wav"


@pytest.mark.parametrize(("fps", "used"), [(None, 30), (50, 50)])
def test_a_missing_rate_is_said(tmp_path, fps, used):
    source = {key: A2F[key] for key in ("facsNames", "weightMat")} | {"rotations": [[[0, 0, 0, 1]]]}
    track = read(tmp_path, "a.json", json.dumps(source), fps=fps)
    assert track.duration == pytest.approx(2 / used)
    assert f"{used} fps" in track.notes[0] and "rotations" in track.notes[1]


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=600), st.sampled_from([0.005, 0.05, 0.3]))
def test_reduction_stays_within_its_tolerance(tmp_path_factory, steps, tolerance):
    values = np.array(steps) / 1000
    curve = capture(tmp_path_factory.getbasetemp(), {"jawOpen": values}, tolerance=tolerance)["jawOpen"]
    assert np.abs(curve.sample(np.arange(len(values)) / 60) - values).max() <= tolerance


@pytest.mark.parametrize("options", [{"smoothing": 0.3}, {"tolerance": 1}])
@pytest.mark.parametrize(("blink", "jaw"), [("eyeBlinkLeft", "jawOpen"), ("eyesCloseL", "jawDrop")])
def test_blinks_and_closures_survive(tmp_path, blink, jaw, options):
    spike = np.arange(120) == 60
    channels = capture(
        tmp_path, {blink: spike * 1.0, jaw: 0.5 - spike * 0.5, "cheekPuff": spike * 0.9}, **options
    )
    assert (channels[blink].sample(1), channels[jaw].sample(1)) == (1, 0)
    assert channels["cheekPuff"].sample(1) < 0.1


def test_smoothing_removes_jitter_without_delay(tmp_path):
    ramp = np.linspace(0.1, 0.9, 121)
    curve = capture(tmp_path, {"cheekPuff": ramp + 0.05 * (-1) ** np.arange(121)}, smoothing=0.1)["cheekPuff"]
    assert curve.sample(np.arange(5, 115) / 60) == pytest.approx(ramp[5:115], abs=0.006)


def test_the_neutral_frame_becomes_rest_and_a_full_blink_still_shuts(tmp_path):
    columns = {"eyeBlinkLeft": [0.1, 0.2, 1, 0.6], "HeadYaw": [0, 0.5, 0.5, 1]}
    channels = capture(tmp_path, columns, neutral_frame=1, tolerance=0)
    assert channels["eyeBlinkLeft"].values == pytest.approx([0, 0, 1, 0.5])
    assert channels["headYaw"].values == pytest.approx(np.degrees([-0.5, 0, 0, 0.5]))
    with pytest.raises(core.OptionError, match="0 to 3"):
        capture(tmp_path, columns, neutral_frame=4)


def test_a_real_take_written_back_has_the_apps_header_and_values(tmp_path):
    original = shared(REAL).read_text()
    text = written(tmp_path, core.read(shared(REAL), tolerance=0), "livelink").decode()
    assert text.splitlines()[0] == original.splitlines()[0]
    (times, columns), (new_times, new_columns) = columns_of(original), columns_of(text)
    for title, values in columns.items():
        expected = np.interp(new_times, times, values)
        assert new_columns[title] == pytest.approx(
            expected, abs=1e-4 if title in list(columns)[:55] else 0.15
        ), title


def test_visemes_are_written_as_arkit_shapes(tmp_path):
    track = track_of({"aa": [[0, 0], [1, 1]], "blink_L": [[0, 1], [1, 0]], "tail": [[0, 1]]})
    assert core.write(track, tmp_path / "a.livelink.csv", fps=30).left_out == ["tail"]
    times, columns = columns_of((tmp_path / "a.livelink.csv").read_text())
    assert times == pytest.approx(np.arange(31) / 30)
    assert columns["JawOpen"] == pytest.approx(0.6 * times, abs=1e-6)
    assert columns["EyeBlinkLeft"] == pytest.approx(1 - times, abs=1e-6)
    with pytest.raises(core.TrackError, match="nothing would move"):
        written(tmp_path, track_of({"tail": [[0, 0], [1, 1]]}), "livelink")


@given(
    st.lists(st.integers(1, 100), min_size=3, max_size=150),
    st.sampled_from([5, 24, 25, 29.97, 30, 59.94, 60, 120]),
)
def test_livelink_write_then_read(tmp_path_factory, steps, fps):
    folder, times = tmp_path_factory.getbasetemp(), np.arange(len(steps)) / fps
    gains = {
        "jawOpen": 0.01,
        "headPitch": -0.3,
        "headYaw": 0.2,
        "headRoll": 0.1,
        "eyeYaw": -0.2,
        "eyePitch": 0.1,
    }
    track = track_of(
        {name: np.column_stack((times, np.array(steps) * gain)) for name, gain in gains.items()}, fps
    )
    back = read(folder, "a.csv", written(folder, track, "livelink"), tolerance=0)
    for name in gains:
        assert back.channels[name].keys == pytest.approx(track.channels[name].keys, abs=1e-4), name


def test_a_timecode_take_of_under_a_second_takes_the_given_rate(tmp_path):
    text = "Timecode,BlendShapeCount,JawOpen\n" + "".join(f"00:00:00:{n:02},1,{n / 15}\n" for n in range(16))
    track = read(tmp_path, "a.csv", text, fps=30)
    assert track.duration == pytest.approx(0.5) and "30 fps" in track.notes[0]
