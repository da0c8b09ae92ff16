"""The formats that Blender itself writes: the character as glTF or FBX, and the scene."""

import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from ...core import TrackError
from ...core.errors import located
from ..mixing.stepping import set_for_now, stepping
from .engine_view import Views, exported_objects


@contextmanager
def _staged(views: Views, name: str, sample_rate: float) -> Iterator[ExitStack]:
    """Have the scene span the performance, bear the clip's name, and select only the character."""
    character, scene = views.character, views.character.scene
    view_layer: Any = bpy.context.view_layer
    with stepping(character, views.sampler.silent) as stack:
        # The exporters sample whole frames, which would lose the peaks between them. Stretch time instead.
        stretch = min(math.ceil(sample_rate / character.fps - 1e-3), int(1e6 // max(views.span[1], 1)) or 1)
        first, last = math.floor(views.span[0] * stretch), math.ceil(views.span[1] * stretch - 1e-3)
        if first < 0:
            raise TrackError("Blender's exporters cannot start before frame 0; move the line")
        for setting in ("frame_current", "frame_start", "frame_end"):
            stack.callback(setattr, scene, setting, getattr(scene, setting))
        stack.callback(_restorer(character.keys))
        set_for_now(stack, scene, name=name, frame_step=1, use_preview_range=False)
        set_for_now(
            stack, scene.render, fps=scene.render.fps * stretch, frame_map_old=1, frame_map_new=stretch
        )
        scene.frame_start, scene.frame_end = first, last
        scene.frame_set(first)
        if (active := view_layer.objects.active) and active.mode != "OBJECT":
            stack.callback(bpy.ops.object.mode_set, mode=active.mode)
        stack.callback(setattr, view_layer.objects, "active", active)
        _select_only(stack, view_layer, set(exported_objects(character)))
        yield stack


def _restorer(keys: list[Any]) -> Callable[[], None]:
    """The glTF exporter resets sliders that no curve would put back."""
    values = [(block, block.value) for key in keys for block in key.key_blocks]

    def restore() -> None:
        for block, value in values:
            if block.value != value:
                block.value = value

    return restore


def _select_only(stack: ExitStack, view_layer: Any, chosen: set[Any]) -> None:
    view_layer.update()
    for obj in view_layer.objects:
        if obj in chosen:
            set_for_now(stack, obj, hide_select=False)
            stack.callback(obj.hide_set, obj.hide_get())
            obj.hide_set(False)
        stack.callback(obj.select_set, obj.select_get())
        obj.select_set(obj in chosen)


def enable_bundled(addon: str) -> None:
    if not addon_utils.check(addon)[1]:
        addon_utils.enable(addon, default_set=True)


def _glb(views: Views, path: Path, name: str, options: Any) -> None:
    enable_bundled("io_scene_gltf2")
    with _staged(views, name, options.sample_rate) as stack:
        # This exporter multiplies the frame rate by its base, where the rest of Blender divides.
        render = views.character.scene.render
        set_for_now(stack, render, fps_base=1 / render.fps_base)
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            export_format="GLB",
            use_selection=True,
            use_active_scene=True,
            export_animation_mode="SCENE",  # the default writes each layer as a clip of its own
            export_anim_scene_split_object=False,
            export_anim_slide_to_zero=True,
        )


def _fbx(views: Views, path: Path, name: str, options: Any) -> None:
    enable_bundled("io_scene_fbx")
    with _staged(views, name, options.sample_rate):
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            use_mesh_modifiers=False,  # applying one would drop the shape keys
            add_leaf_bones=False,
            bake_anim_use_nla_strips=False,  # with either of these on, no take holds the mix
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
            path_mode="COPY",
            embed_textures=True,
        )


def _blend(views: Views, path: Path, name: str, options: Any) -> None:
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)


_WRITERS = {"glb": _glb, "fbx": _fbx, "blend": _blend}


def scene_bytes(format_id: str, views: Views, path: Path, name: str, options: Any) -> bytes:
    # A .blend refers to textures and sounds relative to its own folder, so its draft is saved right there.
    folder = path.parent if format_id == "blend" else None
    with located(f"cannot write {path}"), ExitStack() as stack:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        draft = (folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))) / f".draft{path.name}"
        stack.callback(lambda: draft.unlink(missing_ok=True))
        try:
            _WRITERS[format_id](views, draft, name, options)
        except RuntimeError as error:
            raise TrackError(str(error).strip().splitlines()[-1].removeprefix("Error: ")) from None
        return draft.read_bytes()
