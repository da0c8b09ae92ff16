"""Curves carried to a rig and back: the same face, and the take's own channels."""

import json
import random

import numpy as np
import openfacefx
import pytest
from openfacefx.retarget import PRESETS
from openfacefx_tracks.core import Curve, Track, read, write
from openfacefx_tracks.core.channels import EMOTIONS, GESTURES, VISEMES
from openfacefx_tracks.core.curve import ZERO, joined, largest_gap, total
from openfacefx_tracks.core.mapping import (
    ARKIT,
    MMD,
    PRESTON_BLAIR,
    RHUBARB,
    TURNS,
    VRM1,
    Binding,
    Rig,
    match,
    one_to_one,
    onto,
    recover,
    retarget,
)
from support import EXAMPLES, shared

from .test_mapping_rigs import EVERY_RIG, RIGS, meshes_of

TAKES = ((*VISEMES, *EMOTIONS, *GESTURES), (*ARKIT, "eyeYaw"), RHUBARB, PRESTON_BLAIR, MMD, VRM1)
LINE = EXAMPLES / "line-flat.track.json"
TIMES = np.linspace(0, 4, 401)
OPEN_LIP = ("Aah", "ChJSh", "DST", "Eh", "K", "N", "OohQ", "R", "Th")
BUMP = Curve.from_keys([[1, 0], [1.2, 0.3], [1.4, 0]])


def wiggles(names, rng):
    times = np.arange(4.0)
    return {
        name: Curve(times, np.array([rng.uniform(-20, 20) if name in TURNS else rng.random() for _ in times]))
        for name in names
    }


def exported(channels, rig, declared):
    """What `track` holds for a character that plays `channels`, as the add-on names it."""
    bindings = match(list(channels), rig, declared=declared)
    face = retarget(channels, bindings)
    idle = {name: channels[name] for name, bound in bindings.items() if not bound and name not in face}
    own = {binding.target: (name, binding) for name, binding in one_to_one(bindings).items()}
    own = {target: pair for target, pair in own.items() if pair[0] not in face or pair[0] in own}
    again = match([*(own[name][0] if name in own else name for name in face), *idle], rig, declared=declared)
    file = {}
    for target, curve in face.items():
        name, binding = own.get(target, (target, None))
        if binding and [(each.target, each.gain) for each in again[name]] == [(target, binding.gain)]:
            file[name] = curve.scaled(1 / binding.gain)
        else:
            file[target] = curve
    return face, file | idle


@pytest.mark.parametrize("name", EVERY_RIG)
def test_an_exported_track_gives_the_same_face(name):
    rng = random.Random(1)
    for take in TAKES:
        # A take holds only the channels that fire.
        for size in (len(take), len(take) // 2, 4, 3, 2, 1) * 2:
            rig = Rig(meshes_of(name), frozenset(rng.choice((TURNS, ()))))
            channels = wiggles(rng.sample(take, size), rng)
            face, file = exported(channels, rig, take)
            again = retarget(file, match(list(file), rig, declared=(*take, *file)))
            differing = [
                target
                for target in face | again
                if largest_gap(face.get(target, ZERO), again.get(target, ZERO)) > 1e-6
            ]
            assert not differing, (list(channels), list(file))


@pytest.mark.parametrize("name", ["ready_player_me", "genesis_9"])
def test_one_to_one_channels_get_their_names_back(name):
    channels = wiggles((*VISEMES[1:], "blink_L", "blink_R"), random.Random(1))
    _, file = exported(channels, Rig(RIGS[name]), VISEMES)
    assert file.keys() == channels.keys()
    assert max(largest_gap(file[name], channels[name]) for name in file) < 1e-9


def test_mixed_channels_go_out_under_the_rigs_names():
    channels = wiggles(("aa", "kk", "O", "blink_L"), random.Random(1))
    _, file = exported(channels, Rig(RIGS["unity_chan"]), VISEMES)
    assert file.keys() == {"blendShape1.MTH_A", "O", "blink_L"}


@pytest.mark.parametrize("name", EVERY_RIG)
def test_an_unedited_character_gives_its_take_back(name):
    channels = read(LINE).channels
    bindings = match(list(channels), Rig(meshes_of(name), frozenset(TURNS)))
    recovered = recover(channels, retarget(channels, bindings), bindings)
    assert recovered.keys() == channels.keys()
    assert max(largest_gap(recovered[name], channels[name]) for name in channels) == 0


@pytest.mark.parametrize("name", EVERY_RIG)
def test_an_edit_of_the_mouth_reaches_the_take(name):
    channels = read(LINE).channels
    bindings = match(list(channels), Rig(meshes_of(name)))
    shape = bindings["aa"][0].target
    face = retarget(channels, bindings)
    face[shape] = total((face[shape], BUMP)).clamped(0, 1)
    recovered = recover(channels, face, bindings)
    assert largest_gap(retarget(recovered, bindings)[shape], face[shape]) < 0.02
    elsewhere = TIMES[(TIMES < 1) | (TIMES > 1.4)]
    for channel, curve in channels.items():
        assert recovered[channel].sample(elsewhere) == pytest.approx(curve.sample(elsewhere), abs=1e-6)


@pytest.mark.parametrize("name", EVERY_RIG)
def test_cues_live2d_and_lip_follow_a_retargeted_character(name, tmp_path):
    channels = read(LINE).channels
    bindings = match(list(channels), Rig(meshes_of(name)))
    face = retarget(channels, bindings)
    # The artist stops the mouth after one second.
    mouth = {binding.target for viseme in VISEMES[1:] for binding in bindings.get(viseme, ())}
    face |= {shape: joined([face[shape].cropped(0, 1), Curve.from_keys([[1.01, 0]])]) for shape in mouth}
    track = Track(channels=recover(channels, face, bindings))

    write(track, tmp_path / "cues.json", "rhubarb-json")
    cues = json.loads((tmp_path / "cues.json").read_text())["mouthCues"]
    assert len({cue["value"] for cue in cues if cue["start"] < 1}) >= 3
    assert {cue["value"] for cue in cues if cue["end"] > 1.1} <= {"X", "A"}

    write(track, tmp_path / "line.motion3.json", "live2d")
    curves = json.loads((tmp_path / "line.motion3.json").read_text())["Curves"]
    segments = next(curve["Segments"] for curve in curves if curve["Id"] == "ParamMouthOpenY")
    opening = Curve(np.array(segments[::3], float), np.array(segments[1::3], float))
    assert opening.cropped(0, 1).bounds[1] > 0.3
    assert opening.cropped(1.1, 4).bounds[1] < 0.05

    write(track, tmp_path / "line.lip", "lip")
    spoken = total(curve for name, curve in read(tmp_path / "line.lip").channels.items() if name in OPEN_LIP)
    assert spoken.cropped(0, 1).bounds[1] > 0.3
    assert spoken.cropped(1.1, 4).bounds[1] < 0.05


@pytest.mark.parametrize(
    ("preset", "names"),
    [("arkit", ARKIT), ("rhubarb", RHUBARB), ("preston_blair", PRESTON_BLAIR), ("vrm", VRM1[5:10])],
)
def test_visemes_are_retargeted_as_openfacefx_does(preset, names):
    theirs = openfacefx.retarget(openfacefx.read_json(str(LINE)), PRESETS[preset])
    ours, _ = onto({name: curve for name, curve in read(LINE).channels.items() if name in VISEMES}, names)
    assert ours.keys() == {channel.name for channel in theirs.channels}
    for channel in theirs.channels:
        times, values = zip(*((key.time, key.value) for key in channel.keys), strict=True)
        assert ours[channel.name].sample(times) == pytest.approx(values, abs=1e-3)


@pytest.mark.parametrize("viseme", ["PP", "FF", "TH", "aa", "I", "O", "U"])
def test_a_viseme_comes_back_from_its_arkit_shapes(viseme):
    shapes = {name: Curve.constant(gain) for name, gain in PRESETS["arkit"][viseme]}
    weights = {
        name: curve.level for name, curve in onto(dict.fromkeys(ARKIT, ZERO) | shapes, VISEMES)[0].items()
    }
    assert max(weights, key=weights.get) == viseme
    assert weights[viseme] > 0.5


def test_a_captured_jaw_opens_a_mouth_of_vowels():
    take = read(shared("takes/llf_alex_rom_3.csv"))
    times = np.arange(0, take.duration, 0.1)
    opening = take.channels["jawOpen"].sample(times) - take.channels["mouthClose"].sample(times)
    vowels = {name: curve.sample(times) for name, curve in onto(take.channels, list("AIUEO"))[0].items()}
    assert np.corrcoef(opening, vowels["A"])[0, 1] > 0.9
    assert vowels["A"][opening > 0.6].mean() > 2 * vowels["I"][opening > 0.6].mean()


def test_a_sum_is_clamped_where_it_crosses_one():
    ramp = Curve.from_keys([[0, 0], [1, 1]])
    bindings = {"a": [Binding("sum", 1, "")], "b": [Binding("sum", 1, "")], "c": [Binding("own", 2, "")]}
    face = retarget(dict.fromkeys("abc", ramp), bindings)
    assert face["sum"].keys.tolist() == [[0, 0], [0.5, 1], [1, 1]]
    assert face["own"].keys.tolist() == [[0, 0], [1, 2]]


def test_an_edit_of_a_look_shape_turns_the_gaze():
    bindings = match(["eyeYaw"], Rig({"": ["lookLeft", "lookRight"]}))
    face = {"lookLeft": ZERO, "lookRight": BUMP}
    assert recover({"eyeYaw": ZERO}, face, bindings)["eyeYaw"].sample(1.2) == pytest.approx(
        -0.3 * 35, abs=0.05
    )
