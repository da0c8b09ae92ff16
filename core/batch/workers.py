"""Takes done in other processes: Blenders for `bake`, Pythons for `convert`."""

import json
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ..errors import TrackError
from .jobs import Renderer, Result, Settings, Take, process

# Blender prints too, so a worker marks its replies.
_REPLY = "openfacefx-reply "
# Loads this very copy of the package, whatever it is installed as and whatever the worker's Python has.
_START = """
import importlib, importlib.util, sys
spec = importlib.util.spec_from_file_location("openfacefx_tracks", {root!r})
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
renderer = importlib.import_module("openfacefx_tracks.{module}").renderer
importlib.import_module("openfacefx_tracks.core.batch.workers").serve(renderer)
"""
_CHECK_VERSION = """
import bpy, sys
if bpy.app.version < (4, 5):
    sys.exit("bake needs Blender 4.5 or later; name one in $BLENDER")
"""


def _start_script(module: str) -> str:
    return _START.format(root=str(Path(__file__).resolve().parents[2] / "__init__.py"), module=module)


def convert_worker() -> list[str]:
    return [sys.executable, "-c", _start_script("core.batch.convert")]


def bake_worker(blender: str) -> list[str]:
    start = ("--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1")
    return [blender, *start, "--python-expr", _CHECK_VERSION + _start_script("openfacefx_addon.bake")]


def serve(make_renderer: Callable[[Settings], Renderer]) -> None:
    """A worker's life: the settings, then a take per line, until the parent is done or gone."""

    def reply(result: Result) -> None:
        print(f"\n{_REPLY}{json.dumps(vars(result))}", flush=True)

    settings = Settings(**json.loads(sys.stdin.readline()))
    try:
        renderer = make_renderer(settings)
    except TrackError as error:
        reply(Result(error=str(error)))
        return
    reply(Result())
    for line in sys.stdin:
        reply(process(Take(**json.loads(line)), renderer, settings))


class Pool:
    """Threads only wait on the workers, so this is safe to use beside Blender's interface."""

    def __init__(self, command: Sequence[str], settings: Settings, takes: Sequence[Take], size: int) -> None:
        self._command, self._settings = command, settings
        self._waiting = deque(takes)
        self._finished: queue.SimpleQueue[tuple[Take, Result] | TrackError] = queue.SimpleQueue()
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in takes[:size]]
        for thread in self._threads:
            thread.start()

    def next_result(self, timeout: float) -> tuple[Take, Result] | None:
        """Raises TrackError if a worker cannot start."""
        try:
            item = self._finished.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, TrackError):
            raise item
        return item

    def cancel(self) -> None:
        """The takes in hand are finished, so no draft is left behind."""
        self._waiting.clear()

    @property
    def busy(self) -> bool:
        return any(thread.is_alive() for thread in self._threads) or not self._finished.empty()

    def _work(self) -> None:
        try:
            while self._waiting:  # again after a crash, which fails only the take in hand
                self._run_worker()
        except TrackError as error:
            self.cancel()
            self._finished.put(error)

    def _run_worker(self) -> None:
        pipe = subprocess.PIPE
        try:
            worker = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
        except OSError as error:
            raise TrackError(f"cannot start {self._command[0]}: {error.strerror}") from None
        with suppress(BrokenPipeError), worker:
            if problem := _ask(worker, asdict(self._settings), self._command[0])[0].error:
                raise TrackError(problem)
            with suppress(IndexError):
                alive = True
                while alive:
                    take = self._waiting.popleft()
                    result, alive = _ask(worker, vars(take), take.path)
                    self._finished.put((take, result))


def _ask(worker: "subprocess.Popen[bytes]", request: object, subject: str) -> tuple[Result, bool]:
    """The worker's reply, and whether it is still there."""
    assert worker.stdin and worker.stdout
    with suppress(OSError):
        worker.stdin.write(json.dumps(request).encode() + b"\n")
        worker.stdin.flush()
    printed: deque[str] = deque(maxlen=30)
    for data in worker.stdout:
        line = data.decode(errors="replace")
        if line.startswith(_REPLY):
            return Result(**json.loads(line.removeprefix(_REPLY))), True
        printed.append(line)
    cause = f"the worker stopped with status {worker.wait()}\n{''.join(printed).strip()}"
    return Result(error=f"{subject}: {cause.strip()}"), False
