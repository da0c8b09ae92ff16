"""Builds characters and takes, and asks Blender itself what it shows."""

import json
import math

import bpy
import numpy as np
from support import EXAMPLES

ops = bpy.ops.openfacefx
LINE = EXAMPLES / "line.track.json"
WEIGHTED = EXAMPLES / "line-weights.track.json"
VISEMES = ["sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U"]


def empty_scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def activate(obj):
    bpy.context.view_layer.update()
    bpy.context.view_layer.objects.active = obj
    return obj


def add_face():
    ops.add_face()
    return bpy.context.view_layer.objects.active


def add_mesh(shapes, name="Head", parent=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent = parent
    for index, shape in enumerate(["Basis", *shapes] if shapes else []):
        block = obj.shape_key_add(name=shape, from_mix=False)
        block.points[0].co.y, block.value = index, 0
    return activate(obj)


def add_rig(bones, name="Rig"):
    """`bones` maps a name to (head, tail, roll, parent)."""
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (head, tail, roll, parent) in bones.items():
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.roll, bone.parent = head, tail, roll, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def layer(name, channels, weight=None, priority=0):
    listed = [{"name": channel, "keys": keys} for channel, keys in channels.items()]
    return {"name": name, "priority": priority, "weight": weight or [[0, 1]], "channels": listed}


def write_take(path, channels=None, layers=(), **more):
    document = {
        "format": "openfacefx.track",
        "version": 1,
        "fps": 60,
        "channels": layer("", channels or {})["channels"],
    }
    path.write_text(json.dumps(document | ({"layers": list(layers)} if layers else {}) | more), "utf-8")
    return path


def load(path, **options):
    assert ops.import_track(filepath=str(path), **options) == {"FINISHED"}


def export(path, format, **options):
    assert ops.export(format=format, filepath=str(path), **options) == {"FINISHED"}
    return path


def file_says(path, times, flat=False):
    """Each channel's sum of weight times value, straight from the JSON."""
    document = json.loads(path.read_text("utf-8"))
    sums = {}
    for each in (None if flat else document.get("layers")) or [{"channels": document["channels"]}]:
        weight = _sampled(each.get("weight", [[0, 1]]), times)
        for channel in each["channels"]:
            sums[channel["name"]] = sums.get(channel["name"], 0) + weight * _sampled(channel["keys"], times)
    return sums


def _sampled(keys, times):
    return np.interp(times, *np.array(sorted(keys, key=lambda key: key[0]), float).T)


def fps():
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def at_frames(frames, read):
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        rows.append(read(bpy.context.evaluated_depsgraph_get()))
    bpy.context.scene.frame_set(1)
    return rows


def shown(mesh, frames):
    """Each shape key's value as Blender evaluates it."""
    key = mesh.data.shape_keys
    rows = at_frames(frames, lambda graph: [block.value for block in key.evaluated_get(graph).key_blocks])
    return dict(list(zip(key.key_blocks.keys(), np.array(rows).T, strict=True))[1:])


def world_rotations(owner, frames):
    """Of a pose bone or an object."""

    def read(graph):
        obj = owner.id_data.evaluated_get(graph)
        matrix = (
            obj.matrix_world @ obj.pose.bones[owner.name].matrix
            if hasattr(owner, "bone")
            else obj.matrix_world
        )
        return matrix.to_quaternion()

    return at_frames(frames, read)


def degrees_between(first, second):
    first, second = (
        np.array(each, float) / np.linalg.norm(each, axis=-1, keepdims=True) for each in (first, second)
    )
    chord = np.minimum(*(np.linalg.norm(first + sign * second, axis=-1) for sign in (1, -1)))
    return float(np.degrees(4 * np.arcsin(chord / 2)).max())


def assert_same(actual, expected, tolerance):
    """Every channel that both have, and there has to be one that moves."""
    names = [name for name in expected if name in actual]
    assert any(np.ptp(expected[name]) > 0 for name in names)
    errors = {name: float(np.abs(actual[name] - expected[name]).max()) for name in names}
    assert all(error <= tolerance for error in errors.values()), errors


def strips(mesh):
    animation = mesh.data.shape_keys.animation_data
    return [strip for track in (animation.nla_tracks if animation else ()) for strip in track.strips]


def fcurves(action):
    return [
        f for each in action.layers for strip in each.strips for bag in strip.channelbags for f in bag.fcurves
    ]


def curve_of(action, shape):
    return next(each for each in fcurves(action) if each.data_path == f'key_blocks["{shape}"].value')


def line_of(obj, index=0):
    return (obj.parent or obj).openfacefx.lines[index]


def snapshot():
    """Everything that an operation could leave behind."""
    scene = bpy.context.scene

    def animation(data):
        own = data.animation_data
        tracks = own and [
            (t.name, t.mute, [(s.name, s.frame_start, s.mute) for s in t.strips]) for t in own.nla_tracks
        ]
        return own and (own.action and own.action.name, tracks, len(own.drivers)), sorted(
            set(data.keys()) - {"openfacefx"}
        )

    return {
        "data": [
            sorted(getattr(bpy.data, kind).keys()) for kind in ("actions", "objects", "sounds", "scenes")
        ],
        "keys": [
            (
                animation(key),
                [(b.name, round(b.value, 5), b.slider_min, b.slider_max) for b in key.key_blocks],
            )
            for key in bpy.data.shape_keys
        ],
        "objects": [
            (
                animation(obj),
                (obj.select_get(), obj.hide_get(), obj.hide_viewport, len(obj.openfacefx.lines)),
                [each.constraints.keys() for each in (obj, *(obj.pose.bones if obj.pose else ()))],
            )
            for obj in scene.objects
        ],
        "scene": (scene.frame_start, scene.frame_current, scene.render.fps, scene.render.frame_map_new),
        "markers": [(marker.name, marker.frame) for marker in scene.timeline_markers],
    }
