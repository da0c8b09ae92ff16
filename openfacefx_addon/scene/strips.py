"""Our NLA strips: find, add, move and remove them without disturbing anyone else's."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, FCurve

from ...core.nla.stack import Strip
from .character import Character
from .fcurves import live_curves, read_keyframes, slot_for, write_keyframes

# Strips and tracks cannot hold custom properties, so their action says whose they are.
LAYER = "openfacefx_layer"
PRIORITY = "openfacefx_priority"

_SETTINGS = (
    *("action_frame_start", "action_frame_end", "scale", "repeat", "use_reverse", "blend_type"),
    *("extrapolation", "mute", "use_animated_influence", "use_animated_time", "use_animated_time_cyclic"),
)


class Placed(NamedTuple):
    host: Any
    track: Any
    strip: Any


def layer_of(strip: Any) -> str | None:
    """The uid of the layer that a strip plays, or None for the artist's own."""
    action = strip.action
    return action.get(LAYER) if action else None


def is_ours(track: Any) -> bool:
    return bool(len(track.strips) and layer_of(track.strips[0]))


def tracks_of(host: Any) -> Any:
    return host.animation_data.nla_tracks if host.animation_data else ()


def all_curves(host: Any) -> Iterator[tuple[str, FCurve]]:
    """Each data path and live F-curve of the host's active action and of its strips, muted ones too."""
    if animation := host.animation_data:
        for user in (animation, *(strip for track in animation.nla_tracks for strip in track.strips)):
            yield from live_curves(user.action, user.action_slot_handle).items()


def timing_of(strip: Any) -> Strip:
    return Strip(
        *(strip.frame_start, strip.frame_end, strip.action_frame_start, strip.action_frame_end),
        *(abs(strip.scale) or 1.0, strip.use_reverse, strip.blend_type, strip.extrapolation),
    )


def strips_by_layer(character: Character) -> dict[str, list[Placed]]:
    """Every strip of ours on the character, those on its home first."""
    found: dict[str, list[Placed]] = {}
    for host in character.hosts:
        for track in tracks_of(host):
            for strip in track.strips:
                if uid := layer_of(strip):
                    found.setdefault(uid, []).append(Placed(host, track, strip))
    return found


def strips_of_line(character: Character, line: Any) -> list[Placed]:
    found = strips_by_layer(character)
    return [placed for layer in line.layers for placed in found.get(layer.uid, ())]


def actions_of(strips: list[Placed]) -> list[Action]:
    return list(dict.fromkeys(placed.strip.action for placed in strips))


def own_actions(strips: list[Placed]) -> list[Action]:
    """The strips' actions, copied first where a duplicate of the character shares them."""
    for action in actions_of(strips):
        users = [placed.strip for placed in strips if placed.strip.action == action]
        if action.users - action.use_fake_user > len(users):
            copy = action.copy()
            for strip in users:
                handle = strip.action_slot_handle
                strip.action = copy
                strip.action_slot_handle = handle
    return actions_of(strips)


def add_strip(host: Any, name: str, action: Action, start: int, room: float = 0) -> Placed:
    """An additive strip on a track of that name with room for it, or on a new track in priority order."""
    end = start + max(room, action.frame_end - action.frame_start)
    tracks = (host.animation_data or host.animation_data_create()).nla_tracks
    track = next((each for each in tracks if _takes(each, name, action, start, end)), None)
    if track is None:
        above = (i for i, each in enumerate(tracks) if is_ours(each) and _priority(each) > action[PRIORITY])
        index = next(above, 0)
        track = tracks.new(prev=tracks[index - 1] if index else None)
        track.name = name
    slot = slot_for(action, host)
    strip = track.strips.new(action.name, start, action)
    strip.action_slot, strip.select = slot, False
    # Holding the last pose would add it to every later line.
    strip.blend_type, strip.extrapolation = "ADD", "NOTHING"
    return Placed(host, track, strip)


def _priority(track: Any) -> int:
    return int(track.strips[0].action[PRIORITY])


def _takes(track: Any, name: str, action: Action, start: float, end: float) -> bool:
    return (
        track.name == name
        and not (track.mute or track.lock)
        and is_ours(track)
        and _priority(track) == action[PRIORITY]
        and all(strip.frame_end <= start or end <= strip.frame_start for strip in track.strips)
    )


def copy_strip(original: Placed, host: Any, offset: float = 0.0, action_end: float | None = None) -> Placed:
    """A strip that plays as the original does, `offset` frames later."""
    source = original.strip
    settings = {name: getattr(source, name) for name in _SETTINGS}
    start, end = source.frame_start + offset, source.frame_end + offset
    if action_end is not None:
        settings["action_frame_end"], end = action_end, _end_for(source, action_end) + offset
    # Blender pushes neighbours aside while the settings go in one by one, so ask for room for the longest.
    room = (end - start) / min(source.repeat, 1) + 1
    placed = add_strip(host, original.track.name, source.action, math.floor(start), room)
    strip = placed.strip
    for name, value in settings.items():
        setattr(strip, name, value)
    _set_range(strip, start, end)
    strip.blend_in, strip.blend_out = source.blend_in, source.blend_out
    for fcurve in source.fcurves:
        if own := strip.fcurves.find(fcurve.data_path):
            write_keyframes(own, read_keyframes(fcurve).transformed(1, offset))
            _copy_modifiers(fcurve, own)
    _copy_modifiers(source, strip)
    return placed


def _copy_modifiers(source: Any, target: Any) -> None:
    for modifier in source.modifiers:
        copy = target.modifiers.new(modifier.type)
        for each in modifier.bl_rna.properties:
            if not each.is_readonly:
                setattr(copy, each.identifier, getattr(modifier, each.identifier))


def _end_for(strip: Any, action_end: float) -> float:
    return float(strip.frame_start + (action_end - strip.action_frame_start) * strip.scale * strip.repeat)


def _set_range(strip: Any, start: float, end: float) -> None:
    strip.frame_start_raw, strip.frame_end_raw = start, end


def move_strip(placed: Placed, offset: float, action_end: float | None = None) -> None:
    """Shift a strip with its weight, and set where its action ends. A neighbour makes it change track."""
    strip, neighbours = placed.strip, list(placed.track.strips)
    index = neighbours.index(strip)
    start = strip.frame_start + offset
    end = offset + (strip.frame_end if action_end is None else _end_for(strip, action_end))
    if (index and start < neighbours[index - 1].frame_end) or (
        index + 1 < len(neighbours) and end > neighbours[index + 1].frame_start
    ):
        copy_strip(placed, placed.host, offset, action_end)
        remove_strip(placed)
        return
    if action_end is not None:
        strip.action_frame_end = action_end
    _set_range(strip, start, end)
    # Blender leaves a strip's own curves behind, in scene frames.
    for fcurve in strip.fcurves if offset else ():
        write_keyframes(fcurve, read_keyframes(fcurve).transformed(1, offset))


def remove_strip(placed: Placed) -> None:
    """Remove a strip, and the track, action and animation data that only it needed."""
    host, track, strip = placed
    action, animation = strip.action, host.animation_data
    track.strips.remove(strip)
    if all(each.type == "TRANSITION" for each in track.strips):
        animation.nla_tracks.remove(track)
    clear_if_unanimated(host)
    if not action.users:
        bpy.data.actions.remove(action)


def clear_if_unanimated(host: Any) -> None:
    animation = host.animation_data
    if not (len(animation.nla_tracks) or len(animation.drivers) or animation.action):
        host.animation_data_clear()
