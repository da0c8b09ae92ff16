"""The rotation of the head, eyes and jaw over time, as engines and plain bone keys need it."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np
from mathutils import Matrix

from ...core import quaternions
from ...core.curve import ZERO, Curve, Floats, aligned, distinct, subdivisions
from ...core.mapping import TURNS
from ...core.nla.probe import seeds
from ..scene.character import is_bone
from ..scene.fcurves import bags, property_path, read_keyframes
from ..scene.turns import Turner
from .sampling import Sampler
from .stacks import playing_tracks
from .stepping import each_frame, set_for_now, stepping

# Over a step this small, slerp stays within 0.02 degree of angles that change evenly.
_DEGREES_PER_KEY = 2.5

Angles = Mapping[str, Curve]


def sampled_angles(sampler: Sampler) -> Angles:
    home = sampler.character.home
    names = {(home, property_path(name)): name for name in TURNS if name in home}
    return {names[address]: curve for address, curve in sampler.sample(names).items()}


def turn_frames(turner: Turner, angles: Angles) -> Floats:
    """Frames between which the turn can be interpolated. A step gets a frame just before it too."""
    curves = [
        angles[name] for axis in ("Pitch", "Yaw", "Roll") if (name := turner.angle(axis) or "") in angles
    ]
    frames, rows = aligned(curves or [ZERO])
    at_once = np.diff(frames) == 0
    frames = frames - np.append(at_once, False) * 1e-2
    segment, part = subdivisions(np.ceil(np.abs(np.diff(rows)).max(axis=0) / _DEGREES_PER_KEY) * ~at_once)
    return distinct(np.append(frames[segment] + np.diff(frames)[segment] * part, frames[-1]))


def turn(turner: Turner, angles: Angles, frames: Floats) -> Floats:
    """What the angles add to the part's rotation, in its own axes."""
    degrees = (angles.get(turner.angle(axis) or "", ZERO).sample(frames) for axis in ("Pitch", "Yaw", "Roll"))
    axes = np.array(turner.axes)
    return quaternions.multiply(
        quaternions.multiply(axes, quaternions.from_angles(*degrees)), quaternions.conjugate(axes)
    )


def rest_rotation(owner: Any) -> Floats:
    """Relative to the parent: a bone's rest pose, or an object's own rotation."""
    if not is_bone(owner):
        return np.array((owner.matrix_parent_inverse @ owner.matrix_basis).to_quaternion())
    above = owner.parent.bone.matrix_local if owner.parent else Matrix()
    return np.array((above.inverted_safe() @ owner.bone.matrix_local).to_quaternion())


def _local_rotation(owner: Any, depsgraph: Any) -> Any:
    shown = owner.id_data.evaluated_get(depsgraph)
    if not is_bone(owner):
        return shown.matrix_local.to_quaternion()
    bone = shown.pose.bones[owner.name]
    return (bone.parent.matrix.inverted_safe() @ bone.matrix if bone.parent else bone.matrix).to_quaternion()


def has_own_motion(owner: Any) -> bool:
    """Whether keys or drivers of the artist's may rotate it over time."""
    animation = owner.id_data.animation_data
    if not animation:
        return False
    prefix = f"{owner.path_from_id()}.rotation" if is_bone(owner) else "rotation"

    def rotating(action: Any) -> list[Any]:
        fcurves = (fcurve for bag in (bags(action) if action else ()) for fcurve in bag.fcurves)
        return [fcurve for fcurve in fcurves if fcurve.data_path.startswith(prefix) and not fcurve.is_empty]

    strips = [strip for track in playing_tracks(owner.id_data) for strip in track.strips]
    return (
        any(driver.data_path.startswith(prefix) for driver in animation.drivers)
        or any(strip.type == "META" or rotating(strip.action) for strip in strips)
        or any(
            len(f.modifiers) or np.ptp(read_keyframes(f).points[:, 1]) > 1e-5
            for f in rotating(animation.action)
        )
    )


def _is_plain(turner: Turner) -> bool:
    owner = turner.owner
    others = [each for each in owner.constraints if each != turner.constraint and each.enabled]
    follows_parent = not is_bone(owner) or (owner.bone.use_inherit_rotation and _deforms(owner.bone))
    return follows_parent and turner.in_full and not (others or turner.reach or has_own_motion(owner))


def _deforms(bone: Any) -> bool:
    return bool(bone.use_deform or any(child.use_deform for child in bone.children_recursive))


def shown_rotations(
    sampler: Sampler, turners: list[Turner], angles: Angles
) -> list[tuple[Any, Floats, Floats]]:
    """(bone or object, frames, whole local rotations) for everything that the angles turn."""
    found, stepped = [], []
    for turner in turners:
        if _is_plain(turner):
            frames = distinct(turn_frames(turner, angles).clip(*sampler.span))
            pose = rest_rotation(turner.owner)
            if is_bone(turner.owner):
                pose = quaternions.multiply(pose, turner.owner.matrix_basis.to_quaternion())
            found.append((turner.owner, frames, quaternions.multiply(pose, turn(turner, angles, frames))))
        else:
            stepped.append(turner)
    if stepped:
        frames = frames_with_body(sampler, stepped, angles)
        with stepping(sampler.character, sampler.silent):
            owners = _followers(sampler, stepped, angles, frames)
            table = each_frame(
                sampler.character, frames, lambda graph: [_local_rotation(o, graph) for o in owners]
            )
        found += [(owner, frames, quaternions.continuous(table[:, i])) for i, owner in enumerate(owners)]
    return found


def frames_with_body(sampler: Sampler, turners: list[Turner], angles: Angles) -> Floats:
    own = (turn_frames(turner, angles).clip(*sampler.span) for turner in turners)
    return distinct(np.concatenate((seeds(sampler.span, 0.5, ()), *own)))


def _followers(sampler: Sampler, turners: list[Turner], angles: Angles, frames: Floats) -> list[Any]:
    """The turned parts, and the bones that a control rig turns along with them."""
    character = sampler.character
    bones = list(character.root.pose.bones) if character.root.type == "ARMATURE" else []
    peaks = np.array([frames[np.abs(curve.sample(frames)).argmax()] for curve in angles.values()])
    read: Callable[[Any], Any] = lambda graph: [_local_rotation(bone, graph) for bone in bones]  # noqa: E731
    turned = each_frame(character, peaks, read)
    with ExitStack() as stack:
        for turner in turners:
            # Once the turn is in bone keys, its constraint is off, and adding it again shows the same bones.
            set_for_now(stack, turner.constraint, enabled=not turner.constraint.enabled)
        other = each_frame(character, peaks, read)
    moved = np.abs((turned * other).sum(axis=-1)).min(axis=0) < 1 - 5e-7 if bones else []
    followers = [bone for bone, moves in zip(bones, moved, strict=True) if moves]
    return list(dict.fromkeys((*(turner.owner for turner in turners if not turner.reach), *followers)))
