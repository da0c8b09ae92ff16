"""Each format gets the view of the performance that it asks for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

from ...core import TrackError
from ...core.batch.jobs import Rendered
from ...core.errors import listed
from ...core.files import sounds_beside, take_name
from ...core.formats.spec import Clip, Written
from ...core.output import Output
from ..mixing.flatten import has_edited_bone_keys
from ..mixing.survey import Survey
from .bundled import scene_bytes
from .engine_view import Views


def render(survey: Survey, line: Any, targets: Sequence[tuple[Output, Path]], key: str) -> Rendered:
    """One line, or with None the whole timeline, as the bytes of its files. `key` is as in `Clip`."""
    views, problems = Views(survey, line), survey.problems
    if not views.is_visible:
        cure = problems[0] if problems else "Unmute a layer or raise its weight"
        raise TrackError(f"nothing would move: {survey.character.root.name} stays at rest. {cure}")
    takes = [Path(bpy.path.abspath(take.filepath)) for each in views.lines for take in each.takes[:1]]
    sound = next(iter(sounds_beside(takes[0])), None) if len(takes) == 1 else None
    written = {output.format.id: _written(views, output, path, key, sound) for output, path in targets}
    by_angle = [output.format.id for output, _ in targets if output.format.view in ("edit", "take")]
    if by_angle and has_edited_bone_keys(survey.character):
        views.notes.append(
            f"{listed(by_angle)} has the layers' head and eye angles, without your bone key edits"
        )
    return Rendered(written, views.unmatched, [*map(str, problems), *views.notes])


def _written(views: Views, output: Output, path: Path, key: str, sound: Path | None) -> Written:
    row, name = output.format, take_name(path)
    layers = len({layer.name for line in views.lines for layer in line.layers})
    if row.view == "scene":
        files = {path: scene_bytes(row.id, views, path, name, output.options)}
        written = Written(files, moves=True, left_out=() if row.holds_layers else views.unmatched)
        return output.with_losses(written, views.header, layers)
    if row.view == "rig":
        track, model = views.rig_view(row.holds_layers)
    else:
        track, model = views.edit_view(row.holds_layers) if row.view == "edit" else views.take_view, None
    return output.render(Clip(track, path, name, model, key, sound), layers)
