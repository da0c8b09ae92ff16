"""Runs in a real window: an artist's first job, done with the mouse."""

import shutil
import sys
import time
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tools"))
from window import open_sidebar, play, region, viewport  # noqa: E402

FOLDER = Path(sys.argv[-1])
TAKE = ROOT / "examples" / "line.track.json"


def windows():
    return bpy.context.window_manager.windows


def press(key, window=None, **place):
    for value in ("PRESS", "RELEASE"):
        (window or windows()[0]).event_simulate(key, value, **place)
        yield


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        yield


def click(operator):
    """Move down the sidebar until Blender says that the pointer is on that operator's button."""
    sidebar = region("UI")
    for y in range(sidebar.y + sidebar.height - 20, sidebar.y, -16):
        place = {"x": sidebar.x + 70, "y": y}
        windows()[0].event_simulate("MOUSEMOVE", "NOTHING", **place)
        yield
        with bpy.context.temp_override(area=viewport(), region=sidebar):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
                found = f"openfacefx.{operator}(" in bpy.context.window_manager.clipboard
            else:
                found = False
        if found:
            yield from press("LEFTMOUSE", **place)
            return
    raise AssertionError(f"no button for {operator}")


def choose(folder, name=""):
    """In the file browser that has opened."""
    yield from until(lambda: len(windows()) == 2 and windows()[1].screen.areas[0].spaces.active.params)
    browser = windows()[1]
    browser.screen.areas[0].spaces.active.params.directory = bytes(folder)
    yield
    if name:
        browser.screen.areas[0].spaces.active.params.filename = name
    browser.event_simulate("MOUSEMOVE", "NOTHING", x=400, y=200)
    yield
    browser.event_simulate("RET", "PRESS", x=400, y=200)
    yield from until(lambda: len(windows()) == 1)
    yield


def steps():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    yield from open_sidebar()
    yield from click("add_face")
    yield from click("import_track")
    yield from choose(TAKE.parent, TAKE.name)
    assert bpy.data.objects["FaceRig"].openfacefx.lines.keys() == ["line"]

    bpy.context.scene.openfacefx.folder = str(FOLDER / "clips")
    yield from click("export_targets")
    assert sorted(path.name for path in (FOLDER / "clips").iterdir()) == ["line.anim", "line.tres"]

    (FOLDER / "takes").mkdir()
    for index in range(2000):
        shutil.copy(TAKE, FOLDER / "takes" / f"{index:04}.json")
    yield from click("bake_folder")
    yield from choose(FOLDER / "takes")
    yield from until((FOLDER / "clips/0002.tres").exists)
    yield from press("ESC", x=400, y=500)
    yield from until(bpy.ops.openfacefx.bake_folder.poll)
    names = [path.name for path in (FOLDER / "clips").iterdir()]
    assert len(names) < 2000 and not [name for name in names if name.endswith(".tmp")]


play(steps(), pause=0.03)
