"""Read drivers: their value on arrays, and the rig property at the bottom of a driven shape key."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, FCurve

from ...core.curve import Floats
from ...core.nla.expression import NotModelledError, evaluate

Address = tuple[Any, str]  # a data-block that can be animated, and a data path in it

_LONGEST_CHAIN = 8


@dataclass(frozen=True)
class Control:
    """A rig property that moves a shape key by `gain` per unit."""

    host: ID
    path: str
    gain: float

    @property
    def name(self) -> str:
        return split_property(self.path)[1]


def drivers_of(host: Any) -> dict[str, FCurve]:
    """The drivers that are running, by data path."""
    drivers = host.animation_data.drivers if host.animation_data else ()
    return {fcurve.data_path: fcurve for fcurve in drivers if not fcurve.mute and fcurve.driver.is_valid}


def inputs(fcurve: FCurve) -> dict[str, Address | None]:
    """What each variable reads; None for one that is not a plain property."""
    driver: Any = fcurve.driver
    return {
        variable.name: (target.id, target.data_path) if variable.type == "SINGLE_PROP" and target.id else None
        for variable in driver.variables
        for target in variable.targets[:1]
    }


def driven_values(fcurve: FCurve, variables: Mapping[str, Floats], count: int) -> Floats:
    driver: Any = fcurve.driver
    if driver.type == "SCRIPTED" and not driver.is_simple_expression:
        raise NotModelledError
    values: Floats = np.zeros(count) + evaluate(driver.type, driver.expression, variables)
    if not len(fcurve.keyframe_points) and not len(fcurve.modifiers):
        return values
    if not len(fcurve.keyframe_points) and any(each.type != "GENERATOR" for each in fcurve.modifiers):
        raise NotModelledError
    return np.fromiter(map(fcurve.evaluate, values.tolist()), np.float64, count)


def split_property(path: str) -> tuple[str, str]:
    """A custom property's path as its owner's path and its name."""
    owner, _, name = path.removesuffix('"]').rpartition('["')
    return owner, bpy.utils.unescape_identifier(name)


def property_owner(host: Any, path: str) -> Any:
    owner = split_property(path)[0]
    return host.path_resolve(owner) if owner else host


def is_float_property(host: Any, path: str) -> bool:
    try:
        return path.endswith('"]') and isinstance(host.path_resolve(path), float)
    except ValueError:
        return False


def control_of(fcurve: FCurve, depth: int = 0) -> Control | None:
    """The undriven property that by itself moves this driver in proportion, if there is one."""
    addresses = inputs(fcurve)
    for name, address in addresses.items():
        if not address or not is_float_property(*address) or address[0].id_type == "KEY":
            continue
        trial = {each: np.array([0, 0.5, 1]) * (each == name) for each in addresses}
        try:
            rest, half, full = driven_values(fcurve, trial, 3).tolist()
        except NotModelledError:
            return None
        if abs(rest) > 1e-6 or abs(full) < 1e-6 or abs(half - full / 2) > 0.2 * abs(full):
            continue
        upstream = drivers_of(address[0]).get(address[1])
        if upstream is None:
            return Control(*address, full)
        if depth < _LONGEST_CHAIN and (control := control_of(upstream, depth + 1)):
            return Control(control.host, control.path, control.gain * full)
    return None
