"""Godot 4: an Animation for each line, and a library of them with its player."""

from collections.abc import Sequence
from pathlib import Path

from .godot_text import Animations, GodotOptions, animation_names, references, table
from .spec import Clip, Format, Member, Written


def write(clip: Clip, options: GodotOptions) -> Written:
    animations = Animations(clip, options)
    motion = animations.placement.mix()
    text = b"".join(
        [b'[gd_resource type="Animation" format=3]\n\n[resource]\n', *animations.properties(motion)]
    )
    return Written({clip.path: text}, motion.moves, animations.placement.left_out, animations.notes)


def gather(path: Path, members: Sequence[Member], options: GodotOptions) -> dict[Path, bytes]:
    library, scene = (path.with_name(f"{path.name}.library.{suffix}") for suffix in ("tres", "tscn"))
    names = animation_names(member.name for member in members)
    lines = table((name, f'ExtResource("{index}")') for index, name in enumerate(names))
    player = table([("", 'ExtResource("0")')])
    return {
        library: (
            '[gd_resource type="AnimationLibrary" format=3]\n\n'
            f"{references('Animation', (member.path for member in members), library)}\n"
            f"[resource]\n_data = {lines}\n"
        ).encode(),
        scene: (
            f"[gd_scene format=3]\n\n{references('AnimationLibrary', [library], scene)}\n"
            f'[node name="FacePlayer" type="AnimationPlayer"]\nlibraries = {player}\n'
        ).encode(),
    }


FORMAT = Format(
    "godot", "Godot Animation", ".tres", write, GodotOptions, view="rig", holds_events=True, gather=gather
)
