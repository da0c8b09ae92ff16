"""Dense capture, with a value for every frame, made into curves that can be edited."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .channels import ANGLES
from .curve import Curve, Floats, Mask
from .errors import OptionError, TrackError, counted, listed, shown
from .formats.spec import ReadOptions
from .jsondata import as_text
from .limits import MAX_CHANNELS, MAX_FPS, check_count
from .mapping import ARKIT
from .mapping.movements import GAZE_DEGREES
from .reduce import reduced
from .track import Track

_DECIMALS = 6
_EYE_ANGLES = [f"{side}Eye{axis}" for side in ("left", "right") for axis in ("Yaw", "Pitch", "Roll")]
_SPELLING = {name.lower(): name for name in (*ARKIT, *ANGLES, *_EYE_ANGLES)}
# Our degrees in one of Live Link Face's radians. Its eye yaw runs against its own look shapes, which are
# a mirror image; the two must agree, as a character follows only one. Its head pitches up.
CAPTURE_DEGREES = {name: float(np.degrees(-1 if name in ("eyeYaw", "headPitch") else 1)) for name in ANGLES}
# Channels that shut the eyes or the lips, in ARKit's, Audio2Face's and Skyrim's spellings.
_SHUT_WHEN_HIGH = re.compile("blink|close|press(?<!depress)|mouthroll|liptowards|^pp$|^bmp$", re.IGNORECASE)
_SHUT_WHEN_LOW = ("jawOpen", "jawDrop")
# A blink or closure is the extreme of its surroundings, and stands this far out from them.
_CLOSURE_REACH_SECONDS, _CLOSURE_DEPTH = 0.15, 0.05


def arkit_columns(titles: Sequence[str], table: Floats) -> tuple[dict[str, Floats], list[str]]:
    """A capture's columns under OpenFaceFX's names, with angles in degrees, and notes on what that took."""
    check_count(len(titles), MAX_CHANNELS, "channels")
    names = [_SPELLING.get(title.lower(), as_text(title, "a channel name")) for title in titles]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise TrackError(f"channel {shown(twice[0])}: the name is used twice")
    columns = dict(zip(names, table.T, strict=True))
    eyes = {name: columns.pop(name) for name in _EYE_ANGLES if name in columns}
    head = [name for name in ("headPitch", "headYaw", "headRoll") if name in columns]
    columns |= {name: columns[name] * CAPTURE_DEGREES[name] for name in head}
    for axis in ("Pitch", "Yaw"):
        if sides := [values for name, values in eyes.items() if name.endswith(axis)]:
            columns["eye" + axis] = np.mean(sides, axis=0) * CAPTURE_DEGREES["eye" + axis]
    notes = []
    if any(columns[name].any() for name in head):
        notes.append("Head angles are taken as radians, +pitch up and +yaw to the character's left")
    if rolls := [name for name, values in eyes.items() if name.endswith("Roll") and values.any()]:
        notes.append(f"Both eyes share one gaze; passed over: {listed(rolls)}")
    return columns, notes


def timed_track(
    times: Floats, columns: Mapping[str, Floats], options: ReadOptions, notes: Iterable[str]
) -> Track:
    """For rows that carry their own times, which may repeat, skip frames or be out of order."""
    notes = list(notes)
    unique, rows = np.unique(times.round(_DECIMALS), return_index=True)
    if repeats := len(times) - len(unique):
        notes.append(f"Passed over {counted(repeats, 'row')} with the time of an earlier row")
    if len(unique) < 2:
        fps = options.fps or 60.0
    else:
        steps = np.diff(unique)
        usual = np.sort(steps)[(len(steps) - 1) // 2]
        fps = float(np.clip(1 / steps[np.abs(steps - usual) < usual / 2].mean(), 1, MAX_FPS))
        fps = float(round(fps)) if abs(fps / round(fps) - 1) < 5e-4 else round(fps, 2)
        if dropped := int((np.rint(steps * fps) - 1).clip(0).sum()):
            notes.append(f"Bridged {counted(dropped, 'dropped frame')}")
    if repeats or (times[1:] < times[:-1]).any():
        columns = {name: values[rows] for name, values in columns.items()}
    return captured_track(unique, columns, fps, options, notes)


def captured_track(
    times: Floats, columns: Mapping[str, Floats], fps: float, options: ReadOptions, notes: Iterable[str]
) -> Track:
    """Apply the neutral frame, smoothing and reduction. `times` must rise."""
    if options.neutral_frame is not None and options.neutral_frame >= len(times):
        raise OptionError(
            f"option neutral_frame is {options.neutral_frame}, but the frames are 0 to {len(times) - 1}"
        )
    curves = {
        name: _curve(name, times, values, fps, options) for name, values in columns.items() if values.any()
    }
    notes = list(notes)
    if unused := len(columns) - len(curves):
        notes.append(f"Passed over {counted(unused, 'channel')} that the file leaves at 0")
    if curves and options.tolerance:
        degrees = f" ({options.tolerance * GAZE_DEGREES:g} degrees)" if curves.keys() & ANGLES else ""
        notes.append(
            f"Reduced {len(times) * len(curves):,} keys to {sum(map(len, curves.values())):,}, "
            f"within {options.tolerance:g}{degrees}"
        )
    return Track(fps, curves, viseme_set=tuple(columns), notes=notes)


def _curve(name: str, times: Floats, column: Floats, fps: float, options: ReadOptions) -> Curve:
    values = np.ascontiguousarray(column, np.float64)
    if options.neutral_frame is not None:
        rest = values[options.neutral_frame]
        # A weight is stretched back to its range, so that a full blink still shuts the eye.
        values = values - rest if name in ANGLES else (values - rest).clip(0) / max(1 - rest, 0.1)
    shutting = -1 if name in _SHUT_WHEN_LOW else 1 if _SHUT_WHEN_HIGH.search(name) else 0
    shut = _closures(values * shutting, fps) if shutting else np.zeros(len(times), bool)
    if options.smoothing and len(times) > 2:
        values = _smoothed(Curve(times, values), options.smoothing, shut)
    curve = Curve(times, values.round(_DECIMALS))
    if not options.tolerance:
        return curve
    tolerance = options.tolerance * (GAZE_DEGREES if name in ANGLES else 1)
    return reduced(curve, max(tolerance - 10.0**-_DECIMALS, 0), shut)


def _closures(values: Floats, fps: float) -> Mask:
    reach = int(np.clip(_CLOSURE_REACH_SECONDS * fps, 1, 20))
    around = sliding_window_view(np.pad(values, reach, mode="edge"), len(values))
    return np.asarray((values == around.max(axis=0)) & (values - around.min(axis=0) > _CLOSURE_DEPTH))


def _smoothed(curve: Curve, seconds: float, keep: Mask) -> Floats:
    """The mean over `seconds` around each key, easing back to the curve itself at the keys in `keep`."""
    times, values = curve.times, curve.values
    areas = np.concatenate(([0], np.cumsum(np.diff(times) * (values[1:] + values[:-1]) / 2)))

    def area_until(at: Floats) -> Floats:
        key = (times.searchsorted(at, "right") - 1).clip(0)
        return np.asarray(areas[key] + (at - times[key]) * (values[key] + curve.sample(at)) / 2)

    half = max(seconds, 1e-3) / 2
    mean = (area_until(times + half) - area_until(times - half)) / (2 * half)
    kept = np.concatenate(([-np.inf], times[keep], [np.inf]))
    after = kept.searchsorted(times)
    distance = np.minimum(times - kept[after - 1], kept[after] - times)
    return np.asarray(values + (mean - values) * (distance / half).clip(0, 1))
