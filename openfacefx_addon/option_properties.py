"""Blender properties for the options of the format table."""

import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.options import Option, options_of

_AUTOMATIC = "AUTO"
_HINTS: dict[type, str] = {
    Mapping: ". Type name=value,name=value, or a JSON file's path",
    tuple: ". Type a,b,c",
}


def label(name: str) -> str:
    return name.replace("_", " ").title().replace("Fps", "FPS").replace("Fbx", "FBX").replace("Gltf", "glTF")


def _blank(option: Option) -> Any:
    """What the property holds while the option is not given."""
    if option.default is not None:
        return option.default
    if option.choices:
        return _AUTOMATIC
    if option.kind in (int, float):
        return option.kind(0 if option.within and option.within[0] > 0 else -1)
    return ""


def property_for(option: Option, flags: Iterable[str] = ()) -> Any:
    blank = _blank(option)
    shared: dict[str, Any] = {"name": label(option.name), "description": option.help, "options": set(flags)}
    if option.kind is bool:
        return BoolProperty(default=blank, **shared)
    if option.choices:
        # A .blend stores an item's number, so it comes from the name and not from the order.
        names = dict.fromkeys((blank, *option.choices))
        items = [(name, label(name), "", zlib.crc32(name.encode()) >> 1) for name in names]
        return EnumProperty(items=items, default=blank, **shared)
    if option.kind in (int, float):
        if option.default is None:
            shared["description"] += f". {blank:g} leaves it unset"
        if option.within:
            shared |= {
                "soft_min": min(option.kind(option.within[0]), blank),
                "soft_max": option.kind(option.within[1]),
            }
        return (
            IntProperty(default=blank, **shared)
            if option.kind is int
            else FloatProperty(default=blank, precision=3, **shared)
        )
    if option.kind is Path:
        shared["options"].add("PATH_SUPPORTS_BLEND_RELATIVE")
    shared["description"] += _HINTS.get(option.kind, "")
    return StringProperty(default=blank, subtype="FILE_PATH" if option.kind is Path else "NONE", **shared)


def value_of(owner: Any, option: Option) -> Any:
    """The option's value, or None where it is not given."""
    value = getattr(owner, option.name)
    if option.default is None and value == _blank(option):
        return None
    if option.kind is float:
        return float(f"{value:.7g}")  # undoes float32
    return bpy.path.abspath(value) if option.kind in (Path, Mapping) else value


def values_of(owner: Any, options: Iterable[Option]) -> dict[str, Any]:
    return {option.name: value for option in options if (value := value_of(owner, option)) is not None}


def draw_options(layout: Any, owner: Any, declaration: type) -> None:
    for option in options_of(declaration):
        row = layout.row()
        row.active = option.kind not in (int, float) or value_of(owner, option) is not None
        row.prop(owner, option.name)
