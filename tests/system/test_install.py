"""The project as a user gets it: the extension zip, a wheel and a git URL, each away from the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import hosts
import pytest
from openfacefx_tracks.core.version import VERSION
from support import EXAMPLES, ROOT, folder_contents, program

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
CODE = {"__init__.py"} | {
    path.relative_to(ROOT).as_posix()
    for folder in ("core", "openfacefx_addon")
    for path in (ROOT / folder).rglob("*.py")
}
BAKE = ("bake", EXAMPLES / "line.track.json", "--to", "unity,godot", "--out", "clips")


def run(*command, cwd, env=None):
    env = {name: value for name, value in (env or os.environ).items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr
    return result.stdout


def files_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name for name in opened.namelist() if not name.endswith("/")}


def assert_baked(folder):
    assert sorted(folder_contents(folder / "clips")) == ["line.anim", "line.tres"]
    assert "blendShape.aa" in (folder / "clips/line.anim").read_text()
    assert "Face:aa" in (folder / "clips/line.tres").read_text()


def bake_after_pip_install(requirement, folder):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=scripts)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=folder)
    # An empty profile: the command must not lean on an extension that happens to be installed.
    (folder / "profile").mkdir()
    env = os.environ | {"BLENDER": program("blender"), "BLENDER_USER_RESOURCES": str(folder / "profile")}
    run(scripts / "openfacefx-tracks", *BAKE, cwd=folder, env=env)
    assert_baked(folder)


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    """Fails unless `extension build`, `validate` and `install-file` all pass."""
    program("blender")
    return hosts.install_extension(tmp_path_factory.mktemp("extension"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree committed afresh, so that edits are tested and builds leave no litter."""
    folder = tmp_path_factory.mktemp("install") / "a-checkout"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    shutil.copytree(ROOT, folder, ignore=ignored)
    git = (program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "--message", "Snapshot")):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository):
    # By way of the source archive, which tests that too.
    run(sys.executable, "-m", "build", "--outdir", "dist", repository, cwd=repository.parent)
    return next((repository.parent / "dist").glob("*.whl"))


def test_the_versions_agree():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    assert manifest["version"] == PROJECT["project"]["version"] == VERSION


def test_the_package_list_matches_the_folders():
    folders = {".".join(("openfacefx_tracks", *Path(name).parent.parts)) for name in CODE}
    assert sorted(PROJECT["tool"]["setuptools"]["packages"]) == sorted(folders)


def test_the_zip_holds_only_what_is_shipped(extension):
    assert files_in(extension.archive) == CODE | {"LICENSE", "blender_manifest.toml"}


def test_the_wheel_holds_only_what_is_shipped(wheel):
    shipped = {name for name in files_in(wheel) if ".dist-info/" not in name}
    assert shipped == {f"openfacefx_tracks/{name}" for name in (*CODE, "py.typed")}


def test_the_extension_raises_no_policy_warnings(extension, tmp_path):
    """In a Blender of its own, as the add-on tests' short names for its modules would count against it."""
    script = f"""
import addon_utils, importlib, pkgutil
assert addon_utils.check({hosts.MODULE!r})[1]
package = importlib.import_module({hosts.MODULE!r})
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
print("Policy warnings:", addon_utils._extensions_warnings_get())
"""
    arguments = ("--background", "--python-exit-code", "1", "--python-expr", script)
    assert "Policy warnings: {}" in run(*extension.command, *arguments, cwd=tmp_path, env=extension.env)


def test_the_zip_bakes(extension, tmp_path):
    run(*extension.command, "--command", "openfacefx_tracks", *BAKE, cwd=tmp_path, env=extension.env)
    assert_baked(tmp_path)


def test_a_scene_that_blender_could_not_open_is_not_replaced_by_the_built_in_face(extension, tmp_path):
    command = (*extension.command, "missing.blend", "--command", "openfacefx_tracks", *BAKE)
    result = subprocess.run(command, cwd=tmp_path, env=extension.env, capture_output=True, text=True)
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])


def test_a_wheel_bakes(wheel, tmp_path):
    bake_after_pip_install(wheel, tmp_path)


def test_a_git_url_bakes(repository, tmp_path):
    bake_after_pip_install(f"git+{repository.as_uri()}", tmp_path)
