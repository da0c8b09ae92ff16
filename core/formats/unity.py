"""Unity: an AnimationClip for each line, and a controller with a state for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..options import option
from .spec import Clip, Format, Member, Written
from .unity_assets import BASE_LAYER, CLIP, IDLE, add_meta, animator_names, controller_files, seed_of
from .unity_text import UnityOptions, clip_text, placed


@dataclass(frozen=True)
class ClipOptions(UnityOptions):
    clip_name: str | None = option(
        None, "Name inside the clip; by default the file's with a character, or OpenFaceFX_Lipsync"
    )


def write(clip: Clip, options: ClipOptions) -> Written:
    placement = placed(clip, options)
    motion = placement.mix()
    name = options.clip_name or (clip.name if clip.model else "OpenFaceFX_Lipsync")
    files = {clip.path: clip_text(name, motion, options)}
    return Written(files, motion.moves, placement.left_out, placement.notes, {"seed": seed_of(clip)})


def gather(path: Path, members: Sequence[Member], options: ClipOptions) -> dict[Path, bytes]:
    files: dict[Path, bytes] = {}
    states: dict[str, str | None] = {IDLE: None}
    for name, member in zip(animator_names((each.name for each in members), [IDLE]), members, strict=True):
        states[name] = add_meta(files, member.path, CLIP, member.entry["seed"], keep_listed=False)
    controller = path.with_name(f"{path.name}.library.controller")
    seed = min((member.entry["seed"] for member in members), default="")
    return files | controller_files(controller, {BASE_LAYER: states}, seed)


FORMAT = Format(
    "unity", "Unity Clip", ".anim", write, ClipOptions, view="rig", holds_events=True, gather=gather
)
