"""The benchmark's operator rows, run inside Blender by benchmark.py."""

import csv
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
from timing import SIZES, report, seconds

ops: Any = bpy.ops
context: Any = bpy.context
VERTICES, STEPPED_FRAMES = 20_000, 300


def character(shapes: Iterable[str] = (), meshes: int = 1) -> Any:
    """A new scene with the built-in face's rig, and large meshes that have its shapes or the given ones."""
    ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    context.scene.render.fps = 60
    ops.openfacefx.add_face()
    face = context.object
    rig, names = face.parent, list(shapes) or face.data.shape_keys.key_blocks.keys()[1:]
    bpy.data.objects.remove(face)
    points = np.random.default_rng(0).random((VERTICES, 3))
    for _ in range(meshes):
        mesh: Any = bpy.data.objects.new("Head", bpy.data.meshes.new("Head"))
        mesh.data.from_pydata(points.tolist(), [], [(i, i + 1, i + 2) for i in range(0, VERTICES - 2, 3)])
        context.scene.collection.objects.link(mesh)
        mesh.parent = rig
        for name in ("Basis", *names):
            mesh.shape_key_add(name=name, from_mix=False).value = 0
    context.view_layer.update()
    context.view_layer.objects.active = mesh
    return mesh


def insert_keys(mesh: Any, channels: Iterable[tuple[str, Iterable[Any]]]) -> None:
    blocks = mesh.data.shape_keys.key_blocks
    for name, keys in channels:
        block = blocks.get(name)
        for time, value in keys:
            if block:
                block.value = value
                block.keyframe_insert("value", frame=1 + time * 60)
            else:
                mesh[name] = float(value)
                mesh.keyframe_insert(f'["{name}"]', frame=1 + time * 60)


def importing(size: str, path: Path) -> None:
    def insert_track() -> None:
        channels = json.loads(path.read_bytes())["channels"]
        insert_keys(context.object, ((each["name"], each["keys"]) for each in channels))

    ours = seconds(lambda: ops.openfacefx.import_track(filepath=str(path)), character)
    report("Import operator", size, ours, "`json.loads`", seconds(lambda: json.loads(path.read_bytes())))
    report(
        "Import operator",
        size,
        ours,
        "`keyframe_insert`",
        seconds(insert_track, character) if size != "60 min" else None,
    )


def stepping(mesh: Any) -> float:
    """Reading every frame of the scene, scaled up from its first ones."""
    scene, blocks = context.scene, mesh.data.shape_keys.key_blocks

    def step() -> None:
        for frame in range(1, STEPPED_FRAMES + 1):
            scene.frame_set(frame)
            blocks.foreach_get("value", np.empty(len(blocks), np.float32))

    return seconds(step) * float(scene.frame_end) / STEPPED_FRAMES


def flattening(size: str, path: Path, interpolation: str) -> None:
    mesh = character()
    ops.openfacefx.import_track(filepath=str(path))
    for action in bpy.data.actions if interpolation == "Bezier" else ():
        layer: Any = action.layers[0]
        for fcurve in layer.strips[0].channelbags[0].fcurves:
            keys = fcurve.keyframe_points
            keys.foreach_set("interpolation", np.full(len(keys), 2, np.uint8))
            keys.handles_recalc()
    theirs = stepping(mesh)
    ours = seconds(
        ops.openfacefx.flatten, lambda: ops.openfacefx.unflatten.poll() and ops.openfacefx.unflatten()
    )
    report(f"Flatten operator, {interpolation} keys", size, ours, "stepping frames", theirs)


def exporting(size: str, path: Path) -> None:
    character()
    ops.openfacefx.import_track(filepath=str(path))
    context.scene.openfacefx.folder = str(path.parent / "out")

    def bundled() -> None:
        ops.export_scene.gltf(filepath=str(path.with_suffix(".glb")), export_animation_mode="SCENE")

    ours = seconds(ops.openfacefx.export_targets)
    report(
        "One-click Unity and Godot",
        size,
        ours,
        "glTF exporter",
        seconds(bundled) if size != "60 min" else None,
    )


def capture(path: Path) -> None:
    """Inserting one by one is timed on 4 channels of one mesh, and scaled up."""
    with path.open() as file:
        header, *rows = csv.reader(file)
    shapes = [name[0].lower() + name[1:] for name in header[2:54]]
    table = np.array([row[2:6] for row in rows], float)
    columns = [
        (shapes[at], [(row / 60, value) for row, value in enumerate(table[:, at].tolist())])
        for at in range(4)
    ]
    ours = seconds(lambda: ops.openfacefx.import_track(filepath=str(path)), lambda: character(shapes, 4))
    theirs = seconds(lambda: insert_keys(context.object, columns), lambda: character(shapes)) * 13 * 4
    report("Import Live Link onto 4 meshes", "5 min", ours, "`keyframe_insert`", theirs)


def main(folder: Path) -> None:
    for size, length in SIZES.items():
        path = folder / f"{length}.json"
        importing(size, path)
        flattening(size, path, "linear")
        flattening(size, path, "Bezier")
        exporting(size, path)
    capture(folder / "capture.csv")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
