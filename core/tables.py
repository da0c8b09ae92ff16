"""Delimited text, as programs write it and as spreadsheets save it again."""

import csv
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from .curve import Floats, Indices
from .errors import TrackError, listed, shown
from .jsondata import as_number
from .limits import MAX_CHANNELS, MAX_SAMPLES, MAX_VALUE, check_count

Row = tuple[int, list[str]]  # a line number and its cells
HeaderTest = Callable[[Sequence[str]], bool]  # is given a row's cells, trimmed and in lower case

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_HEAD_BYTES, _HEAD_LINES = 100_000, 50  # how far down a header is looked for
_CELLS_PER_BLOCK = 100_000


def lines_of(text: str) -> Iterator[str]:
    """Lines with their endings. Unlike `splitlines`, it is lazy and leaves form feeds and the like alone."""
    return map(re.Match.group, _LINE.finditer(text))


def first_lines(data: bytes) -> list[str]:
    """The top of a file, for recognising its format."""
    return list(islice(lines_of(data[:_HEAD_BYTES].decode("utf-8-sig", "replace")), _HEAD_LINES))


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


def open_table(data: bytes, is_header: HeaderTest, wanted: str) -> tuple[Header, Iterator[Row]]:
    """The header and the rows under it that are not blank. `wanted` describes the header in an error."""
    text = data.decode("utf-8-sig")
    header = find_header(data, is_header)
    if header is None:
        raise TrackError(f"no header row with {wanted} in the first {_HEAD_LINES} lines")
    check_count(sum(map(bool, header.titles)), MAX_CHANNELS, "columns")
    return header, _rows(text, header)


def _rows(text: str, header: Header) -> Iterator[Row]:
    lines = islice(lines_of(text), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    width = max(index for index, title in enumerate(header.titles) if title) + 1
    try:
        for cells in reader:
            line = header.line + reader.line_num
            if len(cells) > width and "".join(cells[width:]).strip():
                raise TrackError(
                    f"line {line} has more cells than the header's {width}; "
                    f"a name or number that holds {shown(header.delimiter)} needs quotes"
                )
            if cells and (cells[0].strip() or "".join(cells).strip()):
                yield line, cells
    except csv.Error as error:
        raise TrackError(f"line {header.line + reader.line_num}: not valid CSV ({error})") from None


def read_columns(
    header: Header, rows: Iterator[Row], label: int, numeric: Sequence[int]
) -> tuple[Indices, list[str], Floats]:
    """For every row: its line number, the text in column `label`, and the numbers in the `numeric` columns."""
    needed = max(label, *numeric) + 1
    titles = [header.titles[column] for column in numeric]
    lines: list[Indices] = []
    labels: list[str] = []
    blocks: list[Floats] = []
    marks: dict[str, str] = {}
    while block := list(islice(rows, _CELLS_PER_BLOCK // needed + 1)):
        for line, cells in block:
            if len(cells) < needed:
                raise TrackError(
                    f"line {line} ends after {len(cells)} of {needed} cells; is the file cut off?"
                )
        lines.append(np.array([line for line, _ in block]))
        labels += [cells[label] for _, cells in block]
        check_count(len(labels) * len(numeric), MAX_SAMPLES, "numbers")
        texts = list(chain.from_iterable(map(cells.__getitem__, numeric) for _, cells in block))
        blocks.append(_numbers(texts, lines[-1], titles, marks))
    if not blocks:
        raise TrackError(f"there are no rows of data under the header on line {header.line}")
    return np.concatenate(lines), labels, np.concatenate(blocks).reshape(len(labels), -1)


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
    if "," in marks:
        texts = [text.replace(",", ".") for text in texts]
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
