"""Animator controllers: their structure, their GUIDs, and what Unity's additive rule makes of them."""

import re
from dataclasses import replace

import numpy as np
import pytest
import support
from godot.character import AWKWARD, curve, expected, export, gather, shared_smile
from openfacefx_tracks import core
from openfacefx_tracks.core import Event, Layer, Track
from openfacefx_tracks.core.channels import ANGLES
from unity_player import curves, documents, evaluate, layout

PLAIN = Track(channels={"O": curve((0, 0), (1, 1))})


def guids(folder):
    found = [
        (re.search(r"guid: (\w+)", meta.read_text())[1], meta.with_suffix(""))
        for meta in folder.rglob("*.meta")
    ]
    assert len(dict(found)) == len(found) and all(asset.exists() for _, asset in found)
    return dict(found)


def layers(controller):
    """Each layer's fields, with its states by name and its default state, by following the references."""
    objects = {number: fields for number, (_, fields) in documents(controller).items()}
    for layer in objects[9100000]["m_AnimatorLayers"]:
        machine = objects[int(layer["m_StateMachine"]["fileID"])]
        states = [objects[int(child["m_State"]["fileID"])] for child in machine["m_ChildStates"]]
        default = objects[int(machine["m_DefaultState"]["fileID"])]
        yield {**layer, "states": {state["m_Name"]: state for state in states}, "default": default}


def play(controller, times, weights=(), state=None):
    """An additive layer adds its clip less the reference pose, which is by default the clip's first frame."""
    assets, shown = guids(controller.parent), {}
    for index, layer in enumerate(layers(controller)):
        assert int(layer["m_BlendingMode"]) == (index > 0)
        if guid := (layer["states"][state] if state else layer["default"])["m_Motion"].get("guid"):
            settings = documents(assets[guid])[7400000][1]["m_AnimationClipSettings"]
            has_pose = int(settings["m_HasAdditiveReferencePose"])
            pose = curves(assets[settings["m_AdditiveReferencePoseClip"]["guid"] if has_pose else guid])
            weight = dict(weights).get(layer["m_Name"], float(layer["m_DefaultWeight"]))
            for target, keys in curves(assets[guid]).items():
                values = evaluate(keys, times)
                shown[target] = (
                    shown[target] + weight * (values - evaluate(pose[target], 0)) if index else values
                )
    return {shape: values / 100 for (_, shape), values in shown.items()}


def assert_plays(track, controller, weights=(), state=None):
    times = np.linspace(0, 7, 500)
    shown = play(controller, times, weights, state)
    for name, values in expected(track, times, weights).items():
        if name not in ANGLES:
            assert shown[name] == pytest.approx(values, abs=1e-3), name


@pytest.mark.parametrize("weights", [{}, {"emotion": 0}, {"speech": 0, "emotion": 0.5}])
@pytest.mark.parametrize("real", [True, False])
def test_layers_add_up_and_a_held_smile_stays(real, weights, tmp_path):
    track = core.read(support.EXAMPLES / "line-weights.track.json") if real else shared_smile()
    assert_plays(track, export("unity-layers", track, tmp_path, naming="own").path, weights)


def test_the_structure_is_the_editors(tmp_path):
    def shapes(path):
        lists = ("m_AnimatorParameters", "m_Transitions")  # the sample has some, and ours none
        return {
            (kind, layout({name: None if name in lists else value for name, value in fields.items()}))
            for kind, fields in documents(path).values()
        }

    sample = support.shared("samples/unity/additive.controller")
    path = export("unity-layers", shared_smile(), tmp_path).path
    assert shapes(path) <= shapes(sample) and len(shapes(path)) == 3
    assert [layer["m_DefaultWeight"] for layer in layers(path)][:2] == [
        each["m_DefaultWeight"] for each in layers(sample)
    ]
    for meta, number in (
        (tmp_path / "line.controller.meta", 9100000),
        (tmp_path / "line.layers/base.anim.meta", 7400000),
    ):
        theirs = sample.with_name("additive.controller.meta").read_text()
        pattern = re.sub(r"ID: \d+", f"ID: {number}", re.sub(r"guid: \w+", "guid: [0-9a-f]{32}", theirs))
        assert re.fullmatch(pattern, meta.read_text())


def test_clips_are_equally_long_and_events_fire_once(tmp_path):
    export("unity-layers", replace(shared_smile(), events=[Event(2, "gesture", "nod", 1)]), tmp_path)
    paths = sorted(tmp_path.rglob("*.anim"))
    assert [len(documents(path)[7400000][1]["m_Events"]) for path in paths] == [2, 0, 0]
    assert [max(keys[-1, 0] for keys in curves(path).values()) for path in paths] == [3, 3, 3]


def test_any_layer_name_works_and_stays_in_its_folder(tmp_path):
    names = (*AWKWARD, "base", "Base Layer", "../up", "con", "", "Same", "same", "字" * 200)
    track = Track(
        layers=[Layer(name, {"aa": curve((0, 0), (1, 0.01 * n))}) for n, name in enumerate(names, 1)]
    )
    written = export("unity-layers", track, tmp_path, naming="own")
    assert_plays(track, written.path, {"Line: 1": 0})
    assert len({path.name.lower() for path in tmp_path.glob("line.layers/*.anim")}) == len(names) + 1


def test_output_is_the_same_wherever_it_is_written(tmp_path):
    def contents(folder):
        for format_id in ("unity", "unity-layers"):
            gather(format_id, {"a/hello": shared_smile(), "b/hello": shared_smile()}, folder)
        assert guids(folder)
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}

    assert contents(tmp_path / "one") == contents(tmp_path / "two") == contents(tmp_path / "one")


def test_exports_of_one_name_into_one_project_get_their_own_guids(tmp_path):
    for folder in ("Assets/Ann", "Assets/Bob"):
        core.write(shared_smile(), tmp_path / folder / "hello.controller")
    assert len(guids(tmp_path)) == 10


def test_export_keeps_the_guids_that_unity_gave(tmp_path):
    written = export("unity-layers", shared_smile(), tmp_path, naming="own")
    metas = {
        meta: f"fileFormatVersion: 2\r\nguid: {index:a>32}\r\nlabels:\r\n- mine\r\n".encode()
        for index, meta in enumerate(tmp_path.rglob("*.meta"))
    }
    for meta, data in metas.items():
        meta.write_bytes(data)
    export("unity-layers", shared_smile(), tmp_path, naming="own")
    assert {meta: meta.read_bytes() for meta in metas} == metas
    assert_plays(shared_smile(), written.path)


@pytest.mark.parametrize("format_id", ["unity", "unity-layers"])
def test_a_library_has_a_state_for_each_line(format_id, tmp_path):
    lines = {"plain": PLAIN, "act.1/smile": shared_smile(), "Idle": PLAIN}
    (tmp_path / "plain.anim").touch()
    (tmp_path / "plain.anim.meta").write_text(f"guid: {'c' * 32}\n")
    (controller,) = (
        path for path in gather(format_id, lines, tmp_path, naming="own") if path.suffix == ".controller"
    )
    assert play(controller, [0]) == {} and "c" * 32 in guids(tmp_path)
    for state, track in zip(("plain", "act_1_smile", "Idle_2"), lines.values(), strict=True):
        assert_plays(track, controller, state=state)
