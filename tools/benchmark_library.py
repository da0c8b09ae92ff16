"""The benchmark's library and command rows. Run it through benchmark.py."""

import importlib
import json
import resource
import shutil
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from openfacefx_tracks import core
from openfacefx_tracks.core.mapping import ARKIT, onto
from timing import SIZES, report, seconds

peer: Any = importlib.import_module("openfacefx")
PEER = "openfacefx"
Job = Callable[[], object]
WRITERS = {
    "track": "json",
    "unity": "unity_anim",
    "godot": "godot_anim",
    "csv": "csv",
    "live2d": "live2d_motion",
    "rhubarb-tsv": "rhubarb_tsv",
    "rhubarb-xml": "rhubarb_xml",
    "rhubarb-json": "rhubarb_json",
    "moho": "moho_dat",
    "papagayo": "pgo",
    "livelink": "livelink_csv",
    "vmd": "vmd",
    "vrma": "vrma",
    "lip": None,
    "unity-layers": None,
    "godot-layers": None,
}
COMMAND = Path(sys.executable).with_name("openfacefx-tracks")


def compare(work: str, size: str, ours: Job, theirs: Job | None, before: Job = lambda: None) -> None:
    """At 60 minutes only our own growth is of interest."""
    other = seconds(theirs, before) if theirs and size != "60 min" else None
    report(work, size, seconds(ours, before), PEER if theirs else "", other)


def empty(folder: Path) -> None:
    """Replacing a file makes the disk's speed part of the time."""
    shutil.rmtree(folder)
    folder.mkdir()


def peak_memory(work: Job) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def library(size: str, path: Path, out: Path) -> None:
    def parse() -> object:
        return json.loads(path.read_bytes())

    report("`read_json`", size, seconds(lambda: core.read_json(path)), "`json.loads`", seconds(parse))
    track, theirs = core.read_json(path), peer.read_json(str(path))
    compare(
        "`flatten_layers`, animated weights",
        size,
        lambda: core.flatten_layers(track.layers),
        lambda: peer.flatten_layers(theirs.layers),
    )
    times = np.arange(0, track.duration, 1 / 60)
    dense = [replace(each, weight=core.Curve(times, 0.5 + np.sin(times * 3) / 2)) for each in track.layers]
    shared = [replace(each, channels=track.channels) for each in track.layers]
    compare("`flatten_layers`, a weight key per frame", size, lambda: core.flatten_layers(dense), None)
    compare("`flatten_layers`, every channel in every layer", size, lambda: core.flatten_layers(shared), None)
    compare(
        "Retarget to ARKit",
        size,
        lambda: onto(track.channels, ARKIT),
        lambda: peer.retarget(theirs, peer.PRESETS["arkit"]),
    )
    for format_id, name in WRITERS.items():
        # The same work for both: the peer writes the flat channels only, and no events for Godot.
        given = track if format_id == "track" or not name else replace(track, layers=())
        options: dict[str, Any] = {"events": False} if format_id == "godot" else {}
        source = (
            peer.retarget(theirs, peer.PRESETS["arkit"])
            if format_id == "livelink" and size != "60 min"
            else theirs
        )
        write = partial(getattr(peer, f"write_{name}"), source, str(out / "theirs")) if name else None
        compare(
            f"Write `{format_id}`",
            size,
            partial(core.write, given, out / "ours", format_id, **options),
            write,
            partial(empty, out),
        )
    for work, job in (("read", lambda: core.read(path)), ("read and write", lambda: convert(path, out))):
        report(f"Peak memory, {work}", size, peak_memory(job), "`json.loads`", peak_memory(parse))


def convert(path: Path, out: Path) -> None:
    track = core.read(path)
    for format_id in ("track", "godot", "unity"):
        core.write(track, out / "ours", format_id)


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def commands(size: str, path: Path, out: Path) -> None:
    theirs = COMMAND.with_name("openfacefx")
    compare(
        "`convert --to unity`",
        size,
        lambda: run(COMMAND, "convert", path, "--to", "unity", "--out", out),
        lambda: run(theirs, "convert", path, "-o", out / "theirs.anim"),
    )
    compare(
        "`export-layers`",
        size,
        lambda: run(COMMAND, "export-layers", path, "-o", out / "ours.json"),
        lambda: run(theirs, "export-layers", path, "-o", out / "theirs.json"),
    )
    compare("`inspect`", size, lambda: run(COMMAND, "inspect", path), lambda: run(theirs, "inspect", path))
    compare(
        "`bake --to unity,godot`",
        size,
        lambda: run(COMMAND, "bake", path, "--to", "unity,godot", "--out", out),
        None,
    )


def batches(line: Path, out: Path, character: list[str]) -> None:
    def bake(takes: Path) -> float:
        return seconds(
            lambda: run(COMMAND, "bake", takes, *character, "--to", "unity,godot", "--out", out / "clips")
        )

    alone = bake(line)
    for count in (200, 5000):
        folder = out / f"lines{count}"
        folder.mkdir()
        for index in range(count):
            shutil.copy(line, folder / f"{index}.json")
        report(f"`bake` {count:,} lines", "6 s", bake(folder), "a Blender per line", alone * count)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
        report(f"Peak memory, `bake` {count:,} lines", "6 s", peak)
        shutil.rmtree(folder)


def main(part: str, folder: Path, character: list[str]) -> None:
    out = folder / "out"
    out.mkdir(exist_ok=True)
    if part == "batch":
        batches(folder / "6.json", out, character)
    for size, length in SIZES.items() if part != "batch" else ():
        {"library": library, "command": commands}[part](size, folder / f"{length}.json", out)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
