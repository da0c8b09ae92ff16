"""Godot 4: an animation for each layer, and a scene whose AnimationTree adds them up."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import TrackError
from .engine_motion import Motion, layer_order
from .godot_curves import TOLERANCE
from .godot_paths import node_name
from .godot_text import Animations, GodotOptions, animation_names, quoted, references, table
from .spec import Clip, Format, Member, Written

_BASE = "base"
_OWN_NODES = (_BASE, "output", "seek")

_SCRIPT = """extends Node
## Add this scene as a child of the character.

signal face_event(event_name: String, payload: Dictionary)


# Run on its own, the scene animates its own children.
func _enter_tree() -> void:
	if get_parent() is not Node3D:
		$AnimationTree.root_node = ^".."


## Starts a line from its beginning. A scene that holds one line needs no name.
func play(line := "") -> void:
	var tree: AnimationTree = $AnimationTree
	var prefix := line + "/" if line else ""
	if not tree.has_animation(prefix + "base"):
		push_error("There is no line named '%s'." % line)
		return
	var parts := tree.tree_root as AnimationNodeBlendTree
	for layer: String in get_meta("layers") + ["base"]:
		var clip := prefix + (layer if tree.has_animation(prefix + layer) else "RESET")
		(parts.get_node(layer + "@clip") as AnimationNodeAnimation).animation = clip
	tree.set("parameters/seek/seek_request", 0.0)


## 0 mutes a layer, and 1 plays it as it was exported.
func set_weight(layer: String, weight: float) -> void:
	assert(layer in get_meta("layers"), "There is no layer named '%s'." % layer)
	$AnimationTree.set("parameters/%s/add_amount" % layer, weight)


func on_face_event(event_name: String, payload: Dictionary) -> void:
	face_event.emit(event_name, payload)
"""


def write(clip: Clip, options: GodotOptions) -> Written:
    scene = clip.path.with_suffix(".tscn")
    if scene == clip.path:
        raise TrackError("name the library, which ends in .layers.tres; the scene is written beside it")
    animations = Animations(clip, options)
    base, layers = animations.placement.layers()
    names = animation_names((node_name(name) for name, _ in layers), _OWN_NODES)
    sharing = Counter(target for _, layer in layers for target in (*layer.shapes, *layer.turns))
    tolerance = TOLERANCE / max(sharing.values(), default=1)
    # The tree measures each layer's turn from a bone's rest pose, or from an object's rotation in RESET.
    reset = animations.properties(Motion(0.0, turns=base.turns))
    bodies = {"RESET": reset, _BASE: animations.properties(Motion(base.length, base.shapes, {}, base.events))}
    for name, (_, layer) in zip(names, layers, strict=True):
        bodies[name] = animations.properties(layer, tolerance)
    library = [b'[gd_resource type="AnimationLibrary" format=3]\n']
    for index, body in enumerate(bodies.values()):
        library += (b'\n[sub_resource type="Animation" id="clip%d"]\n' % index, *body)
    listing = table((name, f'SubResource("clip{index}")') for index, name in enumerate(bodies))
    library.append(f"\n[resource]\n_data = {listing}\n".encode())
    files = {clip.path: b"".join(library), scene: _scene(scene, {"": clip.path}, names)}
    rest = {path: [round(float(part.values[0]), 6) for part in lane] for path, lane in base.turns.items()}
    moves = any(layer.moves for _, layer in layers)
    entry = {"layers": names, "rest": rest}
    return Written(files, moves, animations.placement.left_out, animations.notes, entry)


def gather(path: Path, members: Sequence[Member], options: GodotOptions) -> dict[Path, bytes]:
    scene = path.with_name(f"{path.name}.layers-library.tscn")
    names = animation_names(member.name for member in members)
    libraries = {name: member.path for name, member in zip(names, members, strict=True)}
    rest = {path: rotation for member in members for path, rotation in member.entry["rest"].items()}
    return {scene: _scene(scene, libraries, layer_order(members), rest)}


def _scene(
    path: Path,
    libraries: Mapping[str, Path],
    layers: Sequence[str],
    rest: Mapping[str, Sequence[float]] | None = None,
) -> bytes:
    """With `rest`, a scene of many lines, which is still until one is played."""
    text = f"[gd_scene format=3]\n\n{references('AnimationLibrary', libraries.values(), path)}"
    text += f'\n[sub_resource type="GDScript" id="script"]\nscript/source = {quoted(_SCRIPT)}\n'
    rows = [(name, f'ExtResource("{index}")') for index, name in enumerate(libraries)]
    if rest is not None:
        text += _reset_library(rest)
        rows.insert(0, ("", 'SubResource("still")'))
    text += _blend_tree(layers, playing=rest is None)
    text += (
        '\n[node name="FaceLayers" type="Node"]\nscript = SubResource("script")\n'
        f"metadata/layers = [{', '.join(map(quoted, layers))}]\n"
        '\n[node name="AnimationTree" type="AnimationTree" parent="."]\nroot_node = NodePath("../..")\n'
        f'libraries = {table(rows)}\ntree_root = SubResource("tree")\n'
    )
    return (text + "".join(f"{quoted(f'parameters/{name}/add_amount')} = 1.0\n" for name in layers)).encode()


def _reset_library(rest: Mapping[str, Sequence[float]]) -> str:
    text = '\n[sub_resource type="Animation" id="reset"]\nlength = 0.001\n'
    for index, (path, rotation) in enumerate(rest.items()):
        at = f"tracks/{index}/"
        text += f'{at}type = "rotation_3d"\n{at}path = NodePath({quoted(path)})\n'
        text += f"{at}keys = PackedFloat32Array(0, 1, {', '.join(map(str, rotation))})\n"
    listing = table([("RESET", 'SubResource("reset")')])
    return f'{text}\n[sub_resource type="AnimationLibrary" id="still"]\n_data = {listing}\n'


def _blend_tree(layers: Sequence[str], playing: bool) -> str:
    """The base, then an Add2 named after each layer, then a seek node that restarts them all."""
    # Local to the scene, so that two characters can say different lines.
    local = "resource_local_to_scene = true\n"
    nodes: dict[str, tuple[str, str, int, int]] = {}  # name: class, properties, column, row
    links = []
    last = ""
    for index, name in enumerate((_BASE, *layers)):
        animation = f"{local}animation = &{quoted(name if playing else 'RESET')}\n"
        nodes[f"{name}@clip"] = ("Animation", animation, index - 1, 1)
        if index:
            # Without sync, a layer's clock stops while its weight is 0.
            nodes[name] = ("Add2", "sync = true\n", index, 0)
            links += [(name, 0, last), (name, 1, f"{name}@clip")]
        last = name if index else f"{name}@clip"
    nodes["seek"] = ("TimeSeek", "", len(layers) + 1, 0)
    links += [("seek", 0, last), ("output", 0, "seek")]
    parts, tree = "", f'\n[sub_resource type="AnimationNodeBlendTree" id="tree"]\n{local}'
    for index, (name, (kind, properties, column, row)) in enumerate(nodes.items()):
        parts += f'\n[sub_resource type="AnimationNode{kind}" id="node{index}"]\n{properties}'
        tree += f'{quoted(f"nodes/{name}/node")} = SubResource("node{index}")\n'
        tree += f"{quoted(f'nodes/{name}/position')} = Vector2({260 * column}, {220 * row})\n"
    connections = ", ".join(f"&{quoted(to)}, {port}, &{quoted(source)}" for to, port, source in links)
    tree += f"nodes/output/position = Vector2({260 * (len(layers) + 2)}, 0)\n"
    return f"{parts}{tree}node_connections = [{connections}]\n"


FORMAT = Format(
    "godot-layers",
    "Godot Layers",
    ".layers.tres",
    write,
    GodotOptions,
    view="rig",
    holds_events=True,
    holds_layers=True,
    gather=gather,
)
