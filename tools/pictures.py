"""Make the README's screenshot and animation, in docs/images."""

import subprocess
import sys
import tempfile
from pathlib import Path

import hosts

IMAGES = hosts.ROOT / "docs" / "images"


def main() -> int:
    hosts.ensure_test_tools()
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        extension = hosts.install_extension(folder)
        command = [*extension.in_window(hosts.ROOT / "tools/pictures_blender.py"), name]
        # The screen is captured from outside, where ImageMagick is, when Blender asks for it.
        with subprocess.Popen(
            command, env=extension.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as blender:
            assert blender.stdin and blender.stdout
            for line in blender.stdout:
                if line.startswith("capture "):
                    display, authority = line.split()[1:]
                    env = extension.env | {"DISPLAY": display, "XAUTHORITY": authority}
                    hosts.run_quietly("import", "-window", "root", IMAGES / "sidebar.png", env=env)
                    print(file=blender.stdin, flush=True)
        if not blender.returncode:
            frames = sorted(folder.glob("frame*.png"))
            hosts.run_quietly(
                "convert",
                "-delay",
                "8",
                *frames,
                "+dither",
                "-colors",
                "160",
                "-fuzz",
                "1%",
                "-layers",
                "Optimize",
                IMAGES / "face.gif",
            )
        return blender.returncode


if __name__ == "__main__":
    sys.exit(main())
