"""Rows of the format table."""

from .spec import Format

ROWS: tuple[Format, ...] = ()
