"""The parts that do not speak: nose, ears, hair, neck and shoulders."""

import numpy as np

from .anatomy import CENTRE, skull
from .patches import Patch, ball, circle, ease, per_ring, pitched, vectors, yawed


def nose() -> Patch:
    shape = ball(18, np.linspace(0, 180, 11))
    shape[..., 0] *= 1 - 0.22 * shape[..., 2]
    return Patch(CENTRE + vectors(0, -0.0815, -0.022) + shape * (0.013, 0.0145, 0.0105), "Skin")


def left_ear() -> Patch:
    shape = ball(16, [0, 18, 34, 48, 62, 78, 95, 120, 150, 180])
    shape[..., 1] += 1.1 * ease(-0.6, -0.95, shape[..., 1])
    shape[..., 0] += 0.15 * shape[..., 2]
    return Patch(CENTRE + vectors(0.087, 0, -0.008) + yawed(shape * (0.015, 0.007, 0.02), 0.6), "Skin")


def hair() -> list[Patch]:
    cos, sin = circle(56)
    around = np.degrees(np.arctan2(cos, -sin))  # 0 over the nose, 90 over the left ear
    # Degrees from the crown: high at a side parting, sweeping down past the temples to the nape.
    parting = around - 19.3
    sweep = np.where(parting < 0, 26 * (1 - np.exp(parting / 36)), 26 * (1 - np.exp(-parting / 22)))
    line = 33 + sweep + 36 * ease(42, 92, np.abs(around)) + 38 * ease(92, 135, np.abs(around))
    line = np.where(np.abs(around) > 135, line.max(), line)
    polar = np.radians(line * per_ring([0, 0.12, 0.25, 0.38, 0.5, 0.62, 0.74, 0.84, 0.92, 0.97, 1, 1]))
    volume = per_ring([1.11, 1.115, 1.12, 1.125, 1.13, 1.13, 1.125, 1.11, 1.09, 1.06, 1.02, 0.97])
    scalp = skull(vectors(np.sin(polar) * cos, np.sin(polar) * sin, np.cos(polar)))
    bun = (
        CENTRE
        + vectors(0, 0.048, 0.108)
        + pitched(ball(28, np.linspace(0, 180, 13)), -1.9) * (0.036, 0.034, 0.031)
    )
    return [Patch(CENTRE + (scalp - CENTRE) * volume[..., None], "Hair"), Patch(bun, "Hair")]


def bust(breath: float) -> Patch:
    # Height, half width and half depth of each ring, in millimetres, from inside the head down.
    rings = [
        *((135, 29, 29), (110, 28, 28), (90, 27, 27), (75, 28, 28), (62, 31, 30)),
        *((64, 35, 34), (62, 39, 37), (57, 41, 38), (54, 43, 38), (49, 60, 42), (44, 78, 45)),
        *(
            (39, 90, 48),
            (32, 100, 50),
            (24, 106, 52),
            (14, 111, 53),
            (3, 113, 54),
            (0, 111, 52),
            (0, 100, 46),
            (0, 0, 0),
        ),
    ]
    height, width, depth = np.array(rings).T[..., None] / 1000
    cos, sin = circle(32)
    chest = breath * ease(0, 0.03, height) * ease(0.1, 0.06, height)
    points = vectors(width * cos, 0.012 + depth * (1 + 0.06 * chest) * sin, height + 0.004 * chest)
    return Patch(points, np.array(["Skin"] * 4 + ["Shirt"] * 14)[:, None], "Neck")
