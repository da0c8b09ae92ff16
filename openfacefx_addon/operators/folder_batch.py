"""A folder of takes baked from the panel. A second Blender works on a copy, sparing the open scene."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, StringProperty

from ...core import TrackError
from ...core.batch.jobs import Settings
from ...core.batch.run import Batch, Extras
from ...core.batch.workers import Pool, bake_worker
from ..annotations import Prop, Status
from ..api import Outcome
from ..export_settings import settings_of
from .exporting import TargetsOperator

_TICK_SECONDS = 0.1


class OPENFACEFX_OT_bake_folder(TargetsOperator):
    """Play every take in a folder on this character, and export each to the ticked targets. Esc cancels"""

    bl_idname = "openfacefx.bake_folder"
    bl_label = "Bake Folder"

    directory: Prop[str, StringProperty(name="Takes", subtype="DIR_PATH")]
    in_background: Prop[bool, BoolProperty(options={"HIDDEN", "SKIP_SAVE"})]

    running = cast("OPENFACEFX_OT_bake_folder | None", None)  # Blender takes annotations for properties

    @classmethod
    def why_disabled(cls, context: Any) -> str:
        return "A folder is being baked; Esc cancels it" if cls.running else super().why_disabled(context)

    def invoke(self, context: Any, event: Any) -> Status:
        self.in_background = True
        if self.properties.is_property_set("directory", ghost=False):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> Status:
        self._cleanup = ExitStack()
        try:
            self._start(context)
        except TrackError as error:
            return self._fail(error)
        if self.in_background:
            manager = context.window_manager
            timer = manager.event_timer_add(_TICK_SECONDS, window=context.window)
            self._cleanup.callback(manager.event_timer_remove, timer)
            manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}
        while (status := self._collect(_TICK_SECONDS)) == {"PASS_THROUGH"}:
            pass
        return status

    def _start(self, context: Any) -> None:
        export = settings_of(context.scene)
        copy = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "character.blend")
        settings = Settings(str(export.check()), export.formats, character=str(copy))
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True)
        self._batch = Batch(
            "bake", [bpy.path.abspath(self.directory)], settings, Extras(library=export.library)
        )
        self._pool = Pool(bake_worker(bpy.app.binary_path), settings, self._batch.todo, 1)
        self._cleanup.callback(self._pool.cancel)
        type(self).running = self
        self._cleanup.callback(setattr, type(self), "running", None)

    @property
    def progress(self) -> tuple[int, int]:
        return len(self._batch.results), len(self._batch.takes)

    def modal(self, context: Any, event: Any) -> Status:
        if event.type == "ESC":
            self._pool.cancel()
            return {"RUNNING_MODAL"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        for area in context.screen.areas:
            area.tag_redraw()
        return self._collect(0)

    def cancel(self, context: Any) -> None:
        self._cleanup.close()

    def _collect(self, timeout: float) -> Status:
        batch = self._batch
        try:
            while finished := self._pool.next_result(timeout):
                batch.record(*finished)
            if self._pool.busy:
                return {"PASS_THROUGH"}
            batch.finish()
        except TrackError as error:
            return self._fail(error)
        self._cleanup.close()
        results = batch.results.values()
        errors = [result.error for result in results if result.error]
        self.tell(Outcome(batch.summary, [], [note for result in results for note in result.notes]))
        if errors:
            self.report({"ERROR"}, "\n".join((batch.summary, *errors)))
        return {"FINISHED"}

    def _fail(self, error: TrackError) -> Status:
        self._cleanup.close()
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}


CLASSES = (OPENFACEFX_OT_bake_folder,)
