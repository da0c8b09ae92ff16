"""`openfacefx-tracks bake`, which starts real Blenders."""

import json
import os
import re
import shlex
import shutil
import subprocess

import godot_player
import numpy as np
import pytest
import unity_player
from support import COMMAND, EXAMPLES, ROOT, folder_contents, program, shared

TAKES = ("line", "line-arkit", "line-weights", "full")


def command(folder, *arguments):
    env = os.environ | {"BLENDER": program("blender")}
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=folder, env=env, capture_output=True, text=True
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


def in_blender(path, script):
    start = (program("blender"), "-b", "--factory-startup", path, "--python-exit-code", "1", "--python-expr")
    subprocess.run([*start, f"import bpy\n{script}"], check=True, capture_output=True)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """Takes, and a character that has a line and an action of its own on its face."""
    folder = tmp_path_factory.mktemp("studio")
    (folder / "takes/act1").mkdir(parents=True)
    for name in TAKES:
        shutil.copy(EXAMPLES / f"{name}.track.json", folder / "takes/act1")
    assert command(folder, "bake", EXAMPLES / "full.track.json", "--to", "blend", "--out", ".")[0] == 0
    script = f"""
block = bpy.data.shape_keys[0].key_blocks["aa"]
block.value = 1
block.keyframe_insert("value")
text = bpy.data.texts.new("run.py")
text.write("open({str(folder / "ran")!r}, 'w')")
text.use_module = True
bpy.ops.wm.save_as_mainfile(filepath={str(folder / "character.blend")!r})
"""
    in_blender(folder / "full.blend", script)
    return folder


def test_lines_do_not_leak_into_each_other_and_no_script_runs(studio):
    before = (studio / "character.blend").read_bytes()
    to = ("--to", "unity,godot,track,unity-layers,godot-layers")
    assert (
        command(studio, "bake", "takes", "--character", "character.blend", *to, "--out", "together")[0] == 0
    )
    assert command(studio, "bake", "takes", *to, "--out", "apart", "--jobs", len(TAKES))[0] == 0
    assert command(studio, "bake", "takes/*/line.track.json", *to, "--out", "alone")[0] == 0
    together, apart = folder_contents(studio / "together"), folder_contents(studio / "apart")
    assert [name for name in apart if apart[name] != together[name]] == []
    assert folder_contents(studio / "alone").items() <= together.items()
    assert (studio / "character.blend").read_bytes() == before and not (studio / "ran").exists()


def test_an_action_on_the_rigs_face_properties_is_set_aside(studio, tmp_path):
    script = f"""
rig = bpy.data.objects["FaceRig"]
rig["open"] = 0.9
rig.keyframe_insert('["open"]')
driver = bpy.data.shape_keys[0].key_blocks["aa"].driver_add("value").driver
target = driver.variables.new().targets[0]
driver.expression, target.id, target.data_path = "var", rig, '["open"]'
bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / "rig.blend")!r})
"""
    in_blender(studio / "full.blend", script)
    (tmp_path / "a.csv").write_text("time,channel,value\n0,aa,0\n1,aa,0.5\n")
    assert (
        command(tmp_path, "bake", "a.csv", "--character", "rig.blend", "--to", "unity", "--out", ".")[0] == 0
    )
    keys = unity_player.curves(tmp_path / "a.anim")["Face", "aa"]
    assert unity_player.evaluate(keys, np.array([0, 0.5, 1])) == pytest.approx([0, 25, 50], abs=0.2)


def test_the_batch_page_works_as_written(studio):
    page = (ROOT / "docs/batch.md").read_text("utf-8")
    lines = re.findall(r"^openfacefx-tracks (.*)", page.replace("\\\n", ""), re.MULTILINE)
    printed = [command(studio, *shlex.split(line)) for line in lines]
    assert [status for status, _ in printed] == [0] * len(lines), printed
    assert "0 takes written to game/lines, 4 unchanged" in "".join(text for _, text in printed)
    assert len(json.loads((studio / "report.json").read_text())["takes"]) == 4
    times = np.arange(0.01, 3, 0.037)
    played = godot_player.play(
        studio / "game/lines/cast.library.tscn", model=studio / "game/line.glb", clip="act1_line", times=times
    )
    for channel in json.loads((EXAMPLES / "line.track.json").read_text())["channels"][:10]:
        expected = np.interp(times, *np.array(channel["keys"]).T)
        assert next(iter(played["shapes"].values()))[channel["name"]] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.blend", None, "No such file"),
        ("bad.blend", b"junk", "cannot open"),
        ("bad.glb", b"glTF" + bytes(30), "cannot open"),
        ("bad.fbx", b"junk", "cannot open"),
        ("bad.obj", b"v 0 0 0", "a character is a .blend"),
        ("empty.gltf", b'{"asset": {"version": "2.0"}}', "shape keys"),
    ],
)
def test_a_bad_character_gets_one_message(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    status, printed = command(
        tmp_path, "bake", EXAMPLES, "--character", name, "--to", "unity", "--out", "out"
    )
    assert (status, printed.count("error:"), name in printed, cause in printed) == (1, 1, True, True), printed
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "rig", ["rocketbox_Female_Adult_01_facial.fbx", "gene_mmd_split.glb", "godotllf_duck.glb"]
)
def test_real_takes_bake_on_real_rigs(tmp_path, rig):
    takes = shared("takes") / ("[!v]*" if "duck" in rig else "")  # the duck cannot blink or smile
    inputs = (takes, "--character", shared(f"rigs/{rig}"))
    status, printed = command(tmp_path, "bake", *inputs, "--to", "unity", "--out", "out")
    assert status == 0, printed
    clips = list((tmp_path / "out").rglob("*.anim"))
    assert clips
    for clip in clips:
        assert max(np.ptp(keys[:, 1]) for keys in unity_player.curves(clip).values()) > 20
