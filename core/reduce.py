"""Fewer keys for the same curve."""

import numpy as np

from .curve import Curve, Mask

# Keeping every so-many-th key bounds the depth of the search, so time stays linear on any curve.
_LONGEST_RUN = 256


def reduced(curve: Curve, tolerance: float, keep: Mask | None = None) -> Curve:
    """Drop keys while staying within `tolerance`, measured vertically. Steps and keys in `keep` stay."""
    times, values = curve.times, curve.values
    if len(times) < 3:
        return curve
    kept = np.zeros(len(times), dtype=bool) if keep is None else keep.copy()
    step = times[1:] == times[:-1]
    kept[1:] |= step
    kept[:-1] |= step
    kept[::_LONGEST_RUN] = kept[-1] = True
    # Douglas-Peucker on all runs at once: each round keeps the worst key of every run that is too far off.
    open_keys = np.arange(len(times))
    while True:
        anchor = kept[open_keys]
        anchors = np.flatnonzero(anchor)
        t, v = times[open_keys], values[open_keys]
        error = np.abs(v - np.interp(t, t[anchors], v[anchors]))
        error[anchors] = 0
        worst = np.maximum.reduceat(error, anchors)
        if worst.max() <= tolerance:
            return Curve(times[kept], values[kept]).tidied()
        worst_of_run = np.repeat(worst, np.diff(anchors, append=len(t)))
        still_open = worst_of_run > tolerance
        peaks = np.flatnonzero(still_open & (error == worst_of_run))
        run = anchors.searchsorted(peaks)
        kept[open_keys[peaks[np.diff(run, prepend=-1) > 0]]] = True
        still_open[1:] |= still_open[:-1] & anchor[1:]
        open_keys = open_keys[still_open]
