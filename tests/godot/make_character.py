"""Run by Blender with a folder: writes an awkward character as .glb and .fbx, and its facts as JSON."""

import json
import sys
from pathlib import Path

import bpy
from mathutils import Euler, Vector

SHAPES = ("aa", "smile", "vrc.v_ou", 'a:b "c" #[d]', "あ/い")
BONES = {"mixamorig:Neck": None, "Head": "mixamorig:Neck", "eye.L": "Head", "jaw/1": "Head"}
TURNED = ("mixamorig:Neck", "Head", "eye.L", "Eye.R", "Hat", "Loose")


def add(name, data=None, parent=None, bone=""):
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    obj.parent, obj.parent_bone = parent, bone
    obj.parent_type = "BONE" if bone else "OBJECT"
    obj.rotation_euler = (0.2, -0.1, 0.3)
    return obj


def add_mesh(name, parent=None, bone="", skin=None):
    obj = add(name, bpy.data.meshes.new("data"), parent, bone)
    obj.data.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    obj.shape_key_add(name="Basis")
    for shape in SHAPES:
        key = obj.shape_key_add(name=shape)
        key.data[0].co.y, key.value = 1, 0
    if skin:
        obj.modifiers.new("Skin", "ARMATURE").object = skin
        obj.vertex_groups.new(name="Head").add([0, 1, 2], 1, "REPLACE")


def build():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    top = add("Cast.001")
    rig = add("Rig: ヒーロー", bpy.data.armatures.new("data"), top)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for index, (name, parent) in enumerate(BONES.items()):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = (0, 0, index), (0.1 * index, -0.3, index + 1), 0.4 * index
        bone.parent = rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in ("Head", 'Body #2 "x" [y]', "n.a", "n_a", "Teeth-col", "Guide-noimp"):
        add_mesh(name, rig, skin=rig)
    add_mesh("Lashes", skin=rig)
    add_mesh("Eye.R", rig, bone="Head")
    add_mesh("Tongue", rig, bone="jaw/1")
    add_mesh("Hat", top)
    add_mesh("Loose")
    return rig


def facts(rig):
    """For each node, parents first: its place, and its rotation to its parent and in the world."""
    bpy.context.view_layer.update()
    rows = []

    def visit(owner, kind, parent, world, above):
        local = (above.inverted() @ world if parent else world).to_quaternion()
        skin = next((each.object.name for each in getattr(owner, "modifiers", ())), None)
        axes = [list(world.to_quaternion() @ Vector(axis)) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
        key = f"{kind == 'bone'}{owner.name}"
        rows.append(
            {"key": key, "name": owner.name, "kind": kind, "parent": parent}
            | {"skin": skin and f"False{skin}", "local": list(local), "axes": axes}
        )
        if kind in ("armature", "bone"):
            for bone in rig.pose.bones:
                if bone.parent == (owner if kind == "bone" else None):
                    visit(bone, "bone", key, rig.matrix_world @ bone.matrix, world)
        for obj in bpy.data.objects:
            if (rig.pose.bones[obj.parent_bone] if obj.parent_bone else obj.parent) == owner:
                visit(obj, obj.type.lower(), key, obj.matrix_world, world)

    for obj in bpy.data.objects:
        if not obj.parent:
            visit(obj, obj.type.lower(), None, obj.matrix_world, None)
    return rows


def fbx_paths(path):
    """The path of every node in the file."""
    from io_scene_fbx import parse_fbx

    parts = {part.id: part.elems for part in parse_fbx.parse(str(path))[0].elems}
    models = [each.props for each in parts[b"Objects"] if each.id == b"Model"]
    names = {number: name.partition(b"\0")[0].decode() for number, name, _ in models}
    links = [each.props[1:3] for each in parts[b"Connections"]]
    parents = {child: parent for child, parent in links if child in names and parent in names}

    def path_of(number):
        return (path_of(parents[number]) + "/" if number in parents else "") + names[number]

    return [path_of(number) for number in names]


folder = Path(sys.argv[-1])
rig = build()
bpy.ops.export_scene.gltf(filepath=str(folder / "character.glb"), export_animations=False)
bpy.ops.export_scene.fbx(filepath=str(folder / "character.fbx"), bake_anim=False, add_leaf_bones=False)
rest = facts(rig)
for name in TURNED:
    owner = rig.pose.bones.get(name) or bpy.data.objects[name]
    owner.rotation_mode, owner.rotation_euler = "XYZ", Euler((0.5, 0.3, -0.7))
result = {"shapes": SHAPES, "rest": rest, "posed": facts(rig), "fbx": fbx_paths(folder / "character.fbx")}
(folder / "facts.json").write_text(json.dumps(result))
