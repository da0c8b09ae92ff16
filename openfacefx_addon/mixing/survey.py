"""What has been read from a character's animation, so that no line or mesh reads it again."""

from functools import cache, cached_property
from typing import Any

from bpy.types import FCurve

from ...core.curve import Curve
from ...core.nla.stack import Span
from ..scene.character import Character
from ..scene.fcurves import keyed_curve, live_curves, probed_curve, read_keyframes
from ..scene.problems import Problem, line_problems
from ..scene.strips import Placed, strips_by_layer


class Survey:
    """True until the scene changes."""

    def __init__(self, character: Character) -> None:
        self.character = character
        self.fcurves = cache(live_curves)
        self.keyframes = cache(read_keyframes)
        self._keyed = cache(lambda fcurve, tolerance: keyed_curve(fcurve, self.keyframes(fcurve), tolerance))

    def curve(self, fcurve: FCurve, span: Span, tolerance: float) -> Curve:
        curve = self._keyed(fcurve, tolerance)
        return probed_curve(fcurve, self.keyframes(fcurve), span, tolerance) if curve is None else curve

    @cached_property
    def strips(self) -> dict[str, list[Placed]]:
        return strips_by_layer(self.character)

    @cached_property
    def layered(self) -> set[tuple[Any, str]]:
        """Every property that some line animates."""
        return {
            (host, path)
            for placed in self.strips.values()
            for host, _, strip in placed
            for path in self.fcurves(strip.action, strip.action_slot_handle)
        }

    @cached_property
    def markers(self) -> dict[str, Any]:
        return dict(self.character.scene.timeline_markers.items())

    @cached_property
    def problems(self) -> list[Problem]:
        return line_problems(self.character)
