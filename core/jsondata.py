"""Parse JSON and take checked values out of it."""

import gc
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .errors import TrackError, shown
from .limits import MAX_NESTING


@contextmanager
def collector_paused() -> Iterator[None]:
    """A parsed take is millions of lists without cycles; scanning them for garbage doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def parse_json(data: bytes | str) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise TrackError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise TrackError(f"the JSON is nested more than {MAX_NESTING} levels deep") from None
    except UnicodeDecodeError:
        raise
    except ValueError:
        raise TrackError("the JSON holds a number with thousands of digits") from None


def as_object(value: object, what: str) -> Mapping[str, Any]:
    if type(value) is not dict and not isinstance(value, Mapping):
        raise TrackError(f"{what} must be an object, not {shown(value)}")
    return value


def as_list(value: object, what: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise TrackError(f"{what} must be a list, not {shown(value)}")
    return value if isinstance(value, list) else list(value)


def as_text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TrackError(f"{what} must be text, not {shown(value)}")
    if not value.isprintable() and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise TrackError(f"{what} holds a character that is not text: {shown(value)}")
    return value


def as_number(value: Any, what: str, limit: float = math.inf) -> float:
    """A finite number, which may be written as a string."""
    if type(value) is float and -limit < value < limit:
        return value
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise TrackError(f"{what} must be a finite number, not {shown(value)}")
    if abs(number) > limit:
        raise TrackError(f"{what} is {number:g}, past the limit of {limit:,.0f}")
    return number


def required(source: Mapping[str, Any], key: str) -> Any:
    if key not in source:
        raise TrackError(f"'{key}' is missing")
    return source[key]


def check_plain(value: object, what: str, depth: int = 0) -> None:
    """Refuse data that is only carried along but could not be written again."""
    if depth > MAX_NESTING:
        raise TrackError(f"{what} is nested more than {MAX_NESTING} levels deep")
    if isinstance(value, str):
        if not value.isprintable():
            as_text(value, what)
    elif isinstance(value, float):
        if not math.isfinite(value):
            as_number(value, f"a value in {what}")
    elif isinstance(value, (dict, list)):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            check_plain(item, what, depth + 1)
