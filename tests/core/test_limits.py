"""What is past a limit is refused as such, and real sizes are read, in a process with capped memory."""

import json
import os
import struct
import subprocess
import sys

import pytest
from sample_takes import LIVELINK, vmd
from support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")

# The cap is set once numpy is loaded, as so much more than the process then has.
CAPPED = """
import importlib, pathlib, resource, sys
sys.path.insert(0, sys.argv[1])
core = importlib.import_module(sys.argv[2] + ".core")
pages = int(pathlib.Path("/proc/self/statm").read_text().split()[0])
cap = pages * resource.getpagesize() + 300 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    track = core.read(sys.argv[3])
    for format in sys.argv[4:]:
        core.write(track, sys.argv[3] + ".out", format)
    print("read", round(track.duration), "seconds")
except core.TrackError as error:
    print(error)
"""


def capped(path, *formats):
    (path.parent / "package").symlink_to(ROOT)
    run = subprocess.run(
        [sys.executable, "-W", "error", "-c", CAPPED, path.parent, "package", path, *formats],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def track(**fields):
    return json.dumps({"format": "openfacefx.track", "version": 1, "fps": 60} | fields)


def keyed(*keys, name="aa"):
    return {"name": name, "keys": keys}


def lip_bomb(size):
    return struct.pack("<III", 1, size, 13) + b"\0\xff\xff" * 1_000_000


PAST = {
    "seconds": (lambda: track(channels=[keyed([0, 0], [1e15, 1])]), "limit of 14,400"),
    "value": (lambda: track(channels=[keyed([0, 1e7])]), "limit of 1,000,000"),
    "rate": (lambda: track(fps=1e9), "1 to 1000"),
    "channels": (lambda: track(channels=[keyed([0, 1], name=str(n)) for n in range(2001)]), "limit of 2,000"),
    "layers": (lambda: track(layers=[{"name": str(n)} for n in range(257)]), "limit of 256"),
    "events": (lambda: track(events=[{"t": 0, "type": "a", "name": "b"}] * 200_001), "limit of 200,000"),
    "nesting": (lambda: track(more=json.loads("[" * 70 + "]" * 70)), "64 levels"),
    "csv channels": (
        lambda: "time,channel,value\n" + "".join(f"0,c{n},1\n" for n in range(70_000)),
        "limit of 2,000",
    ),
    "columns": (
        lambda: LIVELINK.replace("HeadYaw", ",".join(f"c{n}" for n in range(2001))),
        "limit of 2,000",
    ),
    "cue shapes": (lambda: "MohoSwitch1\n" + "".join(f"{n} s{n}\n" for n in range(3000)), "limit of 2,000"),
    "morphs": (lambda: vmd([(str(n), 0, 1) for n in range(2001)]), "limit of 2,000"),
    "weights": (
        lambda: json.dumps({"facsNames": ["a"] * 2000, "weightMat": [[]] * 40_000}),
        "limit of 60,000,000",
    ),
    "nested XML": (
        lambda: "<rhubarbResult>" + "<soundFile>" * 10**5 + "a" * 10**5 + "</soundFile>" * 10**5,
        "not valid XML",
    ),
    "lip size": (lambda: lip_bomb(2**32 - 1), "impossible"),
    "lip expansion": (lambda: lip_bomb(130_000_000), "expands past"),
}


@pytest.mark.parametrize("limit", PAST)
def test_past_a_limit(tmp_path, limit):
    make, message = PAST[limit]
    content = make()
    (tmp_path / "take").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in capped(tmp_path / "take")


def test_an_oversized_file_is_not_loaded(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(512 * 2**20 + 1)
    assert "bytes is past the limit" in capped(tmp_path / "a.json")


@pytest.mark.parametrize("format", ["livelink", "moho"])
def test_two_keys_cannot_ask_for_too_many_frames(tmp_path, format):
    channels = [keyed([0, 0], [14_400, 1], name=name) for name in "ABCDEFGHX"]
    (tmp_path / "a.json").write_text(track(fps=1000, channels=channels))
    assert "limit of 60,000,000" in capped(tmp_path / "a.json", format)


def test_the_longest_take_is_exported(tmp_path):
    (tmp_path / "a.json").write_text(track(channels=[keyed([0, 0], [14_400, 1])]))
    assert (
        capped(tmp_path / "a.json", "csv", "live2d", "rhubarb-json", "moho", "vmd") == "read 14400 seconds\n"
    )


def test_an_hour_of_capture_is_read(tmp_path):
    shapes = ",".join(f"shape{n}" for n in range(61))
    rows = (f"00:{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02},61" + ",0.5" * 61 for n in range(216_000))
    (tmp_path / "a.csv").write_text(f"Timecode,BlendShapeCount,{shapes}\n" + "\n".join(rows))
    assert capped(tmp_path / "a.csv") == "read 3600 seconds\n"
