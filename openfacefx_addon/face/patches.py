"""Every part of the head is a stack of closed rings of points."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
MM = 0.001
FORWARD = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True, eq=False)
class Patch:
    """Seen from outside, rings run anticlockwise around the ones before."""

    points: Floats  # rings x columns x 3
    materials: ArrayLike  # of the faces, broadcast to bands x columns; "" leaves a hole
    bone: str = "Head"

    def mirrored(self) -> "Patch":
        """The right-hand twin of a part on the left."""
        return replace(self, points=self.points[:, ::-1] * (-1, 1, 1))


def vectors(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1, dtype=np.float64)


def per_ring(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)[:, None]


def circle(columns: int) -> tuple[Floats, Floats]:
    """Cosines and sines of a full turn."""
    angles = np.linspace(0, 2 * np.pi, columns, endpoint=False)
    return np.cos(angles), np.sin(angles)


def ease(start: float, end: float, value: Floats) -> Floats:
    """Goes smoothly from 0 at `start` to 1 at `end`."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def bearing(right: Floats, up: Floats) -> Floats:
    """Unit vectors, that many radians from straight ahead toward +X and +Z along a great circle."""
    angle = np.hypot(right, up)
    scale = np.sinc(angle / np.pi)
    return vectors(right * scale, -np.cos(angle), up * scale)


def pitched(points: Floats, angle: float) -> Floats:
    """Turned about X, so that what faced forward faces down."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y, z = np.moveaxis(points, -1, 0)
    return vectors(x, y * cos - z * sin, y * sin + z * cos)


def yawed(points: Floats, angle: float) -> Floats:
    """Turned about Z, so that what faced forward faces +X."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y, z = np.moveaxis(points, -1, 0)
    return vectors(x * cos - y * sin, x * sin + y * cos, z)


def ball(columns: int, degrees: ArrayLike) -> Floats:
    """Rings on the unit sphere, at these angles from straight ahead."""
    cos, sin = circle(columns)
    angles = np.radians(per_ring(degrees))
    return bearing(angles * cos, angles * sin)
