"""Godot's text resources: values, references and whole animations."""

import heapq
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..events import Event
from ..options import option
from . import godot_paths
from .engine_axes import in_gltf_axes
from .engine_keys import Lane
from .engine_motion import EngineOptions, Motion, Placement, Rig, distinct_names
from .godot_curves import EARLY, TOLERANCE, encoded
from .godot_packed import compression
from .spec import Clip

# Godot reads JSON's strings, lists and dictionaries as its own, if what is not ASCII stays raw.
quoted = json.encoder.encode_basestring
_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
_NOT_IN_ANIMATIONS = str.maketrans(dict.fromkeys(["/", ":", ",", "[", *map(chr, range(32))], "_"))


@dataclass(frozen=True)
class GodotOptions(EngineOptions):
    node: str | None = option(None, "Path of the mesh node; by default the character's own, or Head")
    rotation_tracks: bool = option(True, "Write the character's head and eye rotation")
    event_node: str | None = option(
        None, "Node that events are sent to; by default every node of the character that has the method"
    )
    event_method: str = option("on_face_event", "Method that is called with an event's name and payload")
    editable_keys: bool = option(False, "Never compress a track, although fast keys then play less exactly")


class Animations:
    """Writes a clip's animations, and keeps what the user should know about them."""

    def __init__(self, clip: Clip, options: GodotOptions) -> None:
        paths = godot_paths.ImportedPaths(clip.model.nodes if clip.model else (), options.paths or {})
        node = "Head" if options.node is None and not clip.model else options.node
        sole_path = None if node is None else godot_paths.typed_path(node)
        turns = paths.turns if options.rotation_tracks else {}
        rig = Rig(sole_path, paths.meshes, turns, in_gltf_axes, godot_paths.shape_name)
        self.placement = Placement(clip, options, rig)
        self._options = options
        self._error = 0.0
        groups = (path for node, path in paths.turns.items() if not node.parent and node.kind != "mesh")
        self._stand_in = next(groups, "FaceEvents")

    @property
    def notes(self) -> list[str]:
        drift = f"Godot plays uncompressed keys early, by up to {self._error:.2g} of a weight in this clip"
        return self.placement.notes + [drift] * (self._error > TOLERANCE)

    def properties(self, motion: Motion, tolerance: float = TOLERANCE) -> list[bytes]:
        """The body of one Animation resource, in pieces."""
        loop = self._options.loop
        tracks: list[tuple[str, str, bytes]] = []
        packed: list[Lane] = []
        kinds = {
            "blend_shape": {f"{path}:{name}": (curve,) for (path, name), curve in motion.shapes.items()},
            "rotation_3d": motion.turns,
        }
        for kind, lanes in kinds.items():
            distinct = list(dict.fromkeys(lanes.values()))
            texts, error = encoded(distinct, tolerance, not self._options.editable_keys)
            self._error = max(self._error, error)
            contents = {}
            for lane, text in zip(distinct, texts, strict=True):
                if text is None:
                    contents[lane] = b"compressed_track = %d" % len(packed)
                    packed.append(lane)
                else:
                    contents[lane] = b"keys = PackedFloat32Array(%s)" % text
            tracks += [(kind, path, contents[lane]) for path, lane in lanes.items()]
        tracks += self._event_tracks(motion.events)
        pieces = [b"length = %a\n" % max(round(motion.length, 6), 0.001), b"loop_mode = 1\n" * loop]
        if packed:
            pieces.append(compression(packed))
        for index, (kind, path, content) in enumerate(tracks):
            at = f"tracks/{index}/"
            unwrapped = f"{at}loop_wrap = false\n" * loop
            head = (
                f'{at}type = "{kind}"\n{at}path = NodePath({quoted(path)})\n{at}interp = 1\n{unwrapped}{at}'
            )
            pieces += (head.encode(), content, b"\n")
        return pieces

    def _event_tracks(self, events: Sequence[Event]) -> list[tuple[str, str, bytes]]:
        node, method = self._options.event_node, self._options.event_method
        tracks = []
        for lane in _apart(events):
            arguments = [(e.name, {"duration": e.dur, **e.payload} if e.dur > 0 else e.payload) for e in lane]
            # A direct call is an engine error on a node without the method; propagate_call passes it by.
            calls = [
                {"args": (method, each), "method": "propagate_call"}
                if node is None
                else {"args": each, "method": method}
                for each in arguments
            ]
            times = ", ".join([f"{event.t:.6f}" if event.t > 0 else "0" for event in lane])
            keys = (
                f'keys = {{\n"times": PackedFloat32Array({times}),\n'
                f'"transitions": PackedFloat32Array({", ".join("1" * len(lane))}),\n'
                f'"values": {_calls_text(calls)}\n}}'
            )
            tracks.append(("method", godot_paths.typed_path(node or "."), keys.encode()))
        if tracks and node is None:
            # Godot skips this one. Tools that build a scene from a clip's paths put their receiver here.
            tracks.append(("method", self._stand_in, b"enabled = false"))
        return tracks


def _calls_text(calls: object) -> str:
    """A call on each line. A whole number that 64 bits cannot hold becomes a float."""
    text = _json(calls)
    if re.search(r"\d\d{18}", text):
        text = _json(json.loads(text, parse_int=lambda n: int(n) if abs(int(n)) < 2**63 else float(n)))
    return text.replace('}, {"args": ', '},\n{"args": ')


def _apart(events: Iterable[Event]) -> list[list[Event]]:
    """The events in as few tracks as keep apart those that Godot would merge into one key."""
    lanes: list[list[Event]] = []
    free: list[int] = []
    busy: list[tuple[float, int]] = []
    for event in events:
        time = event.t if event.t > 0 else 0.0
        while busy and busy[0][0] < time:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if not free:
            free.append(len(lanes))
            lanes.append([])
        index = heapq.heappop(free)
        lanes[index].append(event)
        heapq.heappush(busy, (time + 3 * EARLY * (time + 1), index))
    return lanes


def animation_names(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Names that animations and libraries may have, each once."""
    return distinct_names((name.translate(_NOT_IN_ANIMATIONS) or "_" for name in names), ("RESET", *reserved))


def references(kind: str, files: Iterable[Path], origin: Path) -> str:
    """External resources with ids from 0, relative to the file `origin`, so that the folder can move."""
    paths = (Path(os.path.relpath(file, origin.parent)).as_posix() for file in files)
    return "".join(
        f'[ext_resource type="{kind}" path={quoted(path)} id="{index}"]\n' for index, path in enumerate(paths)
    )


def table(rows: Iterable[tuple[str, str]]) -> str:
    """A dictionary from names to resources."""
    return "{\n" + ",\n".join(f"&{quoted(name)}: {resource}" for name, resource in rows) + "\n}"
