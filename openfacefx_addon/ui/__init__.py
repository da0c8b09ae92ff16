"""The sidebar and the menus. Drawing reads no keyframes and writes nothing."""

from typing import Any

import bpy

from . import export_panel, lines_panels, mapping_panels, menus, overview
from .controls import PROPERTIES

__all__ = ["CLASSES", "PROPERTIES", "hooks"]

CLASSES = (*lines_panels.CLASSES, *mapping_panels.CLASSES, *export_panel.CLASSES, *menus.CLASSES)


def hooks() -> list[tuple[Any, Any]]:
    """Blender's menus and handler lists, each with the function to append."""
    handlers = bpy.app.handlers
    changes = (handlers.depsgraph_update_post, handlers.undo_post, handlers.redo_post, handlers.load_post)
    return [
        (bpy.types.TOPBAR_MT_file_import, menus.draw_import),
        (bpy.types.TOPBAR_MT_file_export, menus.draw_export),
        (bpy.types.VIEW3D_MT_mesh_add, menus.draw_add),
        *((each, overview.forget) for each in changes),
    ]
