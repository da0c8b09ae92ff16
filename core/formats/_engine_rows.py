"""Rows of the format table."""

from . import godot, godot_layers, unity, unity_layers
from .spec import Format

ROWS: tuple[Format, ...] = (unity.FORMAT, unity_layers.FORMAT, godot.FORMAT, godot_layers.FORMAT)
