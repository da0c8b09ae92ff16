"""Rhubarb Lip Sync's three outputs: TSV, XML and JSON."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..cues import cue_curves
from ..errors import OptionError, TrackError, listed, located, shown
from ..jsondata import as_list, as_number, as_object, as_text, parse_json, required
from ..limits import MAX_SECONDS
from ..mapping import RHUBARB
from ..options import option
from ..tables import first_lines, lines_of
from ..track import Track
from ._cue_writing import CueOptions, Speech, speech_in
from .spec import Clip, Format, ReadOptions, Written

_FPS = 100  # Rhubarb counts in centiseconds
_BASIC = "ABCDEF"
_STAND_INS = {"G": "A", "H": "C", "X": "A"}
# A time and a shape. Spreadsheets add quotes, decimal commas, other delimiters and empty cells.
_TSV_ROW = re.compile(r'[\s"]*+([-+]?[\d.]++(?:,\d++)?(?:[eE][-+]?\d++)?)[\s";,]++([^\s";,]++)[\s";,]*+')
_XML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})

Span = tuple[float, float, str]


@dataclass(frozen=True)
class TsvOptions(CueOptions):
    available_shapes: tuple[str, ...] | None = option(
        None, "Shapes that the character has; without them G and X become A, and H becomes C"
    )

    def __post_init__(self) -> None:
        _stand_ins(self.available_shapes)


@dataclass(frozen=True)
class Options(TsvOptions):
    sound_file: str = option("openfacefx", "Name of the audio file, for the metadata")


def _shape(value: object) -> str:
    if not isinstance(value, str) or value.strip().upper() not in RHUBARB:
        raise TrackError(f"{shown(value)} is not one of Rhubarb's shapes, {listed(RHUBARB)}")
    return value.strip().upper()


def _seconds(value: object, what: str) -> float:
    seconds = as_number(value, what, MAX_SECONDS)
    if seconds < 0:
        raise TrackError(f"{what} is {seconds:g}, which is before the audio starts")
    return seconds


def _span(cue: Mapping[str, object]) -> Span:
    start, end = _seconds(required(cue, "start"), "'start'"), _seconds(required(cue, "end"), "'end'")
    if end < start:
        raise TrackError(f"it ends at {end:g}, before it starts at {start:g}")
    return start, end, _shape(required(cue, "value"))


def _track(
    spans: Sequence[Span], sound: str | None, options: ReadOptions, notes: Sequence[str] = ()
) -> Track:
    if not spans:
        raise TrackError("there are no mouth cues")
    cues: list[tuple[float, str]] = []
    end = 0.0
    for start, until, shape in sorted(spans, key=lambda span: span[:2]):
        cues += [(end, "X"), (start, shape)] if start > end else [(start, shape)]
        end = max(end, until)
    channels = cue_curves(cues, end, "X", options.stepped)
    return Track(_FPS, channels, source_id=sound or None, viseme_set=RHUBARB, notes=list(notes))


def sniff_tsv(data: bytes) -> bool:
    rows = map(_TSV_ROW.fullmatch, first_lines(data))
    return any(row and row[2].upper() in RHUBARB and "\t" in row[0].strip() for row in rows)


def read_tsv(data: bytes, options: ReadOptions) -> Track:
    cues: list[tuple[float, str]] = []
    titles: list[str] = []
    for number, line in enumerate(lines_of(data), 1):
        if not line.strip(' \t\r\n;,"'):
            continue
        with located(f"line {number}"):
            if row := _TSV_ROW.fullmatch(line):
                cues.append((_seconds(row[1].replace(",", "."), "the time"), _shape(row[2])))
            elif cues or re.match(r'\s*"?-?\d+[.,]\d', line) or len(titles) == 10:
                raise TrackError(f"expected a time and a shape, not {shown(line.strip())}")
            else:
                titles.append(shown(line.strip()))
    cues.sort(key=lambda cue: cue[0])
    if cues and cues[-1][1] not in "XA":
        raise TrackError(f"the cue at {cues[-1][0]:g} s has no closing X row after it; is the file cut off?")
    spans = [(start, end, shape) for (start, shape), (end, _) in pairwise(cues)]
    return _track(spans, None, options, [f"Passed over as a title: {listed(titles)}"] if titles else [])


def read_json(data: bytes, options: ReadOptions) -> Track:
    source = as_object(parse_json(data), "a Rhubarb result")
    spans = []
    for index, cue in enumerate(as_list(required(source, "mouthCues"), "'mouthCues'")):
        with located(f"cue {index}"):
            spans.append(_span(as_object(cue, "it")))
    sound = as_object(source.get("metadata") or {}, "'metadata'").get("soundFile")
    return _track(spans, as_text(sound or "", "'soundFile'"), options)


def read_xml(data: bytes, options: ReadOptions) -> Track:
    from xml.parsers import expat

    parser = expat.ParserCreate()
    spans: list[Span] = []
    sounds: list[str] = []
    text: list[str] = []
    attributes: dict[str, str] = {}

    def refuse_doctype(*_: object) -> None:
        raise TrackError("a Rhubarb file has no DOCTYPE, and entities are not expanded")

    def begin(tag: str, given: dict[str, str]) -> None:
        nonlocal attributes
        attributes = given
        text.clear()

    def finish(tag: str) -> None:
        if tag.lower() == "mouthcue":
            spans.append(
                _span({key.lower(): value for key, value in attributes.items()} | {"value": "".join(text)})
            )
        elif tag.lower() == "soundfile":
            sounds.append("".join(text))
        text.clear()

    parser.StartDoctypeDeclHandler = refuse_doctype
    parser.StartElementHandler, parser.EndElementHandler = begin, finish
    parser.CharacterDataHandler = text.append
    try:
        parser.Parse(data, True)
    except TrackError as error:
        raise TrackError(f"line {parser.CurrentLineNumber}: {error}") from None
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two are for unknown encodings
        raise TrackError(f"not valid XML ({error})") from None
    return _track(spans, sounds[0] if sounds else None, options)


def _stand_ins(available: Sequence[str] | None) -> dict[str, str]:
    if not available:
        return {}
    letters = set("".join(available).upper())
    if not letters <= set(RHUBARB) or len(letters & set(_BASIC)) not in (0, len(_BASIC)):
        raise OptionError(
            f"option available_shapes holds all of A to F, which have no stand-ins, and any of G, H and X; "
            f"not {listed(available)}"
        )
    return {shape: stand_in for shape, stand_in in _STAND_INS.items() if shape not in letters}


def _timeline(clip: Clip, options: TsvOptions) -> tuple[Speech, list[str], list[str]]:
    """The speech, the time of each cue followed by the end time, and the shape of each cue."""
    speech = speech_in(clip, "rhubarb", options, _stand_ins(options.available_shapes))
    end = round(speech.cues.end * _FPS)
    frames, shapes = speech.cues.on_frames(_FPS, max(end, 1))
    return speech, [f"{frame / _FPS:.2f}" for frame in (*frames, end)], shapes


def write_tsv(clip: Clip, options: TsvOptions) -> Written:
    speech, times, shapes = _timeline(clip, options)
    rest = _stand_ins(options.available_shapes).get("X", "X")
    rows = [f"{time}\t{shape}\n" for time, shape in zip(times, (*shapes, rest), strict=True)]
    return speech.written("".join(rows), shapes)


def write_xml(clip: Clip, options: Options) -> Written:
    if re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", options.sound_file):
        raise OptionError(
            f"option sound_file: XML cannot hold the control character in {shown(options.sound_file)}"
        )
    speech, times, shapes = _timeline(clip, options)
    rows = [
        f'    <mouthCue start="{start}" end="{end}">{shape}</mouthCue>\n'
        for (start, end), shape in zip(pairwise(times), shapes, strict=True)
    ]
    head = (
        '<?xml version="1.0" encoding="utf-8"?>\n<rhubarbResult>\n  <metadata>\n'
        f"    <soundFile>{options.sound_file.translate(_XML_ESCAPES)}</soundFile>\n"
        f"    <duration>{times[-1]}</duration>\n  </metadata>\n  <mouthCues>\n"
    )
    return speech.written(head + "".join(rows) + "  </mouthCues>\n</rhubarbResult>\n", shapes)


def write_json(clip: Clip, options: Options) -> Written:
    speech, times, shapes = _timeline(clip, options)
    rows = [
        f'    {{ "start": {start}, "end": {end}, "value": "{shape}" }}'
        for (start, end), shape in zip(pairwise(times), shapes, strict=True)
    ]
    head = (
        f'{{\n  "metadata": {{\n    "soundFile": {json.dumps(options.sound_file, ensure_ascii=False)},\n'
        f'    "duration": {times[-1]}\n  }},\n  "mouthCues": [\n'
    )
    return speech.written(head + ",\n".join(rows) + "\n  ]\n}\n", shapes)


FORMATS = (
    Format("rhubarb-tsv", "Rhubarb TSV", ".tsv", write_tsv, TsvOptions, read_tsv, sniff_tsv, (".tsv",)),
    Format(
        "rhubarb-xml",
        "Rhubarb XML",
        ".xml",
        write=write_xml,
        options=Options,
        read=read_xml,
        sniff=lambda data: b"<rhubarbResult" in data[:4096],
        read_suffixes=(".xml",),
    ),
    Format(
        "rhubarb-json",
        "Rhubarb JSON",
        ".rhubarb.json",
        write=write_json,
        options=Options,
        read=read_json,
        sniff=lambda data: b'"mouthCues"' in data,
        read_suffixes=(".json",),
    ),
)
