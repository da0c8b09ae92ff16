"""Run strict mypy on the source. Extra arguments go to mypy."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    # mypy takes the package's name from its folder, which in a checkout can be anything.
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "openfacefx_tracks")
        package.mkdir()
        for name in ("__init__.py", "core", "openfacefx_addon"):
            (package / name).symlink_to(ROOT / name)
        tools = [str(path) for path in sorted((ROOT / "tools").glob("*.py"))]
        command = [sys.executable, "-m", "mypy", *sys.argv[1:], str(package), *tools]
        result = subprocess.run(
            command, cwd=ROOT, env=os.environ | {"MYPYPATH": folder}, capture_output=True, text=True
        )
        print((result.stdout + result.stderr).replace(f"{package}{os.sep}", ""), end="")
        return result.returncode


if __name__ == "__main__":
    sys.exit(main())
