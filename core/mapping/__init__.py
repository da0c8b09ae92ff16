"""Decide which shapes and bones a take's channels drive, and carry curves there and back."""

from .bindings import TURNS, Binding, Bindings, Rig, one_to_one
from .choices import Choices, choices_from_json, choices_to_json, read_choices
from .describe import needs_no_target, recognised, region_of, rig_warnings, unmatched_channels, vocabulary_of
from .match import mapped_targets, match
from .names import side_of
from .parts import find_parts
from .recover import recover
from .retarget import apply_choices, onto, retarget
from .vocabularies import ARKIT, MMD, PRESTON_BLAIR, RHUBARB, SKYRIM, VRM1

__all__ = [
    "ARKIT", "MMD", "PRESTON_BLAIR", "RHUBARB", "SKYRIM", "TURNS", "VRM1",
    "Binding", "Bindings", "Choices", "Rig",
    "apply_choices", "choices_from_json", "choices_to_json", "find_parts", "mapped_targets", "match",
    "needs_no_target", "one_to_one", "onto", "read_choices", "recognised", "recover", "region_of",
    "retarget", "rig_warnings", "side_of", "unmatched_channels", "vocabulary_of",
]  # fmt: skip
