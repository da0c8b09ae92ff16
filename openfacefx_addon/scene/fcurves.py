"""Bulk access to F-curves, and the slots and channel bags that hold them."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, ActionChannelbag, ActionSlot, FCurve

from ...core.curve import Curve, Floats
from ...core.nla.keyframes import BEZIER, Handles, Keyframes, to_curve, to_keyframes
from ...core.nla.probe import probe, seeds
from ...core.nla.stack import Span

_HANDLE_FIELDS = ("handle_left", "handle_right", "handle_left_type", "handle_right_type")


def read_keyframes(fcurve: FCurve) -> Keyframes:
    keys: Any = fcurve.keyframe_points

    def field(name: str) -> Any:
        is_code = name == "interpolation" or name.endswith("type")
        array = np.empty(len(keys), np.uint8) if is_code else np.empty((len(keys), 2), np.float32)
        keys.foreach_get(name, array.ravel())
        return array

    interpolation = field("interpolation")
    handles = Handles(*map(field, _HANDLE_FIELDS)) if (interpolation == BEZIER).any() else None
    return Keyframes(field("co"), interpolation, handles)


def write_keyframes(fcurve: FCurve, keyframes: Keyframes) -> None:
    keys: Any = fcurve.keyframe_points
    keys.clear()
    keys.add(len(keyframes))
    keys.foreach_set("co", keyframes.points.ravel())
    keys.foreach_set("interpolation", keyframes.interpolation)
    if handles := keyframes.handles:
        arrays: tuple[Any, ...] = (handles.left, handles.right, handles.left_type, handles.right_type)
        for name, array in zip(_HANDLE_FIELDS, arrays, strict=True):
            keys.foreach_set(name, array.ravel())
    else:
        # Not `FCurve.update`, which would merge close keys.
        keys.handles_recalc()


def set_curve(bag: ActionChannelbag, path: str, content: Curve | Keyframes, index: int = 0) -> int:
    """Replace a property's F-curve. Returns what `checksum` gives for it until someone edits it."""
    keyframes = to_keyframes(content) if isinstance(content, Curve) else content
    drop_curve(bag, path, index)
    write_keyframes(bag.fcurves.new(path, index=index), keyframes)
    return keyframes.checksum


def drop_curve(bag: ActionChannelbag, path: str, index: int = 0) -> None:
    if fcurve := bag.fcurves.find(path, index=index):
        bag.fcurves.remove(fcurve)


def checksum(action: Action) -> int:
    fcurves = [fcurve for bag in bags(action) for fcurve in _fcurves_in(bag)]
    return sum(read_keyframes(each).checksum + len(each.modifiers) + each.mute for each in fcurves)


def is_plain(fcurve: FCurve) -> bool:
    """Whether the keys alone decide the value."""
    return not len(fcurve.modifiers) and fcurve.extrapolation == "CONSTANT"


def read_curve(fcurve: FCurve, span: Span, tolerance: float) -> Curve:
    """The F-curve as straight lines, true at least within `span`."""
    keyframes = read_keyframes(fcurve)
    curve = keyed_curve(fcurve, keyframes, tolerance)
    return probed_curve(fcurve, keyframes, span, tolerance) if curve is None else curve


def keyed_curve(fcurve: FCurve, keyframes: Keyframes, tolerance: float) -> Curve | None:
    """From the keys alone, if that can be done."""
    return to_curve(keyframes, tolerance) if is_plain(fcurve) else None


def probed_curve(fcurve: FCurve, keyframes: Keyframes, span: Span, tolerance: float) -> Curve:
    def evaluate(frames: Floats) -> Floats:
        return np.fromiter(map(fcurve.evaluate, frames.tolist()), np.float64, len(frames))[:, None]

    frames = keyframes.points[:, 0].astype(np.float64)
    # An eased segment can cross its chord in the middle, so start off-centre too.
    thirds = np.append(frames, frames[:-1] + np.diff(frames) / 3)
    return probe(evaluate, np.append(seeds(span, 0.25, ()), thirds.clip(*span)), tolerance)[0]


def live_curves(action: Action | None, slot_handle: int) -> dict[str, FCurve]:
    """The F-curves of one slot that Blender evaluates, by data path."""
    return {
        fcurve.data_path: fcurve
        for bag in (bags(action) if action else ())
        if bag.slot_handle == slot_handle
        for fcurve in _fcurves_in(bag)
        if not (fcurve.mute or fcurve.is_empty or (fcurve.group and fcurve.group.mute))
    }


def _fcurves_in(bag: Any) -> list[FCurve]:
    # One that comes from iterating carries its chain of owners, and its keys read five times slower.
    return [bag.fcurves.find(each.data_path, index=each.array_index) for each in bag.fcurves]


def bags(action: Action) -> Iterator[ActionChannelbag]:
    layers: Any = action.layers
    return (bag for layer in layers for strip in layer.strips for bag in strip.channelbags)


def bag_of(action: Action, slot: ActionSlot) -> ActionChannelbag:
    layer = action.layers[0] if len(action.layers) else action.layers.new("Layer")
    strip: Any = layer.strips[0] if len(layer.strips) else layer.strips.new(type="KEYFRAME")
    bag: ActionChannelbag = strip.channelbag(slot, ensure=True)
    return bag


def slot_for(action: Action, host: ID) -> ActionSlot:
    """One slot per kind of data, so that all meshes share their curves and an edit reaches the teeth too."""
    found = next((slot for slot in action.slots if slot.target_id_type == host.id_type), None)
    return found or action.slots.new(host.id_type, "Face")


def shape_path(name: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(name)}"].value'


def shape_name(path: str) -> str | None:
    if path.startswith('key_blocks["') and path.endswith('"].value'):
        return bpy.utils.unescape_identifier(path[len('key_blocks["') : -len('"].value')])
    return None


def property_path(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'
