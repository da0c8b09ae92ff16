"""Find the real programs that the tools run, or install them into a cache on Debian."""

import functools
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "openfacefx-tracks", "hosts")
MODULE = "bl_ext.user_default.openfacefx_tracks"
IS_X86_64 = platform.machine().lower() in ("x86_64", "amd64")

# Blender's package omits what its extension manager imports. Tests start Godot from inside the sandbox.
_SANDBOX_PACKAGES = (
    "blender,godot,bubblewrap,python3-numpy,python3-pytest,python3-cattr,python3-requests,"
    "python3-zstandard,libgl1,libegl1,libglx-mesa0,libgl1-mesa-dri"
)
_SYSTEM_FOLDER = re.compile(r"bin|boot|dev|etc|lib.*|proc|run|sbin|sys|usr|var")
_TEST_TOOLS = {
    "xvfb-run": "xvfb",
    "xauth": "xauth",
    "xdotool": "xdotool",
    "import": "imagemagick",
    "node": "nodejs",
    "npm": "npm",
}


class Missing(SystemExit):
    """A program is absent and cannot be installed from here. The message says what to do."""


@dataclass(frozen=True)
class Extension:
    """The built zip, and how to start a Blender that has it enabled: `[*command, "-b", ...]` in `env`."""

    archive: Path
    command: tuple[str, ...]
    env: dict[str, str]

    def in_window(self, script: Path) -> list[str]:
        """The command that runs a script in a real window on a virtual screen. Its arguments follow."""
        screen = ("xvfb-run", "-a", "-s", "-screen 0 1400x1000x24")
        window = ("--enable-event-simulate", "--window-geometry", "0", "0", "1400", "1000")
        return [*screen, *self.command, *window, "--python-exit-code", "1", "--python", str(script), "--"]


def run_quietly(*command: str | Path, env: dict[str, str] | None = None) -> str:
    """Run a step and return what it printed, which is shown only if it fails."""
    result = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}\nThis failed: {shlex.join(map(str, command))}")
    return result.stdout


@functools.cache
def blender() -> Path:
    """Blender 4.5 or later: $BLENDER, or the one on PATH, or the cached one."""
    return _program("blender", (4, 5), "https://www.blender.org/download/")


@functools.cache
def godot() -> Path:
    """Godot 4: $GODOT, or the one on PATH, or the cached one."""
    return _program("godot", (4, 0), "https://godotengine.org/download/")


def bpy45(python: Path) -> Path:
    """A Python 3.11 that has Blender 4.5 as a module, emulated on Arm. `python` lends its pip."""
    prefix = CACHE / "bpy45"
    if not (prefix / ".complete").exists():
        if platform.system() != "Linux":
            raise Missing("Blender 4.5 as a module is set up on Linux only. Set $BLENDER to a Blender 4.5.")
        if not shutil.which("micromamba"):
            raise Missing(
                "Blender 4.5 as a module needs micromamba, for Python 3.11. "
                "Put it on PATH (https://mamba.readthedocs.io/) and run this again."
            )
        _say(f"Installing Blender 4.5 as a module into {prefix}")
        shutil.rmtree(prefix, ignore_errors=True)
        libraries = ("x11", "xrender", "xfixes", "xi", "xxf86vm", "sm", "ice", "xext")
        run_quietly(
            *("micromamba", "create", "-y", "-p", prefix, "--platform", "linux-64", "--no-pyc"),
            *("-c", "conda-forge", "python=3.11", "numpy<2", "sysroot_linux-64=2.34", "libstdcxx"),
            *("libgl", "libxkbcommon", *(f"xorg-lib{name}" for name in libraries)),
        )
        for packages in (("--no-deps", "bpy==4.5.*"), ("pytest", "requests")):
            run_quietly(
                *(python, "-m", "pip", "install", "--target", prefix / "lib/python3.11/site-packages"),
                *("--python-version=3.11", "--platform=manylinux_2_28_x86_64", "--only-binary=:all:"),
                *packages,
            )
        (prefix / ".complete").touch()
    search_path = f"LD_LIBRARY_PATH={prefix / 'lib'}"
    start = ["env", search_path]
    if not IS_X86_64:
        _ensure({"qemu-x86_64-static": "qemu-user-static"})
        sysroot = prefix / "x86_64-conda-linux-gnu/sysroot"
        start = ["qemu-x86_64-static", "-cpu", "max", "-L", str(sysroot), "-E", search_path]
    return _launcher("python-bpy45", [*start, str(prefix / "bin/python3.11")])


def ensure_test_tools() -> None:
    """Make sure of a virtual screen with its tools, for window tests, and of Node.js, for the VRMA check."""
    _ensure(_TEST_TOOLS)


def install_extension(folder: Path) -> Extension:
    """Build the working tree's zip in `folder`, validate it, and install it into a profile there."""
    program, profile = str(blender()), folder.resolve() / "profile"
    archive = folder.resolve() / "openfacefx_tracks.zip"
    profile.mkdir(parents=True, exist_ok=True)
    # Without PYTHONPATH nothing but the installed copy can be imported.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env |= {"BLENDER": program, "BLENDER_USER_RESOURCES": str(profile)}
    manage = (program, "--factory-startup", "--command", "extension")
    run_quietly(*manage, "build", "--source-dir", ROOT, "--output-filepath", archive, env=env)
    run_quietly(*manage, "validate", archive, env=env)
    run_quietly(*manage, "install-file", "--repo", "user_default", "--no-prefs", archive, env=env)
    return Extension(archive, (program, "--factory-startup", "--addons", MODULE), env)


def godot_inside_blender() -> Path:
    """A Godot that Blender can start. The cached Blender does not see this machine's /usr."""
    return _sandboxed("godot") if blender().parent == CACHE / "bin" else godot()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _program(name: str, oldest: tuple[int, int], download: str) -> Path:
    variable, wanted = name.upper(), f"{name.title()} {oldest[0]}.{oldest[1]} or later"
    chosen = os.environ.get(variable)
    found = shutil.which(chosen or name)
    if found and _version(found) >= oldest:
        return Path(found).absolute()
    if chosen:
        raise Missing(f"${variable} is {chosen}, which is not {wanted}. Correct it or unset it.")
    if found:
        _say(f"Passing over {found}, which is not {wanted}.")
    if not (CACHE / "sid/.complete").exists() and not _can_install():
        raise Missing(f"Download {wanted} from {download} and put it on PATH, or name it in ${variable}.")
    return _sandboxed(name)


def _version(program: str) -> tuple[int, ...]:
    output = subprocess.run([program, "--version"], capture_output=True, text=True, errors="replace").stdout
    match = re.search(r"^(?:Blender )?(\d+)\.(\d+)", output, re.MULTILINE)
    return tuple(map(int, match.groups())) if match else ()


def _sandboxed(name: str) -> Path:
    """A launcher for Debian unstable's build, as stable releases carry a Blender that is too old."""
    if _SYSTEM_FOLDER.fullmatch(ROOT.parts[1]):
        raise Missing(
            f"The cached {name} cannot see a checkout in /{ROOT.parts[1]}. "
            f"Move the checkout, or name your own {name} in ${name.upper()}."
        )
    root = CACHE / "sid"
    _ensure({"bwrap": "bubblewrap"})
    if not (root / ".complete").exists():
        _say(f"Installing Blender and Godot from Debian unstable into {root} (1.3 GB, a minute or two)")
        _apt("mmdebstrap", "debian-archive-keyring")
        shutil.rmtree(root, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        # A caching mirror's index can be past its date; signatures are still checked.
        dates = '--aptopt=Acquire::Check-Valid-Until "false"'
        run_quietly("mmdebstrap", "--variant=apt", dates, f"--include={_SANDBOX_PACKAGES}", "sid", root)
        (root / ".complete").touch()
    command = ["bwrap", "--bind", str(root), "/", "--dev", "/dev", "--proc", "/proc"]
    for path in sorted(Path("/").iterdir()):
        if path.is_dir() and not _SYSTEM_FOLDER.fullmatch(path.name):
            command += ["--bind-try", str(path), str(path)]
    return _launcher(name, [*command, "--die-with-parent", "--setenv", "PATH", "/usr/bin:/bin", "--", name])


def _launcher(name: str, command: list[str]) -> Path:
    path = CACHE / "bin" / name
    text = f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'
    if not path.exists() or shlex.split(path.read_text()) != shlex.split(text):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Replaced whole, as a shell may be reading the old one.
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.chmod(0o755)
        draft.replace(path)
    return path


def _can_install() -> bool:
    return platform.system() == "Linux" and Path("/etc/debian_version").exists() and os.geteuid() == 0


def _ensure(packages: dict[str, str]) -> None:
    """Install the Debian package of each program that is not on PATH."""
    absent = [package for program, package in packages.items() if not shutil.which(program)]
    if absent and not _can_install():
        raise Missing(f"Install these with your package manager: {', '.join(absent)}.")
    if absent:
        _say(f"Installing {', '.join(absent)} with apt-get")
        _apt(*absent)


def _apt(*packages: str) -> None:
    run_quietly("apt-get", "update")
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    run_quietly("apt-get", "install", "-y", "--no-install-recommends", *packages, env=env)
