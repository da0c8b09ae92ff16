"""Options are declared once, as dataclass fields. Flags, panels and the reference are built from them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from .errors import OptionError, TrackError, listed, located, shown
from .jsondata import as_number, as_object, as_text, parse_json

Value = TypeVar("Value")
Options = TypeVar("Options")

_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def option(
    default: Value, help: str, choices: Sequence[str] = (), within: tuple[float, float] | None = None
) -> Value:
    """A field of an options dataclass.

    Its annotation is bool, int, float, str, Path, `tuple[str, ...]` or `Mapping[str, str]`, each optionally
    `| None`, where None means "not given".
    """
    return field(default=default, metadata={"help": help, "choices": tuple(choices), "within": within})


@dataclass(frozen=True)
class Option:
    name: str
    kind: type
    default: Any
    help: str
    choices: tuple[str, ...]
    within: tuple[float, float] | None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def metavar(self) -> str:
        kinds = {int: "N", float: "N", Path: "FILE", tuple: "A,B", Mapping: "A=B,C=D"}
        return "|".join(self.choices) or kinds.get(self.kind, "TEXT")

    def parse(self, value: Any) -> Any:
        """The checked value, from a Python value or from text as typed in a flag or a panel."""
        if value is None:
            return self.default
        try:
            value = self._converted(value)
        except TrackError as error:
            raise OptionError(f"option {self.name}: {error}") from None
        if self.choices and value not in self.choices:
            raise OptionError(f"option {self.name} is one of {listed(self.choices)}, not {shown(value)}")
        if self.within and not self.within[0] <= value <= self.within[1]:
            raise OptionError(
                f"option {self.name} is from {self.within[0]:g} to {self.within[1]:g}, not {value:g}"
            )
        return value

    def _converted(self, value: Any) -> Any:
        if self.kind is bool and str(value).lower() in _SWITCHES:
            return _SWITCHES[str(value).lower()]
        if self.kind in (int, float):
            number = as_number(value, "it")
            if self.kind is int and not number.is_integer():
                raise TrackError(f"it must be a whole number, not {number:g}")
            return self.kind(number)
        if self.kind is str:
            return as_text(str(value) if isinstance(value, os.PathLike) else value, "it")
        if self.kind is Path and isinstance(value, str | os.PathLike):
            with located(value):
                Path(value).stat()
            return Path(value)
        if self.kind is tuple and isinstance(value, str | list | tuple | set | frozenset):
            return _names(value)
        if self.kind is Mapping:
            pairs = _pairs(value) if isinstance(value, str) else value
            return {as_text(k, "a name"): as_text(v, shown(k)) for k, v in as_object(pairs, "it").items()}
        raise TrackError(f"{shown(value)} is not a {self.kind.__name__.lower()}")


def _names(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        return tuple(name.strip() for name in value.split(",") if name.strip())
    names = [as_text(name, "a name") for name in value]
    return tuple(names if isinstance(value, Sequence) else sorted(names))


def _pairs(text: str) -> object:
    """A map typed as JSON, as a=b,c=d, or as the path of a JSON file."""
    if text.lstrip().startswith("{"):
        return parse_json(text)
    if "=" in text:
        parts = [pair.partition("=") for pair in _names(text)]
        if not all(sign for _, sign, _ in parts):
            raise TrackError(f"write it as name=value,name=value, not {shown(text)}")
        return {name.strip(): value.strip() for name, _, value in parts}
    with located(text):
        return parse_json(Path(text).read_bytes())


@cache
def options_of(declaration: type) -> tuple[Option, ...]:
    described = []
    for each in fields(declaration):
        hint: Any = each.type
        if isinstance(hint, UnionType):
            hint = next(member for member in get_args(hint) if member is not NoneType)
        described.append(Option(each.name, get_origin(hint) or hint, each.default, **each.metadata))
    return tuple(described)


def make_options(declaration: type[Options], given: Mapping[str, Any]) -> Options:
    known = {each.name: each for each in options_of(cast("type", declaration))}
    if unknown := [name for name in given if name not in known]:
        raise OptionError(f"unknown option {listed(unknown)}; the options are: {listed(known) or 'none'}")
    return declaration(**{name: known[name].parse(value) for name, value in given.items()})
