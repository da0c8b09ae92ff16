"""Keep the character's properties, sliders and constraints in step with its lines."""

import json

from ...core.mapping import TURNS, one_to_one
from ..scene import turns
from ..scene.character import HOME, PART_ANGLES, Character
from ..scene.records import distinct_records
from ..scene.weights import refresh
from . import sliders
from .content import CARRIED, carried_name


def _usage(character: Character) -> tuple[set[str], set[str]]:
    """The targets that the lines drive, and the channels that they carry."""
    targets: set[str] = set()
    carried: set[str] = set()
    for record in distinct_records(character.data.lines):
        targets.update(each.target for channel in record.channels for each in record.bindings[channel])
        carried.update(set(record.channels) - set(one_to_one(record.bindings)))
    return targets, carried


def settle(character: Character) -> None:
    """After any change: set up what the lines need, and take away what they no longer do."""
    targets, carried = _usage(character)
    has_lines = bool(len(character.data.lines))
    dropped = character.data.targets - targets
    character.data.targets_json = json.dumps(sorted(targets))
    sliders.release(character, dropped if has_lines else None)
    turns.set_up(character, targets)
    if character.keys:
        turning = {angle for turner in turns.turners(character) for angle in PART_ANGLES[turner.part]}
        needed = {*map(carried_name, carried), *targets, *turning, *[HOME] * has_lines}
        home = character.home
        for name in list(home.keys()):
            if name not in needed and (name in (*TURNS, HOME) or name.startswith(CARRIED)):
                del home[name]
            elif name in dropped:
                home[name] = 0.0
    refresh(character)
