"""Write docs/reference.md from the format table and the limits. Needs numpy."""

import importlib
import importlib.util
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "reference.md"
_INTRODUCTION = """\
# Reference

<!-- Written by tools/reference.py. -->

An option has one name everywhere: `sample_rate=30` for `core.write` and `bpy.ops.openfacefx.export`,
`--sample-rate 30` on the command line, and Sample Rate in the panel. A switch is turned off with `--no-`,
as in `--no-events`. A map is typed as `a=b,c=d`, as JSON, or as the path of a JSON file.
"""


def _core(name: str) -> Any:
    if "openfacefx_tracks" not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location("openfacefx_tracks", ROOT / "__init__.py")
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return importlib.import_module(f"openfacefx_tracks.core.{name}")


def _table(heading: str, titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (
        " | ".join(cell.replace("|", "\\|") for cell in row) for row in (titles, ["---"] * len(titles), *rows)
    )
    return f"## {heading}\n\n" + "".join(f"| {line} |\n" for line in lines)


def _option_row(option: Any) -> list[str]:
    kind = "switch" if option.kind is bool else ", ".join(option.choices) or option.metavar
    values = "{:g} to {:,.0f}".format(*option.within) if option.within else kind
    return [f"`{option.name}`", values, "" if option.default is None else f"`{option.default}`", option.help]


def page() -> str:
    formats, limits, options_of = _core("formats"), _core("limits"), _core("options").options_of
    users: dict[Any, list[str]] = {}
    for row in formats.WRITERS.values():
        for option in options_of(row.options):
            users.setdefault(option, []).append(f"`{row.id}`")
    groups: dict[str, list[Any]] = {"reading": options_of(_core("formats.spec").ReadOptions)}
    for option, ids in users.items():
        groups.setdefault(", ".join(ids), []).append(option)
    bounds = {
        "File size": f"{limits.MAX_FILE_BYTES // 2**20} MiB",
        "Duration": f"{limits.MAX_SECONDS // 3600} hours",
        "Channels": f"{limits.MAX_CHANNELS:,}",
        "Layers": f"{limits.MAX_LAYERS:,}",
        "Events": f"{limits.MAX_EVENTS:,}",
        "Frames times channels, in formats that store every frame": f"{limits.MAX_SAMPLES:,}",
        "A value's size": f"{limits.MAX_VALUE:,.0f}; 10 on a shape key, where Blender stops",
        "Frame rate": f"1 to {limits.MAX_FPS:,}",
        "JSON nesting": f"{limits.MAX_NESTING} levels",
    }
    rows = ([f"`{row.id}`", row.label, f"`{row.suffix}`", row.abilities] for row in formats.FORMATS.values())
    titles = ("Option", "Values", "Default", "Meaning")
    return "\n".join(
        (
            _INTRODUCTION,
            _table("Formats", ("Id", "Name", "Suffix", "Can"), rows),
            *(_table(f"Options for {name}", titles, map(_option_row, own)) for name, own in groups.items()),
            _table("Limits", ("What", "Most"), bounds.items()),
        )
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
