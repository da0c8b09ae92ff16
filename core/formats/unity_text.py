"""Unity's AnimationClip, field for field as the editor saves it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from zlib import crc32

from ..events import Event, event_calls
from ..limits import MAX_FPS
from ..options import option
from .engine_keys import lasting
from .engine_motion import EngineOptions, Motion, Placement, Rig
from .spec import Clip
from .unity_assets import CLIP, HEADER, clip_reference, object_start, scalar
from .unity_curves import float_keys, rotation_keys
from .unity_paths import imported_paths, in_unity_axes

_RENDERER, _TRANSFORM = 137, 4
_CURVE_START = b"  - curve:\n      serializedVersion: 2\n      m_Curve:\n"
_CURVE_END = "      m_PreInfinity: 2\n      m_PostInfinity: 2\n      m_RotationOrder: 4\n"


@dataclass(frozen=True)
class UnityOptions(EngineOptions):
    mesh_path: str | None = option(
        None, "Path from the Animator to the mesh; by default the character's own, or Body"
    )
    importer: str = option("fbx", "How the character gets into Unity", choices=("fbx", "gltf"))
    preserve_hierarchy: bool = option(False, "The importer keeps a lone top object under the prefab's root")
    weight_scale: float | None = option(
        None, "A full weight; by default 100 for fbx and 1 for gltf. UniVRM needs 100", within=(0.01, 10_000)
    )
    sample_rate: int = option(60, "Frame rate shown in the Animation window", within=(1, MAX_FPS))
    rotation_curves: bool = option(False, "Write the character's head and eye rotation (unverified in Unity)")
    event_func_map: Mapping[str, str] | None = option(
        None, "Method for a type of event, instead of OnFaceEvent"
    )
    event_message_options: int = option(
        1, "0 makes an event without a receiver an error, and 1 does not", within=(0, 1)
    )


def placed(clip: Clip, options: UnityOptions) -> Placement:
    nodes = clip.model.nodes if clip.model else ()
    paths = imported_paths(nodes, options.paths or {}, options.importer, options.preserve_hierarchy)
    sole_path = "Body" if options.mesh_path is None and not clip.model else options.mesh_path
    rig = Rig(
        sole_path, paths, paths if options.rotation_curves else {}, partial(in_unity_axes, options.importer)
    )
    placement = Placement(clip, options, rig)
    if options.rotation_curves and clip.model and clip.model.rotations:
        placement.notes.append("head and eye rotation is unverified in Unity")
    elif placement.lost_turns:
        placement.notes[0] += "; the option rotation_curves writes it, but is unverified in Unity"
    return placement


def clip_text(
    name: str, motion: Motion, options: UnityOptions, reference_pose: str | None = None
) -> list[bytes]:
    """With `reference_pose`, an additive layer measures the clip from the clip of that GUID."""
    motion = _lasting(motion)
    scale = options.weight_scale or (100 if options.importer == "fbx" else 1)
    shapes = _float_curves(
        float_keys(list(motion.shapes.values()), scale),
        [(path, f"blendShape.{shape}", _RENDERER) for path, shape in motion.shapes],
    )
    turns: list[bytes] = []
    for path, keys in zip(motion.turns, rotation_keys(list(motion.turns.values())), strict=True):
        turns += (_CURVE_START, keys, f"{_CURVE_END}    path: {scalar(path)}\n".encode())
    turn_parts = _float_curves(
        float_keys([part for lane in motion.turns.values() for part in lane], 1),
        [(path, f"m_LocalRotation.{axis}", _TRANSFORM) for path in motion.turns for axis in "xyzw"],
    )
    bindings = [_binding(path, 2, _TRANSFORM, 0) for path in motion.turns]
    bindings += [_binding(path, crc32(shape.encode()), _RENDERER, 20) for path, shape in motion.shapes]
    return [
        (HEADER + object_start(74, CLIP, "AnimationClip", name)).encode(),
        b"  serializedVersion: 6\n  m_Legacy: 0\n  m_Compressed: 0\n  m_UseHighQualityCurve: 1\n",
        *_listing(b"  m_RotationCurves", turns),
        b"  m_CompressedRotationCurves: []\n  m_EulerCurves: []\n",
        b"  m_PositionCurves: []\n  m_ScaleCurves: []\n",
        *_listing(b"  m_FloatCurves", shapes),
        b"  m_PPtrCurves: []\n  m_SampleRate: %d\n  m_WrapMode: 0\n" % options.sample_rate,
        b"  m_Bounds:\n    m_Center: {x: 0, y: 0, z: 0}\n    m_Extent: {x: 0, y: 0, z: 0}\n",
        *_listing(b"  m_ClipBindingConstant:\n    genericBindings", bindings),
        b"    pptrCurveMapping: []\n",
        _settings(motion.length, options.loop, reference_pose),
        *_listing(b"  m_EditorCurves", shapes + turn_parts),
        b"  m_EulerEditorCurves: []\n  m_HasGenericRootTransform: %d\n" % ("" in motion.turns),
        b"  m_HasMotionFloatCurves: 0\n",
        *_listing(b"  m_Events", _events(motion.events, options)),
    ]


def _lasting(motion: Motion) -> Motion:
    """With one curve that reaches the end."""
    length = full_length(motion)
    shapes = dict(motion.shapes)
    if shapes and max(curve.times[-1] for curve in set(shapes.values())) < length:
        target, curve = next(iter(shapes.items()))
        shapes[target] = lasting(curve, length)
    return replace(motion, length=length, shapes=shapes)


def _listing(key: bytes, items: Sequence[bytes]) -> list[bytes]:
    return [key, b":\n" if items else b": []\n", *items]


def _float_curves(key_texts: Iterable[bytes], targets: Iterable[tuple[str, str, int]]) -> list[bytes]:
    pieces: list[bytes] = []
    for keys, target in zip(key_texts, targets, strict=True):
        pieces += (_CURVE_START, keys, _float_curve_end(*target))
    return pieces


@lru_cache(maxsize=4096)  # every line of a character has the same targets
def _float_curve_end(path: str, attribute: str, class_id: int) -> bytes:
    return f"""{_CURVE_END}    attribute: {scalar(attribute)}
    path: {scalar(path)}
    classID: {class_id}
    script: {{fileID: 0}}
""".encode()


def _binding(path: str, attribute: int, class_id: int, custom_type: int) -> bytes:
    return f"""    - serializedVersion: 2
      path: {crc32(path.encode())}
      attribute: {attribute}
      script: {{fileID: 0}}
      typeID: {class_id}
      customType: {custom_type}
      isPPtrCurve: 0
""".encode()


def _settings(length: float, loop: bool, reference_pose: str | None) -> bytes:
    return f"""  m_AnimationClipSettings:
    serializedVersion: 2
    m_AdditiveReferencePoseClip: {clip_reference(reference_pose)}
    m_AdditiveReferencePoseTime: 0
    m_StartTime: 0
    m_StopTime: {_seconds(length).decode()}
    m_OrientationOffsetY: 0
    m_Level: 0
    m_CycleOffset: 0
    m_HasAdditiveReferencePose: {reference_pose is not None:d}
    m_LoopTime: {loop:d}
    m_LoopBlend: 0
    m_LoopBlendOrientation: 0
    m_LoopBlendPositionY: 0
    m_LoopBlendPositionXZ: 0
    m_KeepOriginalOrientation: 0
    m_KeepOriginalPositionY: 1
    m_KeepOriginalPositionXZ: 0
    m_HeightFromFeet: 0
    m_Mirror: 0
""".encode()


def _seconds(time: float) -> bytes:
    """From 0, and without an exponent."""
    return b"%.9g" % time if time >= 1e-4 else b"0"


def full_length(motion: Motion) -> float:
    """With the ends of ranged events."""
    return max([motion.length, *(event.t + event.dur for event in motion.events if event.dur)])


def _events(events: Iterable[Event], options: UnityOptions) -> list[bytes]:
    methods, flags = options.event_func_map or {}, options.event_message_options
    return [
        b"  - time: " + _seconds(time) + _call(methods.get(kind, "OnFaceEvent"), text, flags)
        for time, kind, text in event_calls(events)
    ]


@lru_cache(maxsize=1024)
def _call(method: str, data: str, message_options: int) -> bytes:
    return f"""
    functionName: {scalar(method)}
    data: {scalar(data)}
    objectReferenceParameter: {{fileID: 0}}
    floatParameter: 0
    intParameter: 0
    messageOptions: {message_options}
""".encode()
