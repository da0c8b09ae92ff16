"""NVIDIA Audio2Face blend-shape exports: the app's JSON and the 3D service's CSV."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..capture import arkit_columns, captured_track, timed_track
from ..curve import Floats
from ..errors import TrackError, shown
from ..frames import assumed_fps, check_times
from ..jsondata import as_list, as_number, as_object, as_text, collector_paused, parse_json, required
from ..limits import MAX_SAMPLES, MAX_SECONDS, MAX_VALUE, check_count, check_fps
from ..tables import find_header, read_columns, required_header
from ..track import Track
from .spec import Format, ReadOptions

_PREFIX = "blendshapes."


def read_json(data: bytes, options: ReadOptions) -> Track:
    with collector_paused():
        source = as_object(parse_json(data), "an Audio2Face export")
    names = [
        as_text(name, "a name in 'facsNames'").strip()
        for name in as_list(required(source, "facsNames"), "'facsNames'")
    ]
    frames = as_list(required(source, "weightMat"), "'weightMat'")
    for count, key, items in (("numPoses", "facsNames", names), ("numFrames", "weightMat", frames)):
        if source.get(count) is not None and as_number(source[count], f"'{count}'") != len(items):
            raise TrackError(f"'{count}' is {shown(source[count])}, but '{key}' holds {len(items)}")
        if not items:
            raise TrackError(f"'{key}' is empty")
    fps, notes = assumed_fps(options.fps, 30.0)
    if source.get("exportFps") is not None:
        fps, notes = as_number(source["exportFps"], "'exportFps'"), []
    check_fps(fps)
    check_count((len(frames) - 1) / fps, MAX_SECONDS, "seconds")
    if joints := [key for key in ("rotations", "translations") if source.get(key)]:
        notes.append(f"Passed over the joints' {' and '.join(joints)}")
    columns, naming = arkit_columns(names, _weights(frames, names))
    track = captured_track(np.arange(len(frames)) / fps, columns, fps, options, notes + naming)
    return replace(track, source_id=as_text(source.get("trackPath") or "", "'trackPath'") or None)


def _weights(frames: Sequence[object], names: Sequence[str]) -> Floats:
    check_count(len(frames) * len(names), MAX_SAMPLES, "weights")
    rows = [as_list(row, f"'weightMat': frame {index}") for index, row in enumerate(frames)]
    table = np.full((len(rows), len(names)), np.nan)
    for index, row in enumerate(rows):
        if len(row) != len(names):
            raise TrackError(f"'weightMat': frame {index} has {len(row)} weights for {len(names)} names")
        if set(map(type, row)) <= {float, int}:
            with suppress(OverflowError):
                table[index] = row
    # Frames that hold anything but plain numbers within the limit are taken one weight at a time.
    for index in np.flatnonzero(~(np.abs(table) <= MAX_VALUE).all(axis=1)).tolist():
        table[index] = [
            as_number(weight, f"'weightMat': frame {index}: {name[:70]}", MAX_VALUE)
            for name, weight in zip(names, rows[index], strict=True)
        ]
    return table


def _is_header(keys: Sequence[str]) -> bool:
    return "timecode" in keys and any(key.startswith(_PREFIX) for key in keys)


def read_csv(data: bytes, options: ReadOptions) -> Track:
    header = required_header(data, _is_header, "timeCode and names that start with blendShapes.")
    time = header.column("timecode")
    shapes = [index for index, key in enumerate(header.keys) if key.startswith(_PREFIX)]
    lines, _, table = read_columns(data, header, time, (time, *shapes))
    check_times(table[:, 0], lines)
    columns, notes = arkit_columns([header.titles[index][len(_PREFIX) :] for index in shapes], table[:, 1:])
    return timed_track(table[:, 0], columns, options, notes + header.unread({time, *shapes}))


FORMATS = (
    Format(
        "a2f-json",
        "Audio2Face JSON",
        ".a2f.json",
        read=read_json,
        sniff=lambda data: b'"facsNames"' in data or b'"weightMat"' in data,
        read_suffixes=(".json",),
    ),
    Format(
        "a2f-csv",
        "Audio2Face CSV",
        ".a2f.csv",
        read=read_csv,
        sniff=lambda data: find_header(data, _is_header) is not None,
        read_suffixes=(".csv",),
    ),
)
