"""Skyrim's .lip, and .fuz, which holds a .lip and its audio. Experimental: never played in the game."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..capture import captured_track
from ..curve import ZERO
from ..disk import pieces_of, read_bytes
from ..errors import OptionError, TrackError, counted, listed, located
from ..frames import frame_times, frames_until
from ..mapping import SKYRIM, onto, vocabulary_of
from ..options import option
from ..track import Track
from . import _lip_codec as codec
from .spec import Clip, Format, ReadOptions, Written

_HEAD = SKYRIM[-3:]  # their units and signs are unknown, so they are neither read nor written


@dataclass(frozen=True)
class LipOptions:
    game: str = option("skyrim", "The game; only Skyrim can be written", choices=("skyrim", "fallout4"))

    def __post_init__(self) -> None:
        if self.game != "skyrim":
            raise OptionError("Fallout 4 cannot be written: the meaning of its 43 mouth targets is unknown")


@dataclass(frozen=True)
class FuzOptions(LipOptions):
    audio: Path | None = option(None, "An xWMA, WAV or .fuz file; by default the sound beside the take")  # noqa: RUF009


def read_lip(data: bytes, options: ReadOptions) -> Track:
    lip = codec.decode_lip(data)
    frames = len(lip.weights)
    notes = [
        f".lip header: version 1, size {lip.size}, flags {lip.flags}, "
        f"{counted(frames, 'frame')} from {lip.first_frame}, {counted(lip.targets, 'target')}"
    ]
    targets = SKYRIM[: codec.SKYRIM_TARGETS]
    if lip.targets != codec.SKYRIM_TARGETS:
        targets = tuple(f"target{index:02}" for index in range(lip.targets))
        notes.append(
            "The mouth targets are numbered: their names are known only for Skyrim's people, not Fallout 4"
        )
    if not frames:
        return Track(float(codec.FPS), notes=notes)
    columns = dict(zip((*targets, *SKYRIM[codec.SKYRIM_TARGETS :]), lip.weights.T, strict=False))
    if head := [name for name in _HEAD if name in columns and columns.pop(name).any()]:
        notes.append(f"Passed over, as their units are unknown: {listed(head)}")
    times = (lip.first_frame + np.arange(frames)) / codec.FPS
    return captured_track(times, columns, float(codec.FPS), options, notes)


def read_fuz(data: bytes, options: ReadOptions) -> Track:
    lip, audio = codec.unpack_fuz(data)
    if not lip:
        raise TrackError(f"it holds {counted(len(audio), 'byte')} of audio, but no lip data")
    with located("the .lip inside"):
        track = read_lip(lip, options)
    return replace(track, notes=[*track.notes, f"Passed over {len(audio):,} bytes of audio"])


def write_lip(clip: Clip, options: LipOptions) -> Written:
    declared, slots = clip.track.viseme_set or (), list(SKYRIM[: -len(_HEAD)])
    if vocabulary_of(list(clip.channels), declared) != "skyrim":
        slots.remove("I")  # the viseme of that name is Skyrim's Eee
    curves, lost = onto(clip.channels, slots, declared)
    start = min([0.0, *(curve.times[0] for curve in curves.values() if len(curve))])
    first = -frames_until(-start, codec.FPS)
    times = frame_times(first, frames_until(clip.track.duration, codec.FPS), codec.FPS, len(SKYRIM))
    weights = np.column_stack([curves.get(name, ZERO).sample(times) for name in SKYRIM]).clip(0, 1).round(6)
    data = codec.encode_lip(codec.Lip(first, codec.SKYRIM_TARGETS, weights.astype(np.float32)))
    notes = ["lip is experimental: no file written this way has been played in Skyrim"]
    return Written({clip.path: data}, bool((weights != weights[0]).any()), lost, notes)


def write_fuz(clip: Clip, options: FuzOptions) -> Written:
    written = write_lip(clip, options)
    if not (sound := options.audio or clip.sound):
        raise OptionError("fuz needs the line's audio: put it beside the take, or give the option audio")
    with located(sound):
        audio = read_bytes(sound)
        if audio.startswith(codec.FUZ_MAGIC):
            _, audio = codec.unpack_fuz(audio)
        if not audio.startswith(b"RIFF"):
            raise TrackError("the audio of a .fuz must be xWMA or WAV")
    data = codec.pack_fuz(b"".join(pieces_of(written.files[clip.path])), audio)
    notes = [] if audio[8:12] == b"XWMA" else ["The audio is packed as it is; Skyrim's own voices are xWMA"]
    return replace(written, files={clip.path: data}, notes=[*written.notes, *notes])


FORMATS = (
    Format(
        "lip",
        "Skyrim Lip (experimental)",
        ".lip",
        write=write_lip,
        options=LipOptions,
        read=read_lip,
        sniff=codec.looks_like_lip,
        read_suffixes=(".lip",),
    ),
    Format(
        "fuz",
        "Skyrim Voice (experimental)",
        ".fuz",
        write=write_fuz,
        options=FuzOptions,
        read=read_fuz,
        sniff=lambda data: data.startswith(codec.FUZ_MAGIC),
        read_suffixes=(".fuz",),
    ),
)
