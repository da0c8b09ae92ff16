"""What plays where in a game engine: the part of the work that Unity and Godot share."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..channels import ANGLES, EMOTIONS, GESTURES, VISEMES
from ..curve import ZERO, Curve, Floats, product, total
from ..errors import OptionError, listed
from ..events import Event
from ..layers import layers_of, mix_layers
from ..mapping import vocabulary_of
from ..model import Model, Node, Rotation
from ..options import option
from ..track import Channels, Track
from .engine_keys import Lane, from_zero, rotation_lane
from .spec import Clip, Member

Target = tuple[str, str]  # a mesh's path and a shape's name, as the engine has them

_VRCHAT_VOWELS = {"I": "ih", "O": "oh", "U": "ou"}
_NAMINGS = {
    "oculus": {name: f"viseme_{name}" for name in VISEMES},
    "vrchat": {name: f"vrc.v_{_VRCHAT_VOWELS.get(name, name.lower())}" for name in VISEMES},
    "own": {},
}
_SOLE_MESH = Node("", "mesh")  # stands in where there is no character
_WEIGHT_TOLERANCE = 2e-4


@dataclass(frozen=True)
class EngineOptions:
    naming: str | None = option(
        None,
        "Names of the viseme shapes; by default the character's, or oculus without one",
        choices=tuple(_NAMINGS),
    )
    names: Mapping[str, str] | None = option(
        None, "Shape name for a channel; with a character, a new name for one of its shapes"
    )
    paths: Mapping[str, str] | None = option(
        None, "Path in the engine for an object of the character, by its name in Blender"
    )
    include_all_visemes: bool = option(True, "Key unused shapes at rest, to clear what the last clip left")
    loop: bool = option(False, "Repeat the clip")
    events: bool = option(True, "Write the events")


@dataclass(frozen=True)
class Rig:
    """A character after an engine has imported it. A node that has no path did not survive that."""

    sole_path: str | None  # if given, the path of every mesh that the `paths` option does not name
    mesh_paths: Mapping[Node, str]
    turn_paths: Mapping[Node, str]
    in_engine_axes: Callable[[Node, Floats], Floats]
    shape_name: Callable[[str], str] = str


@dataclass(frozen=True)
class Motion:
    """One engine clip. No key or event lies before 0 or after `length`."""

    length: float
    shapes: Mapping[Target, Curve] = field(default_factory=dict)
    turns: Mapping[str, Lane] = field(default_factory=dict)
    events: Sequence[Event] = ()

    @property
    def moves(self) -> bool:
        curves = (*self.shapes.values(), *(curve for lane in self.turns.values() for curve in lane))
        return any(len(curve.times) > 1 and curve.moves for curve in curves)


class Placement:
    """A clip's channels and rotations, matched to a rig."""

    def __init__(self, clip: Clip, options: EngineOptions, rig: Rig) -> None:
        self._clip, self._options, self._rig = clip, options, rig
        self._owners: dict[Target, Node] = {}
        # Rhubarb's E and the vowel E share a name with a viseme, and nothing else.
        has_visemes = not _has_other_mouths(tuple(clip.track.names), tuple(clip.track.viseme_set or ()))
        naming = options.naming or (None if clip.model else "oculus")
        self._names = _viseme_names(naming if has_visemes else None, clip.model)
        self._names |= options.names or {}
        if model := clip.model:
            _check_paths(model, options.paths or {})
            self._targets = {
                name: self._claim((shape.mesh, shape.name) for shape in model.shapes.get(name, ()))
                for name in clip.track.names
            }
            rest = [(shape.mesh, shape.name, value) for shape, value in model.rest_values.items()]
        else:
            self._targets = {
                name: [] if name in ANGLES else self._claim([(_SOLE_MESH, name)]) for name in clip.track.names
            }
            speech = _speech_names(clip.track, has_visemes)
            rest = [(_SOLE_MESH, name, 0.0) for name in speech if name not in self._targets]
        self._rest = {
            target: Curve.constant(value) if value else ZERO
            for mesh, name, value in (rest if options.include_all_visemes else ())
            for target in self._claim([(mesh, name)])
        }
        self.left_out = [name for name, targets in self._targets.items() if not targets]
        self._events = clip.track.fired_events if options.events else []
        self._rotations = clip.model.rotations if clip.model else ()
        self.lost_turns = [
            each.node.name
            for each in self._rotations
            if each.node not in rig.turn_paths and _leaves_rest(each)
        ]
        self.notes = (
            [f"the clip leaves out the rotation of {listed(self.lost_turns)}"] if self.lost_turns else []
        )
        if options.naming in ("oculus", "vrchat") and not has_visemes:
            self.notes.append("option naming is for visemes, so these mouth shapes keep their own names")
        resting = {name for _, name, _ in rest}
        self.notes += clip.unknown_names(
            "names", (name for name in options.names or () if name not in resting)
        )

    def mix(self) -> Motion:
        """Everything in one clip."""
        track = self._clip.track
        layers = [replace(layer, channels=self._playable(layer.channels)) for layer in track.layers]
        shapes = self._placed(mix_layers(layers) if layers else track.channels)
        shapes |= {target: curve for target, curve in self._rest.items() if target not in shapes}
        turns = self._turns(self._rotations)
        return Motion(self._length(shapes.values(), turns.values()), shapes, turns, self._events)

    def layers(self) -> tuple[Motion, list[tuple[str, Motion]]]:
        """A still base clip with the events, and a named clip for each layer to add to it."""
        layers, model = layers_of(self._clip.track), self._clip.model
        sharing = Counter(name for layer in layers for name in layer.channels)
        shapes = [
            self._placed(
                {
                    name: product(layer.weight, curve, _WEIGHT_TOLERANCE / sharing[name])
                    for name, curve in self._playable(layer.channels).items()
                }
            )
            for layer in layers
        ]
        names = [layer.name for layer in layers]
        rotations = list(model.layer_rotations) if model else []
        rotations += [()] * (len(layers) - len(rotations))
        if self._rotations and not any(rotations):  # a flat track's rotation belongs to none of its layers
            names, shapes, rotations = [*names, "rotation"], [*shapes, {}], [*rotations, self._rotations]
        turns = [self._turns(group) for group in rotations]
        length = self._length(
            (curve for group in shapes for curve in group.values()),
            (lane for group in turns for lane in group.values()),
        )
        at_rest = self._turns(
            Rotation(each.node, each.rest, ZERO.times, each.rest[None])
            for group in rotations
            for each in group
        )
        zeros = {target: ZERO for group in shapes for target in group}
        parts = [(name, Motion(length, shapes[at], turns[at])) for at, name in enumerate(names)]
        return Motion(length, self._rest | zeros, at_rest, self._events), parts

    def _claim(self, shapes: Iterable[tuple[Node, str]]) -> list[Target]:
        """Where the shapes are. If several meshes are given one path, the first keeps a name they share."""
        rig, targets = self._rig, []
        for mesh, name in shapes:
            own_path = rig.sole_path is None or mesh.name in (self._options.paths or ())
            path = rig.mesh_paths.get(mesh) if own_path else rig.sole_path
            if path is not None:
                target = (path, rig.shape_name(self._names.get(name, name)))
                if self._owners.setdefault(target, mesh) is mesh and target not in targets:
                    targets.append(target)
        return targets

    def _playable(self, channels: Channels) -> Channels:
        return {name: curve for name, curve in channels.items() if self._targets[name]}

    def _placed(self, channels: Channels) -> dict[Target, Curve]:
        terms: dict[Target, list[Curve]] = {}
        for name, curve in channels.items():
            for target in self._targets[name]:
                terms.setdefault(target, []).append(from_zero(curve))
        return {target: curves[0] if len(curves) == 1 else total(curves) for target, curves in terms.items()}

    def _turns(self, rotations: Iterable[Rotation]) -> dict[str, Lane]:
        paths, converted = self._rig.turn_paths, self._rig.in_engine_axes
        return {
            paths[each.node]: rotation_lane(each.times, converted(each.node, each.quaternions))
            for each in rotations
            if each.node in paths and len(each.times)
        }

    def _length(self, curves: Iterable[Curve], lanes: Iterable[Lane]) -> float:
        takes = (curve for channels in self._clip.track.playing for curve in channels.values())
        every = {*takes, *curves, *(lane[0] for lane in lanes)}
        ends = [curve.times[-1] for curve in every if len(curve.times)]
        return float(max([0.0, *ends, *(event.t for event in self._events[-1:])]))


def _viseme_names(naming: str | None, model: Model | None) -> dict[str, str]:
    """A character may have its visemes in another naming already."""
    spellings = _NAMINGS.values() if model else [_NAMINGS["own"]]
    if naming is None:
        return {}
    return {each.get(name, name): _NAMINGS[naming].get(name, name) for each in spellings for name in VISEMES}


def _leaves_rest(rotation: Rotation) -> bool:
    return bool((abs(rotation.quaternions @ rotation.rest) < 1 - 1e-6).any())


@lru_cache(maxsize=64)
def _has_other_mouths(names: Sequence[str], declared: Sequence[str]) -> bool:
    return vocabulary_of(names, declared) not in ("visemes", "arkit", None)


def _speech_names(track: Track, has_visemes: bool) -> Sequence[str]:
    """Not the visemes for an ARKit take, as Godot reports an error for each shape that a mesh lacks."""
    declared = track.viseme_set or VISEMES * has_visemes
    if has_visemes and not set(declared).isdisjoint(VISEMES):
        return VISEMES
    return [name for name in declared if name not in (*EMOTIONS, *GESTURES)]


def _check_paths(model: Model, paths: Mapping[str, str]) -> None:
    objects = [node.name for node in model.nodes if node.kind != "bone"]
    if unknown := [name for name in paths if name not in objects]:
        raise OptionError(f"option paths: the character has no {listed(unknown)}; it has {listed(objects)}")


def distinct_names(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """The names, numbered where they would clash with any case. Those that are unique stay as they are."""
    names = list(names)
    taken = {name.casefold() for name in reserved}
    wanted = {name.casefold() for name in names}
    numbers: Counter[str] = Counter()
    result = []
    for name in names:
        free = name
        while free.casefold() in taken or (free != name and free.casefold() in wanted):
            numbers[name] += 1
            free = f"{name}_{numbers[name] + 1}"
        taken.add(free.casefold())
        result.append(free)
    return result


def layer_order(members: Iterable[Member]) -> list[str]:
    """Every line's layers, each after those that come before it in the first line that has it."""
    order: list[str] = []
    for layers in dict.fromkeys(tuple(member.entry["layers"]) for member in members):
        at = 0
        for name in layers:
            if name not in order:
                order.insert(at, name)
            at = max(at, order.index(name) + 1)
    return order
