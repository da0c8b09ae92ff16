"""Run lint, types, the core tests and the add-on tests, after setting up what they need."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hosts
from environment import development_python, site_packages

STAGES = ("lint", "core", "addon")


class Checks:
    """Runs every check, so that one failure does not hide the next."""

    def __init__(self, python: Path, pytest_arguments: list[str]) -> None:
        self.python = python
        self.pytest_arguments = pytest_arguments
        self.results: list[str] = []
        self.failed = False

    def run(self, title: str, *command: str | Path, env: dict[str, str] | None = None) -> None:
        print(f"\n== {title}", flush=True)
        failed = subprocess.run(command, cwd=hosts.ROOT, env=env).returncode != 0
        self.results.append(f"{'FAILED' if failed else 'passed'}   {title}")
        self.failed |= failed

    @contextmanager
    def optional(self, title: str) -> Iterator[None]:
        """A missing program skips what needs it, except in CI."""
        try:
            yield
        except hosts.Missing as missing:
            in_ci = bool(os.environ.get("CI"))
            self.results.append(f"{'FAILED' if in_ci else 'skipped'}  {title}: {missing}")
            self.failed |= in_ci

    def lint(self) -> None:
        self.run("ruff check", self.python, "-m", "ruff", "check")
        self.run("ruff format", self.python, "-m", "ruff", "format", "--check")
        self.run("types", self.python, "tools/typecheck.py")

    def core(self) -> None:
        env = os.environ | {"BLENDER": str(hosts.blender())}
        with self.optional("tests in Godot"):
            env["GODOT"] = str(hosts.godot())
        with self.optional("tests in a window or in Node.js"):
            hosts.ensure_test_tools()
        self.run("core and system tests", self.python, "-m", "pytest", *self.pytest_arguments, env=env)

    def addon(self, *, in_program: bool, in_module: bool) -> None:
        script = ("tests/addon/run.py", "--", *self.pytest_arguments)
        with tempfile.TemporaryDirectory() as folder:
            extension = hosts.install_extension(Path(folder))
            env = extension.env | {"DEV_SITE_PACKAGES": str(site_packages())}
            with self.optional("add-on tests in Godot"):
                env["GODOT"] = str(hosts.godot_inside_blender())
            if in_program:
                start = (*extension.command, "--background", "--python-exit-code", "1", "--python")
                self.run("add-on tests", *start, *script, env=env)
            if in_module:
                title = "add-on tests on Blender 4.5"
                with self.optional(title):
                    self.run(title, hosts.bpy45(self.python), *script, env=env)


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Arguments after -- go to pytest.")
    parser.add_argument("stage", nargs="?", choices=STAGES, help="run only this, with the tools as they are")
    parser.add_argument(
        "--bpy45",
        action=argparse.BooleanOptionalAction,
        default=hosts.IS_X86_64,
        help="also run the add-on tests on Blender 4.5 as a module (default: on x86-64; Arm emulates it)",
    )
    parser.add_argument("--only-bpy45", action="store_true", help="run the add-on tests on 4.5 alone")
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parser.parse_args(arguments[:split])
    checks = Checks(development_python(upgrade=options.stage is None), arguments[split + 1 :])
    if options.stage in (None, "lint"):
        checks.lint()
    if options.stage in (None, "core"):
        checks.core()
    if options.stage in (None, "addon"):
        checks.addon(in_program=not options.only_bpy45, in_module=options.bpy45 or options.only_bpy45)
    print("", *checks.results, sep="\n")
    return int(checks.failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
