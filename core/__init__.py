"""Tracks, layers, mapping and every reader and writer. Needs numpy, and never Blender."""

from .curve import Curve
from .errors import OptionError, TrackError
from .events import Event
from .files import Report, read, read_json, write, write_json
from .layers import build_layers, flatten_layers
from .schema import from_dict, layers_from_dict, layers_to_dict, to_dict
from .track import Layer, Track

__all__ = [
    "Curve",
    "Event",
    "Layer",
    "OptionError",
    "Report",
    "Track",
    "TrackError",
    "build_layers",
    "flatten_layers",
    "from_dict",
    "layers_from_dict",
    "layers_to_dict",
    "read",
    "read_json",
    "to_dict",
    "write",
    "write_json",
]
