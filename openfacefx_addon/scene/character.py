"""A character: a root object, its meshes, and everything on them that a channel can drive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bpy.types import Object, Scene

from ...core.channels import ANGLES
from ...core.errors import TrackError, listed
from ...core.mapping import TURNS, Bindings, Choices, Rig, find_parts, match, recognised
from .drivers import control_of, drivers_of
from .fcurves import property_path, shape_name, shape_path
from .roots import ancestry, data_of, root_of, shape_keys, skinned_to

HOME = "openfacefx_home"  # marks the shape keys that `Character.home` picked
PART_ANGLES = {
    "head": ANGLES[:3],
    "eye_left": ANGLES[3:],
    "eye_right": ANGLES[3:],
    "jaw": ("jawPitch",),
}


@dataclass(frozen=True)
class Target:
    """Where a mapped name is keyed: `path` on each host, as the channel's value divided by `gain`."""

    hosts: tuple[Any, ...]
    path: str
    gain: float = 1.0


def is_bone(part: Any) -> bool:
    """As opposed to an object."""
    return hasattr(part, "bone")


def is_editable(data: Any) -> bool:
    # Strips on linked data are gone after a reload, and so are the properties of an overridden mesh.
    owner = data.user if data.id_type == "KEY" else data
    return not (owner.library or (data.id_type == "KEY" and owner.override_library))


class Character:
    """A view that lasts for one operation. Undo invalidates the Blender data in it."""

    def __init__(self, obj: Object, scene: Any) -> None:
        self.scene = scene
        self.root: Any = root_of(obj)
        self.data = data_of(self.root)

    @property
    def fps(self) -> float:
        return float(self.scene.render.fps / self.scene.render.fps_base)

    @cached_property
    def objects(self) -> list[Any]:
        def belongs(obj: Object) -> bool:
            for each in ancestry(obj):
                if each == self.root or skinned_to(each) == self.root:
                    return True
                if each.type == "ARMATURE" or len(data_of(each).lines):
                    break
            return False

        return sorted(filter(belongs, self.scene.objects), key=lambda obj: obj.name)

    @cached_property
    def meshes(self) -> list[Any]:
        return [obj for obj in self.objects if shape_keys(obj)]

    @cached_property
    def keys(self) -> list[Any]:
        """The shape key data-blocks, each once, the home first."""
        ranked = sorted(self.meshes, key=self._rank)
        return list(dict.fromkeys(mesh.data.shape_keys for mesh in ranked))

    def _rank(self, mesh: Any) -> tuple[bool, bool, int]:
        key = mesh.data.shape_keys
        known = 0 if len(self.data.lines) else _known_shapes(mesh)
        return HOME not in key, not is_editable(key), -known

    @property
    def home(self) -> Any:
        """The shape keys that hold every layer, the angles, and the channels without a shape of their own."""
        if not self.keys:
            raise TrackError(f"{self.root.name} has no shape keys. Select a character whose face has some")
        return self.keys[0]

    @cached_property
    def hosts(self) -> list[Any]:
        """Every data-block that can hold our strips."""
        others = (host for target in self.targets.values() for host in target.hosts)
        rig = (self.root, self.root.data) if self.root.type == "ARMATURE" else ()
        return list(dict.fromkeys((*self.keys, *others, *rig)))

    @cached_property
    def parts(self) -> dict[str, Any]:
        """The pose bone or object for each part that can turn."""
        bones = self.root.pose.bones if self.root.type == "ARMATURE" else {}
        objects = {obj.name: obj for obj in self.objects if obj.type in ("MESH", "EMPTY")}
        found = {part: objects[name] for part, name in find_parts(list(objects)).items()}
        found = {part: obj for part, obj in found.items() if self._turns_alone(part, obj)}
        found |= {part: bones[name] for part, name in find_parts(list(bones.keys())).items()}
        jaw = found.get("jaw")
        if jaw and any(path.startswith(jaw.path_from_id()) for path in drivers_of(self.root)):
            del found["jaw"]  # the rig opens it already
        chosen = {part: getattr(self.data, part) for part in PART_ANGLES}
        named = {part: bones.get(name) or objects.get(name) for part, name in chosen.items() if name}
        return found | {part: owner for part, owner in named.items() if owner}

    def _turns_alone(self, part: str, obj: Any) -> bool:
        """Whether rotating this object turns the part in place and leaves nothing behind."""
        if part == "jaw" or skinned_to(obj):
            return False
        if part == "head":
            is_lone_mesh = obj == self.root and obj.type == "MESH"
            return not is_lone_mesh and all(obj in ancestry(mesh) for mesh in self.meshes)
        corners = list(zip(*obj.bound_box, strict=True))
        return obj.type == "EMPTY" or all(min(axis) <= 0 <= max(axis) for axis in corners)

    @cached_property
    def _reach(self) -> tuple[dict[str, Target], dict[str, list[str]]]:
        """Each name's target, and the names that reach each mesh."""
        hosts: dict[str, list[Any]] = {}
        controls: dict[tuple[Any, str], tuple[str, Target]] = {}
        meshes: dict[str, list[str]] = {}
        for key in filter(is_editable, self.keys):
            driven = {shape_name(path): fcurve for path, fcurve in drivers_of(key).items()}
            names = meshes[key.name] = []
            for name in key.key_blocks.keys()[1:]:
                if name not in driven and name not in TURNS:
                    hosts.setdefault(name, []).append(key)
                    names.append(name)
                elif name in driven and (control := control_of(driven[name])) and is_editable(control.host):
                    by_shape = recognised(name) or not recognised(control.name)
                    target = Target((control.host,), control.path, control.gain if by_shape else 1.0)
                    entry = (name if by_shape else control.name, target)
                    names.append(controls.setdefault((control.host, control.path), entry)[0])
        shapes = {name: Target(tuple(keys), shape_path(name)) for name, keys in hosts.items()}
        return shapes | dict(controls.values()), meshes

    @cached_property
    def targets(self) -> dict[str, Target]:
        angles = {name: Target((self.home,), property_path(name)) for name in TURNS} if self.keys else {}
        return self._reach[0] | angles

    def targets_on(self, host: Any) -> dict[str, str]:
        """The names of the targets that are keyed on this host, by data path."""
        return {target.path: name for name, target in self.targets.items() if host in target.hosts}

    @cached_property
    def rig(self) -> Rig:
        return Rig(self._reach[1], frozenset(angle for part in self.parts for angle in PART_ANGLES[part]))

    def bind(
        self,
        names: Sequence[str],
        declared: Sequence[str],
        literal: Sequence[str] = (),
        choices: Choices | None = None,
    ) -> Bindings:
        """What each channel drives, by default under the stored choices."""
        choices = choices or self.data.choices
        as_named = {name: [(name, 1.0)] for name in literal if name in self.targets}
        return match(names, self.rig, replace(choices, overrides={**choices.overrides, **as_named}), declared)

    def others(self) -> list["Character"]:
        """The scene's other characters that have lines."""
        roots = (obj for obj in self.scene.objects if obj != self.root and len(data_of(obj).lines))
        return [Character(root, self.scene) for root in roots]

    def check_editable(self) -> None:
        self.data.check_version()
        if not all(map(is_editable, (self.root, *self.keys[:1]))):
            names = [
                each.name for each in (self.root, *self.meshes) if not is_editable(shape_keys(each) or each)
            ]
            raise TrackError(
                f"{listed(dict.fromkeys(names or [self.root.name]))} is linked from another file, so strips "
                "on it would be lost. Use Object > Relations > Make Local > Selected Objects and Data"
            )


def only_character(scene: Scene, active: Object | None) -> Character:
    """The character to bake on: the active one, or the one with the richest face."""
    faces = [obj for obj in scene.objects if shape_keys(obj)]
    if not faces:
        raise TrackError("no mesh in it has shape keys")
    chosen = Character(active, scene).meshes if active else []
    chosen = [mesh for mesh in chosen if _known_shapes(mesh)] or faces
    return Character(max(chosen, key=_known_shapes), scene)


def _known_shapes(mesh: Any) -> int:
    return sum(map(recognised, mesh.data.shape_keys.key_blocks.keys()))
