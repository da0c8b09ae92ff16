"""The Export panel's choices, saved with the scene."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ..core import TrackError
from ..core.formats import WRITERS
from ..core.formats.spec import Format
from ..core.options import options_of
from .annotations import Prop
from .option_properties import property_for, values_of
from .scene.records import VERSION

_DEFAULT_TARGETS = ("unity", "godot")
SCOPES = (
    ("EACH", "Every Line", "A clip for each line, named after it", 0),
    ("LINE", "Current Line", "The line that is selected in the Lines panel", 1),
    ("TIMELINE", "Whole Timeline", "Everything that the face plays, as one clip", 2),
)


def _attribute(format_id: str) -> str:
    return format_id.replace("-", "_")


def _group_for(row: Format) -> type[PropertyGroup]:
    enabled = BoolProperty(
        name=row.label,
        description=f"Write {row.suffix} files",
        default=row.id in _DEFAULT_TARGETS,
        options=set(),
    )
    properties = {"enabled": enabled} | {each.name: property_for(each) for each in options_of(row.options)}
    return type(f"OPENFACEFX_PG_{_attribute(row.id)}", (PropertyGroup,), {"__annotations__": properties})


class OPENFACEFX_PG_export(PropertyGroup):
    version: Prop[int, IntProperty(default=VERSION)]
    folder: Prop[
        str,
        StringProperty(
            name="Folder",
            description="Where the clips go",
            subtype="DIR_PATH",
            options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        ),
    ]
    scope: Prop[str, EnumProperty(name="Export", description="What goes out", items=SCOPES, options=set())]
    library: Prop[
        str,
        StringProperty(
            name="Library", description="Also gather the lines into one library or controller of this name"
        ),
    ]

    def target(self, format_id: str) -> Any:
        return getattr(self, _attribute(format_id))

    def options_for(self, format_id: str) -> dict[str, Any]:
        return values_of(self.target(format_id), options_of(WRITERS[format_id].options))

    @property
    def formats(self) -> dict[str, dict[str, Any]]:
        """The ticked formats, with their options."""
        return {name: self.options_for(name) for name in WRITERS if self.target(name).enabled}

    def check(self) -> Path:
        """The folder, if everything is chosen."""
        if not self.folder:
            raise TrackError("Choose a folder in the Export panel")
        if self.folder.startswith("//") and not bpy.data.filepath:
            raise TrackError("The folder is relative to the .blend, so save that first")
        if not any(self.target(name).enabled for name in WRITERS):
            raise TrackError("Tick a target in the Export panel")
        return Path(bpy.path.abspath(self.folder))


_GROUPS = {_attribute(row.id): _group_for(row) for row in WRITERS.values()}
OPENFACEFX_PG_export.__annotations__ |= {name: PointerProperty(type=group) for name, group in _GROUPS.items()}
CLASSES = (*_GROUPS.values(), OPENFACEFX_PG_export)


def settings_of(scene: Any) -> OPENFACEFX_PG_export:
    settings: OPENFACEFX_PG_export = scene.openfacefx
    return settings
