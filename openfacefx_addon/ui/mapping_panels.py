"""The Mapping panel."""

from typing import Any

from bpy.types import UI_UL_list, UIList

from ..scene.character import PART_ANGLES
from ..scene.records import CharacterData
from .overview import overview_of
from .sidebar import CharacterPanel, paragraph


class OPENFACEFX_UL_channels(UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, channel: Any, icon: Any, owner: Any, active: Any
    ) -> None:
        row = layout.split(factor=0.45)
        row.alert = channel.unmatched
        row.label(text=channel.name, icon="ERROR" if channel.unmatched else "NONE", translate=False)
        row.label(text=", ".join(channel.links.keys()) or "nothing", translate=False)

    def filter_items(self, context: Any, data: Any, property: Any) -> Any:
        rows, wanted = data.channels, self.filter_name.lower()
        flags = (
            [self.bitflag_filter_item * (wanted in name.lower()) for name in rows.keys()] if wanted else []
        )
        matched = [(index, not row.unmatched) for index, row in enumerate(rows)]
        helpers: Any = UI_UL_list
        return flags, helpers.sort_items_helper(matched, key=lambda pair: pair[1])


class OPENFACEFX_PT_mapping(CharacterPanel):
    bl_label = "Mapping"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_character(self, layout: Any, context: Any, data: CharacterData) -> None:
        if len(data.channels):
            layout.template_list(
                "OPENFACEFX_UL_channels", "", data, "channels", data, "active_channel", rows=6
            )
            _draw_channel(
                layout.box(), context, data, data.channels[min(data.active_channel, len(data.channels) - 1)]
            )
        layout.prop(data, "mirror")
        row = layout.row(align=True)
        row.operator("openfacefx.load_mapping", text="Load", icon="FILE_FOLDER")
        row.operator("openfacefx.save_mapping", text="Save", icon="FILE_TICK")
        layout.operator("openfacefx.list_channels", icon="LINENUMBERS_ON")
        header, body = layout.panel("openfacefx_parts", default_closed=True)
        header.label(text="Head and Eyes")
        if body:
            body.use_property_split, body.use_property_decorate = True, False
            found = overview_of(data.id_data).parts
            for part in PART_ANGLES:
                body.prop(data, f"{part}_part", placeholder=found.get(part, "none found"))


def _draw_channel(box: Any, context: Any, data: CharacterData, channel: Any) -> None:
    paragraph(box, context, f"{channel.name}: {channel.reason}")
    links = box.column(align=True)
    for link in channel.links:
        row = links.row(align=True)
        row.prop(link, "strength", text=link.name, translate=False)
        unlink = row.operator("openfacefx.unlink_channel", text="", icon="X")
        unlink.channel, unlink.target = channel.name, link.name
    row = box.row(align=True)
    row.operator("openfacefx.link_channel", icon="ADD").channel = channel.name
    if channel.name in data.choices.overrides:
        row.operator("openfacefx.reset_channel", icon="LOOP_BACK").channel = channel.name


CLASSES = (OPENFACEFX_UL_channels, OPENFACEFX_PT_mapping)
