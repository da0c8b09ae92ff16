"""Reads and evaluates Unity clips. Needs only numpy, so that it also runs inside Blender."""

import re
from pathlib import Path

import numpy as np

KEY = re.compile(r"time: (\S+)\s+value: (\S+)\s+inSlope: (\S+)\s+outSlope: (\S+)")
TARGET = re.compile(r"^    attribute: (.*)\n    path: ?(.*)$", re.MULTILINE)


def curves(path):
    """{(mesh path, shape name): rows of time, value, inSlope and outSlope}, in the file's weight scale."""
    text = Path(path).read_text("utf-8")
    section = text[text.index("\n  m_FloatCurves:") : text.index("\n  m_PPtrCurves:")]
    found = {}
    for block in section.split("\n  - ")[1:]:
        attribute, mesh = map(_text, TARGET.search(block).groups())
        target = (mesh, attribute.removeprefix("blendShape."))
        assert target not in found, f"two curves for {target}"
        found[target] = np.array(KEY.findall(block), float)
    return found


def _text(scalar):
    return scalar[1:-1].encode().decode("unicode_escape") if scalar.startswith('"') else scalar


def evaluate(keys, times):
    """Unity's cubic Hermite. An infinite slope holds the earlier key, and the ends hold."""
    at, values, slopes_in, slopes_out = np.asarray(keys, float).T
    assert (np.diff(at.astype(np.float32)) > 0).all(), "Unity needs rising key times"
    times = np.asarray(times, float)
    if len(at) == 1:
        return np.full(times.shape, values[0])
    left = np.clip(at.searchsorted(times, "right") - 1, 0, len(at) - 2)
    span = at[left + 1] - at[left]
    u = np.clip((times - at[left]) / span, 0, 1)
    held = np.isinf(slopes_out[left]) | np.isinf(slopes_in[left + 1])
    leaving, arriving = (
        np.where(held, 0, slopes) * span for slopes in (slopes_out[left], slopes_in[left + 1])
    )
    ease = np.where(held, u >= 1, u * u * (3 - 2 * u))
    return (
        values[left]
        + (values[left + 1] - values[left]) * ease
        + u * (1 - u) * ((1 - u) * leaving - u * arriving)
    )


def documents(path):
    """{fileID: (class name, fields)} as unityparser reads them. That package is not inside Blender."""
    from unityparser import UnityDocument

    return {
        int(entry.anchor): (type(entry).__name__, entry.get_serialized_properties_dict())
        for entry in UnityDocument.load_yaml(str(path)).entries
    }


def layout(fields):
    """The names of all fields in order, with each list reduced to its distinct kinds of item."""
    if isinstance(fields, dict):
        return tuple((name, layout(value)) for name, value in fields.items())
    return frozenset(map(layout, fields)) if isinstance(fields, list) else None
