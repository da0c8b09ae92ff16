"""Godot's compressed tracks, whose keys it finds by exact time however long the clip is.

A page holds one second. It starts with three words per track (where its times are, how many, where its
values are), and has a key at both ends of every track. Each key is a packet of its own, without deltas.
"""

from binascii import b2a_base64
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..curve import Floats
from ..limits import MAX_SAMPLES, check_count
from .engine_keys import Keys, Lane, unit_length

Words = NDArray[np.int64]

_TICKS = 60_000  # per second, so that times of four decimals and frames at 24, 25, 30 and 60 fps are exact
_WEIGHT_RANGE = 8
_KEYS_PER_PAGE = 2040  # a key's values are found by a 12-bit count of words


def can_pack(lane: Lane) -> bool:
    times, (low, high) = lane[0].times, lane[0].bounds
    crowded = times[_KEYS_PER_PAGE:] - times[:-_KEYS_PER_PAGE] < 1.001
    return max(-low, high) <= _WEIGHT_RANGE and not crowded.any()


def compression(lanes: Sequence[Lane]) -> bytes:
    """The `_compression` property of an animation whose compressed tracks are `lanes`."""
    page_count = int(max(lane[0].end for lane in lanes) + 1 / _TICKS) + 1
    check_count(page_count * len(lanes) * 7, MAX_SAMPLES, "words of compressed tracks")
    tracks = [_paged(lane, page_count) for lane in lanes]
    counts = np.column_stack([count for count, _, _ in tracks])
    sizes = counts * np.array([1 + len(values) for _, _, values in tracks])
    starts = 3 * len(lanes) + sizes.cumsum(axis=1) - sizes
    page_sizes = starts[:, -1] + sizes[:, -1]
    pages = page_sizes.cumsum() - page_sizes
    words = np.empty(page_sizes.sum(), "<u4")
    headers = np.stack((4 * starts, counts, 4 * (starts + counts)), axis=2).reshape(page_count, -1)
    words[pages[:, None] + np.arange(headers.shape[1])] = headers
    for start, (count, frames, values) in zip((starts + pages[:, None]).T, tracks, strict=True):
        rank = np.arange(len(frames)) - (count.cumsum() - count).repeat(count)
        offset = rank * len(values)
        words[start.repeat(count) + rank] = frames | offset << 16
        for index, column in enumerate(values):
            words[(start + count + index).repeat(count) + offset] = column
    page_texts = (
        b'{"data": PackedByteArray("%s"), "time_offset": %d.0}'
        % (b2a_base64(words.data[start : start + size], newline=False), second)
        for second, (start, size) in enumerate(zip(pages.tolist(), page_sizes.tolist(), strict=True))
    )
    return b'_compression = {\n"bounds": [%s],\n"format_version": 1,\n"fps": %d,\n"pages": [\n%s\n]\n}\n' % (
        b", ".join([b"AABB(0, 0, 0, 0, 0, 0)"] * len(lanes)),
        _TICKS,
        b",\n".join(page_texts),
    )


def _paged(lane: Lane, page_count: int) -> tuple[Words, Words, list[Words]]:
    """The number of keys on each page, and every key's tick within its page and words of value."""
    keys = Keys.of([lane])
    ticks = np.rint(keys.times * _TICKS)
    if (steps := keys.sudden).any():
        # A step comes just early, so that a frame which lands on it shows the new value.
        steps[1:] |= steps[:-1]
        ticks[steps] = np.maximum(np.floor(keys.times[steps] * _TICKS - 0.05), 0)
        ticks = np.minimum.accumulate(ticks[::-1])[::-1]
    edges = np.arange(page_count + 1) * float(_TICKS)
    before = ticks.searchsorted(edges)
    counts = before[1:] - before[:-1] + 2
    lasts = counts.cumsum() - 1
    firsts = lasts + 1 - counts
    inner = np.ones(lasts[-1] + 1, bool)
    inner[firsts] = inner[lasts] = False

    def with_edges(values: Floats, at_edges: Floats) -> Floats:
        merged = np.empty(len(inner))
        merged[inner], merged[firsts], merged[lasts] = values, at_edges[:-1], at_edges[1:]
        return merged

    frames = with_edges(ticks, edges) - edges[:-1].repeat(counts)
    columns = [with_edges(column, np.interp(edges - 1e-3, ticks, column)) for column in keys.columns]
    values = _rotation_words(columns) if len(lane) > 1 else [_sixteen_bits(columns[0] / _WEIGHT_RANGE)]
    return counts.astype(np.int64), frames.astype(np.int64), values


def _sixteen_bits(values: Floats) -> Words:
    """From -1..1."""
    return np.rint((values + 1) * 32767.5).astype(np.int64)


def _rotation_words(columns: Sequence[Floats]) -> list[Words]:
    """The axis, folded onto an octahedron, and the angle."""
    *axis, w = unit_length(columns)
    x, y, z = axis / np.maximum(np.abs(axis).sum(axis=0), 1e-30)
    u = np.where(z < 0, np.copysign(1 - np.abs(y), x), x)
    v = np.where(z < 0, np.copysign(1 - np.abs(x), y), y)
    angle = 2 * np.arccos(np.clip(w, -1, 1))
    return [_sixteen_bits(u) | _sixteen_bits(v) << 16, _sixteen_bits(angle / np.pi - 1)]
