"""Tracks, layers, mapping and every reader and writer. Needs numpy, and never Blender."""

from .cues import dominant_cues
from .curve import Curve
from .errors import OptionError, TrackError
from .events import Event
from .files import Report, read, read_json, write, write_json
from .formats._lip_codec import Lip, decode_lip, encode_lip, pack_fuz, unpack_fuz
from .formats.live2d import lipsync_param_ids
from .layers import build_layers, flatten_layers
from .schema import from_dict, layers_from_dict, layers_to_dict, to_dict
from .track import Layer, Track

__all__ = [
    "Curve",
    "Event",
    "Layer",
    "Lip",
    "OptionError",
    "Report",
    "Track",
    "TrackError",
    "build_layers",
    "decode_lip",
    "dominant_cues",
    "encode_lip",
    "flatten_layers",
    "from_dict",
    "layers_from_dict",
    "layers_to_dict",
    "lipsync_param_ids",
    "pack_fuz",
    "read",
    "read_json",
    "to_dict",
    "unpack_fuz",
    "write",
    "write_json",
]
