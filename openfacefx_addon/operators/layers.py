"""The buttons on a layer of the current line."""

from typing import Any

from bpy.props import IntProperty, StringProperty

from ...core import TrackError
from .. import api
from ..annotations import Prop
from ..lines import adding, placement, removing
from ..scene import tweak, weights
from ..scene.character import Character
from ..scene.strips import Placed, strips_by_layer
from .base import LineOperator, active_character


class LayerOperator(LineOperator):
    bl_options = {"UNDO"}

    index: Prop[int, IntProperty(name="Layer", description="Position in the line's layers", min=0)]

    @classmethod
    def why_disabled(cls, context: Any) -> str:
        return "Press Back to Layers first" if active_character(context).data.flattened else ""

    def layer(self, character: Character) -> Any:
        line: Any = character.data.line
        if self.index >= len(line.layers):
            raise TrackError(f"{line.name} has no layer {self.index}")
        return line.layers[self.index]

    def strips(self, character: Character) -> list[Placed]:
        layer = self.layer(character)
        if not (strips := strips_by_layer(character).get(layer.uid)):
            raise TrackError(f"The strips of {layer.name} have been deleted")
        return strips


class OPENFACEFX_OT_solo_layer(LayerOperator):
    """Play this layer of the line alone"""

    bl_idname = "openfacefx.solo_layer"
    bl_label = "Solo Layer"

    def run(self, character: Character) -> None:
        weights.toggle_solo(character, character.data.line, self.layer(character))


class OPENFACEFX_OT_key_weight(LayerOperator):
    """Key the layer's weight on the current frame. From then on, changing the weight sets keys"""

    bl_idname = "openfacefx.key_weight"
    bl_label = "Key Weight"

    def run(self, character: Character) -> None:
        influence = weights.weight_at(self.strips(character)[0].strip, character.scene.frame_current)
        weights.set_weight(character, self.layer(character), influence, key=True)


class OPENFACEFX_OT_edit_layer(LayerOperator):
    """Show this layer's keys in the animation editors, or finish editing them. New keys go to this layer"""

    bl_idname = "openfacefx.edit_layer"
    bl_label = "Edit Layer"

    def run(self, character: Character) -> None:
        was_open = tweak.is_open(self.strips(character)[0])
        tweak.leave(character)
        placement.fit_keys(character)
        weights.refresh(character)
        if not was_open:
            strips = self.strips(character)
            tweak.enter(character, strips)
            removing.note_unkeyed_shapes(character, strips[0].strip.action)


class OPENFACEFX_OT_remove_layer(LayerOperator):
    """Remove this layer from the line"""

    bl_idname = "openfacefx.remove_layer"
    bl_label = "Remove Layer"

    @classmethod
    def why_disabled(cls, context: Any) -> str:
        line: Any = active_character(context).data.line
        return "Remove the line instead" if len(line.layers) == 1 else super().why_disabled(context)

    def run(self, character: Character) -> None:
        layer = self.layer(character)
        placement.check_ungrouped(character, [character.data.line])
        with api.changing_lines(character):
            removing.remove_layer(character, character.data.line, layer)


class OPENFACEFX_OT_add_layer(LineOperator):
    """Add an empty layer for touch-ups, on top of the line's others"""

    bl_idname = "openfacefx.add_layer"
    bl_label = "Add Layer"

    name: Prop[str, StringProperty(name="Name", description="The new layer's name", default="touch-up")]

    def run(self, character: Character) -> None:
        placement.line_range(character, character.data.line)
        with api.changing_lines(character):
            adding.add_empty_layer(character, character.data.line, self.name)


CLASSES = (
    OPENFACEFX_OT_solo_layer,
    OPENFACEFX_OT_key_weight,
    OPENFACEFX_OT_edit_layer,
    OPENFACEFX_OT_remove_layer,
    OPENFACEFX_OT_add_layer,
)
