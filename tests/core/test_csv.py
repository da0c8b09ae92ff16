import csv
import io

import openfacefx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks import core
from sample_takes import AWKWARD, LONG_CSV, example, keys_of, read, track_of, written
from support import EXAMPLES

FORMULAS = ["=1+1", "+A1", "-2", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"]
NAMES = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=8)
KEYS = st.lists(st.tuples(st.integers(0, 10**7), st.integers(-(10**6), 10**6)), min_size=1, max_size=5)


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize("name", ["line", "line-flat", "line-arkit"])
def test_the_rows_are_the_peers(tmp_path, name):
    openfacefx.write_csv(
        openfacefx.read_json(str(EXAMPLES / f"{name}.track.json")), str(tmp_path / "peer.csv")
    )
    ours = rows_of(written(tmp_path, example(name), "csv"))
    assert sorted(ours) == sorted(rows_of((tmp_path / "peer.csv").read_bytes()))


def test_layers_are_mixed_and_losses_are_said(tmp_path):
    smile = track_of({"smile": [[0, 0.8]]}).channels
    layers = [core.Layer("a", smile, core.Curve.from_keys([[0, 0], [1, 0.5]])), core.Layer("b", smile)]
    report = core.write(core.Track(layers=layers, events=[core.Event(0, "marker", "m")]), tmp_path / "a.csv")
    assert (
        tmp_path / "a.csv"
    ).read_text() == "time,channel,value\n0.0000,smile,0.8000\n1.0000,smile,1.2000\n"
    assert "1 event" in report.notes[0] and "2 layers" in report.notes[1]


def test_awkward_names_are_one_cell(tmp_path):
    data = written(tmp_path, track_of({name: [[0, 1]] for name in AWKWARD}), "csv")
    assert rows_of(data)[1:] == [["0.0000", name, "1.0000"] for name in AWKWARD]


def test_a_name_is_never_a_formula(tmp_path):
    data = written(tmp_path, track_of({name: [[0, 1]] for name in FORMULAS}), "csv")
    assert [row[1] for row in rows_of(data)[1:]] == ["'" + name for name in FORMULAS]
    assert read(tmp_path, "a.csv", data).names == FORMULAS


@given(st.dictionaries(NAMES | st.sampled_from([*AWKWARD, "'=1", "'", "''a"]), KEYS, min_size=1, max_size=4))
def test_write_then_read(tmp_path_factory, channels):
    folder = tmp_path_factory.getbasetemp()
    track = track_of({name: [(t / 1e4, v / 1e4) for t, v in keys] for name, keys in channels.items()})
    assert keys_of(read(folder, "a.csv", written(folder, track, "csv"))) == keys_of(track)


def test_rows_may_come_in_any_order(tmp_path):
    track = read(tmp_path, "a.csv", "value,time,channel\n1,2,aa\n0.5,0,E\n0,1,aa\n")
    assert keys_of(track) == {"aa": [[1, 0], [2, 1]], "E": [[0, 0.5]]}


def test_names_that_look_alike_are_pointed_out(tmp_path):
    assert "look alike: aa, AA" in read(tmp_path, "a.csv", LONG_CSV + "2,AA,1\n").notes[-1]


def test_a_fault_far_down_a_clean_file_has_its_line(tmp_path):
    text = LONG_CSV + "1.5,aa,0.5\n" * 70_000 + '\n2,"aa",0.25\n'
    assert len(read(tmp_path, "a.csv", text).channels["aa"]) == 70_003
    with pytest.raises(core.TrackError, match="line 70008, column 'value'"):
        read(tmp_path, "a.csv", text + "3,aa,x\n")
