"""What the buttons, scripts and the command all call. Each checks first, and returns notes for the artist."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..core import TrackError
from ..core.disk import Content, identity, write_files
from ..core.errors import counted, listed, located
from ..core.files import take_name
from ..core.mapping import Choices
from ..core.output import Output, check_library, file_name, left_out_note, library_files
from .exporting.clips import render
from .lines import adding, placement, revising, sliders
from .lines.channel_rows import show_mapping
from .lines.plan import Plan, plan_take
from .lines.sliders import WIDEST
from .lines.upkeep import settle
from .mixing import flatten as flat
from .mixing.bone_keys import check_bone_keys
from .mixing.overlaps import summed_ranges
from .mixing.survey import Survey
from .scene import turns, tweak
from .scene.character import Character


@dataclass(frozen=True)
class Outcome:
    summary: str
    warnings: Sequence[str] = ()  # something does not play, or was left out
    notes: Sequence[str] = ()


def check_unflattenable(character: Character) -> None:
    if character.data.flattened and (edited := flat.edited_actions(character)):
        raise TrackError(
            f"{character.root.name} is flattened, and {edited[0].name} holds your edits. "
            "Press Back to Layers first, which keeps that action"
        )


@contextmanager
def changing_lines(character: Character) -> Iterator[None]:
    """Enter once everything is checked."""
    character.check_editable()
    check_unflattenable(character)
    tweak.leave(character)
    if character.data.flattened:
        flat.unflatten(character)
    turns.reclaim(character)
    try:
        yield
    finally:
        settle(character)
        show_mapping(character)


def _planned(character: Character, plan: Callable[[], list[Plan]]) -> list[Plan]:
    """A flat action hides whatever would mask the layers, so plan again without it."""
    plans = plan()
    if not character.data.flattened:
        return plans
    check_unflattenable(character)
    bone_keys = flat.has_bone_keys(character)
    flat.unflatten(character)
    try:
        return plan()
    except TrackError:
        flat.flatten(character, bone_keys)
        raise


def _widen_for_overlaps(character: Character, lines: list[Any]) -> list[str]:
    ranges = summed_ranges(character, lines).items()
    reach = {name: (max(low, -WIDEST), min(high, WIDEST)) for name, (low, high) in ranges}
    return sliders.prepare(character, reach)


def move_line(character: Character, line: Any, frame: int) -> Outcome:
    placement.check_ungrouped(character, [line])
    start, end = placement.line_range(character, line)
    offset = frame - math.floor(start)
    placement.check_room(start + offset, end - start)
    with changing_lines(character):
        placement.move_line(character, line, offset)
    return Outcome(f"{line.name} starts on frame {frame}", notes=_widen_for_overlaps(character, [line]))


def import_takes(
    character: Character, paths: Sequence[Path], options: Mapping[str, Any], onto: Any = None
) -> Outcome:
    """As new lines, end to end from the current frame, or as layers from the start of the line `onto`."""
    start = math.floor(placement.line_range(character, onto)[0]) if onto else character.scene.frame_current

    def starts(plans: Sequence[Plan]) -> list[int]:
        return [start + offset for offset in ([0] * len(plans) if onto else placement.end_to_end(plans))]

    def plan_all() -> list[Plan]:
        plans = [plan_take(character, path, options) for path in paths]
        for frame, plan in zip(starts(plans), plans, strict=True):
            with located(plan.path):
                placement.check_room(frame, plan.frames)
        return plans

    plans = _planned(character, plan_all)
    notes = []
    with changing_lines(character):
        for frame, plan in zip(starts(plans), plans, strict=True):
            line = onto or adding.new_line(character, take_name(plan.path))
            notes += [*adding.add_take(character, line, plan, frame), *plan.track.notes]
    notes += _widen_for_overlaps(character, [onto] if onto else character.data.lines[-len(plans) :])
    layers = counted(sum(len(plan.layers) for plan in plans), "layer")
    channels = len({name for plan in plans for name in plan.track.names})
    what = paths[0].name if len(paths) == 1 else counted(len(paths), "take")
    summary = f"Imported {what} onto {character.root.name}: {layers}, {counted(channels, 'channel')}"
    return Outcome(summary, [warning for plan in plans for warning in plan.warnings], notes)


def reload_line(character: Character, line: Any, overwrite_edits: bool) -> Outcome:
    plans = _planned(character, lambda: revising.plan_reload(character, line))
    kept = [] if overwrite_edits else revising.edited_layers(character, line)
    warnings = [f"Kept your edits, so did not reload: {listed(each.name for each in kept)}"] if kept else []
    with changing_lines(character):
        notes = revising.reload_line(character, line, plans, {each.uid for each in kept})
    notes += _widen_for_overlaps(character, [line])
    return Outcome(
        f"Reloaded {line.name}", warnings + [text for plan in plans for text in plan.warnings], notes
    )


def remap(character: Character, choices: Choices) -> None:
    apply = revising.plan_remap(character, choices)
    with changing_lines(character):
        apply()


def flatten(character: Character, bone_keys: bool) -> Outcome:
    character.check_editable()
    if character.data.flattened and flat.edited_actions(character):
        return Outcome(f"{character.root.name} is flattened already; your edits stay")
    if bone_keys:
        check_bone_keys(character)
    if character.data.flattened:
        flat.unflatten(character)
    turns.reclaim(character)
    curves = flat.flatten(character, bone_keys)
    return Outcome(
        f"Flattened {character.root.name} into {counted(curves, 'curve')}; the layers are kept, muted"
    )


def unflatten(character: Character) -> Outcome:
    kept = flat.unflatten(character)
    return Outcome("The layers play again", [f"Your edits are kept in the action {name}" for name in kept])


def export_file(character: Character, line: Any, output: Output, path: Path) -> Outcome:
    """One line, or with None the whole timeline, to the very path that was asked for."""
    with located(path):
        rendered = render(Survey(character), line, [(output, path)], take_name(path))
    written = rendered.written[output.format.id]
    _save(written.files, [])
    return Outcome(
        f"Wrote {path}", [*rendered.notes, *left_out_note(output.format.id, written.left_out)], written.notes
    )


def export_folder(
    character: Character, lines: Sequence[Any], outputs: Sequence[Output], folder: Path, library: str = ""
) -> Outcome:
    """Each of `lines` (None is the whole timeline) in each format, under its own name. All or nothing."""
    keys = [file_name(line.name if line else character.root.name) for line in lines]
    if twice := [key for key, count in Counter(map(str.casefold, keys)).items() if count > 1]:
        raise TrackError(f"two lines would both be written as {twice[0]}; rename one")
    if library:
        check_library(library, keys, outputs)
    files: dict[Path, Content] = {}
    entries: dict[str, dict[str, Any]] = {}
    warnings: list[str] = []
    notes: list[str] = []
    survey = Survey(character)
    for line, key in zip(lines, keys, strict=True):
        with located(key):
            rendered = render(survey, line, [(each, each.path_in(folder, key)) for each in outputs], key)
        entries[key] = {format_id: written.entry for format_id, written in rendered.written.items()}
        warnings += rendered.notes
        for format_id, written in rendered.written.items():
            files |= written.files
            warnings += left_out_note(format_id, written.left_out)
            notes += written.notes
    if library:
        files |= library_files(folder, library, entries, outputs)
    takes = (take.filepath for line in character.data.lines for take in line.takes)
    _save(files, [Path(bpy.path.abspath(path)) for path in takes])
    return Outcome(f"Wrote {counted(len(files), 'file')} to {folder}", warnings, notes)


def _save(files: Mapping[Path, Content], sources: Sequence[Path]) -> None:
    protected = {identity(path) for path in (*sources, Path(bpy.data.filepath))}
    if clash := next((path for path in files if identity(path) in protected), None):
        raise TrackError(
            f"{clash} is a take or scene that is in use, and would be overwritten. Export elsewhere"
        )
    write_files(files)
