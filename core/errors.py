"""Errors that are the input's fault, worded for artists. Anything else is a bug and keeps its traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class TrackError(ValueError):
    """A take, character or destination that cannot be used. Nothing was changed."""


class OptionError(TrackError):
    """An unknown format, or an option that is unknown or has an impossible value."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, a layer, a line number) in front of any expected failure inside."""
    try:
        yield
    except TrackError as error:
        raise type(error)(f"{place}: {error}") from None
    except UnicodeDecodeError as error:
        raise TrackError(f"{place}: byte {error.start} is not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise TrackError(f"{place}: {error.strerror or error}") from None
    except MemoryError:
        raise TrackError(f"{place}: too large for the memory available") from None


def shown(value: object) -> str:
    """A value from a file, cut short enough for a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else f"a list of {len(value)}"
    text = repr(value)
    return text if len(text) <= 70 else text[:67] + "..."


def listed(names: Iterable[str]) -> str:
    return ", ".join(name if name.isprintable() else repr(name) for name in names)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
