"""Head, eye and jaw rotation.

Angles are custom properties of the home shape keys, so layers add them up in degrees. Drivers turn a hidden
empty by those angles, and a constraint adds the empty's rotation to whatever the bone is doing already.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import bpy
from mathutils import Quaternion, Vector

from .axes import facing, rest_matrix
from .character import PART_ANGLES, Character, is_bone
from .drivers import drivers_of, inputs
from .fcurves import property_path

CONSTRAINT = "OpenFaceFX"
_PART, _AXES, _REACH = "openfacefx_part", "openfacefx_axes", "openfacefx_reach"
# For a figure facing -Y. The turn is yaw x pitch x roll.
_AXIS = {"Yaw": (0, 0, 1), "Pitch": (1, 0, 0), "Roll": (0, -1, 0)}


@dataclass(frozen=True)
class Turner:
    part: str
    owner: Any  # a pose bone or an object
    constraint: Any

    @property
    def axes(self) -> Any:
        """The rotation from a figure facing -Y into the owner's own axes."""
        return Quaternion(self.constraint.target[_AXES])

    @property
    def reach(self) -> float:
        """For a look-at target, which slides instead of turning: its distance from the eye. Otherwise 0."""
        return float(self.constraint.target[_REACH])

    @property
    def in_full(self) -> bool:
        return bool(self.constraint.enabled and self.constraint.influence == 1)

    @property
    def sources(self) -> set[Any]:
        """The shape keys whose angles it follows."""
        drivers = drivers_of(self.constraint.target).values()
        return {address[0] for each in drivers for address in inputs(each).values() if address}

    def angle(self, axis: str) -> str | None:
        return next((name for name in PART_ANGLES[self.part] if name.endswith(axis)), None)


def _constrained(character: Character) -> list[tuple[Any, Any]]:
    bones = character.root.pose.bones if character.root.type == "ARMATURE" else ()
    pairs = ((owner, owner.constraints.get(CONSTRAINT)) for owner in (*bones, *character.objects))
    return [(owner, constraint) for owner, constraint in pairs if hasattr(constraint, "target")]


def turners(character: Character) -> list[Turner]:
    return [
        Turner(constraint.target[_PART], owner, constraint)
        for owner, constraint in _constrained(character)
        if constraint.target and _PART in constraint.target
    ]


def parts_to_turn(character: Character, angles: Collection[str]) -> dict[str, Any]:
    parts = character.parts.items() if character.keys else ()
    return {part: owner for part, owner in parts if any(name in angles for name in PART_ANGLES[part])}


def set_up(character: Character, angles: Collection[str]) -> None:
    """Have exactly the parts that these angles turn follow them."""
    wanted, home = parts_to_turn(character, angles), set(character.keys[:1])
    for name in (name for part in wanted for name in PART_ANGLES[part] if name not in character.home):
        character.home[name] = 0.0
    for owner, constraint in _constrained(character):
        if constraint.target is None:  # its empty has been deleted
            owner.constraints.remove(constraint)
    for turner in turners(character):
        empty, sources = turner.constraint.target, turner.sources
        if wanted.get(turner.part) == turner.owner and sources == home:
            del wanted[turner.part]
        else:
            turner.owner.constraints.remove(turner.constraint)
            if sources <= home:
                bpy.data.objects.remove(empty)
    orientation = facing(character) if wanted else None
    for part, owner in wanted.items():
        _add(character, part, owner, orientation)


def working_parts(character: Character) -> set[str]:
    home = set(character.keys[:1])
    return {turner.part for turner in turners(character) if turner.sources == home}


def reclaim(character: Character) -> None:
    """A duplicated character follows the first one's angles until it has empties of its own."""
    others = character.others()
    uids = {line.uid for line in character.data.lines} if others else set()
    for each in (character, *(other for other in others if other.data.lines[0].uid in uids)):
        if not each.data.flattened and len(working_parts(each)) < len(turners(each)):
            set_up(each, each.data.targets)


def _add(character: Character, part: str, owner: Any, orientation: Any) -> None:
    empty: Any = bpy.data.objects.new(f"{character.root.name} {part} turn", None)
    local = (each for each in character.root.users_collection if not (each.library or each.override_library))
    next(local, character.scene.collection).objects.link(empty)
    empty.hide_viewport = empty.hide_render = empty.hide_select = True
    empty.rotation_mode = "QUATERNION"
    rest = rest_matrix(character, owner)
    watcher = _watcher(character, owner)
    empty[_PART], empty[_AXES] = part, tuple(rest.to_quaternion().inverted() @ orientation)
    empty[_REACH] = (rest.translation - watcher.bone.head_local).length if watcher else 0.0
    constraint = owner.constraints.new("COPY_LOCATION" if watcher else "COPY_ROTATION")
    constraint.name, constraint.target, constraint.owner_space = CONSTRAINT, empty, "LOCAL"
    turner = Turner(part, owner, constraint)
    if watcher:
        constraint.use_offset = True
        _drive_position(character, turner)
    else:
        constraint.mix_mode = "AFTER"
        # Blender multiplies the two, which keeps each expression short enough to run without Python.
        _drive_rotation(character, turner, "delta_rotation_quaternion", ["Yaw"])
        _drive_rotation(character, turner, "rotation_quaternion", ["Pitch", "Roll"])


def _watcher(character: Character, owner: Any) -> Any:
    """The bone that looks at this one, as a Rigify eye looks at its control."""
    if not is_bone(owner) or owner.bone.use_deform:
        return None
    aiming = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK")
    for bone in character.root.pose.bones:
        if "eye" in bone.name.lower() and any(
            c.type in aiming and c.subtarget == owner.name for c in bone.constraints
        ):
            return bone
    return None


def _drive_rotation(character: Character, turner: Turner, path: str, axes: Sequence[str]) -> None:
    angles = {name: axis for axis in axes if (name := turner.angle(axis))}
    terms = []
    # Each turn is cos + sin x axis, of half its angle; multiply those out.
    for functions in product(("cos", "sin"), repeat=len(angles)):
        factor = Quaternion()
        for function, axis in zip(functions, angles.values(), strict=True):
            if function == "sin":
                factor @= Quaternion((0, *(turner.axes @ Vector(_AXIS[axis]))))
        terms.append(
            (factor, "*".join(f"{f}({name}*pi/360)" for f, name in zip(functions, angles, strict=True)))
        )
    if angles:
        _drive(character, turner, path, terms, angles)


def _drive_position(character: Character, turner: Turner) -> None:
    """Keep the target at its distance, in the direction that the angles give."""
    yaw, pitch = (f"({turner.angle(axis)}*pi/180)" for axis in ("Yaw", "Pitch"))
    parts = {
        (1, 0, 0): f"sin{yaw}*cos{pitch}",
        (0, 1, 0): f"(1-cos{yaw}*cos{pitch})",
        (0, 0, -1): f"sin{pitch}",
    }
    terms = [(turner.axes @ Vector(axis) * turner.reach, text) for axis, text in parts.items()]
    _drive(character, turner, "location", terms, PART_ANGLES[turner.part])


def _drive(
    character: Character, turner: Turner, path: str, terms: Sequence[tuple[Any, str]], angles: Collection[str]
) -> None:
    for index, fcurve in enumerate(turner.constraint.target.driver_add(path)):
        fcurve.keyframe_points.clear()
        for name in angles:
            variable = fcurve.driver.variables.new()
            variable.name = name
            target = variable.targets[0]
            target.id_type, target.id, target.data_path = "KEY", character.home, property_path(name)
        used = [f"{factor[index]:+.6f}*{text}" for factor, text in terms if abs(factor[index]) > 5e-7]
        fcurve.driver.expression = "".join(used) or "0"
