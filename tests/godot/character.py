"""The character of make_character.py as a Model, and takes for the tests of every engine."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import support
from openfacefx_tracks.core import Curve, Layer, Track
from openfacefx_tracks.core.disk import write_files
from openfacefx_tracks.core.formats import FORMATS
from openfacefx_tracks.core.formats.spec import Clip, Member
from openfacefx_tracks.core.model import Model, Node, Rotation, Shape

AWKWARD = (
    'say "hi"',
    "Line: 1",
    "Body #2",
    "[Head]",
    "two\nlines",
    "笑顔 é😀",
    "back\\slash",
    "tab\t%s{x}",
    "no",
)


@cache
def character():
    keep = TemporaryDirectory()
    folder = Path(keep.name)
    script = Path(__file__).with_name("make_character.py")
    start = [support.program("blender"), "--background", "--factory-startup", "--python-exit-code", "1"]
    env = os.environ | {"BLENDER_USER_RESOURCES": keep.name}
    done = subprocess.run(
        [*start, "--python", script, "--", folder], capture_output=True, env=env, check=False
    )
    assert done.returncode == 0, done.stderr.decode()
    facts = json.loads((folder / "facts.json").read_text())
    nodes = {}
    for row in facts["rest"]:
        nodes[row["key"]] = Node(row["name"], row["kind"], nodes.get(row["parent"]), nodes.get(row["skin"]))
    return SimpleNamespace(**facts, nodes=nodes, glb=folder / "character.glb", keep=keep)


def meshes():
    return [node for node in character().nodes.values() if node.kind == "mesh"]


def posed_model(shapes, **more):
    """Goes from the rest pose at 0 to Blender's turned pose at 1 s. `shapes` play on every mesh."""
    made = character()
    rotations = [
        Rotation(made.nodes[rest["key"]], rows[0], np.array([0.0, 1.0]), rows)
        for rest, posed in zip(made.rest, made.posed, strict=True)
        if not np.allclose(*(rows := np.array([rest["local"], posed["local"]])), atol=1e-4)
    ]
    places = {name: [Shape(mesh, name) for mesh in meshes()] for name in shapes}
    return Model(list(made.nodes.values()), places, **{"rotations": rotations} | more)


def curve(*keys):
    return Curve.from_keys(keys)


def shared_smile():
    """Two layers add to `smile`, one of them a held smile under a weight that fades."""
    return Track(
        layers=[
            Layer("speech", {"aa": curve((0, 0), (1, 1), (2, 0)), "smile": curve((0, 0), (2, 0.3))}),
            Layer("emotion", {"smile": curve((0, 0.5))}, curve((0, 1), (1, 1), (2, 0.2)), 10),
        ]
    )


def dense_speech(seconds):
    """Keys on random frames at 60 fps, with jumps as steep as a lip closure."""
    rng = np.random.default_rng(1)
    times = (np.flatnonzero(rng.random(seconds * 60) < 0.3) / 60).round(4)
    return Curve(times, rng.random(len(times)).round(4))


def expected(track, times, weights=()):
    """The sum over layers of weight x value, by channel."""
    sums = {}
    for layer in track.layers or [Layer("", track.channels)]:
        weight = np.interp(times, layer.weight.times, layer.weight.values) * dict(weights).get(layer.name, 1)
        for name, each in layer.channels.items():
            sums[name] = sums.get(name, 0) + weight * np.interp(times, each.times, each.values)
    return sums


def export(format_id, track, folder, name="line", model=None, **options):
    """Writes a line as a batch does. Gives what was written, with `member` for a library."""
    row = FORMATS[format_id]
    path = folder / (name + row.suffix)
    written = row.write(Clip(track, path, Path(name).name, model, name), row.options(**options))
    write_files(written.files)
    entry = json.loads(json.dumps(written.entry))
    return SimpleNamespace(**vars(written), path=path, member=Member(name, path, entry))


def gather(format_id, lines, folder, model=None, **options):
    """Writes the lines and their library, called `cast`, and gives the library's files."""
    row = FORMATS[format_id]
    members = [
        export(format_id, track, folder, name, model, **options).member for name, track in lines.items()
    ]
    files = row.gather(folder / "cast", members, row.options(**options))
    write_files(files)
    return files
