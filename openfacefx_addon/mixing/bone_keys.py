"""Head, eye and jaw rotation as plain keys, for Flatten."""

import math
from itertools import takewhile
from typing import Any

import numpy as np
from mathutils import Quaternion, Vector

from ...core import TrackError, quaternions
from ...core.curve import Curve, distinct
from ..scene.character import Character, is_bone
from ..scene.turns import CONSTRAINT, Turner, turners
from .rotations import frames_with_body, has_own_motion, sampled_angles, turn, turn_frames
from .sampling import Sampler
from .stacks import playing_tracks
from .stepping import each_frame, stepping


def check_bone_keys(character: Character) -> None:
    """Refuse where keys could not show what the constraint does."""
    for owner in (turner.owner for turner in turners(character)):
        animation = owner.id_data.animation_data
        if (
            animation
            and animation.action
            and (animation.action_blend_type != "REPLACE" or animation.action_influence < 1)
        ):
            raise TrackError(
                f"the action of {owner.id_data.name} is blended in, so flatten without bone keys"
            )
        for earlier in takewhile(lambda each: each.name != CONSTRAINT, owner.constraints):
            if earlier.enabled and earlier.influence:
                raise TrackError(
                    f"the constraint {earlier.name} on {owner.name} would override the keys, "
                    "so flatten without bone keys"
                )


def bone_curves(sampler: Sampler, turner: Turner) -> dict[tuple[str, int], Curve]:
    """The part's own motion with the turn on top, as keys in its rotation mode."""
    character, owner = sampler.character, turner.owner
    angles = sampled_angles(sampler)
    frames = turn_frames(turner, angles)
    location, rotation, _ = owner.matrix_basis.decompose()
    poses = np.array([[*location, *rotation]])
    if has_own_motion(owner):
        action = owner.id_data.animation_data.action
        strips = (strip for track in playing_tracks(owner.id_data) for strip in track.strips)
        ends = [*sampler.span, *(frame for strip in strips for frame in (strip.frame_start, strip.frame_end))]
        ends.extend(action.curve_frame_range if action else ())
        whole = np.arange(math.floor(min(ends)), math.ceil(max(ends)) + 1.0)
        frames = distinct(np.concatenate((frames, whole, frames_with_body(sampler, [turner], angles))))

        def read(depsgraph: Any) -> list[float]:
            shown = owner.id_data.evaluated_get(depsgraph)
            location, rotation, _ = (
                shown.pose.bones[owner.name] if is_bone(owner) else shown
            ).matrix_basis.decompose()
            return [*location, *rotation]

        with stepping(character, sampler.silent):
            poses = each_frame(character, frames, read)
    turns = turn(turner, angles, frames)
    if turner.reach:
        ahead = turner.axes @ Vector((0, -turner.reach, 0))
        name, table = (
            "location",
            poses[:, :3] + np.array([Quaternion(each) @ ahead - ahead for each in turns]),
        )
    else:
        name, table = _in_rotation_mode(
            owner, quaternions.continuous(quaternions.multiply(poses[:, 3:], turns))
        )
    return {(owner.path_from_id(name), index): Curve(frames, column) for index, column in enumerate(table.T)}


def _in_rotation_mode(owner: Any, rotations: Any) -> tuple[str, Any]:
    mode = owner.rotation_mode
    if mode == "QUATERNION":
        return "rotation_quaternion", rotations
    if mode == "AXIS_ANGLE":
        # The axis keeps the length of the sine, so that it swings evenly as the turn passes through rest.
        angle = 2 * np.arctan2(np.linalg.norm(rotations[:, 1:], axis=1), rotations[:, 0])
        return "rotation_axis_angle", np.column_stack((angle, rotations[:, 1:]))
    eulers = [owner.rotation_euler]
    for rotation in rotations:
        eulers.append(Quaternion(rotation).to_euler(mode, eulers[-1]))
    return "rotation_euler", np.array(eulers[1:])
