"""Move, reload and remove the current line; flatten the character; cure a problem."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty

from ...core import TrackError
from ...core.errors import listed
from .. import api
from ..annotations import Prop, Status
from ..lines import placement, removing, revising
from ..scene.character import Character
from ..scene.problems import line_problems
from ..scene.weights import refresh
from .base import CharacterOperator, LineOperator, active_character


class OPENFACEFX_OT_move_line(LineOperator):
    """Move the line, with its weights, sound and events, to start on the current frame"""

    bl_idname = "openfacefx.move_line"
    bl_label = "Move Line"

    frame: Prop[
        int, IntProperty(name="Start", description="Frame on which the line starts", options={"SKIP_SAVE"})
    ]

    def run(self, character: Character) -> api.Outcome:
        line: Any = character.data.line
        if not self.properties.is_property_set("frame"):
            self.frame = character.scene.frame_current
        return api.move_line(character, line, self.frame)


class OPENFACEFX_OT_remove_line(LineOperator):
    """Remove the line with its strips, markers and sound"""

    bl_idname = "openfacefx.remove_line"
    bl_label = "Remove Line"

    def run(self, character: Character) -> None:
        placement.check_ungrouped(character, [character.data.line])
        with api.changing_lines(character):
            removing.remove_line(character, character.data.line)


class OPENFACEFX_OT_reload_line(LineOperator):
    """Read the line's files again. Its place, your own layers and the weights you changed stay"""

    bl_idname = "openfacefx.reload_line"
    bl_label = "Reload Line"

    overwrite_edits: Prop[
        bool,
        BoolProperty(
            name="Overwrite My Edits",
            description="Also reload the layers whose keys you have edited",
            options={"SKIP_SAVE"},
        ),
    ]
    edited: Prop[str, StringProperty(options={"HIDDEN", "SKIP_SAVE"})]

    def invoke(self, context: Any, event: Any) -> Status:
        character = active_character(context)
        self.edited = listed(each.name for each in revising.edited_layers(character, character.data.line))
        if not self.edited:
            return self.execute(context)
        status: Status = context.window_manager.invoke_props_dialog(self, confirm_text="Reload")
        return status

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if self.edited:
            layout.label(text=f"You have edited keys in: {self.edited}")
        layout.prop(self, "overwrite_edits")

    def run(self, character: Character) -> api.Outcome:
        return api.reload_line(character, character.data.line, self.overwrite_edits)


class OPENFACEFX_OT_flatten(CharacterOperator):
    """Mix the layers into one editable action. The layers are kept, muted"""

    bl_idname = "openfacefx.flatten"
    bl_label = "Flatten"

    bone_keys: Prop[
        bool,
        BoolProperty(name="Bone Keys", description="Leave head and eye rotation as plain keys on the bones"),
    ]

    def run(self, character: Character) -> api.Outcome:
        return api.flatten(character, self.bone_keys)


class OPENFACEFX_OT_unflatten(CharacterOperator):
    """Play the layers again. The flat action is kept if you have edited it"""

    bl_idname = "openfacefx.unflatten"
    bl_label = "Back to Layers"

    @classmethod
    def why_disabled(cls, context: Any) -> str:
        return "" if active_character(context).data.flattened else "The character is not flattened"

    def run(self, character: Character) -> api.Outcome:
        return api.unflatten(character)


class OPENFACEFX_OT_cure(CharacterOperator):
    """Apply this cure"""

    bl_idname = "openfacefx.cure"
    bl_label = "Cure Problem"
    bl_options = {"UNDO", "INTERNAL"}

    cause: Prop[str, StringProperty()]

    def run(self, character: Character) -> None:
        fix = next((each.fix for each in line_problems(character) if each.cause == self.cause), None)
        if fix is None:
            raise TrackError("That problem is gone")
        fix()
        refresh(character)


CLASSES = (
    OPENFACEFX_OT_move_line,
    OPENFACEFX_OT_remove_line,
    OPENFACEFX_OT_reload_line,
    OPENFACEFX_OT_flatten,
    OPENFACEFX_OT_unflatten,
    OPENFACEFX_OT_cure,
)
