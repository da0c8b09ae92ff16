"""Whole arrays of numbers as text. Every text writer spends its time here."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .curve import Floats

# "trim": at most `decimals` places and at least one, never an exponent. "fixed": exactly `decimals` places.
# "repr": what Python's repr and json write, whatever `decimals` is.
Style = Literal["trim", "fixed", "repr"]
Bytes = NDArray[np.uint8]

# Rows are laid out at a fixed width, padded with 0 bytes, which one pass then deletes.
_GROUP_END = 1
_CHUNK = 10_000
_FULL, _NO_TRAILING, _NO_LEADING = 0, _CHUNK, 2 * _CHUNK
_ROWS_PER_BLOCK = 16_384  # keeps the padded table in the processor's cache


def format_rows(
    template: str,
    columns: Sequence[Floats],
    counts: Sequence[int],
    decimals: int | Sequence[int] = 6,
    style: Style = "trim",
) -> list[bytes]:
    """Fill `template`, which has one `%s` per column, for every row; return one text per group of rows.

    `counts` gives the rows in each group. Pass all curves in one call, concatenated, with their lengths as
    `counts`: the cost per call outweighs the cost per key on short takes. `decimals` is 1 to 8, for all
    columns or for each. Infinite numbers come out as `Infinity`.
    """
    places = [decimals] * len(columns) if isinstance(decimals, int) else decimals
    literals = [np.frombuffer(part.encode(), np.uint8) for part in template.split("%s")]
    row_count = len(columns[0])
    group_ends = np.zeros((row_count, 1), np.uint8)
    group_ends[np.cumsum([count for count in counts if count], dtype=np.intp) - 1] = _GROUP_END
    blocks = []
    for start in range(0, row_count, _ROWS_PER_BLOCK):
        rows = slice(start, start + _ROWS_PER_BLOCK)
        fields = [literals[0]]
        for column, count, literal in zip(columns, places, literals[1:], strict=True):
            fields += [*_fields(column[rows], count, style), literal]
        blocks.append(_side_by_side([*fields, group_ends[rows]]).tobytes().translate(None, b"\0"))
    texts = iter(b"".join(blocks).split(bytes([_GROUP_END])))
    return [next(texts) if count else b"" for count in counts]


def _side_by_side(fields: Sequence[Bytes]) -> Bytes:
    """Join literals (one row, repeated) and columns (a row each) into one table."""
    blank_row = np.concatenate([part if part.ndim == 1 else part[0] for part in fields])
    table = np.empty((len(fields[-1]), len(blank_row)), np.uint8)
    table[:] = blank_row
    offset = 0
    for part in fields:
        width = part.shape[-1]
        if part.ndim == 2:
            # Copied as one item per row, which is several times faster than byte by byte.
            table[:, offset : offset + width].view(f"V{width}")[:] = part.view(f"V{width}")
        offset += width
    return table


@cache
def _digit_table() -> NDArray[np.uint32]:
    """The four digits of 0 to 9999: in full, without trailing zeros, and without leading zeros."""
    digits = (np.arange(_CHUNK)[:, None] // np.array([1000, 100, 10, 1]) % 10).astype(np.uint8)
    after_first = np.maximum.accumulate(digits, axis=1) > 0
    before_last = np.maximum.accumulate(digits[:, ::-1], axis=1)[:, ::-1] > 0
    text = digits + np.uint8(ord("0"))
    return np.concatenate((text, text * before_last, text * after_first)).view(np.uint32).ravel()


def _digits(index: NDArray[np.int64]) -> Bytes:
    return _digit_table().take(index).view(np.uint8).reshape(-1, 4)


def _fields(numbers: Floats, decimals: int, style: Style) -> list[Bytes]:
    """The padded characters of each number, in a few pieces."""
    decimals = 8 if style == "repr" else decimals
    size = np.abs(numbers)
    scaled = np.rint(size * 10.0**decimals)
    odd = ~(scaled < 1e15)
    if style == "repr":
        odd |= (scaled / 1e8 != size) | ((size < 1e-4) & (size > 0))
    if has_odd := bool(odd.any()):
        scaled[odd] = 0
    units = scaled.astype(np.int64)
    whole = units // 10**decimals
    negative = np.signbit(numbers) if style == "repr" else (numbers < 0) & (units > 0)
    fields = [
        *([(negative * np.uint8(ord("-")))[:, None]] if negative.any() else []),
        *_whole_part(whole),
        np.full((len(numbers), 1), ord("."), np.uint8),
        *_fraction(units - whole * 10**decimals, decimals, trim=style != "fixed"),
    ]
    if has_odd:
        for part in fields:
            part[odd] = 0
        spell = repr if style == "repr" else "{:.1f}".format
        spelled = np.array([spell(x).replace("inf", "Infinity") for x in numbers[odd].tolist()], dtype=bytes)
        column = np.zeros(len(numbers), spelled.dtype)
        column[odd] = spelled
        fields.append(column.view(np.uint8).reshape(len(numbers), -1))
    return fields


def _whole_part(whole: NDArray[np.int64]) -> list[Bytes]:
    width = len(str(whole.max()))
    chunks: list[Bytes] = []
    for _ in range(0, width, 4):
        higher = whole // _CHUNK
        chunks.insert(0, _digits(whole - higher * _CHUNK + (higher == 0) * _NO_LEADING))
        whole = higher
    chunks[-1][:, 3] |= ord("0")
    chunks[0] = np.ascontiguousarray(chunks[0][:, -width % 4 :])
    return chunks


def _fraction(fraction: NDArray[np.int64], decimals: int, trim: bool) -> list[Bytes]:
    if decimals == 4 and not trim:
        return [_digits(fraction)]
    fraction = fraction * 10 ** (8 - decimals)
    first = fraction // _CHUNK
    second = fraction - first * _CHUNK
    if not trim:
        return [np.hstack((_digits(first + _FULL), _digits(second + _FULL)))[:, :decimals].copy()]
    chunks = [_digits(first + (second == 0) * _NO_TRAILING)]
    chunks[0][:, 0] |= ord("0")
    return [*chunks, _digits(second + _NO_TRAILING)] if second.any() else chunks
