"""Operators that ask for a file."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from ...core import TrackError
from ...core.formats import READ_SUFFIXES
from ..annotations import Prop, Status
from .base import CharacterOperator

TAKE_PATTERNS = ";".join(f"*{suffix}" for suffix in READ_SUFFIXES)


class Browsing(CharacterOperator):
    filepath: Prop[str, StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_PRESET"})]

    @property
    def path(self) -> Path:
        if not Path(self.filepath).name:
            raise TrackError("Choose a file")
        return Path(bpy.path.abspath(self.filepath)).absolute()

    def invoke(self, context: Any, event: Any) -> Status:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}
