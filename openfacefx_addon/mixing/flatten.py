"""Flatten the stack into one editable action, and switch back to the layers."""

import json
from typing import Any

import bpy
from mathutils import Matrix

from ...core import TrackError
from ...core.curve import Curve
from ...core.nla.keyframes import Keyframes
from ..scene import tweak
from ..scene.character import Character
from ..scene.fcurves import bag_of, checksum, set_curve
from ..scene.properties import exists
from ..scene.strips import clear_if_unanimated, is_ours, tracks_of
from ..scene.turns import Turner, turners
from ..scene.weights import refresh
from .bone_keys import bone_curves
from .sampling import Sampler, span_of
from .survey import Survey

# On each flattened data-block: the flat action, the action it displaced, and the settings to go back to.
_FLAT = "openfacefx_flat"
_ACTIVE_SETTINGS = {"action_blend_type": "REPLACE", "action_influence": 1.0, "action_extrapolation": "HOLD"}

Content = dict[tuple[str, int], Curve | Keyframes]


def flatten(character: Character, bone_keys: bool = False) -> int:
    """Returns the number of curves. Drivers stay as they are and go on following the result."""
    survey = Survey(character)
    start, end = span_of(survey)
    scene = character.scene
    ends = [strip.frame_end for key in character.keys for track in tracks_of(key) for strip in track.strips]
    span = (min(start, scene.frame_start), max(end, scene.frame_end, *ends))
    sampler = Sampler(survey, span)
    contents = _face_content(character, sampler)
    turned = [each for each in turners(character) if each.in_full] if bone_keys else []
    for turner in turned:
        contents.setdefault(turner.owner.id_data, {}).update(bone_curves(sampler, turner))
    if not contents:
        raise TrackError(f"{character.root.name} has no facial animation to flatten")
    tweak.leave(character)
    _write(character, contents, turned)
    character.data.flattened = True
    refresh(character)
    return len({address for content in contents.values() for address in content})


def _face_content(character: Character, sampler: Sampler) -> dict[Any, Content]:
    contents: dict[Any, Content] = {}
    exact: dict[object, Keyframes | None] = {}
    wanted = []
    for host in character.hosts:
        for path in sampler.keyed(host):
            if path in sampler.drivers(host):
                continue
            identity = sampler.stack(host).identity(path)
            if identity not in exact:
                exact[identity] = sampler.stack(host).bezier_keys(path) if host.id_type == "KEY" else None
            if keys := exact[identity]:
                contents.setdefault(host, {})[path, 0] = keys
            else:
                wanted.append((host, path))
    sampled = sampler.sample(wanted)
    trimmed = {curve: curve.trimmed() for curve in set(sampled.values())}
    for (host, path), curve in sampled.items():
        contents.setdefault(host, {})[path, 0] = trimmed[curve]
    return contents


def _write(character: Character, contents: dict[Any, Content], turned: list[Turner]) -> None:
    faces = {host: content for host, content in contents.items() if host.id_type == "KEY"}
    if faces:
        action = bpy.data.actions.new(f"{character.root.name} flattened")
        slots: dict[Any, Any] = {}
        total = 0
        for sharing in _sharing(faces):
            slot = action.slots.new("KEY", next(iter(sharing)).user.name)
            slots |= dict.fromkeys(sharing, slot)
            total += _fill(action, slot, _merged(sharing))
        for host, slot in slots.items():
            _switch(host, action, slot, total, [])
    for host in contents.keys() - faces.keys():
        # An object has one active action, so the artist's body animation goes on in a copy.
        animation = host.animation_data or host.animation_data_create()
        action = animation.action.copy() if animation.action else bpy.data.actions.new("")
        action.name, action.use_fake_user = f"{host.name} flattened", False
        kept = (each for each in action.slots if each.handle == animation.action_slot_handle)
        slot = next(kept, None) or action.slots.new(host.id_type, host.name)
        _fill(action, slot, contents[host])
        _switch(host, action, slot, checksum(action), [each for each in turned if each.owner.id_data == host])


def _fill(action: Any, slot: Any, content: Content) -> int:
    bag = bag_of(action, slot)
    return sum(set_curve(bag, path, curve, index) for (path, index), curve in content.items())


def _merged(contents: dict[Any, Content]) -> Content:
    return {at: curve for content in contents.values() for at, curve in content.items()}


def _sharing(faces: dict[Any, Content]) -> list[dict[Any, Content]]:
    """Meshes share a slot, and so their edits, unless one would pick up a curve that is not its own."""

    def agree(group: dict[Any, Content]) -> bool:
        curves = _merged(group).items()
        return all(
            own.get(at) is curve or not exists(key, at[0])
            for key, own in group.items()
            for at, curve in curves
        )

    groups: list[dict[Any, Content]] = []
    for key, content in faces.items():
        if group := next((each for each in groups if agree(each | {key: content})), None):
            group[key] = content
        else:
            groups.append({key: content})
    return groups


def _switch(host: Any, action: Any, slot: Any, keys_checksum: int, turned: list[Turner]) -> None:
    animation = host.animation_data
    settings = _ACTIVE_SETTINGS if host.id_type == "KEY" else {}
    ours = [track for track in animation.nla_tracks if is_ours(track)]
    before = {
        "settings": {name: getattr(animation, name) for name in settings},
        "slot": animation.action_slot_handle,
        "muted": [track.strips[0].name for track in ours if track.mute],
        "solo": [track.name for track in animation.nla_tracks if track.is_solo],
        "poses": {turner.part: [list(row) for row in turner.owner.matrix_basis] for turner in turned},
    }
    host[_FLAT] = {"flat": action, "checksum": str(keys_checksum), "before": json.dumps(before)} | (
        {"displaced": animation.action} if animation.action else {}
    )
    for track in animation.nla_tracks:
        if track.is_solo:
            track.is_solo = False  # a solo track would silence the flat action
    for track in ours:
        track.mute = True
    for turner in turned:
        turner.constraint.enabled = False
    animation.action = action
    animation.action_slot = slot
    for name, value in settings.items():
        setattr(animation, name, value)


def _flat_hosts(character: Character) -> list[Any]:
    return [host for host in dict.fromkeys((*character.hosts, *character.objects)) if _FLAT in host]


def has_bone_keys(character: Character) -> bool:
    return any(json.loads(host[_FLAT]["before"])["poses"] for host in _flat_hosts(character))


def has_edited_bone_keys(character: Character) -> bool:
    edited = edited_actions(character) if has_bone_keys(character) else []
    return any(host.id_type == "OBJECT" and host[_FLAT]["flat"] in edited for host in _flat_hosts(character))


def edited_actions(character: Character) -> list[Any]:
    sums = {host[_FLAT]["flat"]: host[_FLAT]["checksum"] for host in _flat_hosts(character)}
    return [action for action, expected in sums.items() if action and str(checksum(action)) != expected]


def unflatten(character: Character) -> list[str]:
    """Back to the layers. Returns the names of flat actions that are kept because they hold edits."""
    tweak.leave(character)
    edited, actions = edited_actions(character), set()
    for host in _flat_hosts(character):
        flat, displaced, before = (
            host[_FLAT]["flat"],
            host[_FLAT].get("displaced"),
            json.loads(host[_FLAT]["before"]),
        )
        animation = host.animation_data or host.animation_data_create()
        actions.add(flat)
        if animation.action in (flat, None):
            animation.action = displaced
            animation.action_slot_handle = before["slot"]
            for name, value in before["settings"].items():
                setattr(animation, name, value)
        elif displaced:
            displaced.use_fake_user = True
        for track in animation.nla_tracks:
            if is_ours(track):
                track.mute = track.strips[0].name in before["muted"]
            if track.name in before["solo"]:
                track.is_solo = True
        for turner in turners(character):
            if turner.part in before["poses"]:
                turner.constraint.enabled = True
                turner.owner.matrix_basis = Matrix(before["poses"][turner.part])
        del host[_FLAT]
        clear_if_unanimated(host)
    for action in filter(None, actions):
        if action in edited:
            action.use_fake_user = True
        elif not action.users:
            bpy.data.actions.remove(action)
    character.data.flattened = False
    refresh(character)
    return [action.name for action in edited]
