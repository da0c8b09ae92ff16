"""The properties that our keys animate: shape key values and custom floats."""

import math
from typing import Any

from ...core.nla.stack import Span
from .drivers import is_float_property, property_owner, split_property
from .fcurves import shape_name


def exists(host: Any, path: str) -> bool:
    name = shape_name(path) if host.id_type == "KEY" else None
    return name in host.key_blocks if name is not None else is_float_property(host, path)


def settings_of(host: Any, path: str) -> Any:
    """A custom property's default and limits."""
    return property_owner(host, path).id_properties_ui(split_property(path)[1])


def rest_and_limits(host: Any, path: str) -> tuple[float, Span]:
    """The value that the NLA adds to, and the range to which Blender clamps the result."""
    if (name := shape_name(path)) is not None:
        block = host.key_blocks[name]
        return 0.0, (block.slider_min, block.slider_max)
    settings = settings_of(host, path).as_dict()
    return settings.get("default", 0.0), (settings.get("min", -math.inf), settings.get("max", math.inf))


def put_to_rest(host: Any, path: str, value: float = 0.0) -> None:
    """A property that loses its keys would keep the value that they last gave it."""
    if not exists(host, path):
        return
    if (name := shape_name(path)) is not None:
        host.key_blocks[name].value = value
    else:
        property_owner(host, path)[split_property(path)[1]] = value
        host.update_tag()
