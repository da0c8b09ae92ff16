"""The artist's own mapping: overrides, the mirror switch and the file."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks.core import Curve, Layer, Track, TrackError
from openfacefx_tracks.core.channels import ANGLES, VISEMES
from openfacefx_tracks.core.mapping import (
    ARKIT,
    PRESTON_BLAIR,
    Choices,
    Rig,
    apply_choices,
    choices_from_json,
    choices_to_json,
    match,
    read_choices,
)
from support import ROOT

from .test_mapping_rigs import EVERY_RIG, OCULUS, meshes_of

MIRROR = Choices(mirror=True)
RAMP = Curve.from_keys([[0, 0], [1, 1]])
HEADER = '"format": "openfacefx.mapping", "version": 1'


def gains(channels, rig, choices):
    return {name: {b.target: b.gain for b in bound} for name, bound in match(channels, rig, choices).items()}


def test_a_choice_wins_over_an_exact_name_and_the_mirror():
    choices = Choices({"jawOpen": [("mouthLeft", 1.5), ("gone", 1)], "jawLeft": []}, mirror=True)
    assert gains(["jawOpen", "jawLeft"], Rig({"Face": ARKIT}), choices) == {
        "jawOpen": {"mouthLeft": 1.5},
        "jawLeft": {},
    }


def test_the_mirror_swaps_sides_and_turns():
    rig = Rig({"Face": [*ARKIT, "ear_L", "ear_R"]}, frozenset(ANGLES))
    assert gains(["blink_L", "jawLeft", "ear_R", *ANGLES], rig, MIRROR) == {
        "blink_L": {"eyeBlinkRight": 1},
        "jawLeft": {"jawRight": 1},
        "ear_R": {"ear_L": 1},
        "headPitch": {"headPitch": 1},
        "headYaw": {"headYaw": -1},
        "headRoll": {"headRoll": -1},
        "eyePitch": {"eyePitch": 1},
        "eyeYaw": {"eyeYaw": -1},
    }
    assert gains(["ウィンク"], rig, MIRROR) == {"ウィンク": {"eyeBlinkRight": 1}}
    assert gains(["eyeYaw"], Rig({"Face": ["lookLeft", "lookRight"]}), MIRROR)["eyeYaw"]["lookRight"] > 0


@pytest.mark.parametrize("name", EVERY_RIG)
def test_a_mirrored_channel_plays_as_its_opposite(name):
    rig = Rig(meshes_of(name))
    plain, mirrored = gains(ARKIT, rig, Choices()), gains(ARKIT, rig, MIRROR)
    for channel in ARKIT:
        opposite = re.sub("Left|Right", lambda side: "Left" if side[0] == "Right" else "Right", channel)
        assert mirrored[channel] == plain[opposite]


def test_the_mirror_leaves_the_sound_l_alone():
    assert gains(PRESTON_BLAIR, Rig({"Face": OCULUS}), MIRROR)["L"] == {"viseme_nn": 1}


def test_choices_apply_to_a_track_without_a_rig():
    channels = {"aa": RAMP, "O": RAMP, "blink_L": RAMP, "headYaw": RAMP}
    choices = Choices({"aa": [("Open", 0.5)], "O": [("Open", 0.25), ("Round", 1)]}, mirror=True)
    track = apply_choices(Track(channels=channels, layers=[Layer("speech", channels)]), choices)
    for result in (track.channels, track.layers[0].channels):
        ends = {name: curve.sample(1) for name, curve in result.items()}
        assert ends == {"Open": 0.75, "Round": 1, "blink_R": 1, "headYaw": -1}
    assert set(track.viseme_set) == {*VISEMES, *ends} - {"aa", "O"}


NAMES = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)


@given(st.dictionaries(NAMES, st.dictionaries(NAMES, st.floats(-100, 100))), st.booleans())
def test_the_file_round_trips(channels, mirror):
    choices = Choices({name: tuple(targets.items()) for name, targets in channels.items()}, mirror)
    text = choices_to_json(choices)
    assert json.loads(text) == {
        "format": "openfacefx.mapping",
        "version": 1,
        "mirror": mirror,
        "channels": channels,
    }
    assert choices_from_json(text.encode()) == choices


def test_the_manuals_example_can_be_read():
    example = re.search(r"```json\n(.*?)```", (ROOT / "docs/mapping.md").read_text("utf-8"), re.DOTALL)[1]
    assert choices_from_json(example).overrides.keys() == json.loads(example)["channels"].keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n "format": }', "line 2, column 12: not valid JSON"),
        ("[]", "the file must be an object"),
        ('{"format": "openfacefx.track"}', "'format' must be 'openfacefx.mapping', not 'openfacefx.track'"),
        ('{"format": "openfacefx.mapping"}', "'version' is missing"),
        ('{"format": "openfacefx.mapping", "version": 2}', "'version' is 2, and only 1 can be read"),
        ('{%s, "chanels": {}}', "unknown key 'chanels'"),
        ('{%s, "mirror": "yes"}', "'mirror' must be true or false, not 'yes'"),
        ('{%s, "channels": []}', "'channels' must be an object"),
        ('{%s, "channels": {"aa": "Open"}}', "channel 'aa': its targets must be an object"),
        (
            '{%s, "channels": {"aa": {"Open": NaN}}}',
            "channel 'aa': the gain of 'Open' must be a finite number",
        ),
        (
            '{%s, "channels": {"aa": {"Open": 1e9}}}',
            "channel 'aa': the gain of 'Open' is 1e+09, past the limit",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(text, message, tmp_path):
    path = tmp_path / "face.mapping.json"
    path.write_text(text.replace("%s", HEADER))
    with pytest.raises(TrackError, match=re.escape(f"{path}: {message}")):
        read_choices(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TrackError, match=r"none\.json: "):
        read_choices(tmp_path / "none.json")
