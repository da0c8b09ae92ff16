"""Keep the character's properties, sliders and constraints in step with its lines."""

import json
from collections.abc import Iterable
from typing import Any

from ...core.mapping import TURNS, one_to_one
from ..scene import turns
from ..scene.character import HOME, PART_ANGLES, Character
from ..scene.properties import put_to_rest
from ..scene.records import distinct_records
from ..scene.weights import refresh
from . import sliders
from .content import CARRIED, carried_name


def _usage(lines: Iterable[Any]) -> tuple[set[str], set[str]]:
    """The targets that the lines drive, and the channels that they carry."""
    targets: set[str] = set()
    carried: set[str] = set()
    for record in distinct_records(lines):
        targets.update(each.target for channel in record.channels for each in record.bindings[channel])
        carried.update(set(record.channels) - set(one_to_one(record.bindings)))
    return targets, carried


def settle(character: Character) -> None:
    """After any change: set up what the lines need, and take away what they no longer do."""
    own, before = _usage(character.data.lines)[0], character.data.targets
    character.data.targets_json = json.dumps(sorted(own))
    turns.set_up(character, own)
    if character.keys:
        _release_unused(character, before)
    refresh(character)


def _release_unused(character: Character, driven_before: set[str]) -> None:
    home = character.home
    # Linked duplicates share their shape keys.
    twins = [each for each in character.others() if home in each.keys] if home.user.users > 1 else []
    lines = [line for each in (character, *twins) for line in each.data.lines]
    targets, carried = _usage(lines)
    dropped = driven_before - targets
    for target in (character.targets[name] for name in dropped if name in character.targets):
        put_to_rest(target.hosts[0], target.path)
    sliders.release(character, dropped if lines else None)
    parts = (turner.part for each in (character, *twins) for turner in turns.turners(each))
    turning = (angle for part in parts for angle in PART_ANGLES[part])
    needed = {*map(carried_name, carried), *targets, *turning, *[HOME] * bool(lines)}
    for name in list(home.keys()):
        if name not in needed and (name in (*TURNS, HOME) or name.startswith(CARRIED)):
            del home[name]
