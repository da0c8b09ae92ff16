"""What all operators share: the active character, reasons for being disabled, and reports."""

from typing import Any

from bpy.types import Operator

from ...core import TrackError
from ..annotations import Status
from ..api import Outcome
from ..scene.character import Character
from ..scene.roots import shape_keys


def why_not(context: Any, needs_line: bool = False) -> str:
    """Why nothing can be done with the active object, or an empty string."""
    obj = context.view_layer.objects.active
    if obj is None:
        return "Select a character, or add one with Add > Mesh > OpenFaceFX Face"
    if obj.mode == "EDIT":
        return "Leave Edit Mode first"
    character = Character(obj, context.scene)
    if len(character.data.lines):
        return ""
    if not shape_keys(obj) and not character.meshes:
        return f"{character.root.name} has no shape keys. Select a character whose face has some"
    return "Import a take first" if needs_line else ""


def active_character(context: Any) -> Character:
    return Character(context.view_layer.objects.active, context.scene)


class CharacterOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}
    needs_line = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        if reason := why_not(context, cls.needs_line) or cls.why_disabled(context):
            cls.poll_message_set(reason)
        return not reason

    @classmethod
    def why_disabled(cls, context: Any) -> str:
        return ""

    def run(self, character: Character) -> Outcome | None:
        raise NotImplementedError

    def execute(self, context: Any) -> Status:
        try:
            outcome = self.run(active_character(context))
        except TrackError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if outcome:
            self.tell(outcome)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}

    def tell(self, outcome: Outcome) -> None:
        """The status bar shows only the last report, so warnings go last."""
        for note in dict.fromkeys(note for note in outcome.notes if note not in outcome.warnings):
            self.report({"INFO"}, note)
        self.report({"INFO"}, outcome.summary)
        for warning in reversed(dict.fromkeys(outcome.warnings)):
            self.report({"WARNING"}, warning)


class LineOperator(CharacterOperator):
    needs_line = True
