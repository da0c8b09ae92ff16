"""From files, folders and patterns to takes, each with an output name of its own."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from ..disk import identity
from ..errors import OptionError
from ..files import may_be_take, take_name
from .jobs import Settings, Take

_WILDCARD = re.compile(r"[*?[]")


def find_takes(arguments: Sequence[str], out: Path, not_takes: Collection[Path]) -> list[Take]:
    """A file that is named outright always counts, so that it gets an error if it cannot be read."""
    takes: dict[str, Take] = {}
    skipped = set(map(os.path.realpath, not_takes))
    for argument in arguments:
        path = Path(argument)
        if path.is_dir() or (not path.exists() and _WILDCARD.search(argument)):
            base, files = _search(path, out)
            found = [
                (file, file.parent.relative_to(base))
                for file in files
                if os.path.realpath(file) not in skipped and may_be_take(file)
            ]
            if not found:
                raise OptionError(f"{argument}: no takes there")
        else:
            found = [(path, Path())]
        for file, folder in found:
            takes.setdefault(
                os.path.normpath(file.absolute()), Take(str(file), (folder / take_name(file)).as_posix())
            )
    return list(takes.values())


def _search(path: Path, out: Path) -> tuple[Path, list[Path]]:
    """The folder whose tree is mirrored, and the files that a folder or pattern stands for."""
    if path.is_dir():
        return path, list(_files_in(path, out))
    base = Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parts))
    found = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    matches = (each for each in found if ".." not in each.relative_to(base).parts)
    if out.resolve() != base.resolve() and out.resolve().is_relative_to(base.resolve()):
        matches = (each for each in matches if not each.resolve().is_relative_to(out.resolve()))
    return base, [file for each in matches for file in (_files_in(each, out) if each.is_dir() else [each])]


def _files_in(folder: Path, out: Path) -> Iterator[Path]:
    own = out.resolve()
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and Path(parent, n).resolve() != own)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def check_outputs(takes: Iterable[Take], settings: Settings, inputs: Iterable[Path]) -> None:
    """Refuse two takes with one output, and an output that is an input."""
    read = {identity(path): path for path in inputs}
    owners: dict[str, Take] = {}
    for take in takes:
        for output in settings.outputs:
            path = output.path_in(Path(settings.out), take.key)
            if identity(path) in read:
                raise OptionError(f"{path} would overwrite an input; choose another output folder")
            if (first := owners.setdefault(identity(path), take)) is not take:
                raise OptionError(f"{first.path} and {take.path} would both be written to {path}; rename one")
