"""The benchmark's redraw rows, run in a real window by benchmark.py."""

import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

sys.path.append(str(Path(__file__).parent))
from timing import SIZES, report
from window import open_sidebar, play

ops: Any = bpy.ops
context: Any = bpy.context
spent = [0.0]


def time_panels() -> None:
    """Register each panel again, open, with a clock around its drawing. Lists draw inside their panel's."""
    for name in [name for name in dir(bpy.types) if name.startswith("OPENFACEFX_PT_")]:
        panel = getattr(bpy.types, name)
        bpy.utils.unregister_class(panel)
        panel.draw, panel.bl_options = timed(panel.draw), set()
        bpy.utils.register_class(panel)


def timed(draw: Any) -> Any:
    def timed_draw(self: Any, context: Any) -> None:
        start = time.perf_counter()
        draw(self, context)
        spent[-1] += time.perf_counter() - start

    return timed_draw


def steps(folder: Path) -> Iterator[None]:
    time_panels()
    for size, length in SIZES.items():
        ops.openfacefx.add_face()
        yield from open_sidebar()
        lines = 200 if length == 6 else 1
        ops.openfacefx.import_track(directory=str(folder), files=[{"name": f"{length}.json"}] * lines)
        context.scene.timeline_markers.clear()  # a software renderer takes long to draw them
        for _ in range(12):
            spent.append(0.0)
            for area in context.screen.areas:
                area.tag_redraw()
            yield
        work = "Panel redraw, 200 lines" if lines > 1 else "Panel redraw, one line"
        report(work, size, statistics.median(filter(None, spent[-10:])))


if __name__ == "__main__":
    play(steps(Path(sys.argv[-1])))
