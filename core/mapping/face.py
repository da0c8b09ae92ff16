"""A rig's shapes, looked up by what they mean."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from ..channels import VISEMES
from .bindings import TURNS, Rig
from .meanings import Movement, Pose, Recipe, movement_of, poses_of, recipes, visemes_of, without_shared_affix
from .movements import MOVEMENT_FIDELITY, MOVEMENT_VISEMES, TONGUE_AS_JAW, VISEME_MOVEMENTS
from .names import plain
from .vocabularies import CHARACTER_CREATOR, DIRECT_POSES, FAMILIES, NEAREST_VISEME

Gains = dict[str, float]
MOVEMENTS = "movements"  # the mouth set that is made of single movements, as ARKit's is


def mixed(parts: Iterable[tuple[Gains, float]]) -> Gains:
    gains: Gains = {}
    for part, scale in parts:
        for name, gain in part.items():
            gains[name] = gains.get(name, 0.0) + gain * scale
    return gains


class Face:
    """Get one from `face_of`. Answers are cached and shared, so never change them."""

    def __init__(self, meshes: Sequence[tuple[str, Sequence[str]]]) -> None:
        self.meshes: dict[str, set[str]] = {}  # for each shape, the meshes that have it
        for mesh, names in meshes:
            for name in names:
                if name not in TURNS:
                    self.meshes.setdefault(name, set()).add(mesh)
        read = {name: bare for _, names in meshes for name, bare in without_shared_affix(names).items()}
        poses = poses_of(dict.fromkeys(read[name] for name in self.meshes))
        self.poses = {name: poses[read[name]] for name in self.meshes if read[name] in poses}
        self._slots: dict[str, dict[str, list[str]]] = {}
        for name, pose in sorted(self.poses.items(), key=lambda item: (-item[1].set_size, len(item[0]))):
            self._slots.setdefault(pose.family, {}).setdefault(pose.slot, []).append(name)
        self._movements: dict[str, dict[str, Movement]] = defaultdict(dict)
        self._by_plain_name: dict[str, list[str]] = defaultdict(list)
        self._prefix_counts: Counter[str] = Counter()
        for name in sorted(self.meshes, key=len):
            is_pose = name in self.poses and self.poses[name].slot != "TongueOut"
            if not is_pose and (movement := movement_of(read[name])):
                self._movements[movement.kind][name] = movement
                self._prefix_counts[movement.prefix] += 1
            elif not is_pose:
                self._by_plain_name[plain(name)].append(name)
        self.needs_bones = any(pose.slot in CHARACTER_CREATOR for pose in self.poses.values()) or any(
            mesh.startswith(("CC_Base_", "CC_Game_")) for mesh, _ in meshes
        )
        self.movement = cache(self._movement)
        self.viseme = cache(self._viseme)
        self.mouth_sets = cache(self._mouth_sets)
        self.speaks_in_movements = 2 * len(self._movements.keys() & MOVEMENT_VISEMES) >= len(MOVEMENT_VISEMES)

    def reach(self, names: Iterable[str]) -> set[str]:
        return {mesh for name in names for mesh in self.meshes[name]}

    def clear_of(self, gains: Gains, meshes: set[str]) -> Gains:
        return {name: gain for name, gain in gains.items() if meshes.isdisjoint(self.meshes[name])}

    def _once_per_mesh(self, options: Iterable[Gains]) -> Gains:
        """Of several ways to show one thing, best first: the widest, then others for the meshes it misses."""
        chosen: Gains = {}
        for option in sorted(options, key=lambda gains: -len(self.reach(gains))):
            chosen |= self.clear_of(option, self.reach(chosen))
        return chosen

    def spelled_like(self, name: str) -> Gains:
        """Unknown shapes that differ from `name` only in namespace, case and separators."""
        spelling = plain(name)
        found = self._by_plain_name.get(spelling, ()) if len(spelling) > 1 else ()
        return self._once_per_mesh({shape: 1.0} for shape in found)

    def _movement(self, kind: str, side: str = "", share: float = 1.0) -> Gains:
        """The shapes for a movement. One side drives a shape that moves both sides by `share`."""
        groups: dict[tuple[int, str, bool, bool], dict[tuple[str, str], list[str]]] = defaultdict(dict)
        for name, found in self._movements.get(kind, {}).items():
            group = groups[found.rank, found.prefix, bool(found.side), bool(found.half)]
            group.setdefault((found.side, found.half), []).append(name)

        def preference(key: tuple[int, str, bool, bool]) -> tuple[bool, bool, bool, int, int, bool]:
            rank, prefix, sided, halved = key
            lopsided = sided and len({own for own, _ in groups[key]}) < 2
            return lopsided, bool(side) and not sided, halved, rank, -self._prefix_counts[prefix], sided

        options = []
        for key in sorted(groups, key=preference):
            gain = share if side and not key[2] else 1.0
            pieces = [names for (own, _), names in groups[key].items() if not side or own in (side, "")]
            options.append(mixed((self._once_per_mesh({n: 1.0} for n in names), gain) for names in pieces))
        return self._once_per_mesh(options)

    def _slot(self, family: str, slot: str) -> Gains:
        return self._once_per_mesh({name: 1.0} for name in self._slots[family].get(slot, ()))

    def own_viseme(self, family: str, viseme: str) -> Gains:
        for recipe in recipes(FAMILIES[family].plays.split()[VISEMES.index(viseme)]):
            if gains := mixed((self._slot(family, slot), gain) for slot, gain in recipe):
                return gains
        return {}

    def _viseme(self, family: str, viseme: str) -> Gains:
        if family == MOVEMENTS:
            parts = [(self.movement(kind), gain) for kind, gain in movements_of(viseme)]
            if not self.movement("tongueOut"):
                tongue = dict(movements_of(viseme)).get("tongueOut")
                parts += [(self.movement("jawOpen"), tongue * TONGUE_AS_JAW)] if tongue else []
            return mixed(parts)
        if gains := self.own_viseme(family, viseme):
            return gains
        for recipe in recipes(NEAREST_VISEME.get(viseme, "")):
            parts = [(self.own_viseme(family, other), gain) for other, gain in recipe]
            if all(part for part, _ in parts):
                return mixed(parts)
        return {}

    def pose(self, family: str, pose: Pose) -> Gains:
        """The shapes of the mouth set `family` that show a pose of any family."""
        slot = pose.slot if family == pose.family else DIRECT_POSES.get((pose.family, pose.slot, family))
        if slot and (gains := self._slot(family, slot)):
            return gains
        return mixed((self.viseme(family, viseme), gain) for viseme, gain in visemes_of(*pose[:2]))

    def _mouth_sets(self, first: str = "", like: str = "") -> list[tuple[str, set[str]]]:
        """The mouth sets to drive, each with the meshes that earlier ones move and it must leave alone.

        The set `first` leads whatever it reaches. The set `like` is the take's own, so the most faithful.
        """
        shapes = {
            family: [name for names in slots.values() for name in names]
            for family, slots in self._slots.items()
        }
        fidelity = {
            family: (FAMILIES[family].fidelity + (family == like)) * len(slots) / len(FAMILIES[family].poses)
            for family, slots in self._slots.items()
        }
        if speech := [gains for kind in MOVEMENT_VISEMES if (gains := self.movement(kind))]:
            shapes[MOVEMENTS] = [name for gains in speech for name in gains]
            fidelity[MOVEMENTS] = MOVEMENT_FIDELITY * len(speech) / len(MOVEMENT_VISEMES)

        opening = {
            family: self.movement("jawOpen") if family == MOVEMENTS else self.own_viseme(family, "aa")
            for family in shapes
        }

        def merit(family: str) -> tuple[bool, bool, int, float]:
            # A name drives every mesh that has it, so teeth that share only one set force it on the head.
            shared = max((len(self.meshes[name]) for name in opening[family]), default=0)
            return shared > 0, family == first, shared, fidelity[family]

        can_open = self.reach(name for gains in opening.values() for name in gains)
        sets = []
        moved: set[str] = set()
        for family in sorted(shapes, key=merit, reverse=True):
            if free := self.clear_of(dict.fromkeys(shapes[family], 1.0), moved):
                sets.append((family, moved))
                # A mesh that this set cannot open waits for the one that can.
                waiting = can_open - self.reach(self.clear_of(opening[family], moved))
                moved = moved | (self.reach(free) - waiting)
        return sets


def movements_of(viseme: str) -> Recipe:
    return recipes(VISEME_MOVEMENTS[viseme])[0] if viseme in VISEME_MOVEMENTS else ()


def face_of(rig: Rig) -> Face:
    return _cached_face(tuple((mesh, tuple(names)) for mesh, names in rig.meshes.items()))


_cached_face = lru_cache(maxsize=32)(Face)
