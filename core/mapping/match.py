"""Bind each channel of a take to shapes and bones of a rig."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ..channels import EMOTIONS, GESTURES
from .bindings import TURNS, Binding, Rig, one_to_one
from .choices import NO_CHOICES, Choices
from .describe import vocabulary_of
from .face import MOVEMENTS, Face, Gains, face_of, mixed, movements_of
from .meanings import Movement, Pose, movement_of, poses_of, recipes, visemes_of
from .movements import EMOTION_STAND_INS, GAZE, GAZE_DEGREES, JAW_DEGREES, MOVEMENT_VISEMES, STAND_INS
from .names import mirrored
from .vocabularies import FAMILIES, TAKE_NAMES

MIRRORED_TURNS = ("headYaw", "headRoll", "eyeYaw")
_VOWELS = ("aa", "E", "I", "O", "U")
_SMALLEST_MOUTH = 3  # poses; fewer are stray shapes


def match(
    channels: Sequence[str], rig: Rig, choices: Choices = NO_CHOICES, declared: Sequence[str] = ()
) -> dict[str, tuple[Binding, ...]]:
    """What each channel drives, or () for nothing. `declared` is the take's viseme_set."""
    face = face_of(rig)
    names = {channel: channel for channel in channels}
    if choices.mirror:
        for channel, other in opposites(channels, declared).items():
            if other in face.meshes or movement_of(other) or face.spelled_like(other):
                names[channel] = other
    matcher = _Matcher(list(names.values()), face, rig.turns, declared)
    bindings = {}
    for channel, name in names.items():
        if channel in choices.overrides:
            bindings[channel] = tuple(
                binding
                for binding in choices.bindings(channel)
                if binding.target in face.meshes or binding.target in rig.turns
            )
        else:
            sign = -1 if choices.mirror and channel in MIRRORED_TURNS else 1
            bindings[channel] = tuple(
                Binding(found.target, found.gain * sign, found.reason + ", mirrored")
                if sign < 0 or name != channel
                else found
                for found in matcher.bind(name)
            )
    return _within_range(bindings, choices)


def _within_range(
    bindings: dict[str, tuple[Binding, ...]], choices: Choices
) -> dict[str, tuple[Binding, ...]]:
    """Gains outside 0..1 rely on other channels to balance them, which a take may not have."""
    automatic = [name for name in bindings if name not in TURNS and name not in choices.overrides]
    raised = {*TURNS, *(each.target for bound in bindings.values() for each in bound if each.gain > 0)}
    bindings |= {name: tuple(each for each in bindings[name] if each.target in raised) for name in automatic}
    for name, only in one_to_one(bindings).items():
        if only.gain > 1 and only.target not in TURNS and name not in choices.overrides:
            bindings[name] = (replace(only, gain=1.0),)
    return bindings


def opposites(channels: Sequence[str], declared: Sequence[str]) -> dict[str, str]:
    """Each channel's name on the other side. The L and R of mouth poses are sounds, and stay."""
    poses = poses_of(channels, take=True, declared=declared)
    return {channel: channel if channel in poses else mirrored(channel) for channel in channels}


def mapped_targets(
    channels: Sequence[str], rig: Rig, choices: Choices = NO_CHOICES, declared: Sequence[str] = ()
) -> set[str]:
    """Every shape that a take in this vocabulary could drive."""
    vocabulary = TAKE_NAMES[vocabulary_of(channels, declared) or "visemes"]
    takes = (channels, (*vocabulary, *EMOTIONS, *GESTURES), (*channels, *declared))
    found = [bound for take in takes for bound in match(take, rig, choices, declared).values()]
    return {binding.target for bound in found for binding in bound}.difference(TURNS)


@cache
def _standard_names() -> frozenset[str]:
    """The names that takes use, as opposed to one rig's own."""
    names = [*EMOTIONS, *GESTURES, *(name for names in TAKE_NAMES.values() for name in names)]
    return frozenset((*names, *(name[0].upper() + name[1:] for name in TAKE_NAMES["arkit"])))


def _bound(gains: Gains, reason: str) -> list[Binding]:
    return [Binding(name, round(gain, 9), reason) for name, gain in gains.items() if abs(gain) > 1e-9]


def _looks(angle: str) -> dict[str, int]:
    return {kind: sign for kind, (own, sign) in GAZE.items() if own == angle}


def _label(family: str) -> str:
    return "ARKit" if family == MOVEMENTS else FAMILIES[family].label


class _Matcher:
    """One take against one rig."""

    def __init__(self, channels: Sequence[str], face: Face, turns: frozenset[str], declared: Sequence[str]):
        self.face, self.turns, self.channels = face, turns, set(channels)
        own = {face.poses[name].family for name in channels if name in face.poses}
        self.poses = poses_of(channels, take=True, declared=set(declared), likely=own)
        self.movements = {
            name: movement for name in channels if name not in self.poses and (movement := movement_of(name))
        }
        self.sides = {(movement.kind, movement.side) for movement in self.movements.values()}
        self.family = next((pose.family for pose in self.poses.values()), "")
        # A take that spells the face in this rig's own way was made for it, and needs no help.
        self.is_own = any(
            name in face.meshes and name not in _standard_names() for name in (*self.poses, *self.movements)
        )
        self.leading = self._leading_family()
        self.mouth_sets = face.mouth_sets(self.leading, self.family)
        speech = [name for name, movement in self.movements.items() if movement.kind in MOVEMENT_VISEMES]
        self.speech = {*self.poses, *speech}
        # The meshes whose mouth shapes the take names itself.
        self.spoken = face.reach(name for name in self.speech if self._is_exact(name))
        is_named = any(name in face.meshes for name in speech)
        self.speech_sets = face.mouth_sets(MOVEMENTS if is_named or face.speaks_in_movements else "")

    def _leading_family(self) -> str:
        """The rig's mouth set that shares names with the take, or a larger one of the take's family."""
        shapes = self.face.poses
        alike = [
            shapes[name]
            for name, pose in self.poses.items()
            if name in shapes and pose.family == self.family and shapes[name].viseme == pose.viseme
        ]
        if not (alike := [shape for shape in alike if shape.set_size >= _SMALLEST_MOUTH]):
            return ""
        own = (shape for shape in shapes.values() if shape.family == self.family)
        return max((*alike, *own), key=lambda shape: shape.set_size).family

    def bind(self, channel: str) -> list[Binding]:
        if channel in TURNS:
            return self._turn(channel)
        if not self._is_exact(channel):
            return self._by_meaning(channel)
        exact = [Binding(channel, 1.0, "same name")]
        if self.is_own or channel not in _standard_names():
            return exact
        # Other meshes and bones follow, unless the take has curves of its own for them.
        meshes = self.spoken if channel in self.speech else self.face.meshes[channel]
        return exact + [
            binding
            for binding in self._by_meaning(channel)
            if binding.target not in self.channels
            and meshes.isdisjoint(self.face.meshes.get(binding.target, ()))
        ]

    def _is_exact(self, channel: str) -> bool:
        """Whether the rig has the name, and not as part of another mouth: Rhubarb's E is the viseme O."""
        pose, shape = self.poses.get(channel), self.face.poses.get(channel)
        if not pose or not shape or shape.family == pose.family or shape.set_size < _SMALLEST_MOUTH:
            return channel in self.face.meshes
        if self.is_own or pose.family != self.family or channel not in FAMILIES[pose.family].written:
            return True
        return shape.family == self.leading and shape.viseme == pose.viseme

    def _by_meaning(self, channel: str) -> list[Binding]:
        if channel in self.poses:
            return self._pose(self.poses[channel])
        if channel in self.movements:
            return self._movement(channel, self.movements[channel])
        return _bound(self.face.spelled_like(channel), "similar name")

    def _pose(self, pose: Pose) -> list[Binding]:
        bindings = []
        for family, moved in self.mouth_sets:
            source, target = _label(pose.family), _label(family)
            reason = f"{target} name" if family == pose.family else f"{source} on {target} shapes"
            bindings += _bound(self.face.clear_of(self.face.pose(family, pose), moved), reason)
        opening = sum(
            gain * dict(movements_of(viseme)).get("jawOpen", 0) for viseme, gain in visemes_of(*pose[:2])
        )
        return bindings + self._jaw(opening)

    def _jaw(self, opening: float) -> list[Binding]:
        if self.face.needs_bones and "jawPitch" in self.turns and "jawPitch" not in self.channels:
            return _bound({"jawPitch": opening * JAW_DEGREES}, "jaw bone")
        return []

    def _share(self, movement: Movement) -> float:
        """A left and a right channel each give half of something that has no sides."""
        both = movement.side and {(movement.kind, "L"), (movement.kind, "R")} <= self.sides
        return 0.5 if both else 1.0

    def _movement(self, channel: str, movement: Movement) -> list[Binding]:
        face, kind, share = self.face, movement.kind, self._share(movement)
        gains = face.movement(kind, movement.side, share)
        # A take that cuts a movement into upper and lower halves has two channels for it.
        scale = 0.5 if movement.half else 1.0
        bindings = _bound(mixed([(gains, scale)]), "same movement")
        if kind in GAZE:
            angle, sign = GAZE[kind]
            if angle not in self.channels and self._looks_with_bones(angle):
                bindings += _bound({angle: sign * GAZE_DEGREES * share}, "look shape on eye bones")
            return bindings
        bindings = bindings or self._stand_in(channel, movement, share, scale)
        if kind in MOVEMENT_VISEMES:
            return self._speech(kind, share * scale, bindings) + self._jaw(share * (kind == "jawOpen"))
        return bindings

    def _stand_in(self, channel: str, movement: Movement, share: float, scale: float) -> list[Binding]:
        for recipe in recipes(EMOTION_STAND_INS.get(channel) or STAND_INS.get(movement.kind, "")):
            parts = [(self.face.movement(kind, movement.side, share), gain * scale) for kind, gain in recipe]
            if any(part for part, _ in parts[:2]):
                # Speech that the take spells out stays as the file says.
                found = _bound(mixed(parts), "nearest shape")
                return [binding for binding in found if binding.target not in self.speech]
        return []

    def _speech(self, kind: str, share: float, direct: list[Binding]) -> list[Binding]:
        """A movement of speech in each mesh's mouth set: `direct` for movements, and otherwise as poses."""
        face, bindings = self.face, []
        for family, moved in self.speech_sets:
            if family == MOVEMENTS:
                bindings += [binding for binding in direct if moved.isdisjoint(face.meshes[binding.target])]
                continue
            # A vowel that stood in for F or TH would open the mouth where the take does not.
            gains = mixed(
                ((face.viseme if viseme in _VOWELS else face.own_viseme)(family, viseme), gain * share)
                for viseme, gain in recipes(MOVEMENT_VISEMES[kind])[0]
            )
            bindings += _bound(face.clear_of(gains, moved), f"ARKit on {_label(family)} shapes")
        return bindings

    def _looks_with_bones(self, angle: str) -> bool:
        """Whether the eye bones must turn even when the look shapes play."""
        has_shapes = all(self.face.movement(kind) for kind in _looks(angle))
        return angle in self.turns and (self.face.needs_bones or not has_shapes)

    def _turn(self, angle: str) -> list[Binding]:
        looks = _looks(angle)
        played = any(self.face.movement(kind, side) for kind, side in self.sides if kind in looks)
        if self._looks_with_bones(angle) or (angle in self.turns and not played):
            return [Binding(angle, 1.0, "bone")]
        if played:
            return []
        gains = mixed((self.face.movement(kind), sign / GAZE_DEGREES) for kind, sign in looks.items())
        return [Binding(name, gain, "gaze on look shapes") for name, gain in gains.items()]
