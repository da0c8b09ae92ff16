"""Unity's YAML: text values, .meta files and animator controllers."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..disk import read_bytes
from ..errors import located
from .engine_motion import distinct_names
from .spec import Clip

CLIP, CONTROLLER, FOLDER = 7400000, 9100000, 0
HEADER = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
BASE_LAYER, IDLE = "Base Layer", "Idle"

States = Mapping[str, str | None]  # each state's name and its clip's GUID; the first is the default

_YAML_WORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))


def scalar(text: str) -> str:
    if not text or (re.fullmatch(r"[A-Za-z_][\w./-]*", text, re.ASCII) and text.lower() not in _YAML_WORDS):
        return text
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'


def object_start(class_id: int, file_id: int, kind: str, name: str, hidden: bool = False) -> str:
    version = "  serializedVersion: 5\n" * hidden
    return f"""--- !u!{class_id} &{file_id}
{kind}:
{version}  m_ObjectHideFlags: {hidden:d}
  m_CorrespondingSourceObject: {{fileID: 0}}
  m_PrefabInstance: {{fileID: 0}}
  m_PrefabAsset: {{fileID: 0}}
  m_Name: {scalar(name)}
"""


def clip_reference(guid: str | None) -> str:
    return f"{{fileID: {CLIP}, guid: {guid}, type: 2}}" if guid else "{fileID: 0}"


def seed_of(clip: Clip) -> str:
    """What a line's new GUIDs come from: its place in the Unity project, or else in the export.

    The character is part of it, as two may each have a `hello`.
    """
    _, in_project, place = clip.path.absolute().as_posix().rpartition("/Assets/")
    names = sorted(node.name for node in clip.model.nodes if node.kind != "bone") if clip.model else []
    return _digest(place if in_project else clip.key or clip.name, *names)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def add_meta(files: dict[Path, bytes], asset: Path, kind: int, seed: str, keep_listed: bool = True) -> str:
    """Put the asset's .meta file in `files` and return its GUID. One that exists stays as it is."""
    path = asset.with_name(asset.name + ".meta")
    with located(path):
        existing = read_bytes(path) if path.exists() else b""
    if found := re.search(rb"^guid: *([0-9a-fA-F]{32})\s*$", existing, re.MULTILINE):
        if keep_listed:
            files[path] = existing
        return found[1].decode()
    guid = _digest(seed, asset.name)
    importer = "folderAsset: yes\nDefaultImporter" if kind == FOLDER else "NativeFormatImporter"
    main_object = f"  mainObjectFileID: {kind}\n" * (kind != FOLDER)
    files[path] = (
        f"fileFormatVersion: 2\nguid: {guid}\n{importer}:\n  externalObjects: {{}}\n{main_object}"
        "  userData: \n  assetBundleName: \n  assetBundleVariant: \n"
    ).encode()
    return guid


def animator_names(names: Iterable[str], reserved: Iterable[str]) -> list[str]:
    """Names that states and layers may have, each once."""
    return distinct_names((re.sub(r"[./\x00-\x1f]", "_", name) or "_" for name in names), reserved)


def controller_files(path: Path, layers: Mapping[str, States], seed: str) -> dict[Path, bytes]:
    """A controller whose first layer overrides and whose others add, with its .meta file."""
    head = HEADER + object_start(91, CONTROLLER, "AnimatorController", path.stem)
    parts = [head + "  serializedVersion: 5\n  m_AnimatorParameters: []\n  m_AnimatorLayers:\n"]
    objects = []
    for index, (layer, states) in enumerate(layers.items()):
        parts.append(_layer(layer, additive=index > 0))
        objects.append(_state_machine(layer, list(states)))
        objects += (_state(layer, name, guid) for name, guid in states.items())
    files = {path: "".join(parts + objects).encode()}
    add_meta(files, path, CONTROLLER, seed)
    return files


def _file_id(*names: str) -> int:
    """From names, so that a new line leaves the rest of the file as it was."""
    return int(_digest(*names)[:15], 16)


def _layer(name: str, additive: bool) -> str:
    return f"""  - serializedVersion: 5
    m_Name: {scalar(name)}
    m_StateMachine: {{fileID: {_file_id(name)}}}
    m_Mask: {{fileID: 0}}
    m_Motions: []
    m_Behaviours: []
    m_BlendingMode: {additive:d}
    m_SyncedLayerIndex: -1
    m_DefaultWeight: {additive:d}
    m_IKPass: 0
    m_SyncedLayerAffectsTiming: 0
    m_Controller: {{fileID: {CONTROLLER}}}
"""


def _state_machine(layer: str, states: Sequence[str]) -> str:
    children = "".join(
        f"  - serializedVersion: 1\n    m_State: {{fileID: {_file_id(layer, name)}}}\n"
        f"    m_Position: {{x: {300 + index // 50 * 220}, y: {180 + index % 50 * 50}, z: 0}}\n"
        for index, name in enumerate(states)
    )
    return f"""{object_start(1107, _file_id(layer), "AnimatorStateMachine", layer, hidden=True)}\
  m_ChildStates:
{children}  m_ChildStateMachines: []
  m_AnyStateTransitions: []
  m_EntryTransitions: []
  m_StateMachineTransitions: {{}}
  m_StateMachineBehaviours: []
  m_AnyStatePosition: {{x: 50, y: 20, z: 0}}
  m_EntryPosition: {{x: 50, y: 120, z: 0}}
  m_ExitPosition: {{x: 800, y: 120, z: 0}}
  m_ParentStateMachinePosition: {{x: 800, y: 20, z: 0}}
  m_DefaultState: {{fileID: {_file_id(layer, states[0])}}}
"""


def _state(layer: str, name: str, guid: str | None) -> str:
    texts = ("Tag", "SpeedParameter", "MirrorParameter", "CycleOffsetParameter", "TimeParameter")
    return f"""{object_start(1102, _file_id(layer, name), "AnimatorState", name, hidden=True)}\
  m_Speed: 1
  m_CycleOffset: 0
  m_Transitions: []
  m_StateMachineBehaviours: []
  m_Position: {{x: 50, y: 50, z: 0}}
  m_IKOnFeet: 0
  m_WriteDefaultValues: 1
  m_Mirror: 0
  m_SpeedParameterActive: 0
  m_MirrorParameterActive: 0
  m_CycleOffsetParameterActive: 0
  m_TimeParameterActive: 0
  m_Motion: {clip_reference(guid)}
""" + "".join(f"  m_{text}: \n" for text in texts)
