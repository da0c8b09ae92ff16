"""OpenFaceFX track JSON, byte for byte as OpenFaceFX lays it out."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..curve import Curve
from ..jsondata import collector_paused
from ..key_lists import parse_track
from ..layers import build_layers
from ..numbers import format_rows
from ..options import option
from ..schema import FORMAT_NAME, TIME_DECIMALS, from_dict, to_dict
from ..track import Track
from .spec import Clip, Format, ReadOptions, Written

# Stands for a key list while json lays out the rest. No text that was read can hold a NUL.
_PLACEHOLDER = "\0"
_KEY = "\n  [\n    %s,\n    %s\n  ],"


@dataclass(frozen=True)
class Options:
    layers: bool = option(False, "Split a flat track into speech, emotion and gesture layers")


def sniff(data: bytes) -> bool:
    return f'"{FORMAT_NAME}"'.encode() in data


def read(data: bytes, options: ReadOptions) -> Track:
    with collector_paused():
        return from_dict(parse_track(data))


def write(clip: Clip, options: Options) -> Written:
    track = clip.track
    if options.layers and not track.layers:
        track = replace(track, layers=build_layers(track))
    return Written({clip.path: _encode(track)}, moves=True)


def _encode(track: Track) -> bytes:
    curves: list[Curve] = []

    def placeholder(curve: Curve) -> str:
        curves.append(curve)
        return _PLACEHOLDER

    *heads, tail = json.dumps(to_dict(track, keys=placeholder), indent=2).split(json.dumps(_PLACEHOLDER))
    indents = [head.rpartition("\n")[2].partition('"')[0] for head in heads]
    texts = {
        indent: iter(_key_lists([c for c, own in zip(curves, indents, strict=True) if own == indent], indent))
        for indent in set(indents)
    }
    parts: list[bytes | memoryview] = []
    for head, indent in zip(heads, indents, strict=True):
        keys = next(texts[indent])
        parts += (head.encode(), b"[", memoryview(keys)[:-1], f"\n{indent}]".encode() if keys else b"]")
    return b"".join((*parts, tail.encode()))


def _key_lists(curves: Sequence[Curve], indent: str) -> list[bytes]:
    times = np.concatenate([curve.times for curve in curves]).round(TIME_DECIMALS)
    values = np.concatenate([curve.values for curve in curves])
    template = _KEY.replace("\n", "\n" + indent)
    return format_rows(template, (times, values), [len(curve) for curve in curves], style="repr")


FORMAT = Format(
    "track",
    "OpenFaceFX Track",
    ".track.json",
    write=write,
    options=Options,
    read=read,
    sniff=sniff,
    read_suffixes=(".json", ".offxtrack"),
    view="edit",
    holds_events=True,
    holds_layers=True,
)
