"""Drive Blender's real window from a script, one step per redraw."""

import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any

import bpy

context: Any = bpy.context


def viewport() -> Any:
    return next(area for area in context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")


def region(kind: str) -> Any:
    return next(each for each in viewport().regions if each.type == kind)


def open_sidebar() -> Iterator[None]:
    viewport().spaces.active.show_region_ui = True
    yield
    yield
    region("UI").active_panel_category = "OpenFaceFX"
    viewport().tag_redraw()
    yield


def play(steps: Iterator[None], pause: float = 0.25) -> None:
    """Run the steps from a timer, then end Blender with 0, or with 1 if one raises."""

    def tick() -> float:
        try:
            window = context.window_manager.windows[0]
            with context.temp_override(window=window, area=viewport(), region=region("WINDOW")):
                next(steps)
        except Exception as error:
            if not (finished := isinstance(error, StopIteration)):
                traceback.print_exc()
            sys.stdout.flush()
            os._exit(0 if finished else 1)
        return pause

    context.preferences.view.show_splash = False
    bpy.app.timers.register(tick, first_interval=0.5, persistent=True)
