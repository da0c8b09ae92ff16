"""A progress bar on standard error, with errors and notes above it."""

import sys
from collections import Counter

from ..batch.jobs import Result, Take
from ..errors import counted

_WIDTH = 30
_MOST_NOTES = 20


class Progress:
    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self._redraws = sys.stderr.isatty()
        self._notes: Counter[str] = Counter()
        self._first_take: dict[str, str] = {}

    def show(self, take: Take, result: Result) -> None:
        self.done += 1
        self._notes.update(result.notes)
        for note in result.notes:
            self._first_take.setdefault(note, take.path)
        if result.error:
            self._erase()
            print(f"error: {result.error}", file=sys.stderr)
        # A log gets a bar for each tenth of the work.
        if self.total > 1 and (
            self._redraws or self.done * 10 // self.total > (self.done - 1) * 10 // self.total
        ):
            bar = "#" * (_WIDTH * self.done // self.total)
            end = "\r" if self._redraws else "\n"
            print(f"[{bar:.<{_WIDTH}}] {self.done}/{self.total}", end=end, file=sys.stderr, flush=True)

    def _erase(self) -> None:
        if self._redraws:
            print(" " * (_WIDTH + 20), end="\r", file=sys.stderr, flush=True)

    def close(self) -> None:
        """Say each note once, however many takes it is about."""
        self._erase()
        for note, count in self._notes.most_common(_MOST_NOTES):
            others = f" and {counted(count - 1, 'other')}" if count > 1 else ""
            print(f"{self._first_take[note]}{others}: {note}")
        if (more := len(self._notes) - _MOST_NOTES) > 0:
            print(f"{counted(more, 'more note')}; --report lists them all")
