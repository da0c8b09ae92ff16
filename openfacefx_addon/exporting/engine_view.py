"""A performance as an engine needs it: every shape on every mesh, and whole bone rotations."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core import Track, quaternions
from ...core.curve import ZERO, Curve, product, total
from ...core.mapping import TURNS, mapped_targets
from ...core.model import Model, Node, Rotation, Shape
from ..mixing.rotations import rest_rotation, sampled_angles, shown_rotations, turn
from ..scene.character import Character, is_bone
from ..scene.drivers import Address
from ..scene.fcurves import property_path, shape_path
from ..scene.roots import ancestry, armatures_of
from ..scene.turns import turners
from .driven import with_driven_shapes
from .performance import ShownLayer
from .views import TrackViews


class Views(TrackViews):
    @cached_property
    def _nodes(self) -> dict[Any, Node]:
        """By object or pose bone, parents first."""
        nodes: dict[Any, Node] = {}

        def node(owner: Any) -> Node:
            if owner in nodes:
                return nodes[owner]
            if is_bone(owner):
                nodes[owner] = Node(owner.name, "bone", node(owner.parent or owner.id_data))
                return nodes[owner]
            # A glTF mesh has one skin, and Blender's exporter takes the last.
            parent, rig = owner.parent, next(reversed(armatures_of(owner)), None)
            if parent and owner.parent_type == "BONE":
                parent = parent.pose.bones.get(owner.parent_bone) or parent
            if parent and not rig and owner.parent_type == "ARMATURE":
                rig = parent
            kind: Any = {"MESH": "mesh", "ARMATURE": "armature"}.get(owner.type, "empty")
            nodes[owner] = Node(owner.name, kind, parent and node(parent), node(rig) if rig else None)
            return nodes[owner]

        for obj in exported_objects(self.character):
            node(obj)
            for bone in obj.pose.bones if obj.type == "ARMATURE" else ():
                node(bone)
        return nodes

    def rig_view(self, layered: bool) -> tuple[Track, Model]:
        layers = self._engine_layers if layered else []
        groups = [self.mix, *(layer.curves for layer in layers)]
        names: dict[str, tuple[Address, float]] = dict(self._carried(self.unmatched))
        shapes: dict[str, list[Shape]] = {}
        alike: dict[object, str] = {}
        resting: list[tuple[Address, Shape]] = []
        for mesh in self.character.meshes:
            key = mesh.data.shape_keys
            for name, block in key.key_blocks.items()[1:]:
                address, shape = (key, shape_path(name)), Shape(self._nodes[mesh], name)
                if address in self.mix:
                    # Meshes on which a shape plays alike share a channel, so writers format it once.
                    label = name if name not in names else f"{mesh.name}:{name}"
                    channel = alike.setdefault((name, *(curves.get(address) for curves in groups)), label)
                    names.setdefault(channel, (address, 1.0))
                    shapes.setdefault(channel, []).append(shape)
                elif name in self._mapped_shapes or block.value:
                    resting.append((address, shape))
        still = self.sampler.sample(address for address, _ in resting)
        rest_values = {shape: still[at].bounds[0] * (not self.is_muted(at)) for at, shape in resting}
        model = Model(list(self._nodes.values()), shapes, rest_values, self._rotations)
        if layered:
            model = replace(model, layer_rotations=self._layer_rotations())
        return self._named(names, layers), model

    @cached_property
    def _engine_layers(self) -> list[ShownLayer]:
        return with_driven_shapes(self)

    @cached_property
    def _mapped_shapes(self) -> set[str]:
        character = self.character
        takes = {(tuple(record.links), tuple(record.declared)) for record in self.records if record.links}
        mapped = {
            name
            for take in takes
            for name in mapped_targets(take[0], character.rig, character.data.choices, take[1])
        }
        return mapped | character.data.targets

    def _angles(self, curves: Mapping[Address, Curve]) -> dict[str, Curve]:
        places = {name: (self.character.home, property_path(name)) for name in TURNS}
        return {name: curves[address] for name, address in places.items() if address in curves}

    @cached_property
    def _turned(self) -> list[tuple[Any, Any, Any]]:
        """Parts that this line leaves still are included, so that the last line's turn does not linger."""
        return shown_rotations(self.sampler, turners(self.character), sampled_angles(self.sampler))

    @cached_property
    def _rotations(self) -> list[Rotation]:
        return [
            Rotation(self._nodes[owner], rest_rotation(owner), self.seconds(frames), rows)
            for owner, frames, rows in self._turned
        ]

    def _layer_rotations(self) -> list[list[Rotation]]:
        """Each layer gets the turn that it adds to those below. The first has the body's motion too."""
        weighted = [
            {name: product(layer.weight, curve, 0.01) for name, curve in self._angles(layer.curves).items()}
            for layer in self._engine_layers
        ]
        by_owner = {turner.owner: turner for turner in turners(self.character) if not turner.reach}
        result: list[list[Rotation]] = [[] for _ in weighted]
        for (owner, _, _), whole in zip(self._turned, self._rotations, strict=True):
            turner = by_owner.get(owner)
            if turner is None:  # a control rig moves it, so it goes whole to the last layer with angles
                result[max((i for i, angles in enumerate(weighted) if angles), default=0)].append(whole)
                continue
            sums: dict[str, Curve] = {}
            steps = []
            for angles in weighted:
                sums |= {name: total((curve, sums.get(name, ZERO))) for name, curve in angles.items()}
                steps.append(turn(turner, sums, whole.times))
            base = quaternions.multiply(whole.quaternions, quaternions.conjugate(steps[-1]))
            result[0].append(replace(whole, quaternions=quaternions.multiply(base, steps[0])))
            for index in range(1, len(steps)):
                if not np.allclose(steps[index], steps[index - 1], atol=1e-7):
                    own = quaternions.multiply(quaternions.conjugate(steps[index - 1]), steps[index])
                    result[index].append(replace(whole, quaternions=quaternions.multiply(whole.rest, own)))
        return result


def exported_objects(character: Character) -> list[Any]:
    """The character and the objects above it, whose names are part of every path in an engine."""
    return list(dict.fromkeys(each for obj in character.objects for each in reversed(list(ancestry(obj)))))
