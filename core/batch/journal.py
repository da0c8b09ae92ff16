"""What earlier runs wrote into an output folder, and from what."""

import hashlib
import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..disk import identity, write_files
from ..errors import TrackError
from ..files import sounds_beside
from ..version import VERSION
from .jobs import Result, Settings, Take

NAME = ".openfacefx-tracks.jsonl"


class Journal:
    """A line per take, added as it finishes. A lost or damaged line only means that a take is done again."""

    def __init__(self, settings: Settings, command: str) -> None:
        self.folder = Path(settings.out)
        self.path = self.folder / NAME
        self.formats = ",".join(sorted(settings.formats))
        self.records = self._read()
        self._packs_sound = not settings.formats.keys().isdisjoint(("fuz", "blend"))
        self._shared = repr(
            (
                *(VERSION, command, sorted(settings.read_options.items())),
                sorted(f"{output.format.id} {output.options}" for output in settings.outputs),
                list(map(_digest, settings.inputs)),
            )
        )

    def _read(self) -> dict[tuple[str, str], tuple[str, Result]]:
        records = {}
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    version, key, formats, stamp, result = json.loads(line)
                    if version == VERSION:
                        records[key, formats] = stamp, Result(**result)
        return records

    def outputs(self) -> set[str]:
        """The `identity` of each file that earlier runs wrote."""
        return {
            identity(self.folder / name) for _, result in self.records.values() for name in result.outputs
        }

    def stamp(self, take: Take) -> str:
        """Changes with the take, the character, the mapping and the options."""
        files = [Path(take.path), *(sounds_beside(Path(take.path)) if self._packs_sound else ())]
        return hashlib.sha256(f"{self._shared}{list(map(_digest, files))}".encode()).hexdigest()[:32]

    def unchanged(self, take: Take, stamp: str) -> Result | None:
        """The earlier result, if it came of the same inputs and its files are still as written."""
        earlier, result = self.records.get((take.key, self.formats), ("", Result()))
        with suppress(OSError):
            outputs = result.outputs.items()
            if earlier == stamp and all(
                zlib.crc32((self.folder / n).read_bytes()) == crc for n, crc in outputs
            ):
                return result
        return None

    def add(self, take: Take, stamp: str, result: Result) -> None:
        with suppress(OSError), self.path.open("ab") as file:
            file.write(b"\n" + _line((take.key, self.formats), stamp, result))

    def tidy(self) -> None:
        """One line per take, in order, so that equal runs leave equal folders."""
        # Read again, as another run may share the folder.
        if records := self._read():
            with suppress(TrackError):
                write_files({self.path: b"".join(_line(key, *records[key]) for key in sorted(records))})


def _line(key: tuple[str, str], stamp: str, result: Result) -> bytes:
    record: list[Any] = [VERSION, *key, stamp, vars(result)]
    return json.dumps(record).encode() + b"\n"


def _digest(path: str | Path) -> str:
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
