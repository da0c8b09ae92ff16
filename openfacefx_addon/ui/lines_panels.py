"""The Lines and Layers panels."""

from typing import Any

from bpy.types import UIList

from ..operators.base import why_not
from ..scene import tweak
from ..scene.records import CharacterData
from ..scene.roots import data_of, root_of
from ..scene.weights import is_weight_keyed
from .overview import overview_of, strip_of
from .sidebar import CharacterPanel, Sidebar, paragraph

_MOST_PROBLEMS = 4


class OPENFACEFX_UL_lines(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, line: Any, icon: Any, owner: Any, active: Any
    ) -> None:
        row = layout.split(factor=0.62)
        row.prop(line, "name", text="", emboss=False, icon="NLA")
        frames = row.row()
        frames.alignment, frames.active = "RIGHT", False
        if len(line.layers) and (placed := strip_of(line.layers[0])):
            frames.label(text=f"{placed.strip.frame_start:.0f}-{placed.strip.frame_end:.0f}")


class OPENFACEFX_PT_lines(Sidebar):
    bl_label = "Lines"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if reason := why_not(context):
            paragraph(layout, context, reason, "INFO")
            layout.operator("openfacefx.import_track", text="Import", icon="IMPORT")
            layout.operator("openfacefx.add_face", text="Add a Face", icon="USER").frame_view = True
            return
        root = root_of(context.view_layer.objects.active)
        data = data_of(root)
        layout.label(text=root.name, icon="USER", translate=False)
        button = layout.row()
        button.scale_y = 1.3
        button.operator("openfacefx.import_track", text="Import", icon="IMPORT")
        if len(data.lines):
            row = layout.row()
            row.template_list("OPENFACEFX_UL_lines", "", data, "lines", data, "active_line", rows=3)
            side = row.column(align=True)
            side.operator("openfacefx.remove_line", text="", icon="REMOVE")
            side.operator("openfacefx.reload_line", text="", icon="FILE_REFRESH")
            side.operator("openfacefx.move_line", text="", icon="TRACKING_FORWARDS_SINGLE")
            _draw_files(layout, data.line)
        for cause, cure, has_fix in overview_of(root).problems[:_MOST_PROBLEMS]:
            box = layout.box()
            paragraph(box, context, cause if has_fix else f"{cause}. {cure}", "ERROR")
            if has_fix:
                box.operator("openfacefx.cure", text=cure).cause = cause


def _draw_files(layout: Any, line: Any) -> None:
    header, body = layout.panel("openfacefx_files", default_closed=True)
    header.label(text="Source Files")
    for take in line.takes if body else ():
        body.prop(take, "filepath", text="")


class OPENFACEFX_PT_layers(CharacterPanel):
    bl_label = "Layers"
    needs_line = True

    def draw_character(self, layout: Any, context: Any, data: CharacterData) -> None:
        line: Any = data.line
        stack = layout.column()
        stack.enabled = not data.flattened
        for index, layer in sorted(enumerate(line.layers), key=lambda pair: (-pair[1].priority, -pair[0])):
            _draw_layer(stack.row(align=True), line, layer, index)
        row = stack.row(align=True)
        row.operator("openfacefx.add_layer", text="Empty", icon="ADD")
        row.operator("openfacefx.import_track", text="From Take", icon="ADD").as_layer = True
        if data.flattened:
            layout.operator("openfacefx.unflatten", icon="LOOP_BACK")
        else:
            layout.operator("openfacefx.flatten", icon="ACTION")


def _draw_layer(row: Any, line: Any, layer: Any, index: int) -> None:
    def button(operator: str, icon: str, pressed: bool = False) -> None:
        row.operator(f"openfacefx.{operator}", text="", icon=icon, depress=pressed).index = index

    if placed := strip_of(layer):
        row.prop(
            layer, "mute", text="", icon="HIDE_ON" if placed.strip.mute else "HIDE_OFF", invert_checkbox=True
        )
        button("solo_layer", "SOLO_ON" if line.solo == layer.uid else "SOLO_OFF", line.solo == layer.uid)
        row.prop(layer, "weight", text=layer.name, slider=True, translate=False)
        button("key_weight", "KEYFRAME_HLT" if is_weight_keyed(layer, placed.strip) else "KEYFRAME")
        button("edit_layer", "GREASEPENCIL", tweak.is_open(placed))
    else:
        row.label(text=f"{layer.name}: strip deleted", icon="ERROR")
    button("remove_layer", "X")


CLASSES = (OPENFACEFX_UL_lines, OPENFACEFX_PT_lines, OPENFACEFX_PT_layers)
