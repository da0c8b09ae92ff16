"""The artist's own mapping, and its file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..disk import read_bytes
from ..errors import TrackError, listed, located, shown
from ..jsondata import as_number, as_object, as_text, parse_json, required
from ..limits import MAX_CHANNELS, MAX_VALUE, check_count
from .bindings import Binding

_FORMAT = "openfacefx.mapping"
_VERSION = 1
_KEYS = ("format", "version", "mirror", "channels")


@dataclass(frozen=True)
class Choices:
    """`overrides` give a channel its own (target, gain) pairs; `mirror` swaps the sides of the rest."""

    overrides: Mapping[str, Sequence[tuple[str, float]]] = field(default_factory=dict)
    mirror: bool = False

    def bindings(self, channel: str) -> list[Binding]:
        return [Binding(target, gain, "your choice") for target, gain in self.overrides[channel]]


NO_CHOICES = Choices()


def choices_to_json(choices: Choices) -> str:
    channels: dict[str, dict[str, float]] = {}
    for channel, targets in choices.overrides.items():
        gains = channels[channel] = {}
        for target, gain in targets:
            gains[target] = gains.get(target, 0.0) + gain
    document = dict(zip(_KEYS, (_FORMAT, _VERSION, choices.mirror, channels), strict=True))
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def choices_from_json(data: bytes | str) -> Choices:
    with located("mapping"):
        return _parse(data)


def read_choices(path: Path) -> Choices:
    with located(path):
        return _parse(read_bytes(path))


def _parse(data: bytes | str) -> Choices:
    document = as_object(parse_json(data), "the file")
    if required(document, "format") != _FORMAT:
        raise TrackError(f"'format' must be '{_FORMAT}', not {shown(document['format'])}")
    if required(document, "version") != _VERSION or document["version"] is True:
        raise TrackError(f"'version' is {shown(document['version'])}, and only {_VERSION} can be read")
    # The file is edited by hand, where a misspelled key would otherwise do nothing in silence.
    if unknown := [key for key in document if key not in _KEYS]:
        raise TrackError(f"unknown key {shown(unknown[0])}; the keys are {listed(_KEYS)}")
    mirror = document.get("mirror", False)
    if not isinstance(mirror, bool):
        raise TrackError(f"'mirror' must be true or false, not {shown(mirror)}")
    channels = as_object(document.get("channels", {}), "'channels'")
    check_count(len(channels), MAX_CHANNELS, "channels")
    overrides = {}
    for channel, targets in channels.items():
        with located(f"channel {shown(channel)}"):
            overrides[as_text(channel, "the name")] = tuple(
                (as_text(target, "a target"), as_number(gain, f"the gain of {shown(target)}", MAX_VALUE))
                for target, gain in as_object(targets, "its targets").items()
            )
    return Choices(overrides, mirror)
