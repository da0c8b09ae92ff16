"""Read a take's own channels back from a retargeted character that may have been edited."""

from collections.abc import Sequence

import numpy as np

from ..curve import ZERO, Curve, Floats, Indices, Mask, aligned, total
from ..track import Channels
from .bindings import TURNS, Bindings, one_to_one
from .meanings import poses_of
from .movements import GAZE_DEGREES
from .retarget import retarget

_EDIT_WEIGHT = 1e4  # what the artist changed counts for far more than what they left
_STIFFNESS = 1e-3
_IDLE_ACTIVATION = 0.01  # lets a silent channel explain an edit that no playing one can
_CELLS_PER_BLOCK = 2_000_000


def recover(
    sources: Channels, shown: Channels, bindings: Bindings, tolerance: float = 2e-3
) -> dict[str, Curve]:
    """`sources`, changed only where `shown` (keyed by target) is not what they would show."""
    expected = retarget(sources, bindings)
    driven = dict.fromkeys(
        b.target for bound in bindings.values() for b in bound if b.gain and b.target in shown
    )
    edited = {name for name in driven if _differs(name, shown[name], expected.get(name, ZERO), tolerance)}
    result = dict(sources)
    for channel, binding in one_to_one(bindings).items():
        if binding.target in edited:
            result[channel] = shown[binding.target].scaled(1 / binding.gain)
            edited.remove(binding.target)
    if edited:
        channels = [name for name, bound in bindings.items() if any(b.target in edited for b in bound)]
        changes = _changes(channels, sources, shown, expected, bindings, tolerance)
        result |= {name: total((sources.get(name, ZERO), change)) for name, change in changes.items()}
    return result | _rest_poses(sources, result, bindings) if edited or result != sources else result


def _differs(target: str, shown: Curve, expected: Curve, tolerance: float) -> bool:
    if np.array_equal(shown.times, expected.times) and np.array_equal(shown.values, expected.values):
        return False
    _, (now, before) = aligned((shown, expected))
    if target in TURNS:
        return bool((np.abs(now - before) > tolerance).any())
    if not (np.abs(now - before) > tolerance).any():
        return False
    _, (now, before) = aligned((shown.clamped(0, 1), expected.clamped(0, 1)))
    return bool((np.abs(now - before) > tolerance).any())


def _changes(
    channels: Sequence[str],
    sources: Channels,
    shown: Channels,
    expected: Channels,
    bindings: Bindings,
    tolerance: float,
) -> dict[str, Curve]:
    """What to add to each of `channels`, all of which drive an edited target."""
    targets = list(dict.fromkeys(b.target for name in channels for b in bindings[name] if b.target in shown))
    gains = np.zeros((len(targets), len(channels)))
    for column, name in enumerate(channels):
        for binding in bindings[name]:
            if binding.target in shown:
                gains[targets.index(binding.target), column] += binding.gain
    others = [
        total(sources[name].scaled(b.gain) for name in sources if name not in channels
              for b in bindings.get(name, ()) if b.target == target)
        for target in targets
    ]  # fmt: skip
    wanted = [shown[name] if name in TURNS else shown[name].clamped(0, 1) for name in targets]
    times, rows = aligned([*(sources.get(name, ZERO) for name in channels), *wanted, *others, *(
        expected.get(name, ZERO) for name in targets)])  # fmt: skip
    values, goal, rest, _ = np.split(
        np.array(rows).T, np.cumsum([len(channels), len(targets), len(targets)]), 1
    )
    is_shape = np.array([name not in TURNS for name in targets])
    is_weight = np.array([name not in TURNS for name in channels])
    before = values @ gains.T + rest
    edits = np.abs(goal - np.where(is_shape, before.clip(0, 1), before)) > tolerance
    # In units of a full look, so that degrees and weights compare.
    per_target, per_channel = np.where(is_shape, 1, GAZE_DEGREES), np.where(is_weight, 1, GAZE_DEGREES)
    gains = gains * per_channel / per_target[:, None]
    change = np.zeros_like(values)
    instants = np.flatnonzero(edits.any(axis=1))
    block = max(_CELLS_PER_BLOCK // (len(channels) * max(gains.shape)), 1)
    for start in range(0, len(instants), block):
        at = instants[start : start + block]
        change[at] = per_channel * _solve(
            gains, values[at], before[at] / per_target, goal[at] / per_target, edits[at], is_shape, is_weight
        )
    change[np.abs(change) < 1e-6] = 0
    return {
        name: Curve(times, row).tidied() for name, row in zip(channels, change.T, strict=True) if row.any()
    }


def _solve(
    gains: Floats, values: Floats, before: Floats, goal: Floats, edits: Mask, is_shape: Mask, is_weight: Mask
) -> Floats:
    """Least squares at each instant (a row), moving active channels most and keeping weights in range."""
    low = np.where(is_weight, np.minimum(values, 0) - values, -np.inf)
    high = np.where(is_weight, np.maximum(values, 1) - values, np.inf)
    freedom = np.where(is_weight, np.abs(values) + _IDLE_ACTIVATION, 1.0)

    def clamped_away(at: slice | Indices, sums: Floats) -> Mask:
        """A shape that is shown at a limit is content with any sum beyond it."""
        return np.asarray(
            is_shape & (((goal[at] <= 0) & (sums < -1e-3)) | ((goal[at] >= 1) & (sums > 1.001)))
        )

    weights = np.where(edits, _EDIT_WEIGHT, 1.0) * ~clamped_away(slice(None), before)
    wanted = np.where(edits, goal - before, 0.0)
    change = np.zeros_like(values)
    free = np.ones(values.shape, dtype=bool)
    at = np.arange(len(values))
    while len(at):  # each round pins a channel or releases a target at every instant that is left
        pinned = change[at] * ~free[at]
        columns = gains * (np.sqrt(freedom[at]) * free[at])[:, None, :]
        weighted = columns.transpose(0, 2, 1) * weights[at, None, :]
        normal = weighted @ columns + _STIFFNESS * np.eye(gains.shape[1])
        step = np.linalg.solve(normal, weighted @ (wanted[at] - pinned @ gains.T)[:, :, None])[:, :, 0]
        trial = pinned + step * np.sqrt(freedom[at]) * free[at]
        change[at] = trial.clip(low[at], high[at])
        outside = change[at] != trial
        released = clamped_away(at, before[at] + change[at] @ gains.T) & (weights[at] > 0)
        free[at] &= ~outside
        weights[at] *= ~released
        at = at[outside.any(axis=1) | released.any(axis=1)]
    return change


def _rest_poses(sources: Channels, result: Channels, bindings: Bindings) -> dict[str, Curve]:
    """A rest pose with no shape of its own gives way to, or fills in for, the poses that changed."""
    poses = poses_of(result, take=True)
    changed = [name for name in poses if result[name] is not sources.get(name)]
    rests = [n for n, pose in poses.items() if not bindings.get(n) and pose.viseme == "sil"]
    if not changed or not rests:
        return {}
    lost = total(part for name in changed for part in (sources.get(name, ZERO), result[name].scaled(-1)))
    lost = Curve(lost.times, lost.values.round(9)).tidied()
    return {name: total((sources[name], lost)).clamped(0, 1) for name in rests}
