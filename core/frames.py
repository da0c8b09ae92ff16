"""Frame rates and frame numbers, for the formats that count in frames."""

import math

import numpy as np

from .curve import Floats, Indices
from .errors import TrackError, shown
from .limits import MAX_SAMPLES, MAX_SECONDS, check_count

# Track files round times to 4 decimals, so a time this close to a frame is on it.
TIME_SLACK = 1e-4


def assumed_fps(given: float | None, default: float) -> tuple[float, list[str]]:
    """The rate for a file that states none, and the note that says so."""
    fps = float(given or default)
    return fps, [f"The file states no frame rate: read at {fps:g} fps; option fps sets another"]


def frames_until(seconds: float, fps: float) -> int:
    """The number of the first frame at or after that time."""
    return math.ceil((seconds - TIME_SLACK) * fps)


def frame_times(first: int, last: int, fps: float, channels: int) -> Floats:
    check_count((last - first + 1) * channels, MAX_SAMPLES, "frames times channels")
    return np.arange(first, last + 1) / fps


def check_times(times: Floats, lines: Indices) -> None:
    """Refuse a time past the limit, naming its line."""
    if len(late := np.flatnonzero(np.abs(times) > MAX_SECONDS)):
        raise TrackError(
            f"line {lines[late[0]]}: the time {times[late[0]]:g} s is past the limit of {MAX_SECONDS:,}"
        )


def as_frame(text: str, what: str, fps: float) -> int:
    digits = text.strip().removeprefix("-")
    if not digits.isdecimal():
        raise TrackError(f"{what} must be a whole number, not {shown(text.strip())}")
    if len(digits) > 12 or int(digits) > MAX_SECONDS * fps:
        raise TrackError(f"{what} is {shown(text.strip())}, past the limit of {MAX_SECONDS:,} seconds")
    return int(text.strip())
