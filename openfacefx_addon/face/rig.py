"""The armature of the built-in face."""

import bpy

from .anatomy import BONES


def add_rig() -> bpy.types.Object:
    """A new armature object, in no collection yet."""
    armature = bpy.data.armatures.new("FaceRig")
    armature.display_type = "STICK"
    rig = bpy.data.objects.new("FaceRig", armature)
    # Bones are made in Edit Mode. A scene of its own leaves the user's mode and selection alone.
    scene = bpy.data.scenes.new("FaceRig")
    try:
        scene.collection.objects.link(rig)
        layer = scene.view_layers[0]
        layer.objects.active = rig
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=rig, object=rig):
            bpy.ops.object.editmode_toggle()
            for name, (parent, head, tail) in BONES.items():
                bone = armature.edit_bones.new(name)
                bone.head, bone.tail = head, tail
                bone.parent = armature.edit_bones.get(parent)
            bpy.ops.object.editmode_toggle()
    finally:
        bpy.data.scenes.remove(scene)
    return rig
