"""Reasons why a character does not show its layers, each with its cure."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.errors import listed
from ...core.mapping import recognised
from . import turns
from .character import Character, is_bone, is_editable
from .drivers import control_of, drivers_of, inputs
from .fcurves import live_curves, shape_name, shape_path
from .strips import all_curves, is_ours


@dataclass(frozen=True)
class Problem:
    cause: str
    cure: str
    key: Any = None  # the shape keys, or the rig, that it is about
    shapes: Collection[str] = ()  # those of them that it keeps still
    fix: Callable[[], None] | None = None  # applies the cure, where that destroys nothing

    def __str__(self) -> str:
        return f"{self.cause}. {self.cure}"


def find_problems(character: Character, wanted: Callable[[str], bool]) -> list[Problem]:
    """Look at the shapes that are `wanted`. The panel calls this after every change, so it reads no keys."""
    problems: list[Problem] = []
    for key, mesh in {mesh.data.shape_keys: mesh for mesh in character.meshes}.items():
        names = key.key_blocks.keys()
        if shapes := set(filter(wanted, names[1:])):
            problems += _mesh_problems(mesh, key, names, shapes)
            if key.animation_data and not character.data.flattened:
                paths = {shape_path(name): name for name in shapes}
                problems += (*_stack_problems(mesh.name, key, paths), *_driver_problems(mesh, key, paths))
    if not character.data.flattened and any(map(drivers_of, character.keys)):
        for host in (host for host in character.hosts if host.id_type != "KEY" and host.animation_data):
            if paths := {path: name for path, name in character.targets_on(host).items() if wanted(name)}:
                problems += _stack_problems(host.name, host, paths)
    line = character.data.line
    if line and abs(line.fps - character.fps) > 1e-3:
        cause = f"{line.name} was imported at {line.fps:.5g} fps, so it plays at the wrong speed"
        problems.append(Problem(cause, "Set the frame rate back, or import it again"))
    return problems


def line_problems(character: Character) -> list[Problem]:
    """The problems of the shapes and bones that the lines drive."""
    targets = character.data.targets
    problems = find_problems(character, targets.__contains__)
    for key, mesh in {mesh.data.shape_keys: mesh for mesh in character.meshes if targets}.items():
        problems += _held_shapes(mesh, key, targets)
    wanted = turns.parts_to_turn(character, targets)
    rig = character.root.data
    if any(map(is_bone, wanted.values())) and rig.pose_position == "REST":
        cause, pose = (
            f"{character.root.name} is in Rest Position",
            partial(setattr, rig, "pose_position", "POSE"),
        )
        problems.append(Problem(f"{cause}, so no bone turns", "Switch to Pose Position", fix=pose))
    if loose := wanted.keys() - turns.working_parts(character):
        cause = f"These lines do not turn {_some([wanted[part].name for part in loose])}"
        problems.append(
            Problem(cause, "Set the turns up again", fix=partial(turns.set_up, character, targets))
        )
    return problems


def _some(names: Collection[str]) -> str:
    return listed(sorted(names)[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _mesh_problems(mesh: Any, key: Any, names: list[str], shapes: set[str]) -> Iterator[Problem]:
    if not is_editable(key):
        cure = "Use Object > Relations > Make Local > Selected Objects and Data"
        yield Problem(f"{mesh.name} is linked from another file", cure, key, shapes)
    if mesh.show_only_shape_key:
        unpin = partial(setattr, mesh, "show_only_shape_key", False)
        yield Problem(f"{mesh.name} has a shape key pinned", "Unpin it", key, shapes, unpin)
    if not key.use_relative:
        yield Problem(f"{mesh.name} has absolute shape keys", "Turn on Relative", key, shapes)
    flags = np.empty(len(names), bool)
    key.key_blocks.foreach_get("mute", flags)
    if muted := shapes.intersection(names[index] for index in np.flatnonzero(flags)):
        unmute = partial(_set_on_shapes, key, muted, "mute", False)
        yield Problem(f"{mesh.name} has muted shape keys: {_some(muted)}", "Unmute them", key, muted, unmute)


def _stack_problems(owner: str, host: Any, names: Mapping[str, str]) -> Iterator[Problem]:
    """`names` has the wanted name for each data path on the host."""
    animation, shapes = host.animation_data, set(names.values())

    def masks(user: Any, what: str, setting: str) -> Iterator[Problem]:
        keyed = (
            live_curves(user.action, user.action_slot_handle) if getattr(user, setting) == "REPLACE" else ()
        )
        if hidden := {names[path] for path in keyed if path in names}:
            cause = f"{what} on {owner} hides the layers on {_some(hidden)}"
            if host.id_type == "KEY":
                add = partial(setattr, user, setting, "ADD")
                yield Problem(cause, "Set its blending to Add", host, hidden, add)
            else:  # adding it would change the body's motion too
                yield Problem(cause, "Mute those channels in it", host, hidden)

    if not animation.use_nla:
        turn_on = partial(setattr, animation, "use_nla", True)
        yield Problem(f"The NLA is off on {owner}", "Turn it on", host, shapes, turn_on)
    if animation.action and not animation.use_tweak_mode and animation.action_influence == 1:
        yield from masks(animation, f"Action {animation.action.name}", "action_blend_type")
    over_ours = False
    for track in animation.nla_tracks:
        ours = is_ours(track)
        over_ours |= ours
        if track.is_solo:
            cause, unstar = (
                f"NLA track {track.name} on {owner} is solo",
                partial(setattr, track, "is_solo", False),
            )
            yield Problem(cause, "Turn its star off", host, () if ours else shapes, unstar)
        if ours and track.mute:
            cause = f"NLA track {track.name} on {owner} is muted, so its shapes stick"
            yield Problem(cause, "Mute its strips instead", fix=partial(_mute_strips, track))
        elif over_ours and not ours and not track.mute:
            for strip in (strip for strip in track.strips if not strip.mute):
                yield from masks(strip, f"Strip {strip.name}", "blend_type")


def _driver_problems(mesh: Any, key: Any, names: Mapping[str, str]) -> Iterator[Problem]:
    drivers = drivers_of(key).items()
    if driven := {names[path] for path, fcurve in drivers if path in names and not _follows_layers(fcurve)}:
        yield Problem(f"A driver on {mesh.name} overrides {_some(driven)}", "Mute or remove it", key, driven)


def _held_shapes(mesh: Any, key: Any, driven: Collection[str]) -> Iterator[Problem]:
    """Blender 5 gives a new shape key the value 1, so a scripted rig can come with a face full on."""
    values = np.empty(len(key.key_blocks), np.float32)
    key.key_blocks.foreach_get("value", values)
    full = (key.key_blocks[int(index)] for index in np.flatnonzero(values == 1) if index)
    held = {each.name for each in full if not each.mute and each.name not in driven and recognised(each.name)}
    if held:
        held -= set(map(shape_name, (*dict(all_curves(key)), *drivers_of(key))))
    if held:
        zero = partial(_set_on_shapes, key, held, "value", 0)
        yield Problem(f"{mesh.name} holds {_some(held)} at 1 throughout", "Set to 0", fix=zero)


def _set_on_shapes(key: Any, names: Collection[str], setting: str, value: float) -> None:
    for name in names:
        setattr(key.key_blocks[name], setting, value)


def _follows_layers(driver: Any) -> bool:
    addresses = inputs(driver).values()
    return any(each and each[0].id_type in ("KEY", "MESH") for each in addresses) or bool(control_of(driver))


def _mute_strips(track: Any) -> None:
    track.mute = False
    for strip in track.strips:
        strip.mute = True
