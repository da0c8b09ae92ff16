"""The names and paths that Godot's importer gives to a character from Blender's glTF exporter."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from ..model import Node

_NOT_IN_NODES = str.maketrans(dict.fromkeys('.:@/"%', "_"))
_NOT_IN_BONES = str.maketrans(dict.fromkeys(":/", "_"))
_SKELETON = "Skeleton3D"
# Import hints, in the order that Godot tries them.
_MESH_HINTS = ("colonly", "convcolonly", "rigid", "col", "convcol", "navmesh", "occ", "occonly")
_NUMBERING = "0123456789_" + "".join(map(chr, range(33)))


def node_name(name: str) -> str:
    return name.translate(_NOT_IN_NODES)


def shape_name(name: str) -> str:
    return name.replace(":", "_") or "_"


def typed_path(path: str) -> str:
    """A path from an option, each name spelled as Godot would have it. `.`, `..` and `%Unique` stay."""
    parts = (path or ".").split("/")
    return "/".join(
        part
        if part in (".", "..")
        else part[:1] + node_name(part[1:])
        if part[:1] == "%"
        else node_name(part)
        for part in parts
    )


class ImportedPaths:
    """Paths from the imported scene's root. Nodes that an import hint removes have none."""

    def __init__(self, nodes: Sequence[Node], given: Mapping[str, str]) -> None:
        self.meshes: dict[Node, str] = {}
        self.turns: dict[Node, str] = {}
        self._given = given
        self._children: dict[Node | None, list[Node]] = {}
        for node in nodes:
            self._children.setdefault(node.parent, []).append(node)
        self._bones = _bones(nodes)
        self._names = self._unique_names(nodes)
        self._places: dict[Node | None, str] = {None: ""}  # the path under which a node's children hang
        self._skeletons: dict[Node | None, str] = {}
        for node in nodes:
            if node in self._bones:
                self._add_bone(node)
            else:
                self._add_object(node)
        for node in nodes:
            on_bone = node.parent is not None and node.parent.kind == "bone"
            if node.skinned_to and not on_bone and node.name not in given:
                self.meshes.pop(node, None)
                if node.skinned_to in self._skeletons:
                    mesh = self._hinted(node, self._names[node], self._skeletons[node.skinned_to] + "/")[1]
                    self.meshes |= {node: mesh} if mesh else {}

    def _add_bone(self, bone: Node) -> None:
        if bone.parent in self._skeletons:
            skeleton = self._skeletons[bone] = self._skeletons[bone.parent]
            self.turns[bone] = f"{skeleton}:{self._names[bone]}"
            if any(child not in self._bones for child in self._children.get(bone, ())) and (
                attachment := self._hinted(bone, node_name(self._names[bone]), skeleton + "/")[0]
            ):
                self._places[bone] = attachment + "/"

    def _add_object(self, node: Node) -> None:
        place = mesh = None
        if node.name in self._given:
            place = mesh = typed_path(self._given[node.name])
        elif node.parent in self._places:
            place, mesh = self._hinted(node, self._names[node], self._places[node.parent])
        if mesh and node.kind == "mesh":
            self.meshes[node] = mesh
        if place:
            self.turns[node], self._places[node] = place, place + "/"
            if node.kind == "armature":
                self._skeletons[node] = f"{place}/{_SKELETON}"

    def _hinted(self, node: Node, name: str, under: str) -> tuple[str | None, str | None]:
        """The path of what holds the node's transform and children, and the path of its mesh."""
        hint, bare = _hint(name, ("noimp", *(_MESH_HINTS if node.kind == "mesh" else ()), "vehicle", "wheel"))
        if hint in ("noimp", "occonly"):
            return None, None
        if hint in ("colonly", "convcolonly", "navmesh"):
            return under + bare, None
        if hint in ("rigid", "vehicle", "wheel"):
            name = name if hint == "rigid" else bare
            return under + name, f"{under}{name}/{name}"
        if hint and bare and all(self._names[other] != bare for other in self._children[node.parent]):
            name = bare
        return under + name, under + name

    def _unique_names(self, nodes: Sequence[Node]) -> dict[Node, str]:
        """Objects are numbered across the file, and then bones within each skeleton."""
        names: dict[Node, str] = {}
        taken = {_SKELETON}
        for node in self._in_file_order():
            if node not in self._bones:
                names[node] = _claimed(node_name(node.name), "", taken)
        in_skeleton: dict[Node | None, set[str]] = {}
        for node in nodes:
            if node in self._bones:
                in_skeleton[node] = in_skeleton[node.parent]
                names[node] = _claimed(node.name.translate(_NOT_IN_BONES), "_", in_skeleton[node])
            elif node.kind == "armature":
                in_skeleton[node] = set(taken)
        return names

    def _in_file_order(self) -> Iterator[Node]:
        """Blender writes children before their parent, and siblings by name."""
        found = []
        waiting: list[Node | None] = [None]
        while waiting:
            if node := waiting.pop():
                found.append(node)
            waiting += sorted(self._children.get(node, ()), key=lambda child: child.name.lower())
        return reversed(found)


def _bones(nodes: Sequence[Node]) -> set[Node]:
    """An armature that hangs on a bone joins that skeleton, and so do the objects between the two."""
    bones = {node for node in nodes if node.kind == "bone"}
    for armature in (node for node in nodes if node.kind == "armature"):
        chain = [armature]
        while (above := chain[-1].parent) and above.kind != "bone":
            chain.append(above)
        bones.update(chain if above else ())
    return bones


def _claimed(name: str, separator: str, taken: set[str]) -> str:
    if name in taken:
        name = next(free for number in count(2) if (free := f"{name}{separator}{number}") not in taken)
    taken.add(name)
    return name


def _hint(name: str, hints: Sequence[str]) -> tuple[str, str]:
    """The first of `hints` that the name carries, and the name without it."""
    stem = name.rstrip(_NUMBERING)
    lower, numbering = stem.lower(), name[len(stem) :]
    for hint in hints:
        if "$" + hint in lower:
            return hint, re.sub(r"\$" + hint, "", stem, flags=re.IGNORECASE) + numbering
        if lower.endswith(("-" + hint, "_" + hint)):
            return hint, stem[: -len(hint) - 1] + numbering
    return "", name
