import json
from itertools import groupby, pairwise
from xml.etree import ElementTree

import numpy as np
import openfacefx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks import core
from sample_takes import AWKWARD, CUES, MOHO, PAPAGAYO, TEXTS, TSV, example, read, track_of, written
from support import EXAMPLES, shared

FORMATS = ["rhubarb-tsv", "rhubarb-xml", "rhubarb-json", "moho", "papagayo"]
RISE = [[0, 0], [1, 1]]


def peer_track(name):
    return openfacefx.read_json(str(EXAMPLES / f"{name}.track.json"))


def frame_rows(data):
    """The (frame, shape) rows of a Moho or Papagayo file."""
    rows = [line.split() for line in data.decode().splitlines()]
    return [(int(row[0]), row[1]) for row in rows if len(row) == 2 and row[0].isdecimal()]


def per_frame(rows, end):
    return [shape for (start, shape), (until, _) in pairwise([*rows, (end, "")]) for _ in range(start, until)]


def json_cues(data):
    """With equal neighbours merged."""
    runs = [list(run) for _, run in groupby(json.loads(data)["mouthCues"], lambda cue: cue["value"])]
    return [(float(run[0]["start"]), float(run[-1]["end"]), run[0]["value"]) for run in runs]


def shape_at(cues, time):
    return next(shape for start, end, shape in cues if start <= time < end)


@pytest.mark.parametrize("name", ["full", "line", "line-flat"])
def test_dominant_cues_tile_the_clip_and_match_the_peer(name):
    track, peer = example(name), peer_track(name)
    peer.channels = [channel for channel in peer.channels if channel.name in openfacefx.VISEMES]
    ours, theirs = core.dominant_cues(track, "sil"), openfacefx.dominant_cues(peer, "sil")
    assert (ours[0][0], ours[-1][1]) == (0, track.duration)
    assert all(a[1] == b[0] and a[2] != b[2] for a, b in pairwise(ours))
    times = (np.arange(int(track.duration * track.fps)) + 0.01) / track.fps
    assert [shape_at(ours, time) for time in times] == [shape_at(theirs, time) for time in times]


@pytest.mark.parametrize("name", ["full", "line", "line-flat"])
def test_the_three_rhubarb_files_agree_with_the_peer(tmp_path, name):
    cues = json_cues(written(tmp_path, example(name), "rhubarb-json"))
    root = ElementTree.fromstring(written(tmp_path, example(name), "rhubarb-xml"))
    assert [(float(c.get("start")), float(c.get("end")), c.text) for c in root.iter("mouthCue")] == cues
    rows = [
        line.split("\t") for line in written(tmp_path, example(name), "rhubarb-tsv").decode().splitlines()
    ]
    assert [(float(time), shape) for time, shape in rows] == [*(c[::2] for c in cues), (cues[-1][1], "X")]
    assert all(a[1] == b[0] for a, b in pairwise(cues))
    openfacefx.write_rhubarb_json(peer_track(name), str(tmp_path / "peer.json"))
    theirs = json_cues((tmp_path / "peer.json").read_bytes())
    times = np.arange(0.005, theirs[-1][1], 0.01)
    assert np.mean([shape_at(cues, time) == shape_at(theirs, time) for time in times]) > 0.98


@pytest.mark.parametrize("fps", [12, 24, 30, 60])
@pytest.mark.parametrize(("format", "first"), [("moho", 1), ("papagayo", 0)])
def test_every_frame_shows_an_active_shape_and_closures_are_kept(tmp_path, format, first, fps):
    active = openfacefx.dominant_cues(
        openfacefx.retarget(peer_track("full"), openfacefx.PRESETS["preston_blair"]), "rest"
    )
    rows = frame_rows(written(tmp_path, example("full"), format, fps=fps))
    shown = per_frame([(frame - first, shape) for frame, shape in rows], 8 * fps)
    assert len(shown) == 8 * fps
    for frame, shape in enumerate(shown):
        assert shape in [
            name for start, end, name in active if start < (frame + 1) / fps and end > frame / fps
        ]
    closures = [(start, end) for start, end, name in active if name == "MBP"]
    assert closures and all("MBP" in shown[int(a * fps) : int(b * fps) + 1] for a, b in closures)


def test_a_closure_between_frames_is_kept(tmp_path):
    track = track_of(
        {"aa": [[0, 1], [0.505, 1], [0.51, 0], [0.515, 1], [1, 1]], "PP": [[0.505, 0], [0.51, 1], [0.515, 0]]}
    )
    assert frame_rows(written(tmp_path, track, "moho")) == [(1, "AI"), (13, "MBP"), (14, "AI"), (25, "rest")]


@pytest.mark.parametrize(
    ("preston_blair", "shapes"), [(True, "MBP etc E AI O U FV L rest"), (False, "A B C D E F G H X")]
)
def test_rhubarb_cues_get_rhubarbs_own_moho_names(tmp_path, preston_blair, shapes):
    track = read(
        tmp_path,
        "a.tsv",
        "".join(f"{at}.00\t{shape}\n" for at, shape in enumerate("ABCDEFGHX")),
        stepped=True,
    )
    rows = frame_rows(written(tmp_path, track, "moho", preston_blair=preston_blair))
    assert rows == [(1 + 24 * at, shape) for at, shape in enumerate(shapes.split())]


def test_papagayo_counts_at_the_whole_rate_that_it_states(tmp_path):
    track = track_of({"aa": [[100, 0], [100, 1], [101, 1]]})
    data = written(tmp_path, track, "papagayo", fps=29.97)
    assert data.decode().splitlines()[2:4] == ["30", "3030"]
    assert frame_rows(data) == [(0, "rest"), (3000, "AI")]


@pytest.mark.parametrize(
    ("available", "shapes"), [("ABCDEF", "ADACAA"), ("A,B,C,D,E,F,X", "XDACXX"), ("GH", "ADAGHAA")]
)
def test_extended_shapes_fall_back(tmp_path, available, shapes):
    data = written(tmp_path, read(tmp_path, "a.tsv", TSV), "rhubarb-tsv", available_shapes=available)
    assert "".join(data.decode().split()[1::2]) == shapes


@pytest.mark.parametrize("format", FORMATS)
def test_other_takes_are_refused_unless_converted(tmp_path, format):
    with pytest.raises(core.TrackError, match=r"jawOpen.*retarget_preset"):
        written(tmp_path, example("line-arkit"), format)
    data = written(tmp_path, example("line-arkit"), format, retarget_preset="rhubarb")
    assert len(read(tmp_path, "back", data).channels) > 4


@pytest.mark.parametrize("format", FORMATS)
def test_losses_are_said_and_a_motionless_export_is_an_error(tmp_path, format):
    track = track_of({"aa": RISE, "smile": RISE, "tail": RISE}, events=[core.Event(0, "marker", "m")])
    report = core.write(track, tmp_path / "a", format)
    assert report.left_out == ["smile", "tail"]
    assert "1 event" in report.notes[-1]
    with pytest.raises(core.TrackError, match=r"nothing would move.*blink_L"):
        written(tmp_path, track_of({"blink_L": RISE}), format)


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_take_is_a_mouth_at_rest(tmp_path, format):
    assert read(tmp_path, "back", written(tmp_path, core.Track(), format)).names in (["X"], ["rest"])


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_names(tmp_path, name):
    track = track_of({"aa": RISE})
    root = ElementTree.fromstring(written(tmp_path, track, "rhubarb-xml", sound_file=name))
    assert root.findtext("metadata/soundFile") == name
    assert (
        json.loads(written(tmp_path, track, "rhubarb-json", sound_file=name))["metadata"]["soundFile"] == name
    )
    if "\n" in name:
        with pytest.raises(core.OptionError, match="one line"):
            written(tmp_path, track, "papagayo", voice_name=name)
    else:
        lines = written(tmp_path, track, "papagayo", sound_path=name, voice_name=name).decode().splitlines()
        assert (lines[1], lines[5]) == (name, "\t" + name)


@pytest.mark.parametrize("name", ["take.tsv", "take.xml", "take.rhubarb.json"])
def test_smooth_cues_cross_at_each_change_and_reach_full_weight(tmp_path, name):
    channels = read(tmp_path, name, TEXTS[name]).channels
    assert sum(curve.sample(np.linspace(0, 1, 500)) for curve in channels.values()) == pytest.approx(1)
    for start, end, shape in CUES[1:-1]:
        assert channels[shape].sample([start, (start + end) / 2, end]) == pytest.approx(
            [0.5, 1, 0.5], abs=0.011
        )


@pytest.mark.parametrize(("name", "format"), [("take.tsv", "rhubarb-tsv"), ("take.dat", "moho")])
def test_smooth_cues_change_on_the_same_frames(tmp_path, name, format):
    rows = written(tmp_path, read(tmp_path, name, TEXTS[name]), format).decode().splitlines()
    expected = TEXTS[name].splitlines()
    assert rows[: len(expected)] == expected


@pytest.mark.parametrize("suffix", ["tsv", "xml", "json"])
def test_rhubarbs_own_examples_come_back(tmp_path, suffix):
    path = shared(f"samples/rhubarb/hi.{suffix}")
    track = core.read(path, stepped=True)
    options = {"sound_file": track.source_id} if track.source_id else {}
    assert written(tmp_path, track, f"rhubarb-{suffix}", **options).split() == path.read_bytes().split()


@pytest.mark.parametrize("fps", [None, 24])
@pytest.mark.parametrize(
    "name", ["takes/rhubarb_threelittlekittens.json", "samples/rhubarb/string_times.json"]
)
def test_real_stepped_cues_come_back_through_a_track_file(tmp_path, name, fps):
    core.write(core.read(shared(name), stepped=True, fps=fps), tmp_path / "a.track.json")
    back = written(tmp_path, core.read(tmp_path / "a.track.json"), "rhubarb-json")
    assert json_cues(back) == json_cues(shared(name).read_bytes())


@pytest.mark.parametrize("name", ["lame", "scared", "espanol", "example1"])
def test_real_papagayo_shapes_come_back_on_their_frames(tmp_path, name):
    path = shared(f"takes/papagayo_{name}.pgo")
    lines = path.read_text("latin-1").splitlines()
    expected = frame_rows("\n".join(line for line in lines if line.startswith("\t" * 4)).encode())
    found = set()
    for voice in range(1, int(lines[4]) + 1):
        data = written(tmp_path, core.read(path, stepped=True, voice=str(voice)), "papagayo")
        assert data.decode().splitlines()[2:4] == lines[2:4]
        found |= set(enumerate(per_frame(frame_rows(data), int(lines[3]))))
    assert set(expected) <= found


@given(st.lists(st.tuples(st.integers(1, 40), st.sampled_from("ABCDEFGHX")), min_size=2, max_size=12))
def test_any_stepped_rhubarb_cues_come_back(tmp_path_factory, runs):
    folder, ends = tmp_path_factory.getbasetemp(), np.cumsum([length for length, _ in runs]).tolist()
    cues = [
        {"start": (end - length) / 100, "end": end / 100, "value": shape}
        for end, (length, shape) in zip(ends, runs, strict=True)
    ]
    text = data = json.dumps({"mouthCues": cues})
    for format in FORMATS[:3]:
        data = written(folder, read(folder, "cues", data, stepped=True), format)
    assert json_cues(data) == json_cues(text)


@given(
    st.lists(
        st.tuples(
            st.integers(1, 9), st.sampled_from(["AI", "O", "E", "U", "etc", "L", "WQ", "MBP", "FV", "rest"])
        ),
        min_size=1,
    ),
    st.sampled_from([12, 24, 25, 30, 60]),
)
def test_any_stepped_frames_come_back_at_their_own_rate(tmp_path_factory, runs, fps):
    folder, shapes = tmp_path_factory.getbasetemp(), [shape for length, shape in runs for _ in range(length)]
    data = "MohoSwitch1\n" + "".join(f"{at} {shape}\n" for at, shape in enumerate([*shapes, "rest"], 1))
    for format in ("track", "papagayo", "moho"):
        data = written(folder, read(folder, "cues", data, stepped=True, fps=fps), format)
    assert per_frame(frame_rows(data), len(shapes) + 1) == shapes


def test_moho_is_read_from_frame_one_at_the_given_rate(tmp_path):
    track = read(tmp_path, "a.dat", MOHO, stepped=True, fps=10)
    assert core.dominant_cues(track) == [
        (0, 0.3, "rest"),
        (0.3, 0.4, "MBP"),
        (0.4, 0.8, "AI"),
        (0.8, 1.2, "WQ"),
    ]
    assert "10 fps" in track.notes[0]
    assert "24 fps; option fps" in read(tmp_path, "a.dat", MOHO).notes[0]


@pytest.mark.parametrize(
    ("names", "channels"),
    [
        ("mbp ai Other", "MBP AI etc rest"),
        ("A E H", "A E H X"),
        ("M AA NG", "PP aa nn sil"),
        ("AI grin E", "AI grin E rest"),
    ],
)
def test_the_set_of_shapes_is_told_from_the_names(tmp_path, names, channels):
    rows = "".join(f"{at} {name}\n" for at, name in enumerate([*names.split(), "rest"], 1))
    assert read(tmp_path, "a.dat", "MohoSwitch1\n" + rows).names == channels.split()


def test_papagayo_voices_and_pauses(tmp_path):
    def frames(**options):
        track = read(tmp_path, "a.pgo", PAPAGAYO, stepped=True, fps=24, **options)
        return [(round(start * 30, 3), shape) for start, _, shape in core.dominant_cues(track)]

    assert frames() == [(0, "rest"), (3, "MBP"), (4, "AI"), (11, "rest"), (14, "WQ"), (21, "rest")]
    assert frames(voice="bo") == frames(voice="2") == [(0, "rest"), (25, "O"), (31, "rest")]
    assert "picks another: Bo" in read(tmp_path, "a.pgo", PAPAGAYO).notes[0]
    with pytest.raises(core.OptionError, match="only: Ana, Bo"):
        frames(voice="Cy")


@pytest.mark.parametrize("names", ["X D A E X", "rest A I U rest", "rest open shut open rest"])
def test_stepped_cues_of_any_set_go_back_to_their_format_as_they_came(tmp_path, names):
    text = "MohoSwitch1\n" + "".join(f"{1 + 3 * at} {name}\n" for at, name in enumerate(names.split()))
    assert written(tmp_path, read(tmp_path, "a.dat", text, stepped=True, fps=30), "moho").decode() == text
