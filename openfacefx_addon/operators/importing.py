"""Import takes, and add a face to try them on."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Operator, OperatorFileListElement

from ...core import TrackError
from ...core.formats.spec import ReadOptions
from ...core.options import options_of
from .. import api
from ..annotations import Prop, Status
from ..face import add_face
from ..option_properties import draw_options, property_for, values_of
from ..scene.character import Character
from .browsing import TAKE_PATTERNS, Browsing

_READ_OPTIONS = options_of(ReadOptions)
_ONCE: Any = {"HIDDEN", "SKIP_SAVE", "SKIP_PRESET"}


class OPENFACEFX_OT_import_track(Browsing):
    """Put takes on the selected character as NLA layers, end to end from the current frame"""

    bl_idname = "openfacefx.import_track"
    bl_label = "Import Takes"
    bl_options = {"REGISTER", "UNDO", "PRESET"}

    filter_glob: Prop[str, StringProperty(default=TAKE_PATTERNS, options={"HIDDEN"})]
    directory: Prop[str, StringProperty(subtype="DIR_PATH", options=_ONCE)]
    files: Prop[Any, CollectionProperty(type=OperatorFileListElement, options=_ONCE)]
    as_layer: Prop[
        bool,
        BoolProperty(
            name="As Layer",
            description="Add the take to the current line instead of making a new line",
            options={"SKIP_SAVE"},
        ),
    ]

    def invoke(self, context: Any, event: Any) -> Status:
        was_dropped = self.directory and len(self.files)
        return self.execute(context) if was_dropped else super().invoke(context, event)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "as_layer")
        draw_options(layout, self, ReadOptions)

    def run(self, character: Character) -> api.Outcome:
        folder = Path(bpy.path.abspath(self.directory)).absolute()
        paths = [folder / each.name for each in self.files if each.name and self.directory] or [self.path]
        if self.as_layer and not character.data.line:
            raise TrackError("There is no line to add a layer to. Import a take as a line first")
        onto = character.data.line if self.as_layer else None
        return api.import_takes(character, paths, values_of(self, _READ_OPTIONS), onto)


# Not remembered: a region or neutral frame that suits one take would quietly spoil the next.
OPENFACEFX_OT_import_track.__annotations__ |= {
    each.name: property_for(each, ["SKIP_SAVE"]) for each in _READ_OPTIONS
}


class OPENFACEFX_OT_add_face(Operator):
    """Add a head with visemes, expressions, and head and eye bones"""

    bl_idname = "openfacefx.add_face"
    bl_label = "OpenFaceFX Face"
    bl_options = {"REGISTER", "UNDO"}

    frame_view: Prop[bool, BoolProperty(options={"HIDDEN", "SKIP_SAVE"})]

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Switch to Object Mode first")
        return bool(context.mode == "OBJECT")

    def execute(self, context: Any) -> Status:
        for obj in context.selected_objects:
            obj.select_set(False)
        face: Any = add_face(context.collection)
        face.parent.location = context.scene.cursor.location
        for obj in (face.parent, face):
            obj.select_set(True)
        context.view_layer.objects.active = face
        if self.frame_view:  # a life-size head is a speck in the default view
            bpy.ops.view3d.view_selected()
        return {"FINISHED"}


CLASSES = (OPENFACEFX_OT_import_track, OPENFACEFX_OT_add_face)
