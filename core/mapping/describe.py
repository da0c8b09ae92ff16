"""Facts about channels and rigs, for panels and reports."""

from collections.abc import Sequence

from .bindings import TURNS, Bindings, Rig
from .face import MOVEMENTS, face_of
from .meanings import movement_of, pose_readings, poses_of, region_of_kind, visemes_of
from .movements import GAZE, MOVEMENT_VISEMES
from .names import plain
from .vocabularies import SKYRIM, TAKE_NAMES, VRM1


def vocabulary_of(channels: Sequence[str], declared: Sequence[str] = ()) -> str | None:
    """The vocabulary of the take's mouth, as a key of TAKE_NAMES."""
    poses = poses_of(channels, take=True, declared=set(declared))
    speaking = [name for name, pose in poses.items() if pose.viseme != "sil"]
    speech = [name for name in channels if name not in poses and _kind(name) in MOVEMENT_VISEMES]
    if len(speech) > len(speaking):
        return "arkit"
    for name, pose in poses.items():
        if pose.family == "vowels":
            return "vrm" if name.isascii() else "mmd"
        return pose.family if pose.family in TAKE_NAMES else "visemes"
    return None


def needs_no_target(channel: str, bindings: Bindings) -> bool:
    """Whether an unbound channel loses nothing: a mouth at rest, or gaze that plays in its other form."""
    if bindings.get(channel):
        return False
    playing = (name for name, bound in bindings.items() if bound)
    if axis := _gaze_axis(channel):
        return any(_gaze_axis(name) == axis and (name in TURNS) != (channel in TURNS) for name in playing)
    shows = {visemes_of(family, slot)[0][0] for _, family, slot in pose_readings(channel)}
    poses = poses_of([*bindings, channel], take=True) if shows & {"sil", "PP"} else {}
    if channel not in poses:
        return plain(channel) == "neutral"
    viseme = poses[channel].viseme
    # A mouth that the other poses open is shut on P, B and M by their absence.
    return viseme == "sil" or (viseme == "PP" and any(name in poses for name in playing))


def unmatched_channels(bindings: Bindings) -> list[str]:
    """The channels that drive nothing, and lose something by it."""
    return [name for name, bound in bindings.items() if not bound and not needs_no_target(name, bindings)]


def recognised(name: str) -> bool:
    """Whether any vocabulary knows the name."""
    return name in (*TURNS, *SKYRIM, *VRM1) or bool(movement_of(name)) or _is_pose(name)


def region_of(channel: str) -> str:
    """One of "mouth", "eyes", "brows", "head" and "other"."""
    kind = channel if channel in TURNS else _kind(channel)
    if not kind and _is_pose(channel):
        return "mouth"
    return region_of_kind(kind or plain(channel))


def rig_warnings(rig: Rig) -> list[str]:
    """What will look wrong on this rig however well the names match, with the cure."""
    face = face_of(rig)
    warnings = []
    if any("_lod" in name and "_mesh__" in name for name in face.meshes):
        warnings.append(
            "MetaHuman shape keys only correct what its joints do, so the face will barely move; "
            "use a head with ARKit shapes, or map the channels to the rig's controls"
        )
    if face.needs_bones and face.mouth_sets() and "jawPitch" not in rig.turns:
        warnings.append(
            "Character Creator jaw shapes move only the skin and no jaw bone was found, "
            "so the teeth will stay shut; include the character's armature"
        )
    sets = [family for family, _ in face.mouth_sets()]
    speakers = face.reach(name for name, pose in face.poses.items() if pose.family == "visemes")
    if speakers and sets == [MOVEMENTS] and not face.speaks_in_movements:
        opener = next(iter(face.movement("jawOpen")), "")
        warnings.append(
            f"The visemes are not used, so that a mesh with only {opener} keeps in step with the head; "
            f"to use them, rename that mesh's key to Part.{opener}"
        )
    return warnings


def _kind(name: str) -> str:
    return movement.kind if (movement := movement_of(name)) else ""


def _gaze_axis(name: str) -> str | None:
    return next((angle for kind, (angle, _) in GAZE.items() if name == angle or _kind(name) == kind), None)


def _is_pose(name: str) -> bool:
    """Alone, a name is a pose if takes use it, if its prefix says so, or if it is too long to be chance."""
    return bool(poses_of([name], take=True)) or any(
        (not prefix and len(slot) > 1 and family != "cc_pairs") or prefix[-1:] in (("v",), ("vis",), ("vi",))
        for prefix, family, slot in pose_readings(name)
    )
