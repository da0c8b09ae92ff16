"""What the sidebar's panels share."""

import textwrap
from typing import Any

from bpy.types import Panel

from ..operators.base import why_not
from ..scene.records import CharacterData
from ..scene.roots import data_of, root_of


class Sidebar(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "OpenFaceFX"


class CharacterPanel(Sidebar):
    needs_line = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not why_not(context, cls.needs_line)

    def draw(self, context: Any) -> None:
        self.draw_character(self.layout, context, data_of(root_of(context.view_layer.objects.active)))

    def draw_character(self, layout: Any, context: Any, data: CharacterData) -> None:
        raise NotImplementedError


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width = (context.region.width / context.preferences.system.ui_scale - 85) / 5.9
    column = layout.column(align=True)
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(int(width), 16))):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1", translate=False)
