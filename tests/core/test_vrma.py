"""VRM animations, judged by the glTF validator and by three-vrm playing them."""

import json
import shutil
import subprocess

import numpy as np
import pytest
import support
from godot.character import AWKWARD, curve, expected
from openfacefx_tracks import core
from openfacefx_tracks.core import Track

RISE = curve((0, 0), (1, 1))
# The validator does not know the VRM extension, and so takes its nodes for empty ones.
HARMLESS = {"UNSUPPORTED_EXTENSION", "NODE_EMPTY"}


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    node, folder = support.program("node"), tmp_path_factory.mktemp("vrma")
    shutil.copytree(support.ROOT / "tests/vrma", folder, dirs_exist_ok=True)
    install = [support.program("npm"), "install", "--prefer-offline", "--ignore-scripts", "--no-audit"]
    subprocess.run(install, cwd=folder, check=True)

    def play(track, times, **options):
        report = core.write(track, folder / "line.vrma", **options)
        done = subprocess.run(
            [node, "play.js", "line.vrma"],
            input=json.dumps(np.asarray(times).tolist()),
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, "")
        result = json.loads(done.stdout)
        assert [issue for issue in result["issues"] if issue["code"] not in HARMLESS] == []
        result |= {key: np.array([frame[key] for frame in result["frames"]]) for key in result["frames"][0]}
        return result | {
            "weights": dict(zip(result["names"], result["weights"].T, strict=True)),
            "report": report,
        }

    return play


def facing(pitch, yaw):
    """Where a figure that faced +Z looks: down with pitch, and to its left, +X, with yaw."""
    pitch, yaw = np.radians(pitch), np.radians(yaw)
    return np.column_stack((np.cos(pitch) * np.sin(yaw), -np.sin(pitch), np.cos(pitch) * np.cos(yaw)))


def test_a_viseme_take(play):
    track = core.read(support.EXAMPLES / "full.track.json")
    times = np.arange(0, 8, 1 / 97)
    take, result = expected(track, times), play(track, times)
    # OpenFaceFX's table for five vowels.
    recipes = {
        "aa": {"aa": 1, "kk": 0.3},
        "ih": {"I": 1, "FF": 0.2, "TH": 0.3, "DD": 0.5, "SS": 0.4, "nn": 0.4},
        "ou": {"U": 1, "CH": 0.5, "RR": 0.4},
        "ee": {"E": 1},
        "oh": {"O": 1},
        "happy": {"smile": 1},
        "blinkLeft": {"blink_L": 1},
        "blinkRight": {"blink_R": 1},
    }
    for name, recipe in recipes.items():
        wanted = np.clip(sum(take.get(channel, 0) * gain for channel, gain in recipe.items()), 0, 1)
        assert result["weights"].get(name, 0) == pytest.approx(wanted, abs=1e-4), name
    assert sum(np.ptp(values) > 0.1 for values in result["weights"].values()) >= 7
    assert result["forward"] == pytest.approx(facing(take["headPitch"], take["headYaw"]), abs=1e-3)
    assert result["duration"] == pytest.approx(8) and not result["custom"]


def test_an_arkit_take_speaks_and_looks(play):
    channels = dict.fromkeys(("eyeBlinkLeft", "eyeLookOutLeft", "eyeLookInRight"), RISE)
    channels |= {"jawOpen": curve((0, 0), (1, 1), (2, 0)), "mouthPucker": curve((1, 0), (2, 1))}
    result = play(Track(channels=channels), [0, 1, 2])
    assert result["weights"]["aa"] == pytest.approx([0, 1, 0], abs=0.1)
    assert result["weights"]["ou"] == pytest.approx([0, 0, 1], abs=0.1)
    assert result["weights"]["blinkLeft"] == pytest.approx([0, 1, 1])
    assert result["gaze"] == pytest.approx(facing([0, 0, 0], [0, 35, 35]), abs=1e-3)
    assert not result["bonesKeyed"] and not result["report"].left_out


def test_wide_turns_follow_the_angles(play):
    times = np.linspace(0, 1, 101)
    result = play(Track(channels={"headPitch": RISE.scaled(60), "headYaw": RISE.scaled(-200)}), times)
    assert result["forward"] == pytest.approx(facing(60 * times, -200 * times), abs=1e-3)
    assert result["bonesKeyed"] == ["head"]
    result = play(Track(channels={"eyePitch": RISE.scaled(20), "eyeYaw": RISE.scaled(30)}), times)
    assert result["gaze"] == pytest.approx(facing(20 * times, 30 * times), abs=1e-3)


def test_roll_tips_toward_the_right_shoulder(play):
    result = play(Track(channels={"headRoll": RISE.scaled(30)}), [1])
    assert result["up"][0] == pytest.approx([-0.5, 0.75**0.5, 0], abs=1e-4)


def test_the_head_can_be_left_to_the_body(play):
    result = play(Track(channels={"aa": RISE, "headYaw": RISE}), [1], head_node=False)
    assert not result["bonesKeyed"] and result["report"].left_out == ["headYaw"]


def test_custom_expressions_keep_their_names(play):
    names = ["jawOpen", *AWKWARD]
    result = play(Track(channels=dict.fromkeys([*names, "happy"], RISE)), [0.25], custom_expressions=True)
    assert result["custom"] == names
    assert [name for name, values in result["weights"].items() if values[0] == 0.25] == ["happy", *names]


def test_steps_and_odd_curves(play):
    frames = np.array([0, 1, 2, 50_000, 50_001]) / 30
    steps = core.Curve(frames.repeat(2)[1:], np.array([0.0, 1, 0.25, 0.75, 0.5]).repeat(2)[:-1])
    channels = {"aa": steps, "E": curve((-1, 0), (1, 2)), "O": curve(), "eyeYaw": steps.scaled(20)}
    times = np.union1d(frames, frames[1:] - 0.01)
    result, wanted = play(Track(channels=channels), times), np.interp(times, steps.times, steps.values)
    assert result["weights"]["aa"] == pytest.approx(wanted, abs=1e-4)
    assert result["gaze"] == pytest.approx(facing(0 * wanted, 20 * wanted), abs=1e-3)
    assert (result["weights"]["ee"] == 1).all() and not result["weights"]["oh"].any()


@pytest.mark.parametrize("channels", [{}, {"aa": curve((0, 0.5)), "headYaw": curve((0, 5))}])
def test_a_still_take_is_a_valid_file(channels, play):
    assert play(Track(channels=channels), [0])["weights"]["aa"] == [0.5 * bool(channels)]


def test_what_has_no_place_on_an_avatar_is_reported(tmp_path):
    assert core.write(Track(channels={"aa": RISE, "tail_wag": RISE}), tmp_path / "a.vrma").left_out == [
        "tail_wag"
    ]
    with pytest.raises(core.TrackError, match=r"nothing would move.*tail_wag"):
        core.write(Track(channels={"tail_wag": RISE}), tmp_path / "line.vrma")
