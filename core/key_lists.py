"""Parse track JSON with its key lists going straight to curves.

Nearly all of a track is [time, value] pairs, and each list stands twice: flat and in its layer. Parsing each
once, as one flat run of numbers, takes half the time of `json.loads` and a fraction of its memory.
"""

import json
import re
from typing import Any

import numpy as np

from .curve import Curve
from .errors import TrackError
from .jsondata import parse_json

_START = re.compile(rb'"keys"\s{0,8}:\s{0,99}(?=\[)')
_MOST_PIECES = 20_000  # a flood of tiny lists is past the limits, and is refused sooner without this work
_BRACKETS_TO_SPACES = bytes.maketrans(b"[]", b"  ")


def parse_track(data: bytes) -> Any:
    """The document, in which a channel's "keys" is a Curve wherever it held only pairs of numbers."""
    pieces: list[bytes] = []
    curves: list[Curve] = []
    seen: dict[bytes, Curve | None] = {}
    position = 0
    while len(pieces) < _MOST_PIECES and (found := _START.search(data, position)):
        text = _list_at(data, found.end())
        compact = text.translate(None, b" \t\r\n")
        if compact not in seen:
            seen[compact] = _curve(text, compact)
        pieces.append(data[position : found.end()])
        position = found.end()
        if (curve := seen[compact]) is not None:
            pieces.append(b"%d " % len(curves))
            curves.append(curve)
            position += len(text)
    try:
        document = parse_json(b"".join((*pieces, data[position:])))
        owners = (document, *document.get("layers", ()))
        channels = [channel for owner in owners for channel in owner.get("channels", ())]
        cut = [channel for channel in channels if type(channel["keys"]) is int]
        if sorted(channel["keys"] for channel in cut) == list(range(len(curves))):
            for channel in cut:
                channel["keys"] = curves[channel["keys"]]
            return document
    except (TrackError, UnicodeError, AttributeError, KeyError, TypeError):
        pass
    # An error has to name its true line, and a "keys" outside a channel has to stay as it is.
    return parse_json(data)


def _list_at(data: bytes, start: int) -> bytes:
    end = data.find(b'"', start) % (len(data) + 1)
    end = min(end, data.find(b"}", start, end) % (len(data) + 1))
    return data[start : max(start, data.rfind(b"]", start, end) + 1)]


def _curve(text: bytes, compact: bytes) -> Curve | None:
    count = compact.count(b"],[") + 1
    outline = compact.translate(None, b"0123456789.eE+-")
    if outline != b"[%s[,]]" % (b"[,]," * (count - 1)) or compact[:2] + compact[-2:] != b"[[]]":
        return None
    try:
        numbers = json.loads(b"[%s]" % text.translate(_BRACKETS_TO_SPACES))
        return Curve.from_keys(np.fromiter(numbers, np.float64, 2 * count))
    except (ValueError, OverflowError):
        return None
