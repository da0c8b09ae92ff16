"""What the panels need to know about a character, worked out once per change instead of once per redraw."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..scene.character import Character
from ..scene.problems import line_problems
from ..scene.strips import Placed, layer_of, tracks_of


@dataclass(frozen=True)
class Overview:
    """Names and numbers only, since undo invalidates references to Blender data."""

    home: str
    places: dict[str, tuple[int, int]]  # each layer's track and strip on the home shape keys
    parts: dict[str, str]
    problems: list[tuple[str, str, bool]]  # cause, cure, and whether a button can apply it


_known: dict[int, Overview] = {}


@persistent  # type: ignore[untyped-decorator]
def forget(*_: Any) -> None:
    _known.clear()


def overview_of(root: Any) -> Overview:
    if root.session_uid not in _known:
        character = Character(root, bpy.context.scene)
        home = character.keys[0] if character.keys else None
        places: dict[str, tuple[int, int]] = {}
        for track_index, track in enumerate(tracks_of(home) if home else ()):
            for strip_index, strip in enumerate(track.strips):
                places.setdefault(layer_of(strip) or "", (track_index, strip_index))
        problems = [(each.cause, each.cure, bool(each.fix)) for each in line_problems(character)]
        parts = {part: owner.name for part, owner in character.parts.items()}
        _known[root.session_uid] = Overview(home.name if home else "", places, parts, problems)
    return _known[root.session_uid]


def strip_of(layer: Any) -> Placed | None:
    """The layer's first strip on the home shape keys, or None if it has been deleted."""
    if placed := _remembered_strip(layer):
        return placed
    # Scripts change strips without the update that makes us forget.
    forget()
    return _remembered_strip(layer)


def _remembered_strip(layer: Any) -> Placed | None:
    overview = overview_of(layer.id_data)
    try:
        home = bpy.data.shape_keys[overview.home]
        track_index, strip_index = overview.places[layer.uid]
        track = tracks_of(home)[track_index]
        strip = track.strips[strip_index]
    except LookupError:
        return None
    return Placed(home, track, strip) if layer_of(strip) == layer.uid else None
