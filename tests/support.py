"""Where the tests find their files and the real programs."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
_START = f"""
import importlib.util, sys
spec = importlib.util.spec_from_file_location("openfacefx_tracks", {str(ROOT / "__init__.py")!r})
package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(package)
sys.exit(package.main())
"""
COMMAND = (sys.executable, "-c", _START)  # `openfacefx-tracks`, from this checkout


def folder_contents(folder, hidden=False):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and (hidden or path.name[0] != "."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def shared(relative):
    """Someone else's file, kept outside the project. Skips the test where it is absent."""
    if not (SHARED / relative).exists():
        pytest.skip(f"needs ../shared/{relative}")
    return SHARED / relative


def program(name):
    """The program named by $NAME or on PATH. A missing one skips the test, but fails it in CI."""
    found = os.environ.get(name.upper()) or shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return found
