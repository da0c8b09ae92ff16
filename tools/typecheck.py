"""Run strict mypy on the source. Extra arguments go to mypy."""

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
        Path(folder, "tools").symlink_to(ROOT / "tools")
        settings = ("--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache")
        command: list[str | Path] = [
            sys.executable,
            "-m",
            "mypy",
            *settings,
            *sys.argv[1:],
            package.name,
            "tools",
        ]
        return subprocess.run(command, cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main())
