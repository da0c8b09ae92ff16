"""Track JSON against OpenFaceFX itself, and against files that are wrong."""

import json
from dataclasses import replace

import openfacefx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openfacefx_tracks import core
from support import EXAMPLES

LINES = sorted(EXAMPLES.glob("*.track.json"))
HEAD = '{"format": "openfacefx.track", "version": 1, "fps": 60, '


@pytest.mark.parametrize("path", LINES, ids=lambda path: path.name)
def test_read_then_write_gives_the_bytes_of_openfacefx(path, tmp_path):
    source_id = json.loads(path.read_bytes()).get("source_id")
    openfacefx.write_json(openfacefx.read_json(path), tmp_path / "theirs.json", source_id=source_id)
    core.write_json(core.read_json(path), tmp_path / "ours.json")
    assert (tmp_path / "ours.json").read_bytes() == (tmp_path / "theirs.json").read_bytes()
    assert core.to_dict(core.read(path)) == json.loads((tmp_path / "theirs.json").read_bytes())


def test_unknown_keys_survive_at_every_level(tmp_path):
    data = json.loads((EXAMPLES / "full.track.json").read_bytes())
    group = data["variants"]["groups"][0]
    layer = data["layers"][0]
    owners = (
        data,
        data["channels"][0],
        layer,
        layer["channels"][1],
        data["events"][0],
        data["variants"],
        group,
    )
    for number, owner in enumerate((*owners, group["alternatives"][0])):
        owner["studio"] = {"note": ['é\n"keys": ', number]}
    core.write(core.from_dict(data), tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == data


def test_unsorted_keys_are_sorted_and_numbers_may_be_strings():
    keys = [[2, 1], ["0.5", "0.25"], [1, 0]]
    track = core.from_dict(json.loads(HEAD + f'"channels": [{json.dumps({"name": "aa", "keys": keys})}]}}'))
    assert track.channels["aa"].keys.tolist() == [[0.5, 0.25], [1, 0], [2, 1]]


def test_the_flat_channels_follow_changed_layers():
    track = core.read(EXAMPLES / "line.track.json")
    layers = [replace(each, weight=[[0, 0.5]] if each.name == "emotion" else []) for each in track.layers]
    written = core.from_dict(core.to_dict(track, layers=layers)).channels
    assert list(written) == list(track.channels)
    assert written["smile"].values == pytest.approx(track.channels["smile"].values / 2)
    assert written["aa"].values == pytest.approx(track.channels["aa"].values)


def test_motion_before_time_zero_is_reported(tmp_path):
    core.write(
        core.Track(60, {"aa": [[-1, 0], [-0.5, 1], [0, 0]], "O": [[-1, 1], [1, 1]]}), tmp_path / "a.json"
    )
    assert core.read(tmp_path / "a.json").notes[0].endswith("earlier motion of aa")


def test_a_channel_outside_every_layer_is_reported():
    text = HEAD + '"channels": [{"name": "aa", "keys": []}], "layers": [{"name": "empty"}]}'
    assert core.from_dict(json.loads(text)).notes == ["In no layer, so not played: aa"]


def channel(keys):
    return HEAD + f'"channels": [{{"name": "aa", "keys": {keys}}}]}}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEAD, "line 1, column"),
        ("[" * 200_000, "nested|line 1"),
        (HEAD + '"x": ' + "[" * 100 + "]" * 100 + "}", "nested"),
        ("[]", "must be an object"),
        ('{"format": "other"}', "not an OpenFaceFX track"),
        ('{"format": "openfacefx.track", "version": 2}', "version"),
        ('{"format": "openfacefx.track", "version": 1, "fps": 0}', "frame rate"),
        (channel("[[0, NaN]]"), "channel 'aa': key 0: .*not a finite"),
        (channel("[[0, 0], [1e15, 1]]"), "channel 'aa': key 1: .*limit"),
        (channel("[[0, true]]"), "key 0: the value"),
        (channel("[[0, null]]"), "key 0: the value"),
        (channel("[[0], [1, 2, 3]]"), "key 0 must be a"),
        (channel('["01"]'), "key 0 must be a"),
        (channel(f"[[0, {'9' * 400}]]"), "key 0: the value"),
        (HEAD + '"channels": [{"name": "a", "keys": []}, {"name": "a", "keys": []}]}', "used twice"),
        (HEAD + '"channels": [{"name": "\\ud800", "keys": []}]}', "not text"),
        (HEAD + '"layers": {}}', "'layers' must be a list"),
        (HEAD + '"layers": [{}]}', "layer 0: 'name' is missing"),
        (HEAD + '"layers": [{"name": "x", "weight": [[0, Infinity]]}]}', "layer 'x': weight"),
        (HEAD + '"events": [{"t": 1e15, "type": "a", "name": "b"}]}', "event 'b': 't'"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_files_name_the_file_the_place_and_the_cause(text, message, tmp_path):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(core.TrackError, match=rf"bad\.json: .*({message})"):
        core.read(tmp_path / "bad.json")


def outcome(read):
    try:
        return core.to_dict(read())
    except (core.TrackError, json.JSONDecodeError):
        return "refused"


@settings(max_examples=400)
@given(st.data())
def test_a_file_reads_as_json_loads_would_have_it(tmp_path_factory, data):
    """Key lists are cut out of the text before it is parsed, which must change nothing but the speed."""
    keys = '"keys": [[0, 0.5], [1.5e0, -1]]'
    named = f'[{{"name": "a", {keys}}}, {{{keys}, "name": "b"}}]'
    layers = f'"channels": {named}, "layers": [{{"name": "x", "channels": {named}}}]'
    text = HEAD + layers + data.draw(st.sampled_from(["}", f', "other": {{{keys}}}}}']))
    for _ in range(data.draw(st.integers(0, 2))):
        at, cut = data.draw(st.integers(len(HEAD), len(text) - 1)), data.draw(st.integers(0, 1))
        text = text[:at] + data.draw(st.sampled_from(["", *'[],1."{}e-', '"keys": 0,'])) + text[at + cut :]
    path = tmp_path_factory.getbasetemp() / "mutated.json"
    path.write_text(text)
    assert outcome(lambda: core.read_json(path)) == outcome(lambda: core.from_dict(json.loads(text)))


def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(core.TrackError, match="cannot write"):
        core.write(core.read(LINES[0]), tmp_path / "file" / "out.json")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "mine")]
