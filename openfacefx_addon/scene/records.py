"""What a .blend stores about a character's lines. The animation itself is ordinary actions and strips."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.errors import TrackError
from ...core.mapping import Binding, Choices, choices_from_json
from ..annotations import Prop

VERSION = 1
LITERAL = "rig_shape"  # in a track file, marks a channel that our mapping has produced already


@dataclass(frozen=True)
class LayerRecord:
    """How a layer's channels were turned into keys."""

    channels: Sequence[str] = ()
    # The whole take's, since whether a channel has a shape to itself depends on the other layers.
    links: Mapping[str, Sequence[tuple[str, float, str]]] = field(default_factory=dict)
    declared: Sequence[str] = ()
    literal: Sequence[str] = ()  # channels that name a shape, past any mapping
    extra: Mapping[str, Any] = field(default_factory=dict)
    channel_extra: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def bindings(self) -> dict[str, tuple[Binding, ...]]:
        return {channel: tuple(Binding(*link) for link in links) for channel, links in self.links.items()}


def new_uid() -> str:
    return os.urandom(8).hex()


def as_links(bindings: Mapping[str, Sequence[Binding]]) -> dict[str, list[tuple[str, float, str]]]:
    return {
        name: [(each.target, each.gain, each.reason) for each in bound] for name, bound in bindings.items()
    }


@lru_cache(maxsize=1024)
def _record(text: str) -> LayerRecord:
    return LayerRecord(**json.loads(text))


def distinct_records(lines: Iterable[Any]) -> list[LayerRecord]:
    return list(map(_record, dict.fromkeys(layer.record_json for line in lines for layer in line.layers)))


class LayerData(PropertyGroup):
    uid: Prop[str, StringProperty()]  # also on each of the layer's actions
    priority: Prop[int, IntProperty()]
    take: Prop[int, IntProperty(default=-1)]  # index in the line's takes; -1 for the artist's own layer
    record_json: Prop[str, StringProperty(default="{}")]
    # Influence stops at 1, so a larger weight is divided by this and the keys are multiplied by it.
    weight_scale: Prop[float, FloatProperty(default=1.0)]
    weight_keyed: Prop[bool, BoolProperty()]
    keys_checksum: Prop[str, StringProperty()]  # as imported, to tell whether the artist has edited them
    weight_checksum: Prop[str, StringProperty()]
    muted_before_solo: Prop[bool, BoolProperty()]

    @property
    def record(self) -> LayerRecord:
        return _record(self.record_json)

    def store(self, record: LayerRecord) -> None:
        self.record_json = json.dumps({each.name: getattr(record, each.name) for each in fields(record)})


class TakeData(PropertyGroup):
    filepath: Prop[
        str,
        StringProperty(
            name="File",
            description="What Reload reads",
            subtype="FILE_PATH",
            options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        ),
    ]
    options_json: Prop[str, StringProperty(default="{}")]
    header_json: Prop[str, StringProperty()]  # the track without its curves
    markers_uid: Prop[str, StringProperty()]  # also in the scene that has the markers
    markers_json: Prop[str, StringProperty(default="[]")]  # [name, frame as placed] for each event that fires


class LineData(PropertyGroup):
    uid: Prop[str, StringProperty()]
    fps: Prop[float, FloatProperty()]  # the scene's when the line was imported
    takes: Prop[Any, CollectionProperty(type=TakeData)]
    layers: Prop[Any, CollectionProperty(type=LayerData)]
    solo: Prop[str, StringProperty()]  # uid of the layer that plays alone


class LinkData(PropertyGroup):
    """`name` is a target. The panel edits both fields through properties of its own."""

    gain: Prop[float, FloatProperty(default=1.0)]


class ChannelData(PropertyGroup):
    """A row of the Mapping panel."""

    links: Prop[Any, CollectionProperty(type=LinkData)]
    reason: Prop[str, StringProperty()]
    unmatched: Prop[bool, BoolProperty()]
    listed: Prop[bool, BoolProperty()]  # shown at the artist's request, whether or not a line has it


class CharacterData(PropertyGroup):
    version: Prop[int, IntProperty(default=VERSION)]
    lines: Prop[Any, CollectionProperty(type=LineData)]
    active_line: Prop[int, IntProperty(name="Line", options=set())]
    channels: Prop[Any, CollectionProperty(type=ChannelData)]
    active_channel: Prop[int, IntProperty(name="Channel", options=set())]
    choices_json: Prop[str, StringProperty()]
    targets_json: Prop[str, StringProperty(default="[]")]  # every name that the lines drive
    flattened: Prop[bool, BoolProperty()]
    head: Prop[str, StringProperty()]  # the artist's choice of bone or object, for each part that turns
    eye_left: Prop[str, StringProperty()]
    eye_right: Prop[str, StringProperty()]
    jaw: Prop[str, StringProperty()]

    @property
    def line(self) -> LineData | None:
        return self.lines[min(self.active_line, len(self.lines) - 1)] if len(self.lines) else None

    @property
    def choices(self) -> Choices:
        return choices_from_json(self.choices_json) if self.choices_json else Choices()

    @property
    def targets(self) -> set[str]:
        return set(json.loads(self.targets_json))

    def check_version(self) -> None:
        if self.version > VERSION:
            raise TrackError("this character was saved by a newer OpenFaceFX Tracks; update the extension")


CLASSES = (LayerData, TakeData, LineData, LinkData, ChannelData, CharacterData)
