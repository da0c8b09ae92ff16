"""The `inspect` and `formats` commands."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import counted, listed
from ..files import read
from ..formats import FORMATS
from ..layers import mix_of
from ..options import options_of
from ..track import Channels


def describe_take(path: Path, options: Mapping[str, Any], as_json: bool) -> str:
    track = read(path, **options)
    channels = _channels(mix_of(track))
    facts: dict[str, Any] = {
        "file": str(path),
        "format": track.read_as,
        "duration": round(track.duration, 4),
        "fps": track.fps,
        "keys": sum(each["keys"] for each in channels),
        "layers": [
            {
                "name": layer.name,
                "priority": layer.priority,
                "weight": layer.weight.bounds,
                "keys": sum(map(len, layer.channels.values())),
                "channels": list(layer.channels),
            }
            for layer in track.layers
        ],
        "channels": channels,
        "events": [{"t": e.t, "dur": e.dur, "type": e.type, "name": e.name} for e in track.fired_events],
        "notes": list(track.notes),
    }
    return json.dumps(facts, indent=2) if as_json else _as_text(facts)


def _channels(channels: Channels) -> list[dict[str, Any]]:
    return [
        {"name": name, "keys": len(curve), "min": curve.bounds[0], "max": curve.bounds[1]}
        for name, curve in channels.items()
    ]


def _as_text(facts: Mapping[str, Any]) -> str:
    rows: dict[str, list[tuple[str, ...]]] = {
        "layer": [
            (
                each["name"],
                f"priority {each['priority']}",
                "weight " + " to ".join(dict.fromkeys(f"{value:g}" for value in each["weight"])),
                counted(len(each["channels"]), "channel"),
                counted(each["keys"], "key"),
            )
            for each in facts["layers"]
        ],
        "channel": [
            (each["name"], counted(each["keys"], "key"), f"{each['min']:.3g} to {each['max']:.3g}")
            for each in facts["channels"]
        ],
        "event": [
            (f"{each['t']:g} s", each["type"], each["name"], f"for {each['dur']:g} s" if each["dur"] else "")
            for each in facts["events"]
        ],
    }
    head = "{file}: {format}, duration {duration:g} s, {fps:g} fps, {keys} keys".format_map(facts)
    parts = (
        line for noun, table in rows.items() for line in (counted(len(table), noun), *_table(table, "  "))
    )
    return "\n".join((head, *parts, *facts["notes"]))


def describe_formats() -> str:
    rows = [
        (
            row.id,
            row.suffix,
            row.abilities,
            row.label,
            " ".join(option.flag for option in options_of(row.options)),
        )
        for row in FORMATS.values()
    ]
    return "\n".join(_table([("ID", "SUFFIX", "CAN", "NAME", "OPTIONS"), *rows]))


def _table(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    rows = [[listed([cell]) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
