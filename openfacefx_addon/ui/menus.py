"""Entries in Blender's own menus, and drag and drop."""

from typing import Any

from bpy.types import FileHandler, Menu

from ...core.formats import READ_SUFFIXES, WRITERS


class OPENFACEFX_MT_export(Menu):
    bl_label = "OpenFaceFX Performance"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for row in WRITERS.values():
            layout.operator("openfacefx.export", text=f"{row.label} ({row.suffix})").format = row.id


class OPENFACEFX_FH_takes(FileHandler):
    bl_label = "OpenFaceFX Take"
    bl_import_operator = "openfacefx.import_track"
    bl_file_extensions = ";".join(READ_SUFFIXES)

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(context.area) and context.area.type in (
            "VIEW_3D",
            "NLA_EDITOR",
            "DOPESHEET_EDITOR",
            "OUTLINER",
        )


def draw_import(menu: Any, context: Any) -> None:
    menu.layout.operator("openfacefx.import_track", text="OpenFaceFX Take (.json, .csv, ...)")


def draw_export(menu: Any, context: Any) -> None:
    menu.layout.menu("OPENFACEFX_MT_export")


def draw_add(menu: Any, context: Any) -> None:
    menu.layout.operator("openfacefx.add_face", icon="USER")


CLASSES = (OPENFACEFX_MT_export, OPENFACEFX_FH_takes)
