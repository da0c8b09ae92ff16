"""A batch from start to finish, whoever does the work."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..disk import identity, write_files
from ..errors import OptionError, TrackError, counted
from ..files import read
from ..output import check_library, library_files
from .jobs import Result, Settings, Take
from .journal import Journal
from .takes import check_outputs, find_takes

_REPORT_VERSION = 1


@dataclass(frozen=True)
class Extras:
    """What a batch does besides writing each take."""

    modified_only: bool = False
    library: str = ""
    report: Path | None = None


class Batch:
    """Making one checks everything and writes nothing. Then `record` each take in `todo`, and `finish`."""

    def __init__(self, command: str, arguments: Sequence[str], settings: Settings, extras: Extras) -> None:
        self.settings, self.extras = settings, extras
        self._journal = Journal(settings, command)
        self.takes = find_takes(arguments, self._journal.outputs())
        self._check()
        self._stamps = {take: self._journal.stamp(take) for take in self.takes}
        self.results: dict[Take, Result] = {}
        for take in self.takes if extras.modified_only else ():
            if earlier := self._journal.unchanged(take, self._stamps[take]):
                self.results[take] = earlier
        self._unchanged = set(self.results)
        self.todo = [take for take in self.takes if take not in self._unchanged]

    def _check(self) -> None:
        settings, library, report = self.settings, self.extras.library, self.extras.report
        inputs = [*settings.inputs, *(Path(take.path) for take in self.takes)]
        check_outputs(self.takes, settings, inputs)
        if library:
            check_library(library, (take.key for take in self.takes), settings.outputs)
        if report:
            clips = (
                each.path_in(Path(settings.out), take.key) for take in self.takes for each in settings.outputs
            )
            if identity(report) in map(identity, (*inputs, *clips)) or _is_take(report):
                raise OptionError(f"the report would overwrite {report}, which is not a report")
            if report.suffix.lower() != ".json" or report.is_dir():
                raise OptionError(f"the report needs the name of a .json file, not {report}")

    def give_up(self, error: TrackError) -> None:
        """No take can be done, as with a character that does not open. An earlier report must not stand."""
        self.results |= {take: Result(error=str(error)) for take in self.todo if take not in self.results}
        write_files(self._report())

    def record(self, take: Take, result: Result) -> None:
        self.results[take] = result
        if not result.error:
            self._journal.add(take, self._stamps[take], result)

    @property
    def failed(self) -> int:
        return sum(bool(result.error) for result in self.results.values())

    @property
    def summary(self) -> str:
        written = len(self.results) - len(self._unchanged) - self.failed
        counts = {
            "unchanged": len(self._unchanged),
            "failed": self.failed,
            "not done": len(self.takes) - len(self.results),
        }
        rest = "".join(f", {count} {state}" for state, count in counts.items() if count)
        return f"{counted(written, 'take')} written to {self.settings.out}{rest}"

    def finish(self) -> None:
        self._journal.tidy()
        files = {}
        done = [(take, self.results[take]) for take in self.takes if take in self.results]
        lines = {take.key: result.entries for take, result in done if not result.error}
        if self.extras.library and lines and len(done) == len(self.takes):
            files = library_files(Path(self.settings.out), self.extras.library, lines, self.settings.outputs)
        write_files(files | self._report())

    def _report(self) -> dict[Path, bytes]:
        if not self.extras.report:
            return {}
        rows = [self._report_row(take, self.results[take]) for take in self.takes if take in self.results]
        report = {"format": "openfacefx.report", "version": _REPORT_VERSION, "takes": rows}
        return {self.extras.report: json.dumps(report, indent=2).encode() + b"\n"}

    def _report_row(self, take: Take, result: Result) -> dict[str, object]:
        return {
            "take": take.path,
            "status": "failed" if result.error else "unchanged" if take in self._unchanged else "written",
            "outputs": [str(Path(self.settings.out, name)) for name in result.outputs],
            "unmatched": result.unmatched,
            "notes": result.notes,
            "error": result.error,
        }


def _is_take(path: Path) -> bool:
    try:
        read(path)
    except TrackError:
        return False
    return True
