"""Live2D Cubism motion3.json, laid out so that the native runtime's strict parser loads it."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..channels import ANGLES
from ..cues import speech_of
from ..curve import Curve, total
from ..disk import read_bytes
from ..errors import OptionError, located
from ..events import event_calls
from ..jsondata import as_list, as_object, as_text, parse_json, required
from ..limits import MAX_FPS
from ..mapping import onto, region_of, vocabulary_of
from ..mapping.movements import GAZE_DEGREES
from ..numbers import format_rows
from ..options import option
from ..track import Channels
from .spec import Clip, Format, Written

Recipe = Mapping[str, float]

# jawOpen is 0.6 on the widest vowel. Rounded lips add to the opening, and lips that meet take it away.
_MOUTH: Recipe = {"jawOpen": 1 / 0.6, "mouthFunnel": 0.3, "mouthClose": -1 / 0.6, "mouthPress": -1.0}
# Each standard parameter's recipe and range. Cubism's +X and +Z are toward screen right, and +Y is up.
_STANDARD: Mapping[str, tuple[Recipe, float, float]] = {
    "ParamMouthForm": ({"mouthSmile": 1, "mouthFrown": -1}, -1, 1),
    "ParamEyeLOpen": ({"eyeBlinkLeft": -1}, 0, 1),
    "ParamEyeROpen": ({"eyeBlinkRight": -1}, 0, 1),
    "ParamEyeLSmile": ({"cheekSquintLeft": 1}, 0, 1),
    "ParamEyeRSmile": ({"cheekSquintRight": 1}, 0, 1),
    "ParamEyeBallX": ({"eyeYaw": 1 / GAZE_DEGREES}, -1, 1),
    "ParamEyeBallY": ({"eyePitch": -1 / GAZE_DEGREES}, -1, 1),
    "ParamBrowLY": ({"browUpLeft": 1, "browDownLeft": -1}, -1, 1),
    "ParamBrowRY": ({"browUpRight": 1, "browDownRight": -1}, -1, 1),
    "ParamAngleX": ({"headYaw": 1}, -30, 30),
    "ParamAngleY": ({"headPitch": -1}, -30, 30),
    "ParamAngleZ": ({"headRoll": -1}, -30, 30),
    "ParamBreath": ({"breath": 1}, 0, 1),
}
_CURVE = b"""
    {
      "Target": "Parameter",
      "Id": %b,
      "Segments": [
        %b
      ]
    }"""
_OPEN_AT_REST = ("ParamEyeLOpen", "ParamEyeROpen")
# Characters that JSON can only write as \u escapes, which the native parser refuses.
_UNWRITABLE = re.compile("[\0-\x07\x0b\x0e-\x1f]")


@dataclass(frozen=True)
class Options:
    params: Mapping[str, str] | None = option(
        None, "Parameter Ids for some channels; mapping any speech channel replaces the one mouth curve"
    )
    mouth_param: str = option("ParamMouthOpenY", "Id of the parameter that opens the mouth")
    model3: Path | None = option(  # noqa: RUF009
        None, "A model3.json whose LipSync parameters are used in place of mouth_param"
    )
    fps: float | None = option(None, "Frame rate to state, if not the take's", within=(1, MAX_FPS))
    loop: bool = option(False, "Play the motion in a loop")


def lipsync_param_ids(model3_path: str | os.PathLike[str]) -> list[str]:
    """The parameters in a model3.json's LipSync group; none if it has no such group."""
    with located(model3_path):
        model = as_object(parse_json(read_bytes(Path(model3_path))), "a model3.json")
        required(model, "FileReferences")
        groups = [as_object(group, "a group") for group in as_list(model.get("Groups") or [], "'Groups'")]
        lists = [
            as_list(group.get("Ids") or [], "'Ids'") for group in groups if group.get("Name") == "LipSync"
        ]
        return [as_text(name, "an Id") for names in lists for name in names]


def _mouth_ids(options: Options) -> Sequence[str]:
    ids = lipsync_param_ids(options.model3) if options.model3 else [options.mouth_param]
    if not ids or not all(ids):
        source = (
            f"{options.model3} lists no LipSync parameter"
            if options.model3
            else "option mouth_param is empty"
        )
        raise OptionError(f"{source}; name the parameter that opens the mouth with mouth_param alone")
    return ids


def _parameters(clip: Clip, options: Options) -> tuple[dict[str, Curve], list[str]]:
    channels, declared = clip.channels, clip.track.viseme_set or ()
    params = options.params or {}
    mapped = {name: channels[name] for name in params if name in channels}
    others = {name: curve for name, curve in channels.items() if name not in params}
    table = dict.fromkeys(_mouth_ids(options), (_MOUTH, 0.0, 1.0))
    if vocabulary_of([name for name, target in params.items() if target]):
        table = {}
        if not speech_of(mapped):  # the map is for another vocabulary than the take's
            mouth = {name: curve for name, curve in speech_of(others).items() if region_of(name) == "mouth"}
            converted, unused = onto(mouth, list(params), declared)
            mapped = converted | mapped
            others = {name: curve for name, curve in others.items() if name in unused or name not in mouth}
    table |= {name: row for name, row in _STANDARD.items() if name not in table}
    table = {name: row for name, row in table.items() if name not in params.values()}
    sources = list(dict.fromkeys(name for recipe, _, _ in table.values() for name in recipe))
    movements, lost = onto(others, sources, declared)
    curves = {
        name: _mixed(name, row, movements) for name, row in table.items() if movements.keys() & row[0].keys()
    }
    for name in dict.fromkeys(filter(None, params.values())):
        if own := {source: curve for source, curve in mapped.items() if params[source] == name}:
            curves[name] = _chosen(name, own)
    return curves, lost + [name for name in channels if params.get(name) == ""]


def _mixed(name: str, row: tuple[Recipe, float, float], movements: Channels) -> Curve:
    recipe, low, high = row
    terms = (movements[source].scaled(gain) for source, gain in recipe.items() if source in movements)
    return total(terms).scaled(1, float(name in _OPEN_AT_REST)).clamped(low, high)


def _chosen(name: str, channels: Channels) -> Curve:
    """A standard parameter keeps its sign and range for the channels that it usually follows."""
    if name in _STANDARD:
        movements, unused = onto(channels, list(_STANDARD[name][0]))
        if movements and not unused:
            return _mixed(name, _STANDARD[name], movements)
    summed = total(channels.values())
    return summed if channels.keys() & set(ANGLES) else summed.clamped(0, 1)


def _string(text: str) -> str:
    return json.dumps(_UNWRITABLE.sub(" ", text), ensure_ascii=False)


def write(clip: Clip, options: Options) -> Written:
    parameters, left_out = _parameters(clip, options)
    fps = options.fps or clip.track.fps
    events = [(time, text) for time, _, text in event_calls(clip.track.fired_events)]
    duration = max(clip.track.duration, 1 / fps, *(time for time, _ in events))
    # Cropping also gives every curve two points; one with a single point crashes the runtime.
    curves = {name: curve.cropped(0.0, duration).tidied() for name, curve in parameters.items()}
    counts = [len(curve) for curve in curves.values()]
    meta = {
        "Duration": f"{duration:.4f}",
        "Fps": f"{fps:g}",
        "Loop": json.dumps(options.loop),
        "AreBeziersRestricted": "true",
        "FadeInTime": 0,  # each is a second if it is absent
        "FadeOutTime": 0,
        "CurveCount": len(curves),
        "TotalSegmentCount": sum(counts) - len(counts),
        "TotalPointCount": sum(counts),
        "UserDataCount": len(events),
        "TotalUserDataSize": sum(len(text.encode()) for _, text in events),
    }
    # The native parser wants a comma or a line break after every number.
    fields = ",\n".join(f'    "{key}": {value}' for key, value in meta.items())
    parts = [
        f'{{\n  "Version": 3,\n  "Meta": {{\n{fields}\n  }},\n  "Curves": ['.encode(),
        _curves(curves),
        b"\n  ]",
    ]
    if events:
        rows = ",\n".join(f'    {{"Time": {time:.4f}, "Value": {_string(text)}}}' for time, text in events)
        parts.append(f',\n  "UserData": [\n{rows}\n  ]'.encode())
    moves = any(curve.moves for curve in curves.values())
    return Written(
        {clip.path: b"".join((*parts, b"\n}\n"))},
        moves,
        left_out,
        clip.unknown_names("params", options.params),
    )


def _curves(curves: Mapping[str, Curve]) -> bytes:
    if not curves:
        return b""
    times = np.concatenate([curve.times for curve in curves.values()])
    values = np.concatenate([curve.values for curve in curves.values()])
    linear = ",0,"  # the segment type, which stands before every point but the first
    points = format_rows(linear + "%s,%s", (times, values), [len(curve) for curve in curves.values()], 4)
    return b",".join(
        _CURVE % (_string(name).encode(), text[len(linear) :])
        for name, text in zip(curves, points, strict=True)
    )


FORMAT = Format("live2d", "Live2D Motion", ".motion3.json", write=write, options=Options, holds_events=True)
