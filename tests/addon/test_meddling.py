"""Whatever an artist has done to the scene, an operator works or says why not. It never breaks."""

import bpy
import pytest
from stage import *


def blocks(face):
    return face.data.shape_keys.key_blocks


def tracks(face):
    return face.data.shape_keys.animation_data.nla_tracks


def remove_all(collection, items):
    for item in list(items):
        collection.remove(item)


def flatten_then(meddle):
    return lambda face: (ops.flatten(bone_keys=True), meddle(face))


MEDDLING = {
    "rename a shape": lambda face: setattr(blocks(face)["aa"], "name", "open"),
    "delete a shape": lambda face: face.shape_key_remove(blocks(face)["aa"]),
    "delete all shapes": lambda face: face.shape_key_clear(),
    "delete the mesh": lambda face: (activate(face.parent), bpy.data.objects.remove(face)),
    "delete the rig": lambda face: bpy.data.objects.remove(face.parent),
    "rename the head bone": lambda face: setattr(face.parent.data.bones["Head"], "name", "Skull"),
    "delete the empties": lambda face: remove_all(
        bpy.data.objects, (o for o in bpy.data.objects if not o.data)
    ),
    "delete a track": lambda face: tracks(face).remove(tracks(face)[0]),
    "delete all tracks": lambda face: remove_all(tracks(face), tracks(face)),
    "clear the animation": lambda face: face.data.shape_keys.animation_data_clear(),
    "delete an action": lambda face: bpy.data.actions.remove(strips(face)[0].action),
    "empty an action": lambda face: strips(face)[0].action.layers.remove(strips(face)[0].action.layers[0]),
    "delete the properties": lambda face: face.data.shape_keys.id_properties_clear(),
    "lock and solo a track": lambda face: [
        setattr(tracks(face)[1], name, True) for name in ("lock", "is_solo")
    ],
    "clear the markers": lambda face: bpy.context.scene.timeline_markers.clear(),
    "change the frame rate": lambda face: setattr(bpy.context.scene.render, "fps", 50),
    "hide the collection": lambda face: setattr(face.users_collection[0], "hide_render", True),
    "add a mesh": lambda face: add_mesh(VISEMES + list("abcdefghijklmnopqrstuvwxyz"), "Extra", face.parent),
    "edit a layer": lambda face: ops.edit_layer(index=1),
    "delete the flat action": flatten_then(
        lambda face: bpy.data.actions.remove(face.data.shape_keys.animation_data.action)
    ),
    "clear the flat rig": flatten_then(lambda face: face.parent.animation_data_clear()),
}


@pytest.mark.parametrize("meddling", MEDDLING)
def test_no_operator_breaks(face, tmp_path, meddling):
    load(WEIGHTED)
    MEDDLING[meddling](face)
    formats = ("track", "godot-layers", "unity", "live2d")
    steps = [
        *(
            lambda name=name: ops.export(format=name, filepath=str(tmp_path / name), scope="LINE")
            for name in formats
        ),
        lambda: ops.export(format="track", filepath=str(tmp_path / "all")),
        lambda: ops.flatten(bone_keys=True),
        ops.unflatten,
        lambda: ops.link_channel(channel="aa", target="O"),
        lambda: ops.move_line(frame=30),
        ops.add_layer,
        lambda: ops.key_weight(index=0),
        lambda: ops.solo_layer(index=1),
        lambda: ops.reload_line(overwrite_edits=True),
        lambda: ops.import_track(filepath=str(LINE)),
        ops.remove_line,
        ops.remove_line,
    ]
    failures = []
    for step in steps:
        try:
            step()
        except RuntimeError as error:
            failures.append(str(error))
    assert not (broken := [text for text in failures if "Traceback" in text]), broken[0]
    assert not any(obj.openfacefx.lines for obj in bpy.context.scene.objects)


def test_deleted_empties_are_noticed_and_made_again(face):
    from openfacefx_tracks.openfacefx_addon.ui.overview import overview_of

    load(WEIGHTED)
    head = face.parent.pose.bones["Head"]
    before = world_rotations(head, [30, 60])
    MEDDLING["delete the empties"](face)
    bpy.context.view_layer.update()
    ops.cure(cause=overview_of(face.parent).problems[0][0])
    assert degrees_between(world_rotations(head, [30, 60]), before) < 1e-3
    assert len(head.constraints) == 1
