"""Time every feature through the library, the command and the operators, beside the alternatives."""

import argparse
import json
import math
import platform
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import hosts
from environment import development_python
from make_track import make_track
from timing import MARK, SIZES

PARTS = ("library", "command", "blender", "panel", "batch")
Row = tuple[str, str, str, float, float | None]  # work, alternative, size, our figure, its figure


def write_inputs(folder: Path, seed: int) -> None:
    for length in SIZES.values():
        (folder / f"{length}.json").write_text(json.dumps(make_track(length, seed), indent=2))
    (folder / "arkit.json").write_text(json.dumps(make_track(300, seed, arkit=True)))


def add_sensor_noise(clean: Path, noisy: Path, seed: int) -> None:
    """Generated curves would reduce to far fewer keys than a real capture does."""
    rng = random.Random(seed)
    header, *rows = (line.split(",") for line in clean.read_text().splitlines())
    for index, row in enumerate(rows):
        drift = (0.05 + 0.04 * math.sin(index / 40 + column) for column in range(52))
        row[2:54] = [
            f"{float(cell) + own + rng.gauss(0, 0.002):.6f}"
            for cell, own in zip(row[2:54], drift, strict=True)
        ]
    noisy.write_text("\n".join(map(",".join, (header, *rows))))


def measure(parts: Iterable[str], folder: Path, seed: int, character: list[str]) -> list[Row]:
    write_inputs(folder, seed)
    hosts.run_quietly(sys.executable, "-m", "venv", folder / "venv")
    python = folder / "venv/bin/python"
    hosts.run_quietly(python, "-m", "pip", "install", hosts.ROOT, "openfacefx==0.24.*")
    convert = (python.with_name("openfacefx-tracks"), "convert", folder / "arkit.json")
    hosts.run_quietly(*convert, "--to", "livelink", "--out", folder)
    add_sensor_noise(folder / "arkit.livelink.csv", folder / "capture.csv", seed)
    extension, tools = hosts.install_extension(folder), hosts.ROOT / "tools"
    rows: list[Row] = []
    for part in parts:
        print(f"Timing: {part}", file=sys.stderr, flush=True)
        command: list[str | Path] = [python, tools / "benchmark_library.py", part, folder, *character]
        if part == "blender":
            command = [
                *extension.command,
                "-b",
                "--python-exit-code",
                "1",
                "--python",
                tools / "benchmark_blender.py",
                "--",
                folder,
            ]
        elif part == "panel":
            command = [*extension.in_window(tools / "benchmark_panel.py"), folder]
        printed = hosts.run_quietly(*command, env=extension.env)
        rows += [
            tuple(json.loads(line.removeprefix(MARK)))
            for line in printed.splitlines()
            if line.startswith(MARK)
        ]
    return rows


def cell(work: str, against: str, ours: float, theirs: float | None) -> str:
    unit, amount = ("MB", ours / 1e6) if "memory" in work else ("ms", ours * 1e3) if ours < 1 else ("s", ours)
    figure = f"{amount:.3g} {unit}"
    if theirs is None:
        return figure
    ratio = theirs / ours
    if "json.loads" in against:
        return f"{figure} ({1 / ratio:.2f} of it)"
    return f"{figure} ({ratio:,.0f}x)" if ratio >= 10 else f"{figure} ({ratio:.1f}x)"


def table(rows: Iterable[Row]) -> str:
    by_work: dict[tuple[str, str], dict[str, tuple[float, float | None]]] = {}
    for work, against, size, ours, theirs in rows:
        by_work.setdefault((work, against), {})[size] = ours, theirs
    lines = [["Work", "Against", *SIZES, "Growth"], ["---"] * 6]
    for (work, against), sizes in by_work.items():
        growth = f"{sizes['60 min'][0] / sizes['5 min'][0] / 1.2:.1f}" if "60 min" in sizes else ""
        lines.append(
            [
                work,
                against,
                *(cell(work, against, *sizes[each]) if each in sizes else "" for each in SIZES),
                growth,
            ]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="by default, all")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--character", type=Path, help="for the batch rows; by default the built-in face")
    given = parser.parse_args()
    python = development_python(upgrade=False)
    if Path(sys.prefix) != python.parent.parent:
        return subprocess.run([python, *sys.argv]).returncode
    character = ["--character", str(given.character.resolve())] if given.character else []
    with tempfile.TemporaryDirectory() as folder:
        rows = measure(given.parts or PARTS, Path(folder), given.seed, character)
    print(f"Seed {given.seed}, {platform.machine()}, Python {platform.python_version()}\n\n{table(rows)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
