"""Small takes of our own, in every format that can be read."""

import json
import struct

import numpy as np
from openfacefx_tracks import core
from support import EXAMPLES

AWKWARD = [
    'say "hi"',
    "a,b",
    "a;b",
    "Line: 1",
    "Body #2",
    "[Head]",
    "two\nlines",
    "口開け",
    "a\\b",
    "<a&b>",
    "%s",
]

LIVELINK = """\
Timecode,BlendShapeCount,JawOpen,EyeBlinkLeft,HeadYaw
13:13:04:56.500,3,0.1,0.0,-0.25
13:13:04:58.500,3,0.7,0.9,0.0
13:13:05:00.500,3,0.2,1.05,0.5
13:13:05:04.500,3,0.4,0.0,0.125
"""
A2F_CSV = """\
,timeCode,blendShapes.JawOpen,blendShapes.MouthClose
0,0.0,0.1,0.5
1,0.04,0.7,0.0
2,0.08,0.2,0.25
"""
A2F = {
    "exportFps": 25,
    "trackPath": "hello.wav",
    "numPoses": 2,
    "numFrames": 3,
    "facsNames": ["jawOpen", "mouthClose"],
    "weightMat": [[0.1, 0.5], [0.7, 0.0], [0.2, 0.25]],
}
LONG_CSV = "time,channel,value\n0.0,aa,0.0\n0.5,aa,0.75\n0.25,headYaw,-3.5\n1.0,headYaw,2.0\n"
TSV = "0.00\tX\n0.10\tD\n0.31\tA\n0.33\tG\n0.52\tH\n0.70\tX\n0.90\tX\n"
CUES = [
    (0.0, 0.1, "X"),
    (0.1, 0.31, "D"),
    (0.31, 0.33, "A"),
    (0.33, 0.52, "G"),
    (0.52, 0.7, "H"),
    (0.7, 0.9, "X"),
]
RHUBARB_JSON = json.dumps(
    {
        "metadata": {"soundFile": "hello.wav", "duration": 0.9},
        "mouthCues": [{"start": start, "end": end, "value": shape} for start, end, shape in CUES],
    },
    indent=1,
)
RHUBARB_XML = (
    '<?xml version="1.0" encoding="utf-8"?>\n<rhubarbResult>\n'
    "<metadata><soundFile>hello.wav</soundFile><duration>0.9</duration></metadata>\n<mouthCues>\n"
    + "".join(f'<mouthCue start="{start}" end="{end}">{shape}</mouthCue>\n' for start, end, shape in CUES)
    + "</mouthCues>\n</rhubarbResult>\n"
)
MOHO = "MohoSwitch1\n1 rest\n4 MBP\n5 AI\n9 WQ\n13 rest\n"
PAPAGAYO = """\
lipsync version 1
hello.wav
30
40
2
\tAna
\tMa|you
\t1
\t\tMa you
\t\t3
\t\t20
\t\t2
\t\t\tMa 3 10 2
\t\t\t\t3 MBP
\t\t\t\t4 AI
\t\t\tyou 14 20 1
\t\t\t\t14 WQ
\tBo
\tOh
\t1
\t\tOh
\t\t25
\t\t30
\t\t1
\t\t\tOh 25 30 1
\t\t\t\t25 O
"""


def vmd(keys, bones=0):
    """From (name, frame, weight), where a name is text or its 15 bytes."""
    head = struct.pack("<30s20sI", b"Vocaloid Motion Data 0002", b"model", bones) + bytes(111 * bones)
    rows = [
        struct.pack("<15sIf", name if isinstance(name, bytes) else name.encode("shift_jis"), frame, weight)
        for name, frame, weight in keys
    ]
    return head + struct.pack("<I", len(rows)) + b"".join(rows) + bytes(16)


def lip(frames=2, size=None, body=None):
    """Uncompressed, with Aah rising from 0."""
    weights = np.zeros((2, 33), "<f4")
    weights[1, 0] = 0.5
    body = body or struct.pack("<IiI", frames, 0, 16) + weights.tobytes()
    return struct.pack("<III", 1, size or len(body) + 16, 12) + body


_LIP = core.encode_lip(core.Lip(-1, 16, np.eye(3, 33, dtype=np.float32)))
TEXTS = {
    "take.livelink.csv": LIVELINK,
    "take.a2f.csv": A2F_CSV,
    "take.a2f.json": json.dumps(A2F, indent=1),
    "take.csv": LONG_CSV,
    "take.tsv": TSV,
    "take.rhubarb.json": RHUBARB_JSON,
    "take.xml": RHUBARB_XML,
    "take.dat": MOHO,
    "take.pgo": PAPAGAYO,
    "take.track.json": json.dumps(
        {
            "format": "openfacefx.track",
            "version": 1,
            "fps": 30,
            "channels": [{"name": "aa", "keys": [[0, 0], [0.5, 0.8]]}],
            "events": [{"t": 0.2, "type": "marker", "name": "nod", "dur": 0.1, "payload": {"by": 2}}],
            "layers": [
                {
                    "name": "speech",
                    "weight": [[0, 1]],
                    "channels": [{"name": "aa", "keys": [[0, 0], [0.5, 0.8]]}],
                }
            ],
        },
        indent=1,
    ),
}
FILES = {name: text.encode() for name, text in TEXTS.items()} | {
    "take.vmd": vmd([("あ", 9, 0), ("あ", 0, 0), ("あ", 3, 0.5), ("まばたき", 6, 1)], bones=1),
    "take.lip": _LIP,
    "take.fuz": core.pack_fuz(_LIP, b"RIFF\4\0\0\0XWMA"),
}


def example(name):
    return core.read(EXAMPLES / f"{name}.track.json")


def track_of(channels, fps=60.0, **fields):
    return core.Track(fps, {name: core.Curve.from_keys(keys) for name, keys in channels.items()}, **fields)


def keys_of(track):
    return {name: curve.keys.round(5).tolist() for name, curve in track.channels.items()}


def read(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return core.read(path, **options)


def written(folder, track, format, **options):
    """The file's bytes."""
    core.write(track, folder / "out", format, **options)
    return (folder / "out").read_bytes()
