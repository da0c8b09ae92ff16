"""Unity: a clip for each layer, and a controller that adds them to a base clip at rest."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .engine_motion import distinct_names, layer_order
from .spec import Clip, Format, Member, Written
from .unity_assets import BASE_LAYER, CLIP, FOLDER, IDLE, add_meta, animator_names, controller_files, seed_of
from .unity_text import UnityOptions, clip_text, full_length, placed

_BASE = "base"
_WINDOWS_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10)))


def write(clip: Clip, options: UnityOptions) -> Written:
    placement = placed(clip, options)
    base, layers = placement.layers()
    names = animator_names((name for name, _ in layers), [BASE_LAYER])
    stems = distinct_names((re.sub(r"[^\w-]", "_", name)[:50] for name in names), (_BASE, *_WINDOWS_DEVICES))
    folder = clip.path.with_name(clip.path.name.removesuffix(".controller") + ".layers")
    seed, length = seed_of(clip), full_length(base)
    files = {clip.path: b""}  # the main file comes first
    add_meta(files, folder, FOLDER, seed)
    guids: list[str] = []
    for stem, motion in zip((_BASE, *stems), (base, *(layer for _, layer in layers)), strict=True):
        # Unity subtracts a reference pose from an additive clip. The default, its first frame, would
        # cancel a held smile, so the base clip is given instead.
        path = folder / f"{stem}.anim"
        files[path] = b"".join(
            clip_text(stem, replace(motion, length=length), options, guids[0] if guids else None)
        )
        guids.append(add_meta(files, path, CLIP, seed))
    state = animator_names([clip.name], ())[0]
    tree = {name: {state: guid} for name, guid in zip((BASE_LAYER, *names), guids, strict=True)}
    files |= controller_files(clip.path, tree, seed)
    moves = any(layer.moves for _, layer in layers)
    entry = {"seed": seed, "layers": names, "guids": guids}
    return Written(files, moves, placement.left_out, placement.notes, entry)


def gather(path: Path, members: Sequence[Member], options: UnityOptions) -> dict[Path, bytes]:
    """Every layer has a state for every line, which is empty where the line lacks the layer."""
    lines = animator_names((member.name for member in members), [IDLE])
    tree: dict[str, dict[str, str | None]] = {
        layer: dict.fromkeys((IDLE, *lines)) for layer in (BASE_LAYER, *layer_order(members))
    }
    for line, member in zip(lines, members, strict=True):
        for layer, guid in zip((BASE_LAYER, *member.entry["layers"]), member.entry["guids"], strict=True):
            tree[layer][line] = guid
    seed = min((member.entry["seed"] for member in members), default="")
    return controller_files(path.with_name(f"{path.name}.layers-library.controller"), tree, seed)


FORMAT = Format(
    "unity-layers",
    "Unity Layers",
    ".controller",
    write,
    UnityOptions,
    view="rig",
    holds_events=True,
    holds_layers=True,
    gather=gather,
)
