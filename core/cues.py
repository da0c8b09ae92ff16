"""Mouth cues, which show one shape at a time, to and from curves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .channels import EMOTIONS, GESTURES
from .curve import Curve, Floats, Indices, distinct
from .frames import TIME_SLACK, frame_times
from .layers import mix_of
from .tables import grouped
from .track import Channels, Track

_CLOSURES = ("A", "MBP", "PP")
_FADE_SECONDS = 0.1


@dataclass(frozen=True, eq=False)
class Cues:
    """Runs from 0 to `end`, each lasting until the next. A last run that starts at `end` is what stays."""

    starts: Floats
    codes: Indices  # positions in `shapes`
    shapes: Sequence[str]
    end: float

    def on_frames(self, fps: float, count: int) -> tuple[list[int], list[str]]:
        """The frames, out of `count`, on which the shape changes, and the shape on each.

        A frame shows the shape at its middle. A lip closure too short for that takes the frame it falls in.
        """
        middles = np.minimum((np.arange(count) + 0.5) / fps, max(self.end - TIME_SLACK, 0))
        runs = self.starts.searchsorted(middles, "right") - 1
        ends = np.append(self.starts[1:], self.end)
        missed = np.array([shape in _CLOSURES for shape in self.shapes])[self.codes]
        missed &= ends - self.starts > TIME_SLACK
        missed[runs] = False
        runs[((self.starts + ends)[missed] / 2 * fps).astype(np.intp).clip(0, count - 1)] = np.flatnonzero(
            missed
        )
        codes = self.codes[runs]
        frames = np.flatnonzero(np.diff(codes, prepend=-1))
        return frames.tolist(), [self.shapes[code] for code in codes[frames].tolist()]

    @property
    def last_shape(self) -> str:
        return self.shapes[int(self.codes[-1])]


def speech_of(channels: Channels) -> dict[str, Curve]:
    return {name: curve for name, curve in channels.items() if name not in EMOTIONS and name not in GESTURES}


def dominant_cues(
    track: Track, rest_name: str = "X", silence_floor: float = 0.1
) -> list[tuple[float, float, str]]:
    """(start, end, name) of the strongest speech channel, as runs that tile the track with no gaps."""
    cues = strongest(speech_of(mix_of(track)), track.fps, track.duration, rest_name, silence_floor)
    starts = cues.starts.tolist()
    runs = zip(starts, [*starts[1:], cues.end], cues.codes.tolist(), strict=True)
    lasting = [(start, cues.shapes[code]) for start, end, code in runs if end - start > 1e-6]
    ends = [*(start for start, _ in lasting[1:]), cues.end]
    return [(start, end, shape) for (start, shape), end in zip(lasting, ends, strict=False)]


def strongest(channels: Channels, fps: float, end: float, rest: str, floor: float = 0.1) -> Cues:
    """On each frame the largest weight above `floor` wins, the earlier channel in a tie; otherwise `rest`."""
    times = frame_times(0, int(end * fps), fps, len(channels))
    # Steps and lip closures count wherever they fall, so that no frame rate moves or loses a cue.
    between = [np.array([end])]
    for name, curve in channels.items():
        between.append(curve.step_times)
        if name in _CLOSURES:
            peaks = curve.times[
                (np.diff(curve.values, prepend=0) > 0) & (np.diff(curve.values, append=0) <= 0)
            ]
            between.append(peaks[np.abs(peaks * fps - np.rint(peaks * fps)) > TIME_SLACK * fps])
    times = distinct(np.concatenate((times, *between)).clip(0, end))
    shapes = list(dict.fromkeys((rest, *channels)))
    best, winner = np.full(len(times), floor), np.zeros(len(times), np.intp)
    for name, curve in channels.items():
        weights = curve.sample(times)
        np.putmask(winner, weights > best, shapes.index(name))
        np.maximum(best, weights, out=best)
    changes = np.flatnonzero(np.diff(winner, prepend=-1))
    return Cues(times[changes], winner[changes], shapes, end)


def cue_curves(cues: Iterable[tuple[float, str]], end: float, rest: str, stepped: bool) -> dict[str, Curve]:
    """A curve for each shape of the (start, shape) cues. The mouth rests before them and from `end` on.

    Of several cues at one time, the last counts. Smooth curves cross where the cues change, and every cue,
    however short, reaches full weight.
    """
    shape_at = dict(((0.0, rest), *((max(start, 0.0), shape) for start, shape in cues), (end, rest)))
    timeline = sorted(shape_at.items())
    changes = [
        cue for before, cue in zip([(0.0, None), *timeline], timeline, strict=False) if cue[1] != before[1]
    ]
    starts = np.array([start for start, _ in changes])
    lengths = np.diff(starts, append=end if end > starts[-1] else np.inf)
    fades = np.minimum(np.minimum(lengths[:-1], lengths[1:]), 0 if stepped else _FADE_SECONDS) / 2
    # Fades cross a hair early, so that on its first frame a cue is ahead rather than tied.
    middles = starts[1:] - (0 if stepped else TIME_SLACK)
    fade_starts, fade_ends = (middles - fades).round(6), (middles + fades).round(6)
    last = max(end, fade_ends.max(initial=0))
    # A row for each cue: when it starts to come in, is fully in, starts to go, and is gone.
    times = np.column_stack(
        (
            np.append(0, fade_starts),
            np.append(0, fade_ends),
            np.append(fade_starts, last),
            np.append(fade_ends, last),
        )
    )
    values = np.tile([0.0, 1.0, 1.0, 0.0], (len(starts), 1))
    values[0, 0] = values[-1, -1] = 1
    return {
        shape: Curve(np.maximum.accumulate(times[rows].ravel()), values[rows].ravel()).tidied()
        for shape, rows in grouped([shape for _, shape in changes]).items()
    }
