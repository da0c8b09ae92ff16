"""The eyeballs, and the left eye's lids and brow, which the right eye mirrors."""

import numpy as np

from .anatomy import BONES, EYE, EYE_RADIUS, skin_ahead
from .patches import FORWARD, MM, Floats, Patch, ball, circle, ease, per_ring, pitched, yawed
from .poses import Eye

# The lids' opening, in millimetres from the middle of the eye.
_HALF_WIDTH, _TOP, _BOTTOM, _SHUT, _CORNERS = 16.5, 11, -12.5, -7, -2
# A shape key moves in a straight line, so the lids stand off far enough to clear the eyeball half shut.
_STAND_OFF = per_ring([-1.5, 1.7, 2, 2, 2, 2, 2, 2, 2])
# Each ring's place from the opening (0) to the surrounding skin (1).
_LID_PLACE = per_ring([0, 0, 0, 0.04, 0.2, 0.38, 0.58, 0.79, 1])
_PAST_LASHES = per_ring(np.arange(len(_LID_PLACE))) > 1
_LID_MATERIALS = np.array(["Lashes"] * 2 + ["Skin"] * 6)[:, None]


def eyeball(bone: str) -> list[Patch]:
    globe = ball(24, [0, 7, 14.5, 19, 23, 24.5, 32, 44, 60, 80, 110, 145, 180])
    materials = np.array(["Pupil"] * 2 + ["Iris"] * 2 + ["Pupil"] + ["Eye White"] * 7)[:, None]
    glint = yawed(pitched(ball(10, [0, 4.2]), -0.15), 0.15) * 1.004
    _, centre, _ = BONES[bone]
    return [
        Patch(centre + EYE_RADIUS * globe, materials, bone),
        Patch(centre + EYE_RADIUS * glint, "Eye White", bone),
    ]


def lids(pose: Eye, border: Floats) -> Patch:
    """Rings from the eye's opening out to `border`, the edge of the hole in the skin."""
    cos, sin = circle(len(border))
    # The upper lid shuts a little past the lower, so that no white shows between them.
    top = _TOP + pose.blink * (_SHUT - 0.6 - _TOP)
    bottom = _BOTTOM + pose.blink * (_SHUT - _BOTTOM) + 5.5 * pose.squint
    edge = _CORNERS + (np.where(sin > 0, top, bottom) - _CORNERS) * np.abs(sin)
    lashes = _PAST_LASHES * (0.45 + 3 * ease(-0.35, 0.35, sin) * (0.72 + 0.28 * cos))
    outer = (border - EYE) / MM
    x = (1.5 + (_HALF_WIDTH + lashes) * cos) * (1 - _LID_PLACE) + outer[:, 0] * _LID_PLACE
    z = (edge + lashes * sin) * (1 - _LID_PLACE) + outer[:, 2] * _LID_PLACE
    points = skin_ahead(EYE[0] + x * MM, EYE[2] + z * MM)
    # A dome over the eyeball, which melts into the skin.
    dome = (points[..., 1] - EYE[1] + EYE_RADIUS) / MM - (x**2 + z**2) * MM / (2 * EYE_RADIUS) + _STAND_OFF
    melted = np.logaddexp(0.5 * dome, 0) / 0.5
    height = dome + (melted - dome) * ease(0, 0.5, _LID_PLACE)
    # The upper lid comes down in front of the lower, however far a squint has raised that.
    height += 2.6 * pose.blink * np.sqrt(np.maximum(sin, 0)) * (1 - _LID_PLACE) ** 2
    points += height[..., None] * MM * FORWARD
    return Patch(points + (border - points[-1]) * _LID_PLACE[..., None] ** 2, _LID_MATERIALS)


def brow(pose: Eye) -> Patch:
    cos, sin = circle(8)
    turn = per_ring(np.linspace(0, np.pi, 13))
    along = 0.5 - 0.5 * np.cos(turn)
    girth = np.sin(turn).round(9) ** 0.55 * (1.15 - 0.55 * along)
    rise = pose.inner_brow * (1 - along) + pose.outer_brow * along
    x = 16 + 39 * along - pose.knit
    z = 26 + 4.8 * np.sin(np.pi * along**1.15) - along + rise + 3.2 * girth * sin
    points = skin_ahead(x * MM, EYE[2] + z * MM)
    return Patch(points + (1.8 + 2 * girth * cos)[..., None] * MM * FORWARD, "Hair")
