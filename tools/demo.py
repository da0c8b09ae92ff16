"""Bake the example line onto the built-in face, as a .blend and as clips for Unity and Godot."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import hosts

TAKE = hosts.ROOT / "examples" / "line.track.json"
OUT = hosts.ROOT / "build" / "demo"


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        extension = hosts.install_extension(Path(folder))
        bake = ("openfacefx_tracks", "bake", TAKE, "--to", "blend,unity,godot", "--out", OUT)
        status = subprocess.run([*extension.command, "--command", *bake], env=extension.env).returncode
        if status:
            return status
        archive = shutil.copy(extension.archive, OUT.parent)
    print(
        f"\nOpen the scene and press Space to see the face speak:\n  {hosts.blender()} {OUT / 'line.blend'}",
        f"Unity clip: {OUT / 'line.anim'}",
        f"Godot clip: {OUT / 'line.tres'}",
        f"To install the add-on, drop this file on Blender's window: {archive}",
        sep="\n",
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
