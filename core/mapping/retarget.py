"""Carry curves from channels to their targets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from ..channels import VISEMES
from ..curve import Curve, total
from ..track import Channels, Extra, Track
from .bindings import TURNS, Binding, Bindings, Rig, one_to_one
from .choices import Choices
from .describe import unmatched_channels
from .match import MIRRORED_TURNS, match, opposites


def retarget(channels: Channels, bindings: Bindings) -> dict[str, Curve]:
    """A curve for each target of `channels`. Shapes that are not one to one are clamped to 0..1."""
    unclamped = {*TURNS, *(binding.target for binding in one_to_one(bindings).values())}
    terms: dict[str, list[tuple[Curve, float]]] = {}
    for channel, curve in channels.items():
        for binding in bindings.get(channel, ()):
            if binding.gain:
                terms.setdefault(binding.target, []).append((curve, binding.gain))
    curves = {}
    made: dict[object, Curve] = {}  # left and right shapes mostly have equal recipes
    for target, parts in terms.items():
        recipe = (target in unclamped, *parts)
        if recipe not in made:
            summed = total(curve.scaled(gain) for curve, gain in parts)
            made[recipe] = summed if target in unclamped else summed.clamped(0.0, 1.0)
        curves[target] = made[recipe]
    return curves


def onto(
    channels: Channels, names: Sequence[str], declared: Sequence[str] = ()
) -> tuple[dict[str, Curve], list[str]]:
    """The take's curves under `names`, in their order, and the channels that are lost on the way."""
    bindings, lost = _matched(tuple(channels), tuple(names), tuple(declared))
    curves = retarget(channels, bindings)
    return {name: curves[name] for name in names if name in curves}, list(lost)


@lru_cache(maxsize=64)  # the lines of a script mostly have the same channels
def _matched(
    channels: Sequence[str], names: Sequence[str], declared: Sequence[str]
) -> tuple[Bindings, Sequence[str]]:
    bindings = match(channels, Rig({"": names}, frozenset(TURNS).intersection(names)), declared=declared)
    return bindings, unmatched_channels(bindings)


def apply_choices(track: Track, choices: Choices) -> Track:
    """The track with its channels renamed, mixed and mirrored, for when there is no rig to match."""
    if not choices.overrides and not choices.mirror:
        return track
    declared = VISEMES if track.viseme_set is None else track.viseme_set
    used = list(dict.fromkeys((*track.channels, *track.names)))
    names = list(dict.fromkeys((*declared, *used)))
    others = opposites(names, declared) if choices.mirror else {}
    every = {
        name: choices.bindings(name)
        if name in choices.overrides
        else [Binding(others.get(name, name), -1.0 if choices.mirror and name in MIRRORED_TURNS else 1.0, "")]
        for name in names
    }
    bindings = {name: every[name] for name in used}
    renamed = one_to_one(bindings)

    def extras(old: Mapping[str, Extra]) -> dict[str, Extra]:
        return {renamed[name].target: extra for name, extra in old.items() if name in renamed}

    targets = tuple(dict.fromkeys(binding.target for bound in every.values() for binding in bound))
    return replace(
        track,
        channels=retarget(track.channels, bindings),
        channel_extra=extras(track.channel_extra),
        layers=[
            replace(
                layer, channels=retarget(layer.channels, bindings), channel_extra=extras(layer.channel_extra)
            )
            for layer in track.layers
        ],
        viseme_set=track.viseme_set if targets == tuple(declared) else targets,
    )
