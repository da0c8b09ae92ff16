"""Reasons why a character does not show its layers, each with its cure."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.errors import listed
from . import turns
from .character import Character, is_editable
from .drivers import control_of, drivers_of, inputs
from .fcurves import live_curves, shape_name
from .strips import is_ours


@dataclass(frozen=True)
class Problem:
    cause: str
    cure: str
    key: Any = None  # the shape keys it is about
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
                problems += _animation_problems(mesh, key, shapes)
    line = character.data.line
    if line and abs(line.fps - character.fps) > 1e-3:
        cause = f"{line.name} was imported at {line.fps:.5g} fps, so it plays at the wrong speed"
        problems.append(Problem(cause, "Set the frame rate back, or import it again"))
    return problems


def line_problems(character: Character) -> list[Problem]:
    """The problems of the shapes and bones that the lines drive."""
    targets = character.data.targets
    problems = find_problems(character, targets.__contains__)
    wanted = turns.parts_to_turn(character, targets)
    if loose := wanted.keys() - {turner.part for turner in turns.turners(character)}:
        cause = f"Nothing turns {_some([wanted[part].name for part in loose])}"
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

        def unmute() -> None:
            for name in muted:
                key.key_blocks[name].mute = False

        yield Problem(f"{mesh.name} has muted shape keys: {_some(muted)}", "Unmute them", key, muted, unmute)


def _animation_problems(mesh: Any, key: Any, shapes: set[str]) -> Iterator[Problem]:
    animation = key.animation_data

    def keyed(user: Any) -> set[str]:
        return shapes.intersection(map(shape_name, live_curves(user.action, user.action_slot_handle)))

    def masks(user: Any, what: str, setting: str) -> Iterator[Problem]:
        if getattr(user, setting) == "REPLACE" and (hidden := keyed(user)):
            cause = f"{what} on {mesh.name} hides the layers on {_some(hidden)}"
            yield Problem(
                cause, "Set its blending to Add", key, hidden, partial(setattr, user, setting, "ADD")
            )

    if not animation.use_nla:
        turn_on = partial(setattr, animation, "use_nla", True)
        yield Problem(f"The NLA is off on {mesh.name}", "Turn it on", key, shapes, turn_on)
    if animation.action and not animation.use_tweak_mode and animation.action_influence == 1:
        yield from masks(animation, f"Action {animation.action.name}", "action_blend_type")
    over_ours = False
    for track in animation.nla_tracks:
        ours = is_ours(track)
        over_ours |= ours
        if track.is_solo:
            cause = f"NLA track {track.name} on {mesh.name} is solo"
            yield Problem(
                cause,
                "Turn its star off",
                key,
                () if ours else shapes,
                partial(setattr, track, "is_solo", False),
            )
        if ours and track.mute:
            cause = f"NLA track {track.name} on {mesh.name} is muted, so its shapes stick"
            yield Problem(cause, "Mute its strips instead", fix=partial(_mute_strips, track))
        elif over_ours and not ours and not track.mute:
            for strip in (strip for strip in track.strips if not strip.mute):
                yield from masks(strip, f"Strip {strip.name}", "blend_type")
    drivers = {
        name: fcurve for path, fcurve in drivers_of(key).items() if (name := shape_name(path)) in shapes
    }
    if driven := {name for name, fcurve in drivers.items() if not _follows_layers(fcurve)}:
        yield Problem(f"A driver on {mesh.name} overrides {_some(driven)}", "Mute or remove it", key, driven)


def _follows_layers(driver: Any) -> bool:
    addresses = inputs(driver).values()
    return any(each and each[0].id_type in ("KEY", "MESH") for each in addresses) or bool(control_of(driver))


def _mute_strips(track: Any) -> None:
    track.mute = False
    for strip in track.strips:
        strip.mute = True
