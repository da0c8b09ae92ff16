"""Rotations as (w, x, y, z) in the last axis of an array."""

import numpy as np
from numpy.typing import ArrayLike

from .curve import Floats


def multiply(first: ArrayLike, second: ArrayLike) -> Floats:
    """The product, in the order of matrices: `second` turns a vector, then `first`."""
    a, b, c, d = np.moveaxis(np.asarray(first, np.float64), -1, 0)
    w, x, y, z = np.moveaxis(np.asarray(second, np.float64), -1, 0)
    parts = (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )
    return np.stack(parts, axis=-1)


def conjugate(quaternions: ArrayLike) -> Floats:
    """The opposite rotation."""
    return np.asarray(quaternions, np.float64) * np.array([1.0, -1.0, -1.0, -1.0])


def about(axis: tuple[float, float, float], degrees: ArrayLike) -> Floats:
    half = np.radians(np.asarray(degrees, np.float64))[..., None] / 2
    return np.concatenate((np.cos(half), np.sin(half) * np.array(axis)), axis=-1)


def from_angles(pitch: ArrayLike, yaw: ArrayLike, roll: ArrayLike) -> Floats:
    """Yaw x pitch x roll in degrees, with the signs of the angle channels, for a figure facing -Y."""
    return multiply(multiply(about((0, 0, 1), yaw), about((1, 0, 0), pitch)), about((0, -1, 0), roll))


def continuous(quaternions: Floats) -> Floats:
    """The same rotations, each row signed to lie nearest the one before."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1.0, 1.0)
    return quaternions * np.cumprod(np.append(1.0, flips))[:, None]
