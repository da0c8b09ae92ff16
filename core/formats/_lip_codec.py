"""The bytes of Bethesda's .lip files, and of the .fuz files that pack one with its audio."""

import re
import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import TrackError
from ..limits import MAX_SECONDS, MAX_VALUE

FPS = 30
COMPRESSED, BIG_ENDIAN, HAS_MODIFIERS, HAS_TARGET_COUNT = 1, 2, 4, 8
MODIFIERS = 17
SKYRIM_TARGETS = 16
FUZ_MAGIC = b"FUZE"

_HEADER = struct.Struct("<III")  # version, size, flags
_FUZ_HEADER = struct.Struct("<4sII")  # magic, version, length of the .lip
_SIZE_BIAS = 16  # the size in the header is the expanded body's length plus this
_MAX_TARGETS = 64
_MAX_FRAMES = MAX_SECONDS * FPS + 1


@dataclass(frozen=True, eq=False)
class Lip:
    """A .lip file's header and frames."""

    first_frame: int  # negative before the audio starts
    targets: int
    weights: NDArray[np.float32]  # a row for each frame: the targets, then any modifiers
    flags: int = COMPRESSED | HAS_MODIFIERS | HAS_TARGET_COUNT

    @property
    def size(self) -> int:
        return _counts_size(self.flags) + 4 * self.weights.size + _SIZE_BIAS


def _counts_size(flags: int) -> int:
    return 12 if flags & HAS_TARGET_COUNT else 8


def looks_like_lip(data: bytes) -> bool:
    return (
        len(data) >= _HEADER.size and _HEADER.unpack_from(data)[0] == 1 and _HEADER.unpack_from(data)[2] < 16
    )


def encode_lip(lip: Lip) -> bytes:
    counts = struct.pack("<IiI", len(lip.weights), lip.first_frame, lip.targets)
    body = counts[: _counts_size(lip.flags)] + lip.weights.astype("<f4").tobytes()
    if lip.flags & COMPRESSED:
        body = re.sub(b"\0\0{0,65534}", lambda run: b"\0" + len(run[0]).to_bytes(2, "little"), body)
    return _HEADER.pack(1, lip.size, lip.flags) + body


def decode_lip(data: bytes) -> Lip:
    if not looks_like_lip(data):
        raise TrackError("byte 0: not the header of a version 1 .lip")
    _, size, flags = _HEADER.unpack_from(data)
    if flags & BIG_ENDIAN:
        raise TrackError(f"byte 8: flags {flags} mark a big-endian console file, which cannot be read")
    start, length = _counts_size(flags), size - _SIZE_BIAS
    if not start <= length <= start + 4 * _MAX_FRAMES * (_MAX_TARGETS + MODIFIERS):
        raise TrackError(f"byte 4: a size of {size:,} is impossible")
    body = _expanded(data, length) if flags & COMPRESSED else data[_HEADER.size :]
    if len(body) != length:
        raise TrackError(
            f"byte 4: the header declares {length:,} bytes of animation, but {len(body):,} follow"
        )
    frames, first = struct.unpack_from("<Ii", body)
    targets = struct.unpack_from("<I", body, 8)[0] if flags & HAS_TARGET_COUNT else SKYRIM_TARGETS
    width = targets + (MODIFIERS if flags & HAS_MODIFIERS else 0)
    if not 0 < targets <= _MAX_TARGETS or start + 4 * frames * width != length:
        raise TrackError(f"byte 12: {frames:,} frames of {targets:,} targets do not fit {length:,} bytes")
    if max(-first, first + frames) > _MAX_FRAMES:
        raise TrackError(
            f"byte 12: {frames:,} frames from {first:,} are past the limit of {MAX_SECONDS:,} seconds"
        )
    weights = np.frombuffer(body, "<f4", offset=start).reshape(frames, width)
    if not (sound := (np.abs(weights) <= MAX_VALUE).all(axis=1)).all():
        raise TrackError(f"frame {first + int(sound.argmin())}: a weight is not finite, or past the limit")
    return Lip(first, targets, weights, flags)


def _expanded(data: bytes, length: int) -> bytearray:
    """Bytes stand for themselves, except that 0 and a 16-bit count stand for a run of zeros."""
    body, at = bytearray(), _HEADER.size
    while (run := data.find(0, at)) >= 0:
        count = int.from_bytes(data[run + 1 : run + 3], "little")
        if not count or run + 3 > len(data):
            raise TrackError(f"byte {run}: a run of zeros has no length")
        body += data[at:run]
        body += bytes(count)
        if len(body) > length:
            raise TrackError(
                f"byte {run}: the data expands past the {length:,} bytes that the header declares"
            )
        at = run + 3
    body += data[at:]
    return body


def pack_fuz(lip: bytes, audio: bytes) -> bytes:
    return _FUZ_HEADER.pack(FUZ_MAGIC, 1, len(lip)) + lip + audio


def unpack_fuz(data: bytes) -> tuple[bytes, bytes]:
    """The .lip, which may be empty, and the audio."""
    if len(data) < _FUZ_HEADER.size or _FUZ_HEADER.unpack_from(data)[:2] != (FUZ_MAGIC, 1):
        raise TrackError("byte 0: not the header of a version 1 .fuz")
    end = _FUZ_HEADER.size + _FUZ_HEADER.unpack_from(data)[2]
    if end > len(data):
        raise TrackError(f"byte 8: the lip data should end at byte {end:,}, but the file has {len(data):,}")
    return data[_FUZ_HEADER.size : end], data[end:]
