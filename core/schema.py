"""Tracks to and from the dictionaries of the `openfacefx.track` format, version 1."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from .channels import VISEMES
from .curve import ONE, Curve
from .errors import TrackError, listed, shown
from .events import Alternative, Event, VariantGroup, Variants
from .jsondata import as_list, as_number, as_object, as_text, check_plain, required
from .layers import with_current_mix
from .limits import MAX_CHANNELS, MAX_EVENTS, MAX_LAYERS, MAX_SECONDS, MAX_VALUE, check_count
from .track import Channels, Extra, Layer, Track, check_track

FORMAT_NAME = "openfacefx.track"
VERSION = 1
TIME_DECIMALS = 4

Item = TypeVar("Item")
Json = Mapping[str, Any]
KeyWriter = Callable[[Curve], object]

_TRACK_KEYS = (
    *("format", "version", "fps", "duration", "viseme_set"),
    *("channels", "source_id", "events", "variants", "layers"),
)
_EVENT_KEYS = frozenset(("t", "type", "name", "dur", "payload", "blend_in", "blend_out"))


def from_dict(data: object) -> Track:
    source = as_object(data, "a track")
    if source.get("format") != FORMAT_NAME:
        found = shown(source["format"]) if "format" in source else "missing"
        raise TrackError(f"not an OpenFaceFX track: 'format' is {found}, and should be '{FORMAT_NAME}'")
    if as_number(required(source, "version"), "'version'") != VERSION:
        raise TrackError(f"'version' is {shown(source['version'])}, and only version {VERSION} can be read")
    channels, channel_extra = _channels(source)
    layers = _layers(_optional(source, "layers", []))
    names, source_id, variants = source.get("viseme_set"), source.get("source_id"), source.get("variants")
    unplayed = [name for name in channels if layers and not any(name in each.channels for each in layers)]
    track = Track(
        fps=as_number(required(source, "fps"), "'fps'"),
        channels=channels,
        layers=layers,
        layers_as_read=tuple(layers),
        events=_events(source),
        variants=_variants(as_object(variants, "'variants'")) if variants else None,
        source_id=None if source_id is None else as_text(source_id, "'source_id'"),
        viseme_set=None if names is None else [as_text(n, "a name") for n in as_list(names, "'viseme_set'")],
        extra=_extra(source, _TRACK_KEYS),
        channel_extra=channel_extra,
        notes=[f"In no layer, so not played: {listed(unplayed)}"] if unplayed else [],
    )
    check_track(track)
    return track


def layers_from_dict(data: object) -> list[Layer]:
    layers = _layers(data)
    check_track(Track(layers=layers))
    return layers


def _optional(source: Json, key: str, default: object) -> Any:
    value = source.get(key)
    return default if value is None else value


def _each(items: object, noun: str, limit: int, convert: Callable[[Json], Item]) -> list[Item]:
    entries = as_list(items, f"'{noun}s'")
    check_count(len(entries), limit, f"{noun}s")
    converted = []
    for index, entry in enumerate(entries):
        try:
            converted.append(convert(as_object(entry, "it")))
        except TrackError as error:
            name = entry.get("name") if isinstance(entry, Mapping) else None
            raise TrackError(f"{noun} {shown(name) if isinstance(name, str) else index}: {error}") from None
    return converted


def _extra(source: Json, known: Collection[str]) -> Extra:
    extra = {key: value for key, value in source.items() if key not in known}
    for key, value in extra.items():
        check_plain([key, value], shown(key))
    return extra


def _curve(keys: object, what: str) -> Curve:
    pairs = as_list(keys, what)
    try:
        numbers = list(chain.from_iterable(pairs))
        if set(map(type, numbers)) <= {float, int} and set(map(len, pairs)) <= {2}:
            return Curve.from_keys(np.fromiter(numbers, np.float64, len(numbers)))
    except (TypeError, OverflowError):
        pass
    return Curve.from_keys([_key(pair, f"{what}: key {index}") for index, pair in enumerate(pairs)])


def _key(pair: object, what: str) -> tuple[float, float]:
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise TrackError(f"{what} must be a [time, value] pair, not {shown(pair)}")
    return as_number(pair[0], f"{what}: the time"), as_number(pair[1], f"{what}: the value")


def _channels(owner: Json) -> tuple[dict[str, Curve], dict[str, Extra]]:
    curves: dict[str, Curve] = {}
    extras: dict[str, Extra] = {}

    def add(channel: Json) -> None:
        name, keys = as_text(required(channel, "name"), "'name'"), required(channel, "keys")
        if name in curves:
            raise TrackError("the name is used twice")
        curves[name] = keys if isinstance(keys, Curve) else _curve(keys, "'keys'")
        if len(channel) > 2:
            extras[name] = _extra(channel, ("name", "keys"))

    _each(_optional(owner, "channels", []), "channel", MAX_CHANNELS, add)
    return curves, extras


def _layers(data: object) -> list[Layer]:
    def layer(source: Json) -> Layer:
        name = as_text(required(source, "name"), "'name'")
        channels, channel_extra = _channels(source)
        weight = ONE if source.get("weight") is None else _curve(source["weight"], "'weight'")
        priority = int(as_number(_optional(source, "priority", 0), "'priority'", MAX_VALUE))
        extra = _extra(source, ("name", "priority", "weight", "channels"))
        return Layer(name, channels, weight, priority, extra, channel_extra)

    return _each(data, "layer", MAX_LAYERS, layer)


def _events(owner: Json) -> tuple[Event, ...]:
    def event(source: Json) -> Event:
        get = source.get
        if payload := as_object(_optional(source, "payload", {}), "'payload'"):
            check_plain(payload, "'payload'")
        return Event(
            as_number(required(source, "t"), "'t'", MAX_SECONDS),
            as_text(required(source, "type"), "'type'"),
            as_text(required(source, "name"), "'name'"),
            as_number(get("dur") or 0.0, "'dur'", MAX_SECONDS),
            payload,
            as_number(get("blend_in") or 0.0, "'blend_in'", MAX_SECONDS),
            as_number(get("blend_out") or 0.0, "'blend_out'", MAX_SECONDS),
            {} if _EVENT_KEYS.issuperset(source) else _extra(source, _EVENT_KEYS),
        )

    return tuple(_each(_optional(owner, "events", []), "event", MAX_EVENTS, event))


def _variants(source: Json) -> Variants:
    def alternative(entry: Json) -> Alternative:
        weight = as_number(_optional(entry, "weight", 1.0), "'weight'")
        return Alternative(weight, _events(entry), _extra(entry, ("weight", "events")))

    def group(entry: Json) -> VariantGroup:
        return VariantGroup(
            as_text(required(entry, "group"), "'group'"),
            as_text(_optional(entry, "seed_salt", ""), "'seed_salt'"),
            tuple(_each(_optional(entry, "alternatives", []), "alternative", MAX_EVENTS, alternative)),
            _extra(entry, ("group", "seed_salt", "alternatives")),
        )

    line_id = source.get("line_id")
    return Variants(
        None if line_id is None else as_text(line_id, "'line_id'"),
        tuple(_each(_optional(source, "groups", []), "variant group", MAX_EVENTS, group)),
        _extra(source, ("line_id", "groups")),
    )


def key_lists(curve: Curve) -> list[list[float]]:
    return [[round(time, TIME_DECIMALS), value] for time, value in curve.keys.tolist()]


def amended(track: Track, source_id: str | None, layers: Sequence[Layer] | None) -> Track:
    """With `source_id` and `layers` in place of the track's own, where given."""
    source_id = track.source_id if source_id is None else source_id
    return replace(track, source_id=source_id, layers=track.layers if layers is None else layers)


def to_dict(
    track: Track,
    source_id: str | None = None,
    layers: Sequence[Layer] | None = None,
    keys: KeyWriter = key_lists,
) -> dict[str, Any]:
    """The track as JSON data, with `keys` turning each curve into its key list."""
    track = with_current_mix(amended(track, source_id, layers))
    data: dict[str, Any] = {
        "format": FORMAT_NAME,
        "version": VERSION,
        "fps": float(track.fps),
        "duration": round(track.duration, TIME_DECIMALS),
        "viseme_set": list(VISEMES if track.viseme_set is None else track.viseme_set),
        "channels": _channel_dicts(track.channels, track.channel_extra, keys),
    }
    if track.source_id is not None:
        data["source_id"] = track.source_id
    if track.events:
        data["events"] = [_event_dict(event) for event in track.events]
    if track.variants:
        data["variants"] = _variants_dict(track.variants)
    if track.layers:
        data["layers"] = layers_to_dict(track.layers, keys)
    return {**data, **track.extra}


def layers_to_dict(layers: Iterable[Layer], keys: KeyWriter = key_lists) -> list[dict[str, Any]]:
    return [
        {
            "name": layer.name,
            "priority": layer.priority,
            "weight": keys(layer.weight),
            "channels": _channel_dicts(layer.channels, layer.channel_extra, keys),
            **layer.extra,
        }
        for layer in layers
    ]


def _channel_dicts(channels: Channels, extras: Mapping[str, Extra], keys: KeyWriter) -> list[Json]:
    return [{"name": name, "keys": keys(curve), **extras.get(name, {})} for name, curve in channels.items()]


def _seconds(time: float) -> float:
    return round(float(time), TIME_DECIMALS) if time else 0.0  # most are 0, and rounding is slow


def _event_dict(event: Event) -> Json:
    return {
        "t": _seconds(event.t),
        "type": event.type,
        "name": event.name,
        "dur": _seconds(event.dur),
        "payload": dict(event.payload),
        "blend_in": _seconds(event.blend_in),
        "blend_out": _seconds(event.blend_out),
        **event.extra,
    }


def _variants_dict(variants: Variants) -> Json:
    groups = [
        {
            "group": group.group,
            "seed_salt": group.seed_salt,
            "alternatives": [
                {"weight": option.weight, "events": [_event_dict(e) for e in option.events], **option.extra}
                for option in group.alternatives
            ],
            **group.extra,
        }
        for group in variants.groups
    ]
    return {"line_id": variants.line_id, "groups": groups, **variants.extra}
