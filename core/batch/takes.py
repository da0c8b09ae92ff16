"""From files, folders and patterns to takes, each with an output name of its own."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from ..disk import identity
from ..errors import OptionError, located
from ..files import may_be_take, take_name
from .jobs import Settings, Take

_WILDCARD = re.compile(r"[*?[]")


def find_takes(arguments: Sequence[str], earlier_outputs: Collection[str]) -> list[Take]:
    """A file that is named outright always counts, so that it gets an error if it cannot be read."""
    takes: dict[str, Take] = {}
    for argument in arguments:
        path = Path(argument)
        if path.is_dir() or (not path.exists() and _WILDCARD.search(argument)):
            base, files = _search(path)
            if not (files := list(filter(may_be_take, files))):
                raise OptionError(f"{argument}: no takes there")
            # Clips that were written among their takes are not takes themselves the next time.
            files = [file for file in files if identity(file) not in earlier_outputs] or files
        else:
            base, files = path.parent, [path]
        for file in files:
            key = (file.parent.relative_to(base) / take_name(file)).as_posix()
            takes.setdefault(os.path.normpath(file.absolute()), Take(str(file), key))
    return list(takes.values())


def _search(path: Path) -> tuple[Path, list[Path]]:
    """The folder whose tree is mirrored, and the files that a folder or pattern stands for."""
    if path.is_dir():
        return path, list(_files_in(path))
    base = Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parts))
    found = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    matches = (each for each in found if ".." not in each.relative_to(base).parts)
    return base, [file for each in matches for file in (_files_in(each) if each.is_dir() else [each])]


def _files_in(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links to folders are followed, except back up the tree."""
    if (real := folder.resolve()) not in above:
        with located(folder):
            entries = sorted(each for each in folder.iterdir() if not each.name.startswith("."))
        for entry in entries:
            yield from _files_in(entry, (*above, real)) if entry.is_dir() else [entry]


def check_outputs(takes: Iterable[Take], settings: Settings, inputs: Iterable[Path]) -> None:
    """Refuse two takes with one output, and an output that is an input."""
    read = {identity(path): path for path in inputs}
    owners: dict[str, Take] = {}
    for take in takes:
        for output in settings.outputs:
            path = output.path_in(Path(settings.out), take.key)
            if (place := identity(path)) in read:
                raise OptionError(f"{path} would overwrite an input; choose another output folder")
            if (first := owners.setdefault(place, take)) is not take:
                raise OptionError(f"{first.path} and {take.path} would both be written to {path}; rename one")
