"""The Blender side: strips, operators and panels over `core`."""

import sys
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.props import PointerProperty

from . import export_settings, operators, ui
from .scene import records

_undo = ExitStack()


def register() -> None:
    with ExitStack() as undo:
        for each in (*records.CLASSES, *export_settings.CLASSES, *operators.CLASSES, *ui.CLASSES):
            bpy.utils.register_class(each)
            undo.callback(bpy.utils.unregister_class, each)
        properties = (
            (bpy.types.Object, "openfacefx", PointerProperty(type=records.CharacterData)),
            (bpy.types.Scene, "openfacefx", PointerProperty(type=export_settings.OPENFACEFX_PG_export)),
            *ui.PROPERTIES,
        )
        for owner, name, definition in properties:
            setattr(owner, name, definition)
            undo.callback(delattr, owner, name)
        for hooks, function in ui.hooks():
            hooks.append(function)
            undo.callback(hooks.remove, function)
        command: Any = bpy.utils.register_cli_command("openfacefx_tracks", _run_command)
        undo.callback(bpy.utils.unregister_cli_command, command)
        _undo.push(undo.pop_all())


def unregister() -> None:
    _undo.close()


def _run_command(arguments: list[str]) -> int:
    from ..core import cli
    from . import bake

    # Blender carries on without a file that it cannot open, which would bake on the wrong face.
    asked = (each for each in sys.argv[: -len(arguments)] if each.lower().endswith(".blend"))
    host = cli.Host(bpy.app.binary_path, bpy.data.filepath or next(asked, None), bake.renderer)
    try:
        return cli.main(arguments, host)
    finally:
        sys.stdout.flush()
