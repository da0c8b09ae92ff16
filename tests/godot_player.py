"""Plays exported files in real Godot. Needs only numpy, so that it also runs inside Blender."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import support

SCRIPTS = Path(__file__).parent / "godot"
# Making tangents is an engine error on a mesh without UVs, whatever plays on it.
PROJECT = '[importer_defaults]\nscene={"meshes/ensure_tangents": false, "meshes/generate_lods": false}\n'


def play(resource, fps=97.0, model=None, parameters=None, clip=None, times=None, listen=True):
    """Play a .tres or .tscn as a child of the character, and fail on any engine error or warning.

    `model` is a .glb, which goes through the editor's import; without it, nodes are made from the paths.
    `parameters` maps a layer's name, or a whole "parameters/..." path, to its weight. `clip` names a line
    of a library. `times`, ascending, replaces the frames at `fps`. Without `listen` no node has a script.

    Gives "length", "times", "tracks" (path: values) and "events" ([time, name, payload]); "shapes" (mesh
    node: shape: values); and "bones" and "objects" (name in Godot: rotations in Godot's world, Y up).
    Quaternions are xyzw.
    """
    job = {
        "resource": str(Path(resource).resolve()),
        "fps": float(fps),
        "model": model is not None,
        "parameters": parameters or {},
        "clip": clip,
        "times": None if times is None else np.asarray(times, float).tolist(),
        "listen": listen,
    }
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        if model is not None:
            shutil.copy(model, project / "model.glb")
            import_project(project)
        (project / "project.godot").touch()
        (project / "job.json").write_text(json.dumps(job, ensure_ascii=False), "utf-8")
        run(project, "--script", SCRIPTS / "play.gd")
        result = json.loads((project / "out.json").read_text("utf-8"), strict=False)
    for group in (result["tracks"], result["bones"], result["objects"], *result["shapes"].values()):
        group.update({name: np.array(values) for name, values in group.items()})
    return result | {"times": np.array(result["times"])}


def import_project(project):
    (project / "project.godot").write_text(PROJECT)
    run(project, "--import")


def run(project, *arguments):
    """Run Godot with settings of its own, and give what it printed."""
    home = {f"XDG_{kind}_HOME": str(project / ".home") for kind in ("CONFIG", "DATA", "CACHE")}
    done = subprocess.run(
        [support.program("godot"), "--headless", "--path", project, *arguments],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | home,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0 and not done.stderr.strip(), f"Godot said:\n{done.stderr[:3000]}"
    return done.stdout
