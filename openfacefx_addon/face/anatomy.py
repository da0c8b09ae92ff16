"""The form of the skull and where things sit on it, in metres. The head faces -Y."""

import numpy as np

from .patches import Floats, ease, vectors

CENTRE = np.array([0.0, 0.0, 0.18])
EYE = CENTRE + vectors(0.0345, -0.0525, 0.004)
EYE_RADIUS = 0.0285
NECK_BASE, NECK_TOP = 0.05, 0.12

# name: parent, head, tail
BONES = {
    "Root": ("", (0, 0.012, 0), (0, 0.012, NECK_BASE)),
    "Neck": ("Root", (0, 0.012, NECK_BASE), (0, 0.012, NECK_TOP)),
    "Head": ("Neck", (0, 0.012, NECK_TOP), (0, 0.012, 0.27)),
    "Eye.L": ("Head", tuple(EYE), tuple(EYE - (0, 0.02, 0))),
    "Eye.R": ("Head", tuple(EYE * (-1, 1, 1)), tuple(EYE * (-1, 1, 1) - (0, 0.02, 0))),
}

_RADII = (0.084, 0.085, 0.099)
# Above 2 an ellipsoid grows boxy, which leaves a flatter front for the features.
_FULLNESS = 2.3


def skull(directions: Floats) -> Floats:
    """Where the skin is, in each direction from the centre."""
    reach = (np.abs(directions / _RADII) ** _FULLNESS).sum(axis=-1, keepdims=True) ** (1 / _FULLNESS)
    x, y, z = np.moveaxis(directions / reach, -1, 0)
    jaw = ease(-0.01, -0.14, z)
    socket = np.exp(-(((np.abs(x) - EYE[0] + 0.008) / 0.024) ** 2) - ((z - 0.004) / 0.022) ** 2) * (y < 0)
    return CENTRE + vectors(
        x * (1 - 0.17 * jaw), y * (1 - 0.15 * jaw) - 0.034 * jaw + 0.005 * socket, z * (1 - 0.07 * jaw)
    )


def skin_ahead(x: Floats, z: Floats) -> Floats:
    """The points on the front of the skin that are close to `x` and `z`."""
    aim = target = vectors(x, -0.075, z) - CENTRE
    for _ in range(3):
        aim = aim + (target + CENTRE - skull(aim)) * (1, 0, 1)
    return skull(aim)
