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


def is_on(operator, **place):
    """Move the pointer, and ask Blender whose button is under it."""
    for _ in range(2):  # the first move only leaves the button before
        windows()[0].event_simulate("MOUSEMOVE", "NOTHING", **place)
        yield
    with bpy.context.temp_override(area=viewport(), region=region("UI")):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return False
        bpy.ops.ui.copy_python_command_button()
    return f"openfacefx.{operator}(" in bpy.context.window_manager.clipboard


def click(operator):
    sidebar = region("UI")
    x = sidebar.x + 70
    for y in range(sidebar.y + sidebar.height - 20, sidebar.y, -12):
        if (yield from is_on(operator, x=x, y=y)) and (yield from is_on(operator, x=x, y=y - 4)):
            yield from press("LEFTMOUSE", x=x, y=y - 2)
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
    yield from until(lambda: viewport().spaces.active.region_3d.view_distance < 2)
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
