"""Bounded reads and all-or-nothing writes."""

import os
import unicodedata
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .errors import TrackError, located
from .limits import MAX_FILE_BYTES, check_count


def identity(path: Path) -> str:
    """Equal for two paths that are one file on any system that the files may be copied to."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def read_bytes(path: Path) -> bytes:
    """Call inside `located(path)`."""
    check_count(path.stat().st_size, MAX_FILE_BYTES, "bytes")
    if not path.is_file():
        raise TrackError("this is not a file")
    return path.read_bytes()


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file in full beside its place, and only then move them all in."""
    # The name is fixed, so the next run takes over whatever a killed one left.
    drafts = {path: path.with_name(f".{zlib.crc32(bytes(path)):08x}.tmp") for path in files}
    try:
        for path, data in files.items():
            with located(f"cannot write {path}"):
                if path.is_dir():
                    raise TrackError("a folder has that name")
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path].write_bytes(data)
        for path in files:
            with located(f"cannot write {path}"):
                drafts[path].replace(path)
                del drafts[path]
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
