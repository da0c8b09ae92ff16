"""How far shapes go where several takes play at once."""

from typing import Any

from ...core.mapping import TURNS
from ..scene.character import Character
from .sampling import Sampler
from .survey import Survey


def summed_ranges(character: Character, lines: list[Any]) -> dict[str, tuple[float, float]]:
    """Each shape's lowest and highest value over these lines, or nothing if each take plays alone."""
    survey = Survey(character)
    extents = {
        (line.uid, layer.take): (own[0].strip.frame_start, own[0].strip.frame_end)
        for line in character.data.lines
        for layer in line.layers
        if layer.take >= 0 and (own := survey.strips.get(layer.uid))
    }
    uids = {line.uid for line in lines}
    crowded = [
        (start, end)
        for take, (start, end) in extents.items()
        if take[0] in uids
        and any(other != take and a < end and start < b for other, (a, b) in extents.items())
    ]
    if not crowded:
        return {}
    sampler = Sampler(survey, (min(crowded)[0], max(end for _, end in crowded)))
    ranges = {}
    for name in (character.data.targets & character.targets.keys()) - set(TURNS):
        target = character.targets[name]
        ranges[name] = sampler.stack(target.hosts[0]).curve(target.path).scaled(target.gain).bounds
    return ranges
