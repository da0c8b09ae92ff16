"""The morph keys of a MikuMikuDance motion."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..channels import GESTURES
from ..curve import Curve, distinct, total
from ..errors import OptionError, TrackError, counted, shown
from ..frames import TIME_SLACK
from ..limits import MAX_FPS, MAX_SECONDS, MAX_VALUE
from ..mapping import MMD, onto
from ..options import option
from ..tables import grouped
from ..track import Track
from .spec import Clip, Format, ReadOptions, Written

_FPS = 30.0
_MAGIC, _OLD_MAGIC = b"Vocaloid Motion Data 0002", b"Vocaloid Motion Data file"
_ENCODING = "cp932"
_BONE_KEY_BYTES, _MODEL_BYTES, _NAME_BYTES = 111, 20, 15
_MORPH_KEY = np.dtype([("name", f"S{_NAME_BYTES}"), ("frame", "<u4"), ("weight", "<f4")])


@dataclass(frozen=True)
class Options:
    model_name: str = option("OpenFaceFX", "Name of the model that the motion is for")
    fps: float = option(_FPS, "Frames to a second of the take; MikuMikuDance plays 30", within=(1, MAX_FPS))
    morph_map: Mapping[str, str] | None = option(
        None, "Morphs for some channels, in place of the standard ones; an empty name leaves a channel out"
    )


def _section(data: bytes, at: int, key_bytes: int, what: str) -> tuple[int, int]:
    """The number of keys in the section that starts at `at`, and where it ends."""
    count = int.from_bytes(data[at : at + 4], "little")
    if (end := at + 4 + count * key_bytes) > len(data):
        raise TrackError(f"byte {at}: {count:,} {what} keys do not fit in the file; is it cut off?")
    return count, end


def read(data: bytes, options: ReadOptions) -> Track:
    if not data.startswith((_MAGIC, _OLD_MAGIC)):
        raise TrackError(f"byte 0: not a motion, which starts with '{_MAGIC.decode()}'")
    bones, morphs_at = _section(data, 50 if data.startswith(_MAGIC) else 40, _BONE_KEY_BYTES, "bone")
    count, _ = _section(data, morphs_at, _MORPH_KEY.itemsize, "morph")
    if not count:
        raise TrackError("the motion has no morph keys, so nothing for a face")
    keys = np.frombuffer(data, _MORPH_KEY, count, morphs_at + 4)
    if not (sound := (np.abs(keys["weight"]) <= MAX_VALUE) & (keys["frame"] <= MAX_SECONDS * _FPS)).all():
        _, frame, weight = keys[index := int(sound.argmin())].tolist()
        raise TrackError(f"morph key {index}: the weight {weight:g} on frame {frame:,} is past the limits")
    # Rubbish may follow a name's NUL, and a name that fills its field may stop inside a character.
    fields = keys["name"].tolist()
    name_of = {field: field.partition(b"\0")[0].decode(_ENCODING, "ignore") for field in set(fields)}
    morphs = grouped([name_of[field] for field in fields])
    channels = {}
    for name, rows in morphs.items():
        latest_first = keys[rows[::-1]]
        frames, last = np.unique(latest_first["frame"], return_index=True)
        if (weights := latest_first["weight"][last]).any():
            channels[name] = Curve(frames / _FPS, weights.astype(np.float64).round(6))
    notes = [f"Passed over {counted(bones, 'bone key')}"] if bones else []
    if unused := len(morphs) - len(channels):
        notes.append(f"Passed over {counted(unused, 'morph')} that the file leaves at 0")
    return Track(_FPS, channels, viseme_set=tuple(dict.fromkeys((*MMD, *channels))), notes=notes)


def _encoded(name: str, size: int) -> bytes | None:
    field = name.encode(_ENCODING, "ignore")
    return field if len(field) <= size and field.decode(_ENCODING) == name else None


def _morphs(clip: Clip, morph_map: Mapping[str, str]) -> tuple[dict[str, Curve], list[str]]:
    declared = clip.track.viseme_set or ()
    standard = {name: curve for name, curve in clip.channels.items() if name not in morph_map}
    # A take that came from a motion keeps its model's own morphs, beyond the standard ones.
    from_motion = not set(MMD).isdisjoint((*declared, *standard))
    own = [name for name in standard if from_motion and name not in GESTURES and _encoded(name, _NAME_BYTES)]
    curves, lost = onto({n: c for n, c in standard.items() if n not in own or n.isascii()}, MMD, declared)
    terms = {name: [curve] for name, curve in curves.items()}
    for name in own:
        if name in lost or not name.isascii():
            terms.setdefault(name, []).append(standard[name])
    left_out = [name for name in lost if name not in terms]
    for name, morph in morph_map.items():
        if name in clip.channels and morph:
            terms.setdefault(morph, []).append(clip.channels[name])
        elif name in clip.channels:
            left_out.append(name)
    summed = {name: total(each).clamped(0, 1) if len(each) > 1 else each[0] for name, each in terms.items()}
    return {name: curve for name, curve in summed.items() if len(curve)}, left_out


def _on_frames(curve: Curve, fps: float) -> Curve:
    """Keys on whole frames, timed in frames, that equal the curve on every frame."""
    near = (np.floor((curve.times + TIME_SLACK) * fps), np.ceil((curve.times - TIME_SLACK) * fps))
    steps = curve.step_times
    on_steps = np.ceil((steps - TIME_SLACK) * fps)
    frames = distinct(np.concatenate(([0.0], *near, on_steps - 1)).clip(0))
    # A step that rounding has put just after its frame still happens on that frame.
    times = frames / fps + np.isin(frames, on_steps) * TIME_SLACK
    return Curve(frames, curve.sample(times).round(6)).tidied()


def write(clip: Clip, options: Options) -> Written:
    morph_map = options.morph_map or {}
    fields = [("model_name", options.model_name, _MODEL_BYTES)]
    for place, name, size in (*fields, *(("morph_map", name, _NAME_BYTES) for name in morph_map.values())):
        if _encoded(name, size) is None:
            raise OptionError(f"option {place}: {shown(name)} does not fit VMD's {size} bytes of Shift JIS")
    curves, left_out = _morphs(clip, morph_map)
    framed = {name: _on_frames(curve, options.fps) for name, curve in curves.items()}
    count = sum(map(len, framed.values()))
    parts = [struct.pack("<30s20sII", _MAGIC, options.model_name.encode(_ENCODING), 0, count)]
    for name, curve in framed.items():
        keys = np.zeros(len(curve), _MORPH_KEY)
        keys["name"], keys["frame"], keys["weight"] = name.encode(_ENCODING), curve.times, curve.values
        parts.append(keys.tobytes())
    parts.append(bytes(16))  # no camera, light, shadow or visibility keys
    notes = [] if options.fps == _FPS else [f"vmd counts at {options.fps:g} fps, but MikuMikuDance plays 30"]
    moves = any(curve.moves for curve in framed.values())
    return Written(
        {clip.path: b"".join(parts)}, moves, left_out, notes + clip.unknown_names("morph_map", morph_map)
    )


FORMAT = Format(
    "vmd",
    "MikuMikuDance Motion",
    ".vmd",
    write=write,
    options=Options,
    read=read,
    sniff=lambda data: data.startswith((_MAGIC, _OLD_MAGIC)),
    read_suffixes=(".vmd",),
)
