"""Joins the parts into one mesh with shapes and bone weights, as plain arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .anatomy import BONES, NECK_BASE, NECK_TOP
from .eyes import brow, eyeball, lids
from .mouth import around_eye, skin, teeth_and_tongue
from .patches import Floats, Patch, ease
from .poses import POSES, Pose
from .trimmings import bust, hair, left_ear, nose


@dataclass(frozen=True, eq=False)
class Model:
    points: Floats
    faces: list[list[int]]
    materials: list[str]  # of each face
    shapes: dict[str, Floats]
    weights: dict[str, Floats]  # of each bone


def build_model() -> Model:
    fixed = [nose(), *hair(), left_ear(), left_ear().mirrored(), *eyeball("Eye.L"), *eyeball("Eye.R")]
    moving_parts = _poser()
    parts = [*moving_parts(Pose()), *fixed]
    points = _all_points(parts)
    # Points at one place become one vertex, which closes poles and joins the lids to the skin.
    _, kept, vertices = np.unique(np.rint(points * 1e8), axis=0, return_index=True, return_inverse=True)
    sizes = [patch.points[..., 0].size for patch in parts]
    quads, materials = [], []
    for patch, own in zip(parts, np.split(vertices.ravel(), np.cumsum(sizes)[:-1]), strict=True):
        grid = own.reshape(patch.points.shape[:2])
        following = np.roll(grid, -1, axis=1)
        names = np.broadcast_to(patch.materials, grid[1:].shape)
        quads += np.stack([grid[:-1], grid[1:], following[1:], following[:-1]], axis=-1)[names != ""].tolist()
        materials += names[names != ""].tolist()
    faces = [list(dict.fromkeys(quad)) for quad in quads]  # triangles at the poles
    bones = np.repeat([patch.bone for patch in parts], sizes)[kept]
    shapes = {name: _all_points([*moving_parts(pose), *fixed])[kept] for name, pose in POSES.items()}
    return Model(points[kept], faces, materials, shapes, _weights(bones, points[kept, 2]))


def _poser() -> Callable[[Pose], list[Patch]]:
    """Gives the parts that move. It remembers them, as most poses leave most parts at rest."""
    posed_skin, posed_inside = cache(skin), cache(teeth_and_tongue)
    posed_brow, posed_bust = cache(brow), cache(bust)
    posed_lids = cache(lambda eye, mouth: lids(eye, around_eye(posed_skin(mouth))))

    def parts(pose: Pose) -> list[Patch]:
        left, right = ([posed_lids(eye, pose.mouth), posed_brow(eye)] for eye in (pose.left, pose.right))
        right = [patch.mirrored() for patch in right]
        return [posed_skin(pose.mouth), *posed_inside(pose.mouth), *left, *right, posed_bust(pose.breath)]

    return parts


def _all_points(patches: list[Patch]) -> Floats:
    return np.concatenate([patch.points.reshape(-1, 3) for patch in patches])


def _weights(bones: NDArray[np.str_], heights: Floats) -> dict[str, Floats]:
    """Parts are rigid, but for the neck, which hands over to the bones below and above it."""
    weights = {name: (bones == name).astype(np.float64) for name in BONES}
    for name, share in (
        ("Root", ease(NECK_BASE + 0.04, NECK_BASE + 0.015, heights)),
        ("Head", ease(NECK_TOP - 0.03, NECK_TOP + 0.01, heights)),
    ):
        handed = share * (bones == "Neck")
        weights[name] += handed
        weights["Neck"] -= handed
    return weights
