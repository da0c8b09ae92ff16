"""The sidebar in Blender's real window, on a virtual screen."""

import subprocess
from pathlib import Path

import hosts
from support import program


def test_an_artist_imports_exports_and_cancels_a_batch_by_clicking(tmp_path):
    program("blender"), program("xvfb-run")
    extension = hosts.install_extension(tmp_path)
    command = [*extension.in_window(Path(__file__).with_name("window_script.py")), tmp_path]
    result = subprocess.run(command, env=extension.env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stdout + result.stderr
    assert "blendShape.aa" in (tmp_path / "clips/line.anim").read_text()
