"""Where the tests find their files and the real programs."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"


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
