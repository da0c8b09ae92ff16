"""The `bake` and `convert` commands."""

import argparse
import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..batch import convert
from ..batch.jobs import Renderer, Result, Settings, Take, process
from ..batch.run import Batch, Extras
from ..errors import OptionError, TrackError, listed
from .arguments import share_out
from .progress import Progress


@dataclass(frozen=True)
class Host:
    """The Blender that the command runs in."""

    program: str
    open_file: str | None
    renderer: Callable[[Settings], Renderer]


def run_batch(given: argparse.Namespace, host: Host | None) -> int:
    batch = _plan(given, host)
    progress = Progress(len(batch.todo))
    try:
        for take, result in _results(batch, given, host) if batch.todo else ():
            batch.record(take, result)
            progress.show(take, result)
    except TrackError as error:
        batch.give_up(error)
        raise
    finally:
        progress.close()
    batch.finish()
    print(batch.summary)
    return int(batch.failed > 0)


def _plan(given: argparse.Namespace, host: Host | None) -> Batch:
    if given.jobs < 1:
        raise OptionError(f"--jobs must be 1 or more, not {given.jobs}")
    baking = given.command == "bake"
    character = (given.character or (host.open_file if host else None)) if baking else None
    settings = Settings(given.out, *share_out(given), given.mapping, character)
    if not baking and (needy := [each.format.id for each in settings.outputs if not each.format.write]):
        raise OptionError(f"{listed(needy)} needs a character in Blender; use bake")
    settings.choices  # noqa: B018  (a bad mapping file stops the run before it starts)
    extras = Extras(given.modified_only, given.library, given.report and Path(given.report))
    return Batch(given.command, given.takes, settings, extras)


def _results(batch: Batch, given: argparse.Namespace, host: Host | None) -> Iterator[tuple[Take, Result]]:
    settings, baking = batch.settings, given.command == "bake"
    local = (host and host.renderer) if baking else convert.renderer
    if local and min(given.jobs, len(batch.todo)) == 1:
        renderer = local(settings)
        yield from ((take, process(take, renderer, settings)) for take in batch.todo)
        return
    from ..batch.workers import Pool, bake_worker, convert_worker  # a tenth of the start-up time

    command = bake_worker(host.program if host else _blender()) if baking else convert_worker()
    pool = Pool(command, settings, batch.todo, given.jobs)
    try:
        while pool.busy:
            if finished := pool.next_result(timeout=0.05):
                yield finished
    finally:
        pool.cancel()


def _blender() -> str:
    named = os.environ.get("BLENDER")
    if found := shutil.which(named or "blender"):
        return found
    cause = f"$BLENDER is {named}, which is not a program" if named else "there is no blender on PATH"
    raise TrackError(f"bake needs Blender 4.5 or later, and {cause}. Set $BLENDER to Blender's program file")
