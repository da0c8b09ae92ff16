"""Delimited text, as programs write it and as spreadsheets save it again."""

import csv
import io
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from .curve import Floats, Indices
from .errors import TrackError, listed, shown
from .jsondata import as_number
from .limits import MAX_CHANNELS, MAX_SAMPLES, MAX_VALUE, check_count

Row = tuple[int, list[str]]  # a line number and its cells
HeaderTest = Callable[[Sequence[str]], bool]  # is given a row's cells, trimmed and in lower case

_NUMBER = re.compile(r"\W*+\d[-+.,\deE\s]*+")
_HEAD_BYTES, _HEAD_LINES = 100_000, 50  # how far down a header is looked for
_CELLS_PER_BLOCK = 100_000


def lines_of(data: bytes, errors: str = "strict") -> Iterator[str]:
    """Lines with their endings. Unlike `splitlines`, it is lazy and leaves form feeds and the like alone."""
    data.decode("utf-8", errors)  # the stream would place a bad byte in its buffer, not in the file
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors, newline="")


def first_lines(data: bytes) -> list[str]:
    """The top of a file, for recognising its format."""
    return list(islice(lines_of(data[:_HEAD_BYTES], "replace"), _HEAD_LINES))


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    titles: list[str]

    @property
    def keys(self) -> list[str]:
        return [title.lower() for title in self.titles]

    def column(self, key: str) -> int:
        if self.keys.count(key) > 1:
            raise TrackError(f"line {self.line}: the column {shown(key)} is there twice")
        return self.keys.index(key)

    def unread(self, columns: Container[int]) -> list[str]:
        """A note on the titled columns other than these, if there are any."""
        others = [title for index, title in enumerate(self.titles) if title and index not in columns]
        return [f"Passed over these columns: {listed(others)}"] if others else []


def find_header(data: bytes, is_header: HeaderTest) -> Header | None:
    """The first row that passes the test, under any title rows, with the delimiter that makes it pass."""
    for number, line in enumerate(first_lines(data), 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line.replace("\0", "")], delimiter=delimiter, skipinitialspace=True), [])
            header = Header(number, delimiter, [cell.strip() for cell in cells])
            if is_header(header.keys):
                return header
    return None


def required_header(data: bytes, is_header: HeaderTest, wanted: str) -> Header:
    """`wanted` describes the header in an error."""
    header = find_header(data, is_header)
    if header is None:
        lines_of(data)  # text in another encoding is the likelier cause
        raise TrackError(f"no header row with {wanted} in the first {_HEAD_LINES} lines")
    check_count(sum(map(bool, header.titles)), MAX_CHANNELS, "columns")
    return header


def wordy_columns(data: bytes, header: Header) -> set[int]:
    """The columns with no number in the first row, such as someone's remarks."""
    _, cells = next(_rows(islice(lines_of(data), header.line, None), header, header.line), (0, []))
    return set(range(len(header.titles))) - {at for at, cell in enumerate(cells) if _NUMBER.fullmatch(cell)}


class Columns(NamedTuple):
    """For each row: its line number, its label, and its numbers."""

    lines: Indices
    labels: list[str]
    numbers: Floats


def read_columns(
    data: bytes, header: Header, label: int, numeric: Sequence[int], tally: int | None = None
) -> Columns:
    """The rows under the header, but for blank ones and those with 0 in the column `tally`."""
    blocks, count = [], 0
    for block in _blocks(data, header, label, numeric, tally):
        blocks.append(block)
        check_count(count := count + block.numbers.size, MAX_SAMPLES, "numbers")
    if not blocks:
        raise TrackError(f"there are no rows of data under the header on line {header.line}")
    lines, labels, numbers = zip(*blocks, strict=True)
    return Columns(np.concatenate(lines), list(chain.from_iterable(labels)), np.concatenate(numbers))


def _blocks(
    data: bytes, header: Header, label: int, numeric: Sequence[int], tally: int | None
) -> Iterator[Columns]:
    """Rows go through numpy's fast parser until one needs care, and from there cell by cell."""
    lines, done = islice(lines_of(data), header.line, None), header.line
    needed = max(label, *numeric) + 1
    size = _CELLS_PER_BLOCK // needed + 1
    marks: dict[str, str] = {}
    while (top := list(islice(lines, size))) and (plain := _plain(top, header, numeric, tally)) is not None:
        labels = [line.split(",", label + 1)[label].rstrip("\r\n") for line in top]
        yield Columns(np.arange(len(top)) + done + 1, labels, plain)
        if "." not in marks and (plain % 1).any():
            marks["."] = f"a point (lines {done + 1} to {done + len(top)})"
        done += len(top)
    rows = _rows(chain(top, lines), header, done)
    if tally is not None:
        rows = (row for row in rows if row[1][tally : tally + 1] != ["0"])
    titles = [header.titles[column] for column in numeric]
    while block := list(islice(rows, size)):
        for line, cells in block:
            if len(cells) < needed:
                raise TrackError(
                    f"line {line} ends after {len(cells)} of {needed} cells; is the file cut off?"
                )
        at = np.array([line for line, _ in block])
        texts = list(chain.from_iterable(map(cells.__getitem__, numeric) for _, cells in block))
        numbers = _numbers(texts, at, titles, marks).reshape(len(block), -1)
        yield Columns(at, [cells[label] for _, cells in block], numbers)


def _plain(lines: list[str], header: Header, numeric: Sequence[int], tally: int | None) -> Floats | None:
    """The numbers in these lines, if all are sound, with a cell for each title and no quotes."""
    commas = len(header.titles) - 1
    if header.delimiter != "," or any(line.count(",") != commas or '"' in line for line in lines):
        return None
    used = [*numeric] if tally is None else [*numeric, tally]
    try:
        table = np.loadtxt(lines, np.float64, comments=None, delimiter=",", usecols=used, ndmin=2)
    except ValueError:
        return None
    sound = (np.abs(table) <= MAX_VALUE).all() and table[:, len(numeric) :].all()
    return table[:, : len(numeric)] if sound else None


def _rows(lines: Iterator[str], header: Header, lines_above: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    width = max(index for index, title in enumerate(header.titles) if title) + 1
    try:
        for cells in reader:
            line = lines_above + reader.line_num
            if len(cells) > len(header.titles) and "".join(cells[width:]).strip():
                raise TrackError(
                    f"line {line} has more cells than the header's {width}; "
                    f"a name or number that holds {shown(header.delimiter)} needs quotes"
                )
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
    except csv.Error as error:
        raise TrackError(f"line {lines_above + reader.line_num}: not valid CSV ({error})") from None


def _numbers(texts: list[str], lines: Indices, titles: Sequence[str], marks: dict[str, str]) -> Floats:
    """`marks` collects where the file first used each decimal mark."""

    def place(index: int) -> str:
        return f"line {lines[index // len(titles)]}, column {shown(titles[index % len(titles)])}"

    everything = "".join(texts)
    for mark in ".,":
        if mark not in marks and mark in everything:
            index = next(index for index, text in enumerate(texts) if mark in text)
            marks[mark] = f"{shown(texts[index])} ({place(index)})"
    if len(marks) > 1:
        raise TrackError(
            f"the decimal mark is unclear, with both {marks['.']} and {marks[',']}; "
            "save the numbers with one mark and no thousands separator"
        )
    if "," in marks or not everything.isascii():  # Nordic spreadsheets write a true minus sign
        texts = [text.replace(",", ".").replace("\N{MINUS SIGN}", "-") for text in texts]
    try:
        numbers = np.fromiter(map(float, texts), np.float64, len(texts))
        if (np.abs(numbers) <= MAX_VALUE).all():
            return numbers
    except ValueError:
        pass
    return np.array([as_number(text, place(index), MAX_VALUE) for index, text in enumerate(texts)])


def grouped(names: Sequence[str]) -> dict[str, Indices]:
    """The rows of each channel, in the order in which the channels first appear."""
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    check_count(len(codes), MAX_CHANNELS, "channels")
    column = np.fromiter(map(codes.__getitem__, names), np.int16, len(names))
    rows = np.split(np.argsort(column, kind="stable"), np.cumsum(np.bincount(column)))
    return dict(zip(codes, rows[:-1], strict=True))
