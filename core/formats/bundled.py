"""Rows for the formats that Blender itself writes; the add-on's `exporting.bundled` has their writers."""

from dataclasses import dataclass

from ..limits import MAX_FPS
from ..options import option
from .spec import Format


@dataclass(frozen=True)
class Options:
    sample_rate: int = option(120, "Least samples per second", within=(1, MAX_FPS))


FORMATS = (
    Format("glb", "glTF Character", ".glb", options=Options, view="scene"),
    Format("fbx", "FBX Character", ".fbx", options=Options, view="scene"),
    Format("blend", "Blender Scene", ".blend", view="scene", holds_events=True, holds_layers=True),
)
