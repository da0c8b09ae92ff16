"""The commands that need no Blender, and the batch rules that `bake` shares with `convert`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from openfacefx_tracks.core.cli import main
from openfacefx_tracks.core.formats import FORMATS
from support import COMMAND, EXAMPLES, folder_contents

LINE = EXAMPLES / "line.track.json"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with three takes, and gives its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    for name in ("a.track.json", "act 1/b.JSON", "act 1/場面/c.offxtrack"):
        (tmp_path / "takes" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(LINE, tmp_path / "takes" / name)
    (tmp_path / "takes/a.wav").touch()

    def run(line, *more):
        status = main([*line.split(), *more])
        return status, "".join(capsys.readouterr())

    return run


def statuses():
    return [row["status"] for row in json.loads(Path("report.json").read_text())["takes"]]


def test_a_folder_tree_is_mirrored(run):
    assert run("convert takes --to csv,moho --out out")[0] == 0
    stems = ("a", "act 1/b", "act 1/場面/c")
    assert set(folder_contents("out")) == {stem + suffix for stem in stems for suffix in (".csv", ".dat")}


def test_linked_folders_and_an_output_folder_among_the_takes_are_searched(run):
    Path("takes/again").symlink_to(Path("takes").resolve())
    Path("takes/act 1").rename("elsewhere")
    Path("takes/act 1").symlink_to(Path("elsewhere").resolve())
    assert "3 takes written" in run("convert takes --to godot --out", "takes/act 1")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes and names that are not text")
def test_odd_files_get_a_message(run):
    os.mkfifo("pipe")
    for out in ("pipe", "."):
        status, printed = run("export-layers takes/a.track.json -o", out)
        assert (status, "not a file" in printed) == (1, True)
    shutil.copy(LINE, os.fsdecode(b"takes/caf\xe9.json"))
    assert (
        "3 takes written to out, 1 failed" in run("convert takes --to godot-layers --out out --library a")[1]
    )


def test_a_pattern_is_mirrored_from_its_first_wildcard(run):
    assert run("convert takes/**/*.offxtrack takes/a.track.json --to csv --out out")[0] == 0
    assert set(folder_contents("out")) == {"a.csv", "act 1/場面/c.csv"}


def test_a_bad_file_is_named_and_the_rest_go_on(run):
    Path("takes/broken.json").write_text('{"format": ')
    status, printed = run("convert takes missing.json --to unity --out out --report report.json")
    assert status == 1
    assert "broken.json: line 1, column 12" in printed and "missing.json: No such file" in printed
    assert "3 takes written to out, 2 failed" in printed
    rows = json.loads(Path("report.json").read_text())["takes"]
    assert statuses() == ["written", "written", "written", "failed", "failed"]
    assert (rows[0]["outputs"], rows[0]["error"]) == ([str(Path("out/a.anim"))], None)
    assert rows[0]["unmatched"] == ["headPitch", "headYaw", "headRoll"]
    assert (rows[3]["outputs"], "not valid JSON" in rows[3]["error"]) == ([], True)


def test_a_take_gets_all_its_files_or_none(run):
    status, printed = run("convert --to csv,moho --out out", str(EXAMPLES / "line-arkit.track.json"))
    assert (status, "line-arkit.track.json" in printed, Path("out").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("convert takes --to nope --out out", "cannot write 'nope'"),
        ("convert takes --to glb --out out", "use bake"),
        ("convert takes --out out", "--to"),
        ("convert takes --to csv --out out --loop", "--loop is an option of"),
        ("convert takes --to moho --out out --fps 0", "fps is from"),
        ("convert takes --to moho --out out --set unity.loop=yes", "--set takes"),
        ("convert takes --to moho --out out --set moho.nope=1", "unknown option nope"),
        ("convert takes --to csv --out out --jobs 0", "--jobs"),
        ("convert takes --to csv --out out --library all", "a library needs"),
        ("convert takes --to godot --out out --library ../all", "plain file name"),
        ("convert takes/*.nope --to csv --out out", "no takes there"),
        ("convert takes --to track --out takes", "would overwrite an input"),
        ("convert takes --to csv --out out --report takes/a.track.json", "not a report"),
        ("convert takes --to csv --out out --report takes", "a .json file"),
        ("convert takes --to lip --out out --game fallout4", "Fallout 4 cannot"),
        ("convert takes --to live2d --out out --model3 nope.json", "No such file"),
        ("convert takes --to csv --out=", "path is empty"),
        ("convert takes --to fuz --out . --audio a.fuz", "would overwrite an input"),
        ("convert takes a,b.json a.b.json --to godot --out out --library all", "one name in the library"),
        ("convert takes other/A.json --to csv --out out", "would both be written"),
        ("export-layers takes/a.track.json -o takes/../takes/a.track.json", "overwrite"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(run, line, cause):
    Path("a.fuz").touch()
    before = folder_contents(".")
    status, printed = run(line)
    assert (status, cause in printed) == (2, True), printed
    assert folder_contents(".") == before


def test_an_option_goes_to_every_format_that_has_it_unless_set_for_one(run):
    run("convert takes/a.track.json --to live2d,papagayo,godot --out out --fps 30 --loop --set live2d.fps=50")
    meta = json.loads(Path("out/a.motion3.json").read_text())["Meta"]
    assert (meta["Fps"], meta["Loop"]) == (50, True)
    assert Path("out/a.pgo").read_text().splitlines()[2] == "30"
    assert "loop_mode = 1" in Path("out/a.tres").read_text()


def test_modified_only_follows_the_take_the_mapping_the_options_and_the_outputs(run):
    def again(*more):
        run(
            "convert takes --to godot --out out --mapping map.json --report report.json --modified-only",
            *more,
        )
        return "".join(status[0] for status in statuses())

    def write_mapping(gain):
        mapping = {"format": "openfacefx.mapping", "version": 1, "channels": {"aa": {"Open": gain}}}
        Path("map.json").write_text(json.dumps(mapping))

    write_mapping(1)
    assert (again(), again()) == ("www", "uuu")
    assert "Head:Open" in Path("out/a.tres").read_text()
    shutil.copy(EXAMPLES / "full.track.json", "takes/a.track.json")
    Path("out/act 1/b.tres").write_text("spoiled")
    assert again() == "wwu"
    write_mapping(0.5)
    assert (again(), again("--loop"), again("--loop", "--library", "all")) == ("www", "www", "uuu")
    assert Path("out/all.library.tres").read_text().count("ext_resource") == 3


@pytest.mark.parametrize("out", ["takes", "takes/out"])
def test_clips_written_among_the_takes_are_not_takes_the_next_time(run, out):
    for _ in range(2):
        status, printed = run(f"convert takes --to csv --out {out} --report takes/report.json")
        assert (status, "3 takes written" in printed) == (0, True), printed


def test_output_is_the_same_however_the_work_is_split(run):
    line = "--to unity-layers,godot-layers,track --library all"
    run(f"convert takes {line} --out one")
    run(f"convert takes {line} --out three --jobs 3")
    run(f"convert takes/**/*.offxtrack {line} --out part")
    whole = folder_contents("one", hidden=True)
    assert folder_contents("three", hidden=True) == whole
    part = {name: data for name, data in folder_contents("part").items() if not name.startswith("all.")}
    assert part and part.items() <= whole.items()


def test_a_killed_run_leaves_whole_files_and_resumes(run):
    for index in range(400):
        shutil.copy(LINE, f"takes/{index}.json")
    line = "convert takes --to unity --out out --modified-only --report report.json"
    with subprocess.Popen([*COMMAND, *line.split()], stderr=subprocess.DEVNULL) as process:
        while len(list(Path().glob("out/*.anim"))) < 5 and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    assert len(set(folder_contents("out").values())) == 1
    assert run(line)[0] == 0
    assert set(statuses()) == {"unchanged", "written"}
    assert len(folder_contents("out", hidden=True)) == 403 + 1


def test_a_worker_that_crashes_fails_only_its_take(tmp_path):
    from openfacefx_tracks.core.batch.jobs import Settings, Take
    from openfacefx_tracks.core.batch.workers import Pool, convert_worker

    command = convert_worker()
    crash = "import os, pathlib\n"
    crash += "pathlib.Path.stat = lambda path, **_: os._exit(9) if path.name == 'bad' else os.stat(path)"
    takes = [Take("bad", "bad"), Take(str(LINE), "good")]
    pool = Pool([*command[:-1], crash + command[-1]], Settings(str(tmp_path), {"csv": {}}), takes, 1)
    (_, bad), (_, good) = pool.next_result(60), pool.next_result(60)
    assert (bad.error, list(good.outputs)) == ("bad: the worker stopped with status 9", ["good.csv"])


def test_fuz_packs_the_sound_beside_each_take(run):
    for sound in (b"RIFF one", b"RIFF two"):
        Path("takes/a.wav").write_bytes(sound)
        assert run("convert takes/a.track.json --to fuz --out out --modified-only")[0] == 0
        assert Path("out/a.fuz").read_bytes().endswith(sound)


def test_export_layers_gives_the_peers_bytes(run):
    flat = str(EXAMPLES / "line-flat.track.json")
    subprocess.run(
        [sys.executable, "-m", "openfacefx", "export-layers", flat, "-o", "theirs.json"], check=True
    )
    assert run("export-layers -o ours.json", flat)[0] == 0
    assert Path("ours.json").read_bytes() == Path("theirs.json").read_bytes()


def test_inspect_counts_what_the_file_holds(run):
    source = json.loads(LINE.read_text())
    facts = json.loads(run("inspect takes/a.track.json --json")[1])
    assert facts["duration"] == source["duration"]
    assert facts["keys"] == sum(len(channel["keys"]) for channel in source["channels"])
    assert [each["name"] for each in facts["layers"]] == ["speech", "emotion", "gesture"]
    assert len(facts["events"]) == len(source["events"])
    assert f"{len(source['channels'])} channels" in run("inspect takes/a.track.json")[1]
    brows = json.loads(run("inspect takes/a.track.json --json --region brows")[1])
    assert [each["name"] for each in brows["channels"]] == ["brow_lower", "brow_raise"]


def test_formats_and_help_list_everything(run):
    assert [row.split()[0] for row in run("formats")[1].splitlines()[1:]] == list(FORMATS)
    status, printed = run("bake --help")
    assert status == 0 and "--weight-scale" in printed and "--neutral-frame" in printed


def test_bake_without_blender_says_what_to_do(run, monkeypatch):
    monkeypatch.setenv("BLENDER", "no-such-blender")
    status, printed = run("bake takes --to unity --out out --report report.json")
    assert (status, "Set $BLENDER" in printed, statuses()) == (1, True, ["failed"] * 3)


def test_the_files_beside_a_capture_are_not_takes(run):
    Path("takes/take.json").write_text('{"slate" : "MySlate", "take" : 1}')
    Path("takes/frame_log.csv").write_text("V,0,1,60\n")
    assert run("convert takes --to csv --out out")[0] == 0
