"""Edit, save and load the character's mapping."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bpy.props import BoolProperty, FloatProperty, StringProperty

from ...core import TrackError, read
from ...core.disk import write_files
from ...core.errors import counted, listed, shown
from ...core.mapping import TURNS, choices_to_json, read_choices
from ...core.output import file_name
from .. import api
from ..annotations import Prop, Status
from ..lines.channel_rows import show_mapping
from ..scene.character import Character
from .base import CharacterOperator, active_character
from .browsing import TAKE_PATTERNS, Browsing


def choose(character: Character, channel: str, links: Sequence[tuple[str, float]] | None) -> None:
    """Have a channel drive exactly these targets, or with None whatever matches by itself."""
    choices = character.data.choices
    overrides = {name: own for name, own in choices.overrides.items() if name != channel}
    api.remap(character, replace(choices, overrides=overrides | ({} if links is None else {channel: links})))


def links_of(row: Any) -> list[tuple[str, float]]:
    return [(link.name, float(f"{link.gain:.6g}")) for link in row.links] if row else []


def set_gain(character: Character, channel: str, target: str, gain: float) -> None:
    """Have the channel drive this target too, and its others as before."""
    links = dict(links_of(character.data.channels.get(channel)))
    choose(character, channel, list((links | {target: float(f"{gain:.6g}")}).items()))


def target_names(character: Character) -> list[str]:
    return [name for name in character.targets if name not in TURNS or name in character.rig.turns]


class OPENFACEFX_OT_link_channel(CharacterOperator):
    """Choose a shape for this channel to drive"""

    bl_idname = "openfacefx.link_channel"
    bl_label = "Add Target"
    bl_options = {"UNDO"}

    channel: Prop[str, StringProperty(options={"HIDDEN"})]
    target: Prop[
        str,
        StringProperty(
            name="Target",
            description="A shape key, rig property or angle",
            search=lambda self, context, text: target_names(active_character(context)),
            options={"SKIP_SAVE"},
        ),
    ]
    gain: Prop[
        float,
        FloatProperty(
            name="Gain", description="The channel is multiplied by this", default=1, options={"SKIP_SAVE"}
        ),
    ]

    def invoke(self, context: Any, event: Any) -> Status:
        status: Status = context.window_manager.invoke_props_dialog(self, title=f"{self.channel} Drives")
        return status

    def run(self, character: Character) -> None:
        if self.target not in target_names(character):
            raise TrackError(f"{character.root.name} has no shape called {shown(self.target)}")
        set_gain(character, self.channel, self.target, self.gain)


class OPENFACEFX_OT_unlink_channel(CharacterOperator):
    """Stop the channel from driving this target"""

    bl_idname = "openfacefx.unlink_channel"
    bl_label = "Remove Target"
    bl_options = {"UNDO"}

    channel: Prop[str, StringProperty()]
    target: Prop[str, StringProperty()]

    def run(self, character: Character) -> None:
        links = links_of(character.data.channels.get(self.channel))
        choose(character, self.channel, [link for link in links if link[0] != self.target])


class OPENFACEFX_OT_reset_channel(CharacterOperator):
    """Forget your choice, and match this channel by name again"""

    bl_idname = "openfacefx.reset_channel"
    bl_label = "Automatic"
    bl_options = {"UNDO"}

    channel: Prop[str, StringProperty()]

    def run(self, character: Character) -> None:
        choose(character, self.channel, None)


class OPENFACEFX_OT_list_channels(Browsing):
    """Show a take's channels without importing it, to map them first"""

    bl_idname = "openfacefx.list_channels"
    bl_label = "List a Take's Channels"

    filter_glob: Prop[str, StringProperty(default=TAKE_PATTERNS, options={"HIDDEN"})]

    def run(self, character: Character) -> api.Outcome:
        character.check_editable()
        track = read(self.path)
        show_mapping(character, track.names, track.viseme_set or ())
        return api.Outcome(f"Listed {counted(len(track.names), 'channel')}")


class OPENFACEFX_OT_load_mapping(Browsing):
    """Use a mapping file on this character and its lines"""

    bl_idname = "openfacefx.load_mapping"
    bl_label = "Load Mapping"

    filter_glob: Prop[str, StringProperty(default="*.json", options={"HIDDEN"})]

    def run(self, character: Character) -> api.Outcome:
        choices = read_choices(self.path)
        api.remap(character, choices)
        absent = {name for links in choices.overrides.values() for name, _ in links} - {
            *target_names(character)
        }
        warnings = [f"{character.root.name} has no {listed(sorted(absent))}"] if absent else []
        return api.Outcome(f"Loaded {self.path.name}", warnings)


class OPENFACEFX_OT_save_mapping(Browsing):
    """Save your choices as a file, for other characters and for the command line"""

    bl_idname = "openfacefx.save_mapping"
    bl_label = "Save Mapping"
    bl_options = set()

    filter_glob: Prop[str, StringProperty(default="*.json", options={"HIDDEN"})]
    check_existing: Prop[bool, BoolProperty(default=True, options={"HIDDEN"})]

    def invoke(self, context: Any, event: Any) -> Status:
        self.filepath = self.filepath or f"{file_name(active_character(context).root.name)}.mapping.json"
        return super().invoke(context, event)

    def run(self, character: Character) -> api.Outcome:
        write_files({self.path: choices_to_json(character.data.choices).encode()})
        return api.Outcome(f"Wrote {self.path}")


CLASSES = (
    OPENFACEFX_OT_link_channel,
    OPENFACEFX_OT_unlink_channel,
    OPENFACEFX_OT_reset_channel,
    OPENFACEFX_OT_list_channels,
    OPENFACEFX_OT_load_mapping,
    OPENFACEFX_OT_save_mapping,
)
