"""Take lines and layers away, leaving no shape stuck."""

import json
from collections.abc import Iterable
from typing import Any

from ..scene import timeline
from ..scene.character import Character
from ..scene.fcurves import bags, live_curves, shape_path
from ..scene.properties import put_to_rest
from ..scene.strips import (
    Placed,
    remove_strip,
    strips_by_layer,
    strips_of_line,
)
from ..scene.weights import toggle_solo

_UNKEYED = "openfacefx_unkeyed"


def note_unkeyed_shapes(character: Character, action: Any) -> None:
    """Before a layer is edited: the values that shapes go back to if it keys them and is then removed."""
    actions = (each.strip.action for strips in strips_by_layer(character).values() for each in strips)
    keyed = {fcurve.data_path for each in set(actions) for bag in bags(each) for fcurve in bag.fcurves}
    values = {shape_path(block.name): block.value for key in character.keys for block in key.key_blocks[1:]}
    noted = json.loads(action.get(_UNKEYED, "{}"))
    noted = {path: noted.get(path) if path in keyed else value for path, value in values.items()}
    action[_UNKEYED] = json.dumps({path: value for path, value in noted.items() if value})


def _remove(strips: Iterable[Placed]) -> None:
    for placed in strips:
        unkeyed = json.loads(placed.strip.action.get(_UNKEYED, "{}"))
        for path in live_curves(placed.strip.action, placed.strip.action_slot_handle):
            put_to_rest(placed.host, path, unkeyed.get(path, 0.0))
        remove_strip(placed)


def remove_layer(character: Character, line: Any, layer: Any) -> None:
    if line.solo == layer.uid:
        toggle_solo(character, line, layer)
    _remove(strips_by_layer(character).get(layer.uid, ()))
    line.layers.remove(list(line.layers).index(layer))


def remove_line(character: Character, line: Any) -> None:
    _remove(strips_of_line(character, line))
    timeline.separate(character.scene, line)
    timeline.remove(character.scene, line)
    data = character.data
    data.lines.remove(list(data.lines).index(line))
    data.active_line = max(0, min(data.active_line, len(data.lines) - 1))
