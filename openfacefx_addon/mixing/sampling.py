"""What the viewport shows for any property of a character, as curves over scene frames."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from ...core.curve import Curve, Floats
from ...core.errors import TrackError
from ...core.nla.expression import NotModelledError
from ...core.nla.probe import probe, seeds
from ...core.nla.stack import Span
from ..scene.drivers import Address, driven_values, drivers_of, inputs
from ..scene.fcurves import live_curves
from ..scene.properties import exists, rest_and_limits
from ..scene.strips import layer_of
from .stacks import TOLERANCE, Reader, Stack, active_action, playing_tracks
from .stepping import each_frame, stepping
from .survey import Survey


def span_of(survey: Survey, line: Any = None) -> Span:
    """The frames of one line, or of everything that animates the face."""
    character = survey.character
    ranges: list[Any] = []
    if line:
        strips = [placed.strip for layer in line.layers for placed in survey.strips.get(layer.uid, ())]
    else:
        tracks = [
            (host, t) for host in character.hosts for t in playing_tracks(host, character.data.flattened)
        ]
        strips = [s for host, track in tracks for s in track.strips if host.id_type == "KEY" or layer_of(s)]
        strips = [strip for strip in strips if not strip.mute] or strips
        fcurves = (each for key in character.keys for each in live_curves(*active_action(key)).values())
        ranges = [fcurve.range() for fcurve in fcurves if len(fcurve.keyframe_points)]
    spans = [(strip.frame_start, _last_moment(strip)) for strip in strips]
    if not spans and not ranges:
        raise TrackError(
            f"{character.root.name} has no facial animation that plays. Import a take, or unmute one"
        )
    starts, ends = zip(*(spans or ranges), strict=True)
    start, end = min(starts), max(ends)
    # A flattened action has keys just outside the strips, to return to rest.
    margin = 1.5 if character.data.flattened else 0
    return (
        min([start, *(first for first, _ in ranges if first < start - margin)]),
        max([end, start + 1e-3, *(last for _, last in ranges if last > end + margin)]),
    )


def _last_moment(strip: Any) -> float:
    """Our strips run on to a whole frame; the take ends with its last key."""
    if not layer_of(strip) or strip.use_reverse or strip.repeat != 1:
        return float(strip.frame_end)
    spare = strip.action_frame_end - strip.action.curve_frame_range[1]
    uncut = strip.action_frame_end == strip.action.frame_end
    return float(strip.frame_end - (min(max(spare, 0), 1) * strip.scale if uncut else 0))


class Sampler:
    """Samples over `span`. Layers whose uids are `silent` count as muted, and `known` curves as given."""

    def __init__(
        self,
        survey: Survey,
        span: Span,
        silent: frozenset[str] = frozenset(),
        known: Mapping[Address, Curve] | None = None,
    ) -> None:
        self.survey, self.character, self.span = survey, survey.character, span
        self.reader = Reader(survey, (span[0] - 1, span[1] + 1))
        self.silent = silent
        self.stack = cache(self._stack)
        self.drivers = cache(drivers_of)
        self._known = dict(known or {})

    def _stack(self, host: Any) -> Stack:
        return self.reader.stack(host, self.silent)

    def keyed(self, host: Any) -> list[str]:
        """The properties of the face that keys animate on this host."""
        if host.id_type == "KEY":
            return [path for path in self.stack(host).paths if exists(host, path)]
        return [path for path in self.character.targets_on(host) if path in self.stack(host).paths]

    def sample(self, addresses: Iterable[Address]) -> dict[Address, Curve]:
        """Uses numpy where it can, and steps through frames once for all the rest."""
        addresses = list(addresses)
        rest = []
        for address in addresses:
            try:
                self._modelled(address, ())
            except NotModelledError:
                rest.append(address)
        if rest:
            self._known.update(zip(rest, self._stepped(rest), strict=True))
        return {address: self._known[address] for address in addresses}

    def _modelled(self, address: Address, waiting: tuple[Address, ...]) -> Curve:
        if address in self._known:
            return self._known[address]
        host, path = address
        if address in waiting or not exists(host, path):
            raise NotModelledError
        base, limits = rest_and_limits(host, path)
        if driver := self.drivers(host).get(path):
            curve = self._driven(driver, (*waiting, address)).clamped(*limits)
        elif path in self.stack(host).unmodelled:
            raise NotModelledError
        elif path in self.stack(host).paths:
            curve = self.stack(host).curve(path, base, limits)
        else:
            # A slider that only other lines animate holds whatever the current frame gave it.
            curve = Curve.constant(base if address in self.survey.layered else host.path_resolve(path))
        self._known[address] = curve
        return curve

    def _driven(self, driver: Any, waiting: tuple[Address, ...]) -> Curve:
        sources = {}
        for name, address in inputs(driver).items():
            if address is None:
                raise NotModelledError
            host, path = address
            for prefix in ("data.", "shape_keys.") if "shape_keys." in path else ():
                if path.startswith(prefix):
                    host, path = getattr(host, prefix[:-1]), path.removeprefix(prefix)
            sources[name] = self._modelled((host, path), waiting)

        def evaluate(frames: Floats) -> Floats:
            variables = {name: curve.sample(frames) for name, curve in sources.items()}
            return driven_values(driver, variables, len(frames))[:, None]

        return probe(evaluate, seeds(self.reader.span, None, sources.values()), TOLERANCE / 2)[0]

    def hints(self) -> list[Curve]:
        """The face as far as the model can follow it, which says where corners and steps are likely."""
        stacks = [(self.stack(host), self.keyed(host)) for host in self.character.hosts]
        return list(dict.fromkeys(stack.curve(path) for stack, paths in stacks for path in paths))

    def _stepped(self, addresses: list[Address]) -> list[Curve]:
        def read(depsgraph: Any) -> list[float]:
            return [host.evaluated_get(depsgraph).path_resolve(path) for host, path in addresses]

        edges = (
            frame
            for host, _ in addresses
            for e in self.stack(host).entries
            for frame in (e.strip.start, e.strip.end)
        )
        steps = Curve.from_keys([[frame, side] for frame in edges for side in (0, 1)])
        frames = seeds(self.reader.span, 0.5, [steps, *self.hints()])
        with stepping(self.character, self.silent):
            return probe(lambda frames: each_frame(self.character, frames, read), frames, TOLERANCE)
