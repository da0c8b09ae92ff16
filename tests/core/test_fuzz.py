"""Damaged files are refused by name or read as sound takes; nothing else may come of them."""

import random
import re
import struct

import pytest
from openfacefx_tracks import core
from sample_takes import A2F_CSV, FILES, LIVELINK, LONG_CSV, MOHO, PAPAGAYO, TEXTS, TSV, lip, read, vmd

pytestmark = pytest.mark.filterwarnings("error")

TOKENS = [
    *b'nan -inf NaN Infinity 1e999 1e15 -1 0 -0 1e-320 14400 99'.split(),
    *b'null true [] {} [[]] "" "x" " , ; rest X \\ud800'.split(),
    b"", b"\0", b"\n", b"\r", b"\t", b"\xff", b"9" * 5000, b"[" * 5000, "²".encode(), "٣".encode(), b"&a;",
]  # fmt: skip
WORDS = [struct.pack("<I", n) for n in (0, 1, 2**31 - 1, 2**31, 2**32 - 1, 0x7F800001, 0x7F800000, 65535)]
WRITERS = ["csv", "live2d", "rhubarb-xml", "moho", "papagayo", "lip", "livelink", "vmd"]


def mutated(data, chance):
    at, kind = chance.randrange(len(data)), chance.randrange(8)
    if kind == 0:
        return data[:at] or b"?"
    if kind == 1:
        return data[:at] + chance.randbytes(1) + data[at + 1 :]
    if kind == 2:
        return data[:at] + chance.choice(WORDS) + data[at + 4 :]
    if kind == 3:
        lines = data.splitlines(keepends=True)
        lines[chance.randrange(len(lines))] = chance.choice([b"\n", *lines]) * chance.randint(1, 2)
        return b"".join(lines)
    spans = [match.span() for match in re.finditer(rb'"[^"]*"|\[[^][]*\]|[\w.]+', data)]
    start, end = chance.choice(spans) if spans and kind > 4 else (at, at)
    return data[:start] + chance.choice(TOKENS) + data[end:] or b"?"


def survives(folder, name, chance):
    """Whether one damaged copy was read, in which case it must also save and export cleanly."""
    data = FILES[name]
    for _ in range(chance.choice((1, 1, 2, 4))):
        data = mutated(data, chance)
    options = chance.choice([{}, {"stepped": True}, {"smoothing": 0.2, "neutral_frame": 0}, {"tolerance": 0}])
    try:
        track = read(folder, name, data, **options)
    except core.TrackError as error:
        assert str(error).startswith(str(folder / name))
        return False
    core.write(track, folder / "saved.track.json")
    assert core.read(folder / "saved.track.json").names == track.names
    if track.duration < 60:
        try:
            core.write(track, folder / "exported", chance.choice(WRITERS))
        except core.TrackError as error:
            assert re.search("nothing would move|cues are made from", str(error))
    return True


@pytest.mark.parametrize("name", FILES)
def test_mutations(tmp_path, name):
    chance = random.Random(name)
    outcomes = {survives(tmp_path, name, chance) for _ in range(150)}
    assert outcomes == {True, False}


ENTITIES = '<!DOCTYPE r [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>\n<rhubarbResult>&b;</rhubarbResult>'
BAD = [
    ("a.csv", LONG_CSV + "1e15,aa,0\n", "line 6, column 'time'.*limit"),
    ("a.csv", LONG_CSV + "20000,aa,0\n", "line 6: the time 20000 s"),
    ("a.csv", LONG_CSV + "2,aa,nan\n", "line 6, column 'value'.*finite"),
    ("a.csv", LONG_CSV + "2,aa", "line 6 .*cut off"),
    ("a.csv", LONG_CSV + "2,a,b,0.5\n", "line 6 .*needs quotes"),
    ("a.csv", LONG_CSV + "2,aa,0,5\n", "line 6 .*needs quotes"),
    ("a.csv", LONG_CSV + "2,,0\n", "line 6: .*no name"),
    ("a.csv", LONG_CSV + '"1,234",aa,0\n', "decimal mark is unclear.*line 6"),
    ("a.csv", LONG_CSV.encode("utf-16"), "not UTF-8"),
    ("a.csv", "time,channel,value\n", "no rows"),
    ("a.csv", "a,b\n1,2\n", "no header row"),
    ("a.csv", LIVELINK.replace("HeadYaw", "jawopen"), "'jawOpen'.*twice"),
    ("a.csv", LIVELINK.replace("13:13:05:00.500", "soon"), "line 4: the timecode"),
    ("a.csv", LIVELINK.replace("0.1,", "n/a,"), "line 2, column 'JawOpen'"),
    ("a.csv", A2F_CSV.replace("0.7", "inf"), "line 3, column 'blendShapes.JawOpen'"),
    ("a.json", TEXTS["take.a2f.json"].replace("0.7", "[0.7]"), "frame 1: jawOpen"),
    ("a.json", TEXTS["take.a2f.json"].replace('"numFrames": 3', '"numFrames": 4e9'), "'numFrames'"),
    ("a.json", TEXTS["take.a2f.json"].replace("mouthClose", "jawOpen"), "twice"),
    ("a.json", '{"mouthCues": ' + "[" * 500_000, "nested"),
    ("a.json", '{"mouthCues": [{"start": 0, "end": 1e15, "value": "A"}]}', "cue 0: 'end'.*limit"),
    ("a.json", '{"mouthCues": [{"start": 0, "end": 1, "value": 3}]}', "cue 0: 3 is not one of"),
    ("a.xml", ENTITIES, "line 1: .*entities"),
    ("a.xml", TEXTS["take.xml"][:-30], "not valid XML.*line"),
    ("a.tsv", TSV[:14], "cut off"),
    ("a.tsv", TSV.replace("G", "Q"), "line 4: 'Q'"),
    ("a.dat", MOHO + "99999999999 AI\n", "line 7: .*limit"),
    ("a.pgo", PAPAGAYO[:-12], "line 25: .*cut off"),
    ("a.pgo", PAPAGAYO.replace("\n2\n", "\n999999999\n"), "line 26: .*cut off"),
    ("a.vmd", vmd([])[:50] + b"\xff" * 8, "byte 50: 4,294,967,295 bone keys"),
    ("a.vmd", vmd([("あ", 0, float("nan"))]), "morph key 0"),
    ("a.vmd", vmd([("あ", 2**32 - 1, 1)]), "morph key 0"),
    ("a.lip", lip(frames=2**32 - 1), "byte 12"),
    ("a.lip", lip(size=2**32 - 1), "byte 4"),
    ("a.lip", struct.pack("<III", 1, 160, 13) + b"\0\xff\xff" * 100_000, "byte 12: the data expands past"),
    ("a.fuz", b"FUZE" + struct.pack("<II", 1, 2**32 - 1), "byte 8"),
    *((name, b"", "empty") for name in FILES),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[f"{row[0]} {row[2]}" for row in BAD])
def test_a_refusal_names_the_file_and_the_place(tmp_path, name, content, message):
    with pytest.raises(core.TrackError, match=f"{re.escape(name)}: .*{message}"):
        read(tmp_path, name, content)
