"""The Export panel."""

from typing import Any

from bpy.types import Menu

from ...core.formats import WRITERS
from ...core.options import options_of
from ..export_settings import settings_of
from ..operators.folder_batch import OPENFACEFX_OT_bake_folder
from ..option_properties import draw_options
from ..scene.records import CharacterData
from .sidebar import CharacterPanel


class OPENFACEFX_MT_targets(Menu):
    """Choose the formats to write"""

    bl_label = "Targets"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        for format_id in WRITERS:
            layout.prop(settings_of(context.scene).target(format_id), "enabled")


class OPENFACEFX_PT_export(CharacterPanel):
    bl_label = "Export"

    def draw_character(self, layout: Any, context: Any, data: CharacterData) -> None:
        settings = settings_of(context.scene)
        layout.prop(settings, "folder", text="", placeholder="Folder")
        row = layout.row()
        row.prop(settings, "scope", text="")
        row.menu("OPENFACEFX_MT_targets")
        ticked = [row for row in WRITERS.values() if settings.target(row.id).enabled]
        for row in ticked:
            header, body = layout.panel(f"openfacefx_{row.id}", default_closed=True)
            header.prop(settings.target(row.id), "enabled")
            if body and options_of(row.options):
                body.use_property_split, body.use_property_decorate = True, False
                draw_options(body, settings.target(row.id), row.options)
        if settings.scope == "EACH" and any(row.gather for row in ticked):
            layout.prop(settings, "library", text="", placeholder="Library name (optional)")
        button = layout.row()
        button.scale_y = 1.3
        button.operator("openfacefx.export_targets", icon="EXPORT")
        if running := OPENFACEFX_OT_bake_folder.running:
            done, total = running.progress
            layout.progress(factor=done / total, text=f"{done} of {total} takes. Esc cancels")
        else:
            layout.operator("openfacefx.bake_folder", icon="FILE_FOLDER")


CLASSES = (OPENFACEFX_MT_targets, OPENFACEFX_PT_export)
