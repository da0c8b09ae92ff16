"""VRM Animation: a binary glTF whose nodes stand for an avatar's expressions, gaze and head."""

import json
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..channels import ANGLES
from ..curve import ZERO, Curve, Floats, aligned, subdivisions
from ..mapping import VRM1, onto
from ..options import option
from ..quaternions import from_angles
from .engine_keys import Lane, from_zero, lasting, parted, rotation_lane, unit_length
from .spec import Clip, Format, Written

_VOWELS = ("aa", "ih", "ou", "ee", "oh")
# The format has gaze as a rotation, and forbids the look presets.
_PRESETS = tuple(name for name in VRM1 if not name.startswith("look"))
_HEAD, _GAZE = ("headPitch", "headYaw", "headRoll"), ("eyePitch", "eyeYaw")
_WIDEST_STEP = 3.0  # degrees between keys, so that slerp follows the angles within 0.05
# The bones that a humanoid must have, in a T-pose: each one's parent and offset in metres.
_SKELETON = {
    "hips": ("", (0, 0.9, 0)),
    "spine": ("hips", (0, 0.1, 0)),
    "head": ("spine", (0, 0.45, 0)),
    **{
        side + bone: (parent.format(side), (x * sign, y, 0))
        for side, sign in (("left", 1), ("right", -1))
        for bone, parent, x, y in (
            ("UpperLeg", "hips", 0.1, 0),
            ("LowerLeg", "{}UpperLeg", 0, -0.4),
            ("Foot", "{}LowerLeg", 0, -0.4),
            ("UpperArm", "spine", 0.15, 0.35),
            ("LowerArm", "{}UpperArm", 0.25, 0),
            ("Hand", "{}LowerArm", 0.25, 0),
        )
    },
}


@dataclass(frozen=True)
class Options:
    head_node: bool = option(True, "Write the head's rotation")
    custom_expressions: bool = option(
        False, "Write channels as custom expressions under their own names, as Perfect Sync avatars need"
    )


def write(clip: Clip, options: Options) -> Written:
    curves, left_out = _curves(clip, options)
    curves = {name: from_zero(curve) for name, curve in curves.items()}
    curves["aa"] = lasting(curves["aa"], clip.track.duration)
    file = _File()
    expressions: dict[str, dict[str, Any]] = {}
    for name, curve in curves.items():
        if name not in ANGLES:
            node = file.add_node(name)
            file.animate(node, "translation", (curve.clamped(0, 1),))
            expressions.setdefault("preset" if name in _PRESETS else "custom", {})[name] = {"node": node}
    extension: dict[str, Any] = {"specVersion": "1.0", "expressions": expressions}
    if any(name in curves for name in _GAZE):
        extension["lookAt"] = {"node": (node := file.add_node("lookAt"))}
        file.animate(node, "rotation", _rotation(curves, _GAZE))
    # Players expect a skeleton even if no bone moves.
    bones: dict[str, int] = {}
    for name, (parent, offset) in _SKELETON.items():
        bones[name] = file.add_node(name, bones.get(parent), translation=offset)
    extension["humanoid"] = {"humanBones": {name: {"node": node} for name, node in bones.items()}}
    if any(name in curves for name in _HEAD):
        file.animate(bones["head"], "rotation", _rotation(curves, _HEAD))
    return Written({clip.path: file.packed(clip.name, extension)}, file.moves, left_out)


def _curves(clip: Clip, options: Options) -> tuple[dict[str, Curve], list[str]]:
    """Expressions and angles. The vowels are always there, to clear what the last clip left."""
    channels = clip.channels
    own = {
        name: curve
        for name, curve in channels.items()
        if options.custom_expressions and name and name not in ANGLES and name not in VRM1
    }
    targets = (*_PRESETS, *_GAZE, *_HEAD * options.head_node)
    others = {name: curve for name, curve in channels.items() if name not in own}
    curves, left_out = onto(others, targets, clip.track.viseme_set or ())
    return dict.fromkeys(_VOWELS, ZERO) | curves | own, left_out


def _rotation(curves: Mapping[str, Curve], names: Sequence[str]) -> Lane:
    """From pitch, yaw and any roll, in glTF's axes: Y is up, and the avatar faces +Z."""
    times, angles = aligned([*(curves.get(name, ZERO) for name in names), ZERO][:3])
    steps = np.abs(np.diff(angles)).max(axis=0) * (np.diff(times) > 0)
    at, fraction = subdivisions(np.ceil(steps / _WIDEST_STEP))
    times, *angles = (np.append(row[at] + np.diff(row)[at] * fraction, row[-1]) for row in (times, *angles))
    return rotation_lane(times, from_angles(*angles)[:, (0, 1, 3, 2)] * (1, 1, 1, -1))


class _File:
    """A glTF with one animation and no meshes."""

    def __init__(self) -> None:
        self.moves = False
        self._nodes: list[dict[str, Any]] = []
        self._roots: list[int] = []
        self._channels: list[object] = []
        self._samplers: list[object] = []
        self._accessors: list[object] = []
        self._data = bytearray()

    def add_node(self, name: str, parent: int | None = None, **properties: object) -> int:
        siblings = self._roots if parent is None else self._nodes[parent].setdefault("children", [])
        siblings.append(len(self._nodes))
        self._nodes.append({"name": name, **properties})
        return len(self._nodes) - 1

    def animate(self, node: int, path: str, lane: Lane) -> None:
        """A weight is the X of a translation."""
        self.moves |= any(curve.moves for curve in lane)
        keys = parted([lane])
        # Rounded down, so that a frame which lands on a step shows the new value.
        nearest = keys.times.astype(np.float32)
        times = np.where(nearest > keys.times, np.nextafter(nearest, np.float32(0)), nearest).astype(float)
        zeros = np.zeros(len(times))
        columns = unit_length(keys.columns) if path == "rotation" else (*keys.columns, zeros, zeros)
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append(
            {
                "input": self._accessor([times], min=[float(times[0])], max=[float(times[-1])]),
                "output": self._accessor(columns),
            }
        )

    def _accessor(self, columns: Sequence[Floats], **bounds: object) -> int:
        kind = "SCALAR" if len(columns) == 1 else f"VEC{len(columns)}"
        place = {"bufferView": 0, "byteOffset": len(self._data), "count": len(columns[0])}
        self._accessors.append({**place, "componentType": 5126, "type": kind, **bounds})
        self._data += np.column_stack(columns).astype("<f4").tobytes()
        return len(self._accessors) - 1

    def packed(self, name: str, extension: Mapping[str, Any]) -> bytes:
        document = {
            "asset": {"version": "2.0", "generator": "OpenFaceFX Tracks"},
            "extensionsUsed": ["VRMC_vrm_animation"],
            "extensions": {"VRMC_vrm_animation": extension},
            "scene": 0,
            "scenes": [{"nodes": self._roots}],
            "nodes": self._nodes,
            "animations": [{"name": name, "channels": self._channels, "samplers": self._samplers}],
            "accessors": self._accessors,
            "bufferViews": [{"buffer": 0, "byteLength": len(self._data)}],
            "buffers": [{"byteLength": len(self._data)}],
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self._data), len(text), b"JSON")
        return b"".join((head, text, struct.pack("<I4s", len(self._data), b"BIN"), self._data))


FORMAT = Format("vrma", "VRM Animation", ".vrma", write, Options)
