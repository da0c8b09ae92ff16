"""The development environment: .venv, holding the `dev` group of pyproject.toml."""

import os
import sys
import tomllib
from pathlib import Path

from hosts import ROOT, run_quietly

VENV = ROOT / ".venv"


def development_python(*, upgrade: bool) -> Path:
    """The environment's Python. Without `upgrade`, pip runs only if the group or the Python has changed."""
    python = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = project["dependency-groups"]["dev"]
    stamp = VENV / "installed.txt"
    installed = stamp.read_text().splitlines() if stamp.exists() and python.exists() else []
    wanted = [sys.base_prefix, sys.version.split()[0], *packages]
    if installed[:2] != wanted[:2]:
        run_quietly(sys.executable, "-m", "venv", "--clear", VENV)
    if upgrade or installed != wanted:
        print(f"Installing the latest development tools into {VENV}", flush=True)
        run_quietly(python, "-m", "pip", "install", "--upgrade", "--upgrade-strategy=eager", *packages)
        stamp.write_text("\n".join(wanted))
    return python


def site_packages() -> Path:
    """Where the environment's libraries are."""
    return next(VENV.glob("Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"))
