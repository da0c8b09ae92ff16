"""The CSV that Epic's Live Link Face app records: a timecode and 61 values for each frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..capture import CAPTURE_DEGREES, arkit_columns, timed_track
from ..channels import ANGLES
from ..curve import ZERO, Floats, Indices
from ..errors import TrackError, shown
from ..frames import assumed_fps, check_times, frame_times, frames_until
from ..limits import MAX_FPS
from ..mapping import ARKIT, onto
from ..numbers import format_rows
from ..options import option
from ..tables import find_header, read_columns, required_header, wordy_columns
from ..track import Track
from .spec import Clip, Format, ReadOptions, Written

_BASE = 60  # the app counts 60 timecode frames to a second, whatever the rate of the take
_DAY = 86_400
_TIMECODE = re.compile(r"\s*(\d\d?):([0-5]?\d):([0-5]?\d)[:;](\d{1,3}(?:\.\d{1,9})?)\s*")
# In the app's order, since some programs take the columns by position.
_SHAPE_COLUMNS = (
    *(f"Eye{kind}{side}" for side in ("Left", "Right")
      for kind in ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")),
    "JawForward", "JawRight", "JawLeft", "JawOpen", "MouthClose", "MouthFunnel", "MouthPucker", "MouthRight",
    "MouthLeft", "MouthSmileLeft", "MouthSmileRight", "MouthFrownLeft", "MouthFrownRight", "MouthDimpleLeft",
    "MouthDimpleRight", "MouthStretchLeft", "MouthStretchRight", "MouthRollLower", "MouthRollUpper",
    "MouthShrugLower", "MouthShrugUpper", "MouthPressLeft", "MouthPressRight", "MouthLowerDownLeft",
    "MouthLowerDownRight", "MouthUpperUpLeft", "MouthUpperUpRight", "BrowDownLeft", "BrowDownRight",
    "BrowInnerUp", "BrowOuterUpLeft", "BrowOuterUpRight", "CheekPuff", "CheekSquintLeft", "CheekSquintRight",
    "NoseSneerLeft", "NoseSneerRight", "TongueOut",
)  # fmt: skip
_ANGLE_COLUMNS = {
    **{f"Head{axis}": f"head{axis}" for axis in ("Yaw", "Pitch", "Roll")},
    **{f"{side}Eye{axis}": f"eye{axis}" for side in ("Left", "Right") for axis in ("Yaw", "Pitch", "Roll")},
}
_KNOWN = frozenset(title.lower() for title in (*_SHAPE_COLUMNS, *_ANGLE_COLUMNS))


@dataclass(frozen=True)
class Options:
    fps: float | None = option(None, "Rows to a second, if not the take's frame rate", within=(1, MAX_FPS))


def _is_header(keys: Sequence[str]) -> bool:
    return "timecode" in keys and ("blendshapecount" in keys or "jawopen" in keys)


def read(data: bytes, options: ReadOptions) -> Track:
    header = required_header(data, _is_header, "Timecode and BlendShapeCount")
    own = [index for index, key in enumerate(header.keys) if key in ("timecode", "blendshapecount")]
    remarks = wordy_columns(data, header)
    shapes = [
        index
        for index, key in enumerate(header.keys)
        if key in _KNOWN or (key and index not in own and index not in remarks)
    ]
    if not shapes:
        raise TrackError(f"line {header.line}: the header names no blend shapes")
    # A row that counts no shapes is one in which the app had lost the face. It is bridged as a dropped frame.
    tally = header.column("blendshapecount") if "blendshapecount" in header.keys else None
    lines, timecodes, table = read_columns(data, header, header.column("timecode"), shapes, tally)
    times, notes = _times(timecodes, lines, options.fps)
    columns, naming = arkit_columns([header.titles[index] for index in shapes], table)
    return timed_track(times, columns, options, notes + naming + header.unread({*own, *shapes}))


def _times(timecodes: Sequence[str], lines: Indices, fps: float | None) -> tuple[Floats, list[str]]:
    """Seconds since the earliest row."""
    parts: list[str] = []
    for index, timecode in enumerate(timecodes):
        if not (match := _TIMECODE.fullmatch(timecode.replace(",", "."))):
            raise TrackError(f"line {lines[index]}: the timecode {shown(timecode)} is not HH:MM:SS:FF")
        parts += match.groups()
    fields = np.fromiter(map(float, parts), np.float64).reshape(-1, 4)
    seconds = np.unwrap(fields[:, :3] @ (3600, 60, 1), period=_DAY)  # a take may run through midnight
    frames = fields[:, 3]
    # Face Landmark Link puts a count of frames after the point, where the app has part of a frame.
    if [timecode.strip() for timecode in timecodes[:2]] == ["00:00:00:01.001", "00:00:00:02.002"]:
        frames = np.floor(frames)
    base, notes = _base(seconds, frames), list[str]()
    # The app always writes parts of a frame. Other tools' takes of under a second do not show their rate.
    if seconds.min() == seconds.max() and timecodes[0].strip()[-3] in ":;" and frames.max() < _BASE:
        base, notes = assumed_fps(fps if fps and fps > frames.max() else None, _BASE)
    times = seconds - seconds[0] + frames / base
    check_times(times - times[0], lines)
    start = timecodes[int(times.argmin())].strip()
    return times - times.min(), notes or [
        f"Timecode {start} is time 0, counting {base:g} frames to its second"
    ]


def _base(seconds: Floats, frames: Floats) -> float:
    """Frames to a timecode second: what makes the step into a new second as long as the others."""
    carried, steps = np.diff(seconds), np.diff(frames)
    inside, across = np.sort(steps[(carried == 0) & (steps > 0)]), np.sort(steps[carried == 1])
    least = int(frames.max()) + 1
    if not len(inside) or not len(across) or 50 < least <= _BASE:
        return max(_BASE, least)
    # A dropped frame only ever shortens the apparent second, so the lower middle is the safer one.
    return max(round(inside[(len(inside) - 1) // 2] - across[(len(across) - 1) // 2]), least)


def _timecodes(times: Floats) -> list[bytes]:
    seconds, thousandths = np.divmod(np.rint(times * _BASE * 1000).astype(np.int64), _BASE * 1000)
    fields = np.column_stack(
        (seconds // 3600, seconds // 60 % 60, seconds % 60, *np.divmod(thousandths, 1000))
    )
    return ((b"%02d:%02d:%02d:%02d.%03d " * len(times)) % tuple(fields.ravel().tolist())).split()


def write(clip: Clip, options: Options) -> Written:
    # Matched apart, because the app records gaze twice: as look shapes and as angles.
    shapes, not_shapes = onto(clip.channels, ARKIT, clip.track.viseme_set or ())
    angles, _ = onto(clip.channels, ANGLES, clip.track.viseme_set or ())
    lost = [name for name in not_shapes if name not in angles]
    columns = {title: shapes.get(title[0].lower() + title[1:], ZERO) for title in _SHAPE_COLUMNS}
    radians = {name: curve.scaled(1 / CAPTURE_DEGREES[name]) for name, curve in angles.items()}
    columns |= {title: radians.get(name, ZERO) for title, name in _ANGLE_COLUMNS.items()}
    fps = options.fps or clip.track.fps
    times = frame_times(0, frames_until(clip.track.duration, fps), fps, len(columns))
    # Most takes leave many columns at 0, and those are cheaper as fixed text.
    used = {title: curve.sample(times) for title, curve in columns.items() if curve.level != 0}
    used = used or {"JawOpen": np.zeros(len(times))}
    template = f",{len(columns)}," + ",".join("%s" if title in used else "0.0" for title in columns) + "\n"
    rows = format_rows(template, list(used.values()), [len(times)])[0].splitlines(keepends=True)
    head = ",".join(("Timecode", "BlendShapeCount", *columns)).encode() + b"\n"
    data = b"".join([head, *map(bytes.__add__, _timecodes(times), rows)])
    return Written({clip.path: data}, any(row != rows[0] for row in rows), lost)


FORMAT = Format(
    "livelink",
    "Live Link Face CSV",
    ".livelink.csv",
    write=write,
    options=Options,
    read=read,
    sniff=lambda data: find_header(data, _is_header) is not None,
    read_suffixes=(".csv",),
)
