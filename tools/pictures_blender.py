"""The part of pictures.py that runs in Blender's window."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler

sys.path.append(str(Path(__file__).parent))
from window import open_sidebar, play, viewport

ops: Any = bpy.ops
context: Any = bpy.context
TAKE = Path(__file__).resolve().parent.parent / "examples" / "line-weights.track.json"
FACING = Euler((1.53, 0, 0.15))


def show_strips() -> Iterator[None]:
    area = next(area for area in context.screen.areas if area.type == "DOPESHEET_EDITOR")
    area.ui_type = "NLA_EDITOR"
    context.window.event_simulate("MOUSEMOVE", "NOTHING", x=600, y=area.y + area.height + 1)
    yield
    with context.temp_override(area=area, region=None):
        ops.screen.area_move(x=600, y=area.y + area.height + 1, delta=150)
    yield
    area.spaces.active.show_region_ui = area.spaces.active.dopesheet.show_missing_nla = False
    area.spaces.active.dopesheet.show_only_selected = True
    with context.temp_override(area=area, region=area.regions[-1]):
        ops.anim.channels_expand()
        ops.nla.view_all()


def render_frames(folder: Path) -> None:
    scene = context.scene
    camera: Any = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.location, camera.rotation_euler, camera.data.lens = (0.135, -0.89, 0.2), FACING, 88
    scene.camera, scene.render.engine, scene.view_settings.view_transform = (
        camera,
        "BLENDER_WORKBENCH",
        "Standard",
    )
    scene.render.resolution_x = scene.render.resolution_y = 260
    scene.frame_end = 97
    scene.render.filepath, scene.render.dither_intensity, scene.frame_step = str(folder / "frame"), 0, 2
    ops.render.render(animation=True)


def steps(folder: Path) -> Iterator[None]:
    ops.object.select_all(action="SELECT")
    ops.object.delete()
    ops.openfacefx.add_face()
    context.scene.frame_end, context.scene.openfacefx.folder = 2, "/game/clips"
    ops.openfacefx.import_track(filepath=str(TAKE))
    space = viewport().spaces.active
    space.overlay.show_overlays = False
    view = space.region_3d
    view.view_location, view.view_distance, view.view_rotation = (
        (0.04, 0, 0.155),
        0.6,
        FACING.to_quaternion(),
    )
    yield from open_sidebar()
    yield from show_strips()
    context.scene.frame_set(31)
    yield from [None] * 8
    print("\ncapture", os.environ["DISPLAY"], os.environ["XAUTHORITY"], flush=True)
    sys.stdin.readline()
    render_frames(folder)


if __name__ == "__main__":
    play(steps(Path(sys.argv[-1])))
