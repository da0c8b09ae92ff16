"""Layers in Godot's AnimationTree, and the steps of docs/godot.md."""

import json
import re
import shutil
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
    posed_model,
    shared_smile,
)
from godot_player import SCRIPTS, import_project, play, run
from openfacefx_tracks import core
from openfacefx_tracks.core import Event, Layer, Track
from openfacefx_tracks.core.channels import ANGLES
from openfacefx_tracks.core.model import Model, Node, Rotation
from openfacefx_tracks.core.quaternions import about, multiply


def assert_plays(track, scene, weights=None, **how):
    result = play(scene, parameters=weights, **how)
    for name, values in expected(track, result["times"], weights or {}).items():
        if name not in ANGLES:
            assert result["tracks"][f"Head:{name}"] == pytest.approx(values, abs=2e-3), name
    return result


def scene_of(track, folder, **options):
    return export("godot-layers", track, folder, naming="own", **options).path.with_suffix(".tscn")


@pytest.mark.parametrize("weights", [{}, {"emotion": 0}, {"speech": 0, "emotion": 0.5}])
@pytest.mark.parametrize("real", [True, False])
def test_the_tree_plays_the_mix_at_any_weights(real, weights, tmp_path):
    track = core.read(support.EXAMPLES / "line-weights.track.json") if real else shared_smile()
    result = assert_plays(track, scene_of(track, tmp_path), weights, fps=60)
    assert [name for _, name, _ in result["events"]] == [event.name for event in track.fired_events]


def test_a_flat_take_is_split(tmp_path):
    track = Track(channels={"aa": curve((0, 0), (1, 1)), "smile": curve((0, 0.5))})
    result = play(scene_of(track, tmp_path), parameters={"emotion": 0}, times=[0.5])
    assert (*result["tracks"]["Head:aa"], *result["tracks"]["Head:smile"]) == pytest.approx(
        (0.5, 0), abs=1e-4
    )


def test_long_layers_do_not_drift(tmp_path):
    speech = dense_speech(1200)
    track = Track(layers=[Layer("a", {"aa": speech}), Layer("b", {"aa": speech.retimed(-1, 1200)})])
    assert_plays(track, scene_of(track, tmp_path), times=speech.times[::50] * (1 - 0.99e-5))


def test_layers_loop_together(tmp_path):
    track, times = shared_smile(), np.arange(0.05, 5, 0.3)
    result = play(scene_of(track, tmp_path, loop=True), times=times)
    assert result["tracks"]["Head:smile"] == pytest.approx(expected(track, times % 2)["smile"], abs=1e-3)


def test_any_layer_name_works(tmp_path):
    names = (*AWKWARD, "base", "output", "seek", "RESET", "a.b/c", "", "same", "same", "0", "start", " x ")
    layers = [Layer(name, {"aa": curve((0, 0), (1, 0.01 * index))}) for index, name in enumerate(names, 1)]
    track = Track(layers=layers)
    assert_plays(track, scene_of(track, tmp_path), {"笑顔 é😀": 0, "back\\slash": 0.5})


def test_the_library_cannot_take_the_scenes_name(tmp_path):
    with pytest.raises(core.TrackError, match=r"ends in \.layers\.tres"):
        core.write(shared_smile(), tmp_path / "line.tscn", "godot-layers")


@pytest.mark.parametrize("library", [False, True])
def test_turns_add_on_top_of_the_rest_pose(library, tmp_path):
    rig = Node("Rig", "armature")
    neck = Node("Neck", "bone", rig)
    head, rest, times = Node("Head", "bone", neck), about((0, 1, 0), 70), np.array([0.0, 2.0])

    def turn(rows):
        return Rotation(head, rest, times, multiply(rest, rows))

    nod, shake = about((1, 0, 0), [0, 30]), about((0, 0, 1), [10, -40])
    model = Model([rig, neck, head], {}, {}, [turn(multiply(nod, shake))], [[turn(nod)], [turn(shake)]])
    scene, *_ = gather("godot-layers", {"line": shared_smile()}, tmp_path, model)
    how = {"resource": scene, "clip": "line"} if library else {"resource": tmp_path / "line.layers.tscn"}
    for speech, emotion in ((1, 1), (0, 1), (1, 0)):
        result = play(**how, parameters={"speech": speech, "emotion": emotion}, times=[1])
        wanted = multiply(multiply(rest, about((1, 0, 0), 15 * speech)), about((0, 0, 1), -15 * emotion))
        assert result["tracks"]["Rig/Skeleton3D:Head"][0] == pytest.approx(np.roll(wanted, -1), abs=4e-4)


def test_layers_turn_the_imported_character_as_the_mix_does(tmp_path):
    model = posed_model(["aa", "smile"])
    held = [replace(each, quaternions=each.quaternions[[0, 0]]) for each in model.rotations]
    model = replace(model, layer_rotations=[held, model.rotations])
    scene, *_ = gather("godot-layers", {"line": shared_smile()}, tmp_path, model)
    how = {"model": character().glb, "times": [0, 0.3, 1], "listen": False}
    layered = play(scene, clip="line", **how)["tracks"]
    mixed = play(export("godot", shared_smile(), tmp_path, model=model).path, **how)["tracks"]
    assert layered.keys() == mixed.keys()
    for path, values in mixed.items():
        sign = np.sign((layered[path] * values).sum(axis=1, keepdims=True)) if values.ndim == 2 else 1
        assert layered[path] * sign == pytest.approx(values, abs=8e-4), path


def test_lines_of_a_library_do_not_leak_into_each_other(tmp_path):
    plain = Track(channels={"O": curve((0, 0), (1, 1))}, events=[Event(0, "marker", "first")])
    lines = {"act1/smile": shared_smile(), "plain": plain} | {str(index): plain for index in range(50)}
    scene, *_ = gather("godot-layers", lines, tmp_path, naming="own")
    assert not assert_plays(shared_smile(), scene, {"speech": 0}, clip="act1_smile")["events"]
    result = assert_plays(plain, scene, clip="plain")
    assert not result["tracks"]["Head:smile"].any()
    assert [name for _, name, _ in result["events"]] == ["first"]


def test_the_steps_of_the_manual(tmp_path):
    """In a project that the editor has imported, with the manual's scripts and Godot's own frames."""
    shutil.copy(character().glb, tmp_path / "character.glb")
    events = [Event(0, "marker", "start"), Event(1, "emphasis", "beat"), Event(2, "marker", "end")]
    lines = {
        "act1/hello": replace(shared_smile(), events=events),
        "bye": Track(channels={"aa": curve((0, 0.5))}),
    }
    for format_id in ("godot", "godot-layers"):
        gather(format_id, lines, tmp_path / "lines", posed_model(["aa", "smile"]))
    scripts = re.findall(r"```gdscript\n(.*?)```", (support.ROOT / "docs/godot.md").read_text(), re.DOTALL)
    children = {
        "one": 'type="AnimationPlayer"',
        "many": 'instance=ExtResource("library")',
        "layers": 'instance=ExtResource("layers-library")',
    }
    for (name, child), node, script in zip(
        children.items(), ("FacePlayer", "FacePlayer", "FaceLayers"), scripts, strict=True
    ):
        (tmp_path / f"{name}.gd").write_text(script)
        (tmp_path / f"{name}.tscn").write_text(
            '[gd_scene format=3]\n[ext_resource type="PackedScene" path="character.glb" id="model"]\n'
            '[ext_resource type="PackedScene" path="lines/cast.library.tscn" id="library"]\n'
            '[ext_resource type="PackedScene" path="lines/cast.layers-library.tscn" id="layers-library"]\n'
            f'[ext_resource type="Script" path="{name}.gd" id="script"]\n'
            '[node name="Character" instance=ExtResource("model")]\nscript = ExtResource("script")\n'
            f'[node name="{node}" parent="." {child}]\n'
        )
    import_project(tmp_path)
    printed = run(tmp_path, "--fixed-fps", "60", "--script", SCRIPTS / "manual.gd").splitlines()
    result = json.loads(printed[-1])

    times = np.arange(150) / 60
    for name, weights in (("one", {}), ("many", {}), ("layers", {"emotion": 0.5})):
        wanted = expected(shared_smile(), times, weights)
        for shape in ("aa", "smile"):
            # The first frame of a line shows either its start or the frame after.
            shown = np.array(result[name][shape])
            assert min(np.abs(shown[:149] - wanted[shape][lag:][:149]).max() for lag in (0, 1)) < 2e-3, name
    assert result["other"]["aa"] == pytest.approx([0.5] * 150) and not any(result["other"]["smile"])
    assert result["again"] == result["layers"]
    heard = [line.split()[0] for line in printed if line.startswith(("start", "beat", "end"))]
    assert heard == ["start", "beat", "end"] * 3
