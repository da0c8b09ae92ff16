"""The skin, which spreads in rings from the lips to the back of the head, and what is inside the mouth."""

import numpy as np
from numpy.typing import NDArray

from .anatomy import skull
from .patches import FORWARD, MM, Floats, Patch, ball, bearing, circle, ease, per_ring, pitched, vectors
from .poses import Mouth

# This module measures in millimetres: across and up along the skin from the middle of the lips, and forward.
_PER_RADIAN = 100
_BELOW_HORIZON = 0.6
_HALF_WIDTH = 28
_RESTING_SMILE = 3.6
_JAW_DROP = np.array([0, 0.2, -1]) * MM
_COS, _SIN = circle(48)

# Each ring's place from the parting (0) to the lip's edge (1), and how far it stands out.
# The lips overlap a little, so that no teeth show between them.
_LIP_PLACE = per_ring([0.5, -0.02, 0.1, 0.3, 0.58, 0.84, 1])
_LIP_BULGE = per_ring([-3, -0.3, 2, 3.5, 3.9, 2.9, 1.6])
_SKIN_DISTANCE = per_ring(
    [1, 3, 6, 10, 15, 21, 28, 35, 42, 50, 58, 66, 75, 85, 96, 110, 126, 145, 168, 195, 225, 260, 300]
)
# Half width, half height and depth of the cavity's rings, from the throat forward.
_CAVITY = np.array([[0, 0, 62], [26, 20, 52], [38, 23, 24], [37, 17, 7]])
# The rings and columns that bound the hole for the left eye's lids.
_BELOW, _ABOVE, _OUTER, _INNER = 17, 25, 3, 11


def teeth_and_tongue(pose: Mouth) -> list[Patch]:
    lower_teeth = _teeth(-5.6, 7.5) + pose.jaw * _JAW_DROP
    upper_teeth = _teeth(3.6, 5) + pose.bite * MM * np.array([0, -3.2, -1.2])
    return [Patch(upper_teeth, "Teeth"), Patch(lower_teeth, "Teeth"), _tongue(pose)]


def _on_skin(across: Floats, up: Floats, forward: Floats) -> Floats:
    directions = pitched(bearing(across / _PER_RADIAN, up / _PER_RADIAN), _BELOW_HORIZON)
    return skull(directions) + forward[..., None] * MM * FORWARD


def skin(pose: Mouth) -> Patch:
    across, up, forward, distance = _resting_rings(pose)
    is_upper, is_lower = _SIN > 0, _SIN < 0
    near = ease(42, 0, distance) ** 1.5
    nearest = ease(20, 0, distance)
    # Speech bares the teeth in a wide slot; rounding turns that into an ellipse.
    arch = np.abs(_SIN) ** (1 + 0.25 * (1 - pose.rounded))
    parting = pose.upper_lip * is_upper - (pose.lower_lip - pose.bite * 0.5) * is_lower
    lift = pose.corners - _RESTING_SMILE * pose.rounded
    moved_across = across + pose.wide * _COS * ease(60, 0, distance) ** 1.5
    moved_up = up + parting * arch * nearest + lift * (_COS**2 - 0.15) * near
    forward = forward + pose.pout * ease(26, -3, distance) * (1 - 0.25 * _COS**2)
    forward -= pose.bite * 4.5 * is_lower * arch * ease(12, -2, distance)
    forward += pose.press * 1.8 * arch * np.exp(-(((distance - 4) / 7) ** 2))
    cheek = np.exp(-(((np.abs(across) - 48) / 24) ** 2) - ((up - 22) / 22) ** 2)
    points = _on_skin(moved_across, moved_up + pose.cheeks * cheek, forward + 0.6 * pose.cheeks * cheek)

    # The jaw takes the whole lower lip, none of the upper, and a share of the corners and cheeks.
    corner = 0.32 + 0.14 * pose.rounded
    at_lips = corner + arch * np.where(is_upper, -corner, 1 - corner)
    beyond = ease(18, -26, up - 0.002 * across**2) * ease(135, 45, np.hypot(across, up))
    jaw = beyond + (at_lips - beyond) * ease(26, 0, distance)
    points += (pose.jaw * jaw)[..., None] * _JAW_DROP

    width, height, depth = _CAVITY.T[..., None]
    cavity = _on_skin(width * _COS, height * _SIN + 3, -depth * np.ones_like(_COS))
    cavity += (pose.jaw * (0.5 - 0.4 * _SIN * (height > 0)))[..., None] * _JAW_DROP
    return Patch(np.concatenate([cavity, points]), _skin_materials())


def around_eye(skin: Patch) -> Floats:
    """The edge of the hole for the left eye, anticlockwise from the temple."""
    block = skin.points[_BELOW : _ABOVE + 1, _OUTER : _INNER + 1]
    edge = np.concatenate([block[-1, :-1], block[:0:-1, -1], block[0, :0:-1], block[:-1, 0]])
    return np.roll(edge, 2, axis=0)


def _skin_materials() -> NDArray[np.str_]:
    bands = ["Mouth"] * 6 + ["Lips"] * 4 + ["Skin"] * len(_SKIN_DISTANCE)
    materials = np.repeat(np.array(bands)[:, None], len(_COS), axis=1)
    half = len(_COS) // 2
    materials[_BELOW:_ABOVE, np.r_[_OUTER:_INNER, half - _INNER : half - _OUTER]] = ""
    return materials


def _resting_rings(pose: Mouth) -> tuple[Floats, Floats, Floats, Floats]:
    """Across, up, forward, and distance from the lips, before the lips move but at their posed thickness."""
    bow = 1 - 0.16 * np.exp(-((_COS / 0.16) ** 2))
    lens = np.abs(_SIN) ** (0.6 * (1 - pose.rounded))
    thickness = np.where(_SIN > 0, 7.6 * bow, 10.5 * (1 - 0.35 * pose.bite)) * lens * (1 - 0.58 * pose.press)
    edge = 1.6 + 4.6 * pose.rounded
    lip_across = (_HALF_WIDTH + edge * _LIP_PLACE) * _COS
    lip_up = thickness * _SIN * _LIP_PLACE + _RESTING_SMILE * _COS**2
    fullness = 0.25 + 0.75 * np.maximum(np.abs(_SIN), pose.rounded)
    lip_forward = np.where(_LIP_BULGE > 0, _LIP_BULGE * fullness * (1 - 0.4 * pose.press), _LIP_BULGE)

    # Outward, the lips' outline relaxes into circles, and the last of those is the pole behind the head.
    share = ease(0, 170, _SKIN_DISTANCE)
    radius = _SKIN_DISTANCE + share * (np.pi * _PER_RADIAN - _SKIN_DISTANCE[-1])
    across = lip_across[-1] * (1 - share) + radius * _COS
    up = lip_up[-1] * (1 - share) + radius * _SIN
    forward = lip_forward[-1] * 0.8 * ease(14, -2, _SKIN_DISTANCE)
    return (
        np.concatenate([lip_across, across]),
        np.concatenate([lip_up, up]),
        np.concatenate([lip_forward, forward]),
        np.concatenate([0 * _LIP_PLACE, _SKIN_DISTANCE]),
    )


def _teeth(up: float, depth: float) -> Floats:
    """A rounded band that follows the skin, `depth` behind it in the middle and further at its ends."""
    cos, sin = circle(8)
    along = per_ring(np.linspace(-1, 1, 15))
    size = np.abs(along) < 1
    height = 5.2 * size * np.sign(sin) * np.abs(sin).round(9) ** 0.3
    return _on_skin(31 * along, up + 1.5 * along**2 + height, 1.4 * size * cos - depth - 9 * along**2)


def _tongue(pose: Mouth) -> Patch:
    shape = ball(16, np.linspace(0, 180, 11))
    tip = ease(0.9, -0.7, shape[..., 1])
    centre = _on_skin(np.zeros(1), np.full(1, -4.5), np.full(1, -31))
    reach = vectors(0, -pose.tongue_out * tip, pose.tongue_up * tip)
    points = centre + (shape * (16, 20, 4.6) + reach) * MM + 0.8 * pose.jaw * _JAW_DROP
    return Patch(points, "Tongue")
