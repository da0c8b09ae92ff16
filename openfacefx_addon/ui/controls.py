"""Sliders and switches that store nothing: they show and change the strips and the mapping."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from ...core import TrackError
from .. import api
from ..operators.mapping import set_gain
from ..scene import records, weights
from ..scene.character import PART_ANGLES, Character
from .overview import strip_of


def _character(data: Any) -> Character:
    return Character(data.id_data, bpy.context.scene)


def _reporting(change: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """A property cannot report, so a refusal becomes a pop-up."""

    def setter(data: Any, value: Any) -> None:
        try:
            change(data, value)
        except TrackError as error:
            if bpy.app.background:
                raise
            message = str(error)
            manager: Any = bpy.context.window_manager
            manager.popup_menu(
                lambda menu, _: menu.layout.label(text=message), title="Not Changed", icon="ERROR"
            )

    return setter


def _weight(layer: Any) -> float:
    placed, scene = strip_of(layer), bpy.context.scene
    return (
        float(weights.weight_at(placed.strip, scene.frame_current) * layer.weight_scale)
        if placed and scene
        else 0.0
    )


def _set_weight(layer: Any, weight: float) -> None:
    weights.set_weight(_character(layer), layer, min(max(weight / layer.weight_scale, 0), 1))


def _mute(layer: Any) -> bool:
    placed = strip_of(layer)
    return not placed or bool(placed.strip.mute)


def _set_gain(link: Any, gain: float) -> None:
    row = link.id_data.path_resolve(link.path_from_id().rpartition(".links[")[0])
    set_gain(_character(link), row.name, link.name, gain)


def _set_mirror(data: Any, mirror: bool) -> None:
    api.remap(_character(data), replace(data.choices, mirror=mirror))


def _part_control(part: str) -> Any:
    def choose_part(data: Any, name: str) -> None:
        character = _character(data)
        api.check_unflattenable(character)
        setattr(data, part, name)
        api.remap(character, data.choices)

    def names(data: Any, context: Any, text: str) -> list[str]:
        character = _character(data)
        bones = character.root.pose.bones.keys() if character.root.pose else []
        return [*bones, *(obj.name for obj in character.objects)]

    return StringProperty(
        name=" ".join(reversed(part.title().split("_"))),
        description="The bone or object that turns. Leave it empty to find one by name",
        get=lambda data: getattr(data, part),
        set=_reporting(choose_part),
        search=names,
    )


_UNIT: dict[str, Any] = {"soft_min": 0, "soft_max": 1, "options": set()}
PROPERTIES = (
    (
        records.LayerData,
        "weight",
        FloatProperty(
            name="Weight", description="The layer's strength", get=_weight, set=_set_weight, **_UNIT
        ),
    ),
    (
        records.LayerData,
        "mute",
        BoolProperty(
            name="Mute",
            description="Silence this layer",
            get=_mute,
            set=lambda layer, mute: weights.set_mute(_character(layer), layer, mute),
            options=set(),
        ),
    ),
    (
        records.LinkData,
        "strength",
        FloatProperty(
            name="Gain",
            description="The channel is multiplied by this",
            get=lambda link: link.gain,
            set=_reporting(_set_gain),
            **_UNIT,
        ),
    ),
    (
        records.CharacterData,
        "mirror",
        BoolProperty(
            name="Mirror",
            description="Swap left and right",
            get=lambda data: data.choices.mirror,
            set=_reporting(_set_mirror),
            options=set(),
        ),
    ),
    *((records.CharacterData, f"{part}_part", _part_control(part)) for part in PART_ANGLES),
)
