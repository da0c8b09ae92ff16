"""The rows of the Mapping panel, which mirror the lines' bindings."""

from collections.abc import Sequence
from typing import Any

from ...core.mapping import Binding, needs_no_target
from ..scene.character import Character
from ..scene.records import distinct_records


def show_mapping(character: Character, channels: Sequence[str] = (), declared: Sequence[str] = ()) -> None:
    """List the channels of the lines, of the artist's choices and of `channels`.

    Rows that are right are left untouched, since the panel may be in the middle of editing one.
    """
    data = character.data
    used: dict[str, tuple[Sequence[Binding], bool]] = {}
    for record in distinct_records(data.lines):
        used |= {
            name: (record.bindings[name], needs_no_target(name, record.bindings)) for name in record.channels
        }
    waiting = [*channels, *data.choices.overrides, *(row.name for row in data.channels if row.listed)]
    if waiting := [name for name in dict.fromkeys(waiting) if name not in used]:
        bindings = character.bind(waiting, declared)
        used |= {name: (bindings[name], needs_no_target(name, bindings)) for name in waiting}
    for index in reversed([i for i, name in enumerate(data.channels.keys()) if name not in used]):
        data.channels.remove(index)
    for name, (bound, is_idle) in used.items():
        row = data.channels.get(name) or data.channels.add()
        row.name, row.unmatched = name, not bound and not is_idle
        row.listed |= name in channels
        row.reason = bound[0].reason if bound else "needs no shape" if is_idle else "no shape matches"
        _show_links(row, bound)


def _show_links(row: Any, bound: Sequence[Binding]) -> None:
    shown = [link for link in row.links if link.name]
    if [(link.name, round(link.gain, 5)) for link in shown] != [(b.target, round(b.gain, 5)) for b in bound]:
        while len(row.links) != len(bound):
            row.links.add() if len(row.links) < len(bound) else row.links.remove(len(bound))
        for link, binding in zip(row.links, bound, strict=True):
            link.name, link.gain = binding.target, binding.gain
