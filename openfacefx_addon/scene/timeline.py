"""What a line brings to the timeline besides strips: event markers and its sound."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...core import Event, Track, from_dict
from ...core.files import sounds_beside
from ...core.nla.stack import Strip
from .records import new_uid
from .strips import Placed, timing_of

_LINE = "openfacefx_line"
_MARKED = "openfacefx_marked"  # on a scene: the takes whose markers it has


def header_of(take: Any) -> Track:
    return from_dict(json.loads(take.header_json))


def add_markers(scene: Any, take: Any, events: Sequence[Event], frames: Sequence[float]) -> None:
    # A marker has nothing but its name to be known by, so each gets one of its own.
    taken = set(scene.timeline_markers.keys())
    counts: dict[str, int] = {}
    placed, add = [], scene.timeline_markers.new
    for event, frame in zip(events, map(round, frames), strict=True):
        name = stem = (event.name or event.type or "event").encode()[:55].decode(errors="ignore")
        while name in taken:
            counts[stem] = counts.get(stem, 0) + 1
            name = f"{stem}.{counts[stem]:03}"
        taken.add(name)
        add(name, frame=frame).select = False
        placed.append((name, frame))
    take.markers_json, take.markers_uid = json.dumps(placed), new_uid()
    if placed:
        if _MARKED not in scene:
            scene[_MARKED] = {}
        scene[_MARKED][take.markers_uid] = True


def _has_markers(scene: Any, take: Any) -> bool:
    """Not where the character has been appended or linked: markers of those names are someone else's."""
    return take.markers_uid in scene.get(_MARKED, ())


def _placed(scene: Any, take: Any) -> list[tuple[str, int]]:
    """The name of each event's marker in this scene, and the frame on which we left it."""
    return json.loads(take.markers_json) if _has_markers(scene, take) else []


def _markers(scene: Any, take: Any) -> list[tuple[Any, int]]:
    """Each event's marker, or None if it is gone, and the frame on which we left it."""
    placed = _placed(scene, take)
    by_name = dict(scene.timeline_markers.items()) if placed else {}
    return [(by_name.get(name), frame) for name, frame in placed]


def remove_markers(scene: Any, take: Any) -> None:
    for marker, _ in _markers(scene, take):
        if marker:
            scene.timeline_markers.remove(marker)
    if _has_markers(scene, take):
        del scene[_MARKED][take.markers_uid]
        if not len(scene[_MARKED]):
            del scene[_MARKED]
    take.markers_json = "[]"


def dragged_markers(scene: Any, take: Any) -> dict[int, int]:
    """By how many frames the artist has moved each marker, by its place among the events that fire."""
    pairs = enumerate(_markers(scene, take))
    return {
        index: marker.frame - frame for index, (marker, frame) in pairs if marker and marker.frame != frame
    }


def drag_markers(scene: Any, take: Any, offsets: dict[int, int]) -> None:
    for index, (marker, _) in enumerate(_markers(scene, take)):
        marker.frame += offsets.get(index, 0)


def event_anchors(line: Any, take: Any, strips: Mapping[str, Sequence[Placed]]) -> list[Any]:
    """The strips that a take's events follow: those of its first layer."""
    index = list(line.takes).index(take)
    own = next((strips[each.uid] for each in line.layers if each.take == index and each.uid in strips), [])
    return [placed.strip for placed in own if placed.host == own[0].host]


def event_clock(anchors: Sequence[Any], fps: float) -> Callable[[float], tuple[float, bool]]:
    """For a time in the take: the frame where the nearest strip plays it, and whether it is trimmed off."""
    strips, length = [timing_of(strip) for strip in anchors], anchors[0].action.frame_end

    def distance(strip: Strip, frame: float) -> float:
        return max(strip.action_start - frame, frame - strip.action_end, 0)

    def clock(time: float) -> tuple[float, bool]:
        frame = time * fps
        if strips[0].action_start <= frame <= strips[0].action_end:
            return strips[0].scene_frame(frame), False
        nearest = min(strips, key=lambda strip: distance(strip, frame))
        return nearest.scene_frame(frame), distance(nearest, min(max(frame, 0), length)) > 0

    return clock


def placed_events(
    scene: Any,
    line: Any,
    take: Any,
    anchors: Sequence[Any],
    markers: Mapping[str, Any],
    seconds: Callable[[float], float],
) -> Track:
    """The header, with events at the `seconds` of their frames. Each follows its marker or its strip."""
    header, clock = header_of(take), event_clock(anchors, line.fps)
    moved = {
        id(event): marker.frame
        for event, (name, frame) in zip(header.fired_events, _placed(scene, take), strict=False)
        if (marker := markers.get(name)) and marker.frame != frame
    }

    def place(event: Event) -> Event | None:
        (begin, is_cut), (end, _) = clock(event.t), clock(event.t + event.dur)
        if is_cut and id(event) not in moved:
            return None
        frame = min(begin, end) + moved.get(id(event), round(begin)) - round(begin)
        time = round(seconds(frame), 6)
        return replace(event, t=max(time, min(event.t, 0)), dur=round(abs(seconds(end) - seconds(begin)), 6))

    return header.with_events(place)


def add_sound(scene: Any, line: Any, path: Path, start: int) -> list[str]:
    """Place the sound file that lies beside the take, if there is one. Returns notes for the artist."""
    sound = min(sounds_beside(path), key=lambda each: each.suffix.lower() == ".xwm", default=None)
    return _place_sound(scene, line, str(sound), start) if sound else []


def _place_sound(scene: Any, line: Any, filepath: str, start: int) -> list[str]:
    name = bpy.path.basename(filepath)
    strips = (scene.sequence_editor or scene.sequence_editor_create()).strips
    try:
        strip = strips.new_sound(name, filepath, 1, start)
    except RuntimeError:
        return [f"{name} is not a sound that Blender can open"]
    strip[_LINE] = line.uid
    strip.channel = 1  # unlike adding it, this moves it up to a free channel
    return []


def _sounds(scene: Any, line: Any) -> list[Any]:
    strips = scene.sequence_editor.strips if scene.sequence_editor else ()
    return [strip for strip in strips if strip.get(_LINE) == line.uid]


def separate(scene: Any, line: Any) -> None:
    """Give a line that was duplicated with its character markers and a sound of its own."""
    others = (each for obj in scene.objects if obj != line.id_data for each in obj.openfacefx.lines)
    if all(each.uid != line.uid for each in others):
        return
    sounds, line.uid = _sounds(scene, line), new_uid()
    for strip in (strip for strip in sounds if strip.sound):
        _place_sound(scene, line, strip.sound.filepath, round(getattr(strip, _start_property(strip))))
    for take in line.takes:
        dragged, frames = dragged_markers(scene, take), [frame for _, frame in _markers(scene, take)]
        add_markers(scene, take, header_of(take).fired_events[: len(frames)], frames)
        drag_markers(scene, take, dragged)


def _start_property(strip: Any) -> str:
    return "content_start" if hasattr(strip, "content_start") else "frame_start"  # renamed in 5.1


def move(scene: Any, line: Any, offset: int) -> None:
    for strip in _sounds(scene, line):
        start = _start_property(strip)
        setattr(strip, start, getattr(strip, start) + offset)
    for take in line.takes:
        for marker, _ in _markers(scene, take):
            if marker:
                marker.frame += offset
        take.markers_json = json.dumps(
            [(name, frame + offset) for name, frame in json.loads(take.markers_json)]
        )


def remove(scene: Any, line: Any) -> None:
    for take in line.takes:
        remove_markers(scene, take)
    for strip in _sounds(scene, line):
        sound = strip.sound
        scene.sequence_editor.strips.remove(strip)
        if sound and not sound.users:
            bpy.data.sounds.remove(sound)
