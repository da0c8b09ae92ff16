"""`bake`: one character, and one take after another played on it, exported and taken off again."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler, Matrix

from ..core import TrackError
from ..core.batch.jobs import Rendered, Renderer, Settings, Take
from ..core.errors import located
from ..core.files import take_name
from ..core.mapping import choices_to_json
from . import register
from .exporting.bundled import enable_bundled
from .exporting.clips import render
from .face import add_face
from .lines import adding, placement, removing, sliders
from .lines.channel_rows import show_mapping
from .lines.plan import plan_take
from .lines.upkeep import settle
from .mixing.flatten import unflatten
from .mixing.survey import Survey
from .scene import tweak
from .scene.character import Character, only_character
from .scene.fcurves import bags, shape_name
from .scene.properties import put_to_rest
from .scene.strips import all_curves, tracks_of


def renderer(settings: Settings) -> Renderer:
    if not hasattr(bpy.types.Object, "openfacefx"):  # a worker starts without the extension
        register()
    character = _open(Path(settings.character)) if settings.character else _built_in()
    if settings.choices:
        character.data.choices_json = choices_to_json(settings.choices)
    scene, saves_scene = character.scene, "blend" in settings.formats
    # Only a .blend has a frame rate that someone chose, to stand in for one that a take lacks.
    read_options = {**({} if bpy.data.filepath else {"fps": None}), **settings.read_options}
    start = scene.frame_current = scene.frame_start

    def bake(take: Take) -> Rendered:
        plan = plan_take(character, Path(take.path), read_options)
        with located(take.path):
            placement.check_room(start, plan.frames)
            line = adding.new_line(character, take_name(plan.path))
            try:
                scene.frame_end = start + plan.frames
                notes = adding.add_take(character, line, plan, start, on_timeline=saves_scene)
                settle(character)
                if saves_scene:
                    show_mapping(character)
                    scene.frame_set(start)
                targets = [(each, each.path_in(Path(settings.out), take.key)) for each in settings.outputs]
                rendered = render(Survey(character), line, targets, take.key)
            finally:
                removing.remove_line(character, line)
                sliders.release(character)
        return Rendered(
            rendered.written, plan.unmatched, [*plan.warnings, *plan.track.notes, *notes, *rendered.notes]
        )

    return bake


def _built_in() -> Character:
    context: Any = bpy.context
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    face = add_face(context.scene.collection)
    face.select_set(True)
    context.view_layer.objects.active = face
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        space: Any = area.spaces.active
        view = space.region_3d
        view.view_location, view.view_distance = (0, 0, 0.15), 0.6
        view.view_rotation = Euler((1.5, 0, 0.2)).to_quaternion()
    return Character(face, context.scene)


def _open(path: Path) -> Character:
    """Replace the scene with a character file, its face at rest. The file itself is never saved."""
    context: Any = bpy.context
    with located(path):
        path.stat()
        try:
            _loader(path.suffix.lower())(filepath=str(path.resolve()))
        except RuntimeError as error:
            lines = [
                line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")
            ]
            raise TrackError(f"Blender cannot open it ({lines[-1].removeprefix('Error: ')})") from None
        character = only_character(context.scene, context.view_layer.objects.active)
        character.check_editable()
        _clear_face(character)
    if path.suffix.lower() != ".blend":
        _clear_body(character)
    return Character(character.root, context.scene)


def _loader(suffix: str) -> Callable[..., Any]:
    if suffix == ".blend":
        return partial(bpy.ops.wm.open_mainfile, load_ui=False, use_scripts=False)
    if suffix not in (".glb", ".gltf", ".vrm", ".fbx"):
        raise TrackError("a character is a .blend, .glb, .gltf, .vrm or .fbx file")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    enable_bundled("io_scene_fbx" if suffix == ".fbx" else "io_scene_gltf2")
    importers = bpy.ops.import_scene
    return importers.fbx if suffix == ".fbx" else partial(importers.gltf, disable_bone_shape=True)


def _clear_face(character: Character) -> None:
    """Facial animation that came with the character would otherwise go out with every line."""
    tweak.leave(character)
    unflatten(character)
    while character.data.line:
        removing.remove_line(character, character.data.line)
    settle(character)
    for key in character.keys:
        fcurves = (fcurve for action in _set_aside(key) for bag in bags(action) for fcurve in bag.fcurves)
        for name in {shape_name(fcurve.data_path) for fcurve in fcurves} & set(key.key_blocks.keys()):
            key.key_blocks[name].value = 0
    # An action that keys the rig's face properties may move the body too, so only those curves go.
    for host in (host for host in character.hosts if host.id_type != "KEY"):
        controls = character.targets_on(host)
        for path, fcurve in all_curves(host):
            if path in controls:
                fcurve.mute = True
                put_to_rest(host, path)


def _clear_body(character: Character) -> None:
    """An importer leaves whichever clip came first playing, which nobody chose."""
    for obj in character.objects:
        if _set_aside(obj) and obj.pose:
            for bone in obj.pose.bones:
                bone.matrix_basis = Matrix()


def _set_aside(host: Any) -> list[Any]:
    """Silence the host's actions without losing them, and return them."""
    actions = [strip.action for track in tracks_of(host) for strip in track.strips if strip.action]
    for track in tracks_of(host):
        if track.is_solo:
            track.is_solo = False
        track.mute = True
    if host.animation_data and (action := host.animation_data.action):
        action.use_fake_user, host.animation_data.action = True, None
        actions.append(action)
    return actions
