"""Godot clips, judged by Godot itself. `play` fails on any engine error or warning."""

import json
from dataclasses import replace

import numpy as np
import pytest
import support
from godot.character import (
    AWKWARD,
    character,
    curve,
    dense_speech,
    expected,
    export,
    gather,
    meshes,
    posed_model,
)
from godot_player import play, run
from openfacefx_tracks import core
from openfacefx_tracks.core import Curve, Event, Track
from openfacefx_tracks.core.channels import ANGLES, VISEMES
from openfacefx_tracks.core.model import Model, Node, Rotation, Shape

RISE = curve((0, 0), (1, 1))
LINE = Track(channels={"aa": RISE})


def played(track, folder, times=None, **options):
    core.write(track, folder / "line.tres", **{"naming": "own"} | options)
    return play(folder / "line.tres", times=times)


def around_keys(times):
    """The moments at which Godot's search for a key goes wrong, and some on either side."""
    return np.unique(np.outer(times, 1 + np.array([-2e-5, -0.99e-5, -0.5e-5, 0, 0.5e-5, 2e-5])))


def turned(quaternion, vector):
    axis, w = np.array(quaternion[:3]), quaternion[3]
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + w * np.array(vector))


@pytest.mark.parametrize("name", ["full", "line-arkit", "line-flat", "line-weights"])
def test_real_takes_play_as_the_mix(name, tmp_path):
    track = core.read(support.EXAMPLES / f"{name}.track.json")
    keys = np.unique(np.concatenate([each.times for each in track.channels.values()]))
    result = played(track, tmp_path, around_keys(keys))
    for channel, values in expected(track, result["times"]).items():
        if channel not in ANGLES:
            assert result["tracks"][f"Head:{channel}"] == pytest.approx(values, abs=2e-3), channel
    assert result["length"] == pytest.approx(track.duration)
    assert [name for _, name, _ in result["events"]] == [event.name for event in track.fired_events]


def test_an_hour_does_not_drift(tmp_path):
    speech = dense_speech(3600)
    track = Track(channels={"aa": speech, "smile": curve((0, 0), (3600, 1))})
    times = np.union1d(around_keys(speech.times[::200]), np.arange(0, 3600, 7.0))
    result = played(track, tmp_path, times, include_all_visemes=False)
    for channel, values in expected(track, times).items():
        assert result["tracks"][f"Head:{channel}"] == pytest.approx(values, abs=1e-3)


def test_editable_keys_stay_plain_and_say_how_far_they_drift(tmp_path):
    track = Track(channels={"aa": dense_speech(120)})
    report = core.write(track, tmp_path / "line.tres", editable_keys=True)
    assert "compress" not in (tmp_path / "line.tres").read_text()
    times = around_keys(track.channels["aa"].times[-300:])
    shown = play(tmp_path / "line.tres", times=times)["tracks"]["Head:viseme_aa"]
    stated = float(report.notes[0].partition("up to ")[2].split()[0])
    assert stated / 2 < np.abs(shown - expected(track, times)["aa"]).max() < stated * 1.2


@pytest.mark.parametrize("start", [0, 30, 1800])
def test_steps_hold_and_switch_on_their_frame(start, tmp_path):
    frames = start + np.arange(49) / 24
    values = np.arange(49) % 3 / 2
    steps = Curve(frames[::2].repeat(2)[1:], values[::2].repeat(2)[:-1])
    times = np.union1d(frames, frames[1:] - 0.004)
    result = played(Track(channels={"aa": steps, "O": curve((start + 3, 0))}), tmp_path, times)
    assert result["tracks"]["Head:aa"] == pytest.approx(np.interp(times, steps.times, steps.values), abs=1e-3)


def test_odd_curves(tmp_path):
    channels = {
        "early": curve((-1, 0), (1, 1)),
        "late": curve((1, 0.5), (1.5, 0)),
        "beyond": curve((0, -3), (2, 20)),
        "whole": curve((0, 0), (2, 1)),
        "step_at_0": curve((0, 1), (0, 0.25), (2, 0.5)),
        "single": curve((1, 0.7)),
    }
    track = Track(channels=channels)
    result = played(replace(track, channels=channels | {"empty": curve()}), tmp_path)
    for name, values in (expected(track, result["times"]) | {"empty": 0}).items():
        assert result["tracks"][f"Head:{name}"] == pytest.approx(values, abs=1e-3), name


@pytest.mark.parametrize("steep", [False, True])
def test_loop(steep, tmp_path):
    keys = curve((0.5, 0.2), (20, 0), (20.02, 1 if steep else 0), (22, 0.8))
    track = Track(channels={"aa": keys, "O": curve((0, 0), (24, 1))}, events=[Event(1, "marker", "m")])
    times = np.arange(0.1, 50, 0.37)
    result = played(track, tmp_path, times, loop=True)
    assert result["tracks"]["Head:aa"] == pytest.approx(expected(track, times % 24)["aa"], abs=1e-3)
    assert len(result["events"]) == 3


def test_names_and_rest_keys(tmp_path):
    result = played(LINE, tmp_path, naming="oculus", names={"PP": "shut"}, node="Rig/My.Face")
    names = {"shut", *(f"viseme_{name}" for name in VISEMES if name != "PP")}
    assert set(result["tracks"]) == {f"Rig/My_Face:{name}" for name in names}
    assert [path for path, values in result["tracks"].items() if values.any()] == ["Rig/My_Face:viseme_aa"]
    assert list(played(LINE, tmp_path, naming="vrchat", include_all_visemes=False)["tracks"]) == [
        "Head:vrc.v_aa"
    ]


def test_an_arkit_take_asks_for_no_viseme_shapes(tmp_path):
    track = Track(channels={"jawOpen": RISE}, viseme_set=["jawOpen", "tongueOut", "headYaw", "smile"])
    assert set(played(track, tmp_path)["tracks"]) == {"Head:jawOpen", "Head:tongueOut"}


def test_awkward_text_stays_text(tmp_path):
    payload = {
        name: [name, 1, 1.0, -2.5e-7, 1e30, True, None, {}] for name in (*AWKWARD, "\x01\x7f\x85\u2028")
    }
    events = [Event(0.5, "custom", name, payload=payload) for name in (*AWKWARD, '}, {"args": ', "")]
    events.append(Event(0.75, "custom", "big", payload={"id": 10**20, "text": "1" * 30}))
    track = Track(channels=dict.fromkeys(AWKWARD, RISE), events=events)
    result = played(track, tmp_path, node="顔 #1 [x]", include_all_visemes=False)
    assert set(result["tracks"]) == {"顔 #1 [x]:" + name.replace(":", "_") for name in AWKWARD}
    assert [row[1:] for row in result["events"]] == [[event.name, event.payload] for event in events]


def test_no_event_is_merged_or_cut_off(tmp_path):
    moments = [-1, 0, 0, 0.5, 0.5, 0.500001, 1, 3000, 3000.01, 3000.02, 3000.2]
    events = [Event(time, "marker", str(index)) for index, time in enumerate(moments)]
    events.append(Event(3000.2, "gesture", "nod", 0.5, {"side": "L"}))
    times = [0, 0.4, 0.6, 1.1, 2999.9, 3000.1, 3000.3]
    result = played(replace(LINE, events=events), tmp_path, times)
    assert sorted((name, time) for time, name, _ in result["events"]) == sorted(
        (event.name, next(time for time in times if time >= event.t)) for event in events
    )
    assert result["events"][-1][2] == {"duration": 0.5, "side": "L"}


def test_event_options(tmp_path):
    track = replace(LINE, events=[Event(0.5, "marker", "m")])
    assert [name for _, name, _ in played(track, tmp_path, event_node=".")["events"]] == ["m"]
    assert not played(track, tmp_path, events=False)["events"]
    assert not played(track, tmp_path, event_method="other")["events"]


@pytest.mark.parametrize(
    ("format_id", "resource"), [("godot", "line.tres"), ("godot-layers", "line.layers.tscn")]
)
def test_a_player_that_builds_its_scene_from_the_paths_hears_the_events(format_id, resource, tmp_path):
    script = support.shared("tools/godot_play.gd")
    export(format_id, replace(LINE, events=[Event(0.5, "marker", "m")]), tmp_path)
    (tmp_path / "project.godot").touch()
    run(tmp_path, "--script", script, "--", tmp_path / resource, tmp_path / "out.json")
    result = json.loads((tmp_path / "out.json").read_text())
    assert result["tracks"]["Head:viseme_aa"][30] == pytest.approx(0.5, abs=1e-3)
    assert [name for _, name, _ in result["events"]] == ["m"]


def test_angles_without_a_character_are_reported(tmp_path):
    track = Track(channels={"aa": RISE, "headYaw": RISE})
    assert core.write(track, tmp_path / "a.tres").left_out == ["headYaw"]
    with pytest.raises(core.TrackError, match=r"nothing would move.*headYaw"):
        core.write(Track(channels={"headYaw": RISE}), tmp_path / "b.tres")


def test_a_clip_fits_the_imported_character_which_needs_no_script(tmp_path):
    made = character()
    channels, shapes = {}, {}
    for index, mesh in enumerate(meshes()):
        for name in made.shapes[1:]:
            channels[mesh.name + name] = curve((0, 0), (1, (index + 1) / 20))
            shapes[mesh.name + name] = [Shape(mesh, name)]
    model = replace(
        posed_model([], rest_values={Shape(mesh, "aa"): 0.25 for mesh in meshes()}), shapes=shapes
    )
    track = Track(channels=channels, events=[Event(0.5, "marker", "m")])
    written = export("godot", track, tmp_path, model=model)
    result = play(written.path, model=made.glb, times=[0, 1], listen=False)

    assert written.left_out == ["Guide-noimp" + name for name in made.shapes[1:]]
    ends = sorted([each[-1] for each in mesh.values()] for mesh in result["shapes"].values())
    levels = [(index + 1) / 20 for index, mesh in enumerate(meshes()) if mesh.name != "Guide-noimp"]
    assert np.array(ends) == pytest.approx(np.array([[0.25, *[level] * 4] for level in levels]), abs=1e-3)

    in_godot = {"mixamorig_Neck": "mixamorig:Neck", "Head_2": "Head", "eye.L": "eye.L"}
    assert set(result["bones"]) == set(in_godot) and set(result["objects"]) == {"Eye_R", "Hat", "Loose"}
    for moment, rows in enumerate((made.rest, made.posed)):
        axes = {row["key"]: np.array(row["axes"])[:, [0, 2, 1]] * [1, 1, -1] for row in rows}
        for name, values in result["bones"].items():
            shown = turned(values[moment], np.eye(3))
            assert shown == pytest.approx(axes[f"True{in_godot[name]}"], abs=1e-3), name
        for name, values in result["objects"].items():
            x, y, z = axes["False" + name.replace("_", ".")]
            assert turned(values[moment], np.eye(3)) == pytest.approx(np.array([x, z, -y]), abs=1e-3), name


@pytest.mark.parametrize("seconds", [4, 1200])
def test_rotation_follows_within_a_tenth_of_a_degree(seconds, tmp_path):
    rig = Node("Rig", "armature")
    neck = Node("Neck", "bone", rig)
    head = Node("Head", "bone", neck)
    times = np.arange(0, seconds, 0.25)
    angles = np.random.default_rng(2).uniform(-0.8, 0.8, len(times))
    axis = np.array([2, 3, -6]) / 7
    rows = np.column_stack((np.cos(angles / 2), np.outer(np.sin(angles / 2), axis)))
    rows[::3] *= -1
    model = Model([rig, neck, head], {}, rotations=[Rotation(head, np.eye(4)[0], times, rows)])
    at = np.union1d(around_keys(times[-12:]), np.linspace(0, times[-1], 300))
    result = play(export("godot", Track(), tmp_path, model=model).path, times=at)
    half = np.interp(at, times, angles) / 2
    wanted = np.column_stack((np.outer(np.sin(half), axis), np.cos(half)))
    shown = result["tracks"]["Rig/Skeleton3D:Head"]
    gaps = np.minimum(np.linalg.norm(shown - wanted, axis=1), np.linalg.norm(shown + wanted, axis=1))
    assert np.degrees(2 * gaps.max()) < 0.1


def test_paths_can_be_overridden(tmp_path):
    rig = Node("Rig", "armature")
    bone, face, teeth = (
        Node("Neck", "bone", rig),
        Node("Face", "mesh", rig, rig),
        Node("Teeth", "mesh", rig, rig),
    )
    turn = Rotation(bone, np.eye(4)[0], np.zeros(1), np.eye(4)[:1])
    model = Model([rig, bone, face, teeth], {"aa": [Shape(face, "aa"), Shape(teeth, "aa")]}, rotations=[turn])

    def paths(**options):
        return set(play(export("godot", LINE, tmp_path, model=model, **options).path)["tracks"])

    assert paths(paths={"Rig": "A/B", "Teeth": "T"}) == {
        "A/B/Skeleton3D/Face:aa",
        "T:aa",
        "A/B/Skeleton3D:Neck",
    }
    assert paths(node="Mine", rotation_tracks=False, names={"aa": "open"}) == {"Mine:open"}
    with pytest.raises(core.OptionError, match="has no Fase; it has Rig, Face, Teeth"):
        paths(paths={"Fase": "x"})


def test_a_library_holds_every_line_and_can_move(tmp_path):
    names = ["act1/hello", "act1_hello", "RESET", 'b, [c]: "é"', *map(str, range(200))]
    lines = {name: Track(channels={"aa": curve((0, 0), (1, index / 10))}) for index, name in enumerate(names)}
    gather("godot", lines, tmp_path / "before")
    scene = (tmp_path / "before").rename(tmp_path / "after") / "cast.library.tscn"
    for index, clip in enumerate(["act1_hello", "act1_hello_2", "RESET_2", 'b_ _c]_ "é"', "0"]):
        assert play(scene, clip=clip, times=[1])["tracks"]["Head:viseme_aa"] == pytest.approx([index / 10])
