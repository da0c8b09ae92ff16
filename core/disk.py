"""Bounded reads and all-or-nothing writes."""

import os
import unicodedata
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .errors import TrackError, located
from .limits import MAX_FILE_BYTES, check_count

Content = bytes | list[bytes]  # a large file can stay in pieces, which saves a copy


def pieces_of(content: Content) -> list[bytes]:
    return [content] if isinstance(content, bytes) else content


def identity(path: Path) -> str:
    """Equal for two paths that are one file on any system that the files may be copied to."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def read_bytes(path: Path) -> bytes:
    """Call inside `located(path)`."""
    check_count(path.stat().st_size, MAX_FILE_BYTES, "bytes")
    if not path.is_file():
        raise TrackError("this is not a file")
    return path.read_bytes()


def write_files(files: Mapping[Path, Content]) -> None:
    """Write every file in full beside its place, and only then move them all in."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            with located(f"cannot write {path}"):
                place = path.resolve() if path.is_symlink() else path
                if place.exists() and not place.is_file():
                    raise TrackError("that is a folder or a device, not a file")
                place.parent.mkdir(parents=True, exist_ok=True)
                # The name is fixed, so the next run takes over whatever a killed one left.
                drafts[place] = place.with_name(f".{zlib.crc32(os.fsencode(place.name)):08x}.tmp")
                with drafts[place].open("wb") as file:
                    file.writelines(pieces_of(data))
        for place in list(drafts):
            with located(f"cannot write {place}"):
                drafts[place].replace(place)
                del drafts[place]
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
