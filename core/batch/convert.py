"""Takes straight to other formats, with no character."""

from pathlib import Path

from ..errors import located
from ..files import read, sounds_beside
from ..formats.spec import Clip
from ..mapping import apply_choices
from .jobs import Rendered, Renderer, Settings, Take


def renderer(settings: Settings) -> Renderer:
    def convert(take: Take) -> Rendered:
        track = read(take.path, **settings.read_options)
        written, sound = {}, next(iter(sounds_beside(Path(take.path))), None)
        with located(take.path):
            if settings.choices:
                track = apply_choices(track, settings.choices)
            for output in settings.outputs:
                path = output.path_in(Path(settings.out), take.key)
                written[output.format.id] = output.render(
                    Clip(track, path, Path(take.key).name, None, take.key, sound)
                )
        left_out = dict.fromkeys(name for each in written.values() for name in each.left_out)
        return Rendered(written, list(left_out), track.notes)

    return convert
