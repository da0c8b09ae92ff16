"""Runs pytest inside Blender, on the installed extension. `python tools/test.py addon` starts it."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path

import bpy

NAME = "openfacefx_tracks"
REPOSITORY = "bl_ext.user_default."


class InstalledModules:
    """Makes `import openfacefx_tracks...` give the installed extension's own modules, not second copies."""

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] == NAME and importlib.util.find_spec(REPOSITORY + name):
            return importlib.util.spec_from_loader(name, self)
        return None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        importlib.import_module(REPOSITORY + module.__name__)
        # All that are loaded: importing one again would hide a function of its name in its package.
        for name, installed in list(sys.modules.items()):
            if name.startswith(REPOSITORY + NAME):
                sys.modules[name.removeprefix(REPOSITORY)] = installed


def main():
    # Blender as a module has no --addons. In the program, a failure to enable would only be printed.
    if REPOSITORY + NAME not in bpy.context.preferences.addons:
        bpy.ops.preferences.addon_enable(module=REPOSITORY + NAME)
    sys.meta_path.insert(0, InstalledModules())
    # Blender's own downloads have no pytest. Last on the path, so that Blender's numpy is the one tested.
    if "DEV_SITE_PACKAGES" in os.environ:
        sys.path.append(os.environ["DEV_SITE_PACKAGES"])
    import pytest

    os.chdir(Path(__file__).resolve().parents[2])
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    settings = ["-o", "testpaths=tests/addon", "-o", "cache_dir=.pytest_cache/addon"]
    return int(pytest.main(["--disable-plugin-autoload", *settings, *arguments]))


if __name__ == "__main__":
    status = main()
    if bpy.app.binary_path:
        sys.exit(status)
    # Blender as a module can hang while it shuts down.
    sys.stdout.flush()
    os._exit(status)
