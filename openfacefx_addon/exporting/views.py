"""A performance under channel names: as edited, or in the vocabulary of its takes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ...core import Layer, Track
from ...core.channels import VISEMES
from ...core.curve import Curve
from ...core.mapping import one_to_one, recover, unmatched_channels
from ..lines.content import carrier
from ..scene.drivers import Address
from ..scene.fcurves import shape_name
from ..scene.records import LITERAL
from .performance import Performance, ShownLayer

Names = Mapping[str, tuple[Address, float]]  # each channel's property, and the factor from its value


class TrackViews(Performance):
    def edit_view(self, layered: bool) -> Track:
        names = self._edit_names()
        track = self._named(names, self.layers if layered else ())
        # Where the mapping would send a shape's own name elsewhere, as a mirror does, the channel is marked.
        again = self.character.bind(list(names), track.viseme_set or ())
        marks = {
            name: {LITERAL: True}
            for name, place in names.items()
            if place == self._rig_names.get(name) and [(b.target, b.gain) for b in again[name]] != [(name, 1)]
        }
        return replace(track, channel_extra={**track.channel_extra, **marks})

    def _named(self, names: Names, shown: Sequence[ShownLayer] = ()) -> Track:
        def pick(curves: Mapping[Address, Curve]) -> dict[str, Curve]:
            return {name: curves[at].scaled(factor) for name, (at, factor) in names.items() if at in curves}

        layers = [
            Layer(
                each.name,
                pick(each.curves),
                each.weight,
                each.priority,
                each.record.extra,
                each.record.channel_extra,
            )
            for each in shown
        ]
        declared = [name for name in self.declared if name in names or name not in self.bindings]
        known = list(dict.fromkeys((*(declared if self.declared else VISEMES), *names)))
        return replace(
            self.header, channels=pick(self.mix), layers=layers, viseme_set=known, layers_as_read=None
        )

    @cached_property
    def _rig_names(self) -> dict[str, tuple[Address, float]]:
        """Shapes, controls and angles under the rig's names. Of several meshes, the first speaks."""
        names: dict[str, tuple[Address, float]] = {}
        targets = {
            (host, each.path): (name, each.gain)
            for name, each in self.character.targets.items()
            for host in each.hosts
        }
        for address in sorted(self.mix, key=lambda at: at not in targets):
            name, gain = targets.get(address) or (shape_name(address[1]), 1.0)
            if name is not None:
                names.setdefault(name, (address, gain))
        return names

    def _carried(self, channels: Any) -> dict[str, tuple[Address, float]]:
        home = self.character.home
        places = {channel: (home, carrier(self.character, channel).path) for channel in channels}
        return {channel: (address, 1.0) for channel, address in places.items() if address in self.mix}

    @cached_property
    def unmatched(self) -> list[str]:
        return unmatched_channels(self.bindings)

    def _edit_names(self) -> Names:
        """A shape gets its channel's name back where importing that name would drive that shape again."""
        names, character = self._rig_names, self.character
        idle = self._carried(name for name, bound in self.bindings.items() if not bound and name not in names)
        own = {
            each.target: (channel, each)
            for channel, each in one_to_one(self.bindings).items()
            if each.target in names
        }
        own = {target: pair for target, pair in own.items() if pair[0] not in names or pair[0] in own}
        proposed = [*(own[name][0] if name in own else name for name in names), *idle]
        again = character.bind(proposed, self.declared)
        result = {}
        for name, (address, factor) in names.items():
            channel, binding = own.get(name, (name, None))
            if binding and [(each.target, each.gain) for each in again[channel]] == [(name, binding.gain)]:
                result[channel] = (address, factor / binding.gain)
            else:
                result[name] = (address, factor)
        return result | idle

    @cached_property
    def take_view(self) -> Track:
        shown = self._named(self._rig_names).channels
        direct = one_to_one(self.bindings)
        sources = dict(self._named(self._carried(self.bindings.keys() - direct.keys())).channels)
        sources |= {
            name: shown[each.target].scaled(1 / each.gain)
            for name, each in direct.items()
            if each.target in shown
        }
        sources = {name: sources[name] for name in self.bindings if name in sources}
        bound = {each.target for links in self.bindings.values() for each in links}
        # A shape that only the artist keyed counts under the channel that would have driven it.
        unused = [name for name in self.declared or VISEMES if name not in self.bindings]
        spare = one_to_one(self.character.bind(unused, self.declared))
        channel_of = {each.target: name for name, each in spare.items() if each.gain == 1}
        added = {channel_of.get(name, name): curve for name, curve in shown.items() if name not in bound}
        channels = added | recover(sources, shown, self.bindings)
        return replace(self.header, channels=channels, viseme_set=self.declared or None)
