"""Export one file, or every target in one click."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty

from ...core import TrackError
from ...core.files import take_name, writer_for
from ...core.formats import WRITERS, options_by_name
from ...core.output import Output, file_name
from .. import api
from ..annotations import Prop, Status
from ..export_settings import SCOPES, settings_of
from ..option_properties import draw_options, property_for, value_of
from ..scene.character import Character
from .base import CharacterOperator, active_character
from .browsing import Browsing

_FORMATS = [
    (row.id, f"{row.label} ({row.suffix})", "", zlib.crc32(row.id.encode()) >> 1) for row in WRITERS.values()
]
# For scripts: any option by its own name, over what the Export panel has. Formats differ in their limits.
_KEYWORDS = {
    name: replace(next(iter(users.values())), within=None) for name, users in options_by_name().items()
}


class OPENFACEFX_OT_export(Browsing):
    """Write what the character's face plays to a file"""

    bl_idname = "openfacefx.export"
    bl_label = "Export Performance"
    bl_options = set()

    check_existing: Prop[bool, BoolProperty(default=True, options={"HIDDEN"})]
    format: Prop[
        str, EnumProperty(name="Format", description="What to write", items=_FORMATS, options={"SKIP_SAVE"})
    ]
    scope: Prop[
        str,
        EnumProperty(
            name="Export",
            description="What goes out",
            items=SCOPES[1:],
            default="TIMELINE",
            options={"SKIP_SAVE"},
        ),
    ]

    def invoke(self, context: Any, event: Any) -> Status:
        character = active_character(context)
        named = character.data.line if len(character.data.lines) == 1 else character.root
        folder = Path(self.filepath).parent if self.filepath else Path(bpy.data.filepath).parent
        self.format = self.format  # counts as given from here on
        self.filepath = str(folder / (file_name(named.name) + WRITERS[self.format].suffix))  # type: ignore[union-attr]
        return super().invoke(context, event)

    def check(self, context: Any) -> bool:
        """Keeps the suffix in step with the format in the file browser."""
        path, suffix = Path(self.filepath), WRITERS[self.format].suffix
        if not path.name or path.name.endswith(suffix) or self.filepath.endswith(("/", "\\")):
            return False
        self.filepath = str(path.with_name(take_name(path) + suffix))
        return True

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "format")
        layout.prop(self, "scope")
        draw_options(layout, settings_of(context.scene).target(self.format), WRITERS[self.format].options)

    def run(self, character: Character) -> api.Outcome:
        is_set = self.properties.is_property_set
        row = WRITERS[self.format] if is_set("format") else writer_for(self.path)
        given = {name: value_of(self, option) for name, option in _KEYWORDS.items() if is_set(name)}
        output = Output.of(row.id, settings_of(character.scene).options_for(row.id) | given)
        path = (
            self.path
            if self.path.suffix or self.path.is_dir()
            else output.path_in(self.path.parent, self.path.name)
        )
        return api.export_file(character, character.data.line if self.scope == "LINE" else None, output, path)


OPENFACEFX_OT_export.__annotations__ |= {
    name: property_for(option, ["HIDDEN", "SKIP_SAVE"]) for name, option in _KEYWORDS.items()
}


class TargetsOperator(CharacterOperator):
    bl_options = set()

    @classmethod
    def why_disabled(cls, context: Any) -> str:
        try:
            settings_of(context.scene).check()
        except TrackError as error:
            return str(error)
        return ""


class OPENFACEFX_OT_export_targets(TargetsOperator):
    """Write every ticked target into the folder"""

    bl_idname = "openfacefx.export_targets"
    bl_label = "Export"

    def run(self, character: Character) -> api.Outcome:
        settings, data = settings_of(character.scene), character.data
        lines = {"EACH": list(data.lines) or [None], "LINE": [data.line], "TIMELINE": [None]}[settings.scope]
        outputs = [Output.of(name, options) for name, options in settings.formats.items()]
        # A library of the one current line would replace the one that holds them all.
        library = settings.library if settings.scope == "EACH" else ""
        return api.export_folder(character, lines, outputs, settings.check(), library)


CLASSES = (OPENFACEFX_OT_export, OPENFACEFX_OT_export_targets)
