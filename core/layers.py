"""Split a track into layers, and mix layers into channels."""

from collections.abc import Iterable
from dataclasses import replace

from .channels import EMOTIONS, GESTURES, VISEMES
from .curve import Curve, product, total
from .track import Channels, Layer, Track

# The promise is 1e-3; the rest is left for the rounding in files.
MIX_TOLERANCE = 7e-4

_PRIORITIES = {"speech": 0, "emotion": 10, "gesture": 20}
_LAYER_OF = dict.fromkeys(EMOTIONS, "emotion") | dict.fromkeys(GESTURES, "gesture")


def build_layers(track: Track) -> list[Layer]:
    """Split the flat channels by name into speech, emotion and gesture, leaving out empty layers."""
    groups: dict[str, dict[str, Curve]] = {name: {} for name in _PRIORITIES}
    for name, curve in track.channels.items():
        groups[_LAYER_OF.get(name, "speech")][name] = curve
    return [Layer(name, group, priority=_PRIORITIES[name]) for name, group in groups.items() if group]


def layers_of(track: Track) -> list[Layer]:
    """The track's own layers in priority order, or its default split."""
    return sorted(track.layers, key=lambda layer: layer.priority) or build_layers(track)


def flatten_layers(layers: Iterable[Layer], fps: float = 60.0) -> Track:
    """A flat track: for each channel, the sum over layers of weight(t) x value(t)."""
    channels = mix_layers(layers)
    extras = [name for name in channels if name not in VISEMES]
    return Track(float(fps), channels, viseme_set=(*VISEMES, *extras) if extras else None)


def mix_layers(layers: Iterable[Layer]) -> dict[str, Curve]:
    terms: dict[str, list[tuple[Curve, Curve]]] = {}
    for layer in layers:
        for name, curve in layer.channels.items():
            terms.setdefault(name, []).append((layer.weight, curve))
    return {
        name: total([product(weight, curve, MIX_TOLERANCE / len(pairs)) for weight, curve in pairs])
        for name, pairs in terms.items()
    }


def mix_of(track: Track) -> Channels:
    """What the track plays."""
    return mix_layers(track.layers) if track.layers else track.channels


def with_current_mix(track: Track) -> Track:
    """Flat channels stay as they were read for as long as the layers do."""
    changed = track.layers_as_read is not None and tuple(track.layers) != track.layers_as_read
    if not track.layers or (track.channels and not changed):
        return track
    mix = mix_layers(track.layers)
    return replace(track, channels={name: mix[name] for name in (*track.channels, *mix) if name in mix})
