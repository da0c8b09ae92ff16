"""A layer's weight and mute, kept alike on all its strips."""

from collections.abc import Sequence
from typing import Any

from ...core.curve import Curve
from ...core.nla.keyframes import to_keyframes
from ...core.nla.stack import fade
from . import turns
from .character import Character
from .fcurves import read_curve, read_keyframes, write_keyframes
from .strips import Placed, strips_by_layer

_TOLERANCE = 1e-4


def influence_fcurve(strip: Any) -> Any:
    fcurve = strip.fcurves.find("influence") if strip.use_animated_influence else None
    return fcurve if fcurve and not (fcurve.mute or fcurve.is_empty) else None


def influence_of(strip: Any) -> Curve:
    """The influence over scene frames, held outside the strip as Blender holds it."""
    span = (strip.frame_start, strip.frame_end)
    if fcurve := influence_fcurve(strip):
        return read_curve(fcurve, span, _TOLERANCE).cropped(*span).clamped(0, 1)
    if strip.use_animated_influence:
        return Curve.constant(strip.influence)
    return fade(*span, strip.blend_in, strip.blend_out)


def set_influence(strips: Sequence[Placed], influence: Curve) -> None:
    """A full weight needs no curve, which leaves the strip's blend in and out working."""
    for _, _, strip in strips:
        strip.use_animated_influence = influence.level != 1
        if strip.use_animated_influence:
            write_keyframes(strip.fcurves.find("influence"), to_keyframes(influence))


def weight_checksum(strips: Sequence[Placed]) -> str:
    fcurves = (influence_fcurve(strip) for _, _, strip in strips)
    sums = {read_keyframes(fcurve).checksum if fcurve else 0 for fcurve in fcurves}
    return str(sorted(sums)) + "faded" * any(strip.blend_in or strip.blend_out for _, _, strip in strips)


def weight_at(strip: Any, frame: float) -> float:
    if fcurve := influence_fcurve(strip):
        return float(min(max(fcurve.evaluate(min(max(frame, strip.frame_start), strip.frame_end)), 0), 1))
    return float(strip.influence) if strip.use_animated_influence else 1.0


def is_weight_keyed(layer: Any, strip: Any) -> bool:
    fcurve = influence_fcurve(strip)
    return bool(fcurve and (layer.weight_keyed or len(fcurve.keyframe_points) > 1))


def set_weight(character: Character, layer: Any, influence: float, key: bool = False) -> None:
    """Set the layer's strength: at the current frame once it has keys, otherwise throughout."""
    strips = strips_by_layer(character).get(layer.uid, [])
    frame = character.scene.frame_current
    for placed in strips:
        if is_weight_keyed(layer, placed.strip):
            influence_fcurve(placed.strip).keyframe_points.insert(frame, influence).interpolation = "LINEAR"
        elif key:
            placed.strip.use_animated_influence = True
            write_keyframes(
                placed.strip.fcurves.find("influence"), to_keyframes(Curve.from_keys([frame, influence]))
            )
        else:
            set_influence([placed], Curve.from_keys([placed.strip.frame_start, influence]))
    layer.weight_keyed |= key
    refresh(character)


def set_mute(character: Character, layer: Any, mute: bool) -> None:
    # A muted strip counts as 0. A muted track would leave its shapes stuck at their last value.
    for placed in strips_by_layer(character).get(layer.uid, ()):
        placed.strip.mute = mute
    refresh(character)


def toggle_solo(character: Character, line: Any, chosen: Any) -> None:
    """Play one layer of a line alone, or go back to the mutes from before."""
    strips = strips_by_layer(character)
    was, line.solo = line.solo, "" if line.solo == chosen.uid else chosen.uid
    for layer in line.layers:
        if not was:
            layer.muted_before_solo = any(placed.strip.mute for placed in strips.get(layer.uid, ()))
        for placed in strips.get(layer.uid, ()):
            placed.strip.mute = layer != chosen if line.solo else layer.muted_before_solo
    refresh(character)


def refresh(character: Character) -> None:
    """Have Blender evaluate the strips again; bulk writes to curves do not tell it to."""
    turns.reclaim(character)
    for host in character.hosts:
        if animation := host.animation_data:
            animation.use_nla = animation.use_nla
