"""Layered tracks of any length from the real generator, the PyPI package `openfacefx`."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_TEXT = (
    "bring five maps before the north bridge closes we should move those heavy boxes through your village "
    "where nobody watches please choose another path home my brother thought she would join us for supper"
)
_LINE_SECONDS, _MOST_LINES = 10.0, 6


def make_track(seconds: float, seed: int, arkit: bool = False) -> Json:
    """Speech, emotion and gesture, the upper two under animated weights."""
    rng = random.Random(seed)
    step = min(seconds, _LINE_SECONDS)
    count = round(seconds / step)
    with tempfile.TemporaryDirectory() as folder:
        lines = [_line(Path(folder), step, arkit, rng) for _ in range(min(count, _MOST_LINES))]
    track = lines[0] if count == 1 else _spliced(lines, count, step, rng)
    knots = max(3, round(seconds / 2))
    for layer in track["layers"][1:]:
        times = (round(track["duration"] * index / knots, 4) for index in range(knots + 1))
        layer["weight"] = [[time, round(rng.random(), 3)] for time in times]
    return track


def _generate(*arguments: object) -> None:
    command = [sys.executable, "-m", "openfacefx", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _line(folder: Path, seconds: float, arkit: bool, rng: random.Random) -> Json:
    speech, mood, merged, layered = (folder / f"{name}.json" for name in "abcd")
    text = " ".join(rng.choices(_TEXT.split(), k=round(seconds * 2.4)))
    _generate(
        *("naive", "--text", text, "--duration", seconds, "--fps", 60, "--events", "--gestures"),
        *("--gesture-seed", rng.randrange(10**6), *(["--retarget", "arkit"] if arkit else []), "-o", speech),
    )
    axes = {
        name: [[seconds * index / 4, round(rng.uniform(-1, 1), 3)] for index in range(5)]
        for name in ("valence", "arousal")
    }
    mood.write_text(
        json.dumps({"format": "openfacefx.emotion", "version": 1, "mode": "valence_arousal", "va": axes})
    )
    _generate("emotion", speech, mood, "-o", merged)
    _generate("export-layers", merged, "-o", layered)
    line: Json = json.loads(layered.read_text())
    return line


def _spliced(lines: list[Json], count: int, step: float, rng: random.Random) -> Json:
    """Lines end to end, each with a gain of its own so that values do not repeat."""
    layers: dict[str, Json] = {}
    events = []
    for index in range(count):
        line, start, gain = rng.choice(lines), index * step, rng.uniform(0.8, 1.0)
        events += [event | {"t": round(event["t"] + start, 4)} for event in line.get("events", [])]
        for layer in line["layers"]:
            channels = layers.setdefault(layer["name"], layer | {"channels": {}})["channels"]
            for channel in layer["channels"]:
                keys = channels.setdefault(channel["name"], [])
                for time, value in channel["keys"]:
                    if not keys or round(time + start, 4) > keys[-1][0]:
                        keys.append([round(time + start, 4), round(value * gain, 4)])
    ordered = sorted(layers.values(), key=lambda layer: layer["priority"])
    for layer in ordered:
        layer["channels"] = [{"name": name, "keys": keys} for name, keys in layer["channels"].items()]
    flat = [channel for layer in ordered for channel in layer["channels"]]
    duration = max(channel["keys"][-1][0] for channel in flat)
    return lines[0] | {"duration": duration, "channels": flat, "events": events, "layers": ordered}
