import struct

import numpy as np
import openfacefx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks import core
from sample_takes import FILES, example, keys_of, read, track_of, vmd, written
from support import shared

RISE = [[0, 0], [1, 1]]


def morphs_of(data):
    """Each morph's sorted (frame, weight) keys, straight from the layout."""
    at = 54 + 111 * struct.unpack_from("<I", data, 50)[0]
    rows = data[at + 4 :][: 23 * struct.unpack_from("<I", data, at)[0]]
    morphs = {}
    for name, frame, weight in struct.iter_unpack("<15sIf", rows):
        morphs.setdefault(name.split(b"\0")[0].decode("cp932", "ignore"), []).append((frame, weight))
    return {name: sorted(keys) for name, keys in morphs.items()}


def sampled(keys, frames):
    return np.interp(frames, *zip(*keys, strict=True))


@pytest.mark.parametrize(("name", "moving"), [("gene_01_happy", 4), ("miku_a", 1), ("miku_blink", 1)])
def test_real_motions_are_read_and_come_back(tmp_path, name, moving):
    path = shared(f"takes/vmd_{name}.vmd")
    track, frames = core.read(path), np.arange(500)
    original, back = morphs_of(path.read_bytes()), morphs_of(written(tmp_path, track, "vmd"))
    assert len(track.channels) == len(back) == moving
    for morph, curve in track.channels.items():
        assert curve.sample(frames / 30) == pytest.approx(sampled(original[morph], frames), abs=1e-6)
        assert sampled(back[morph], frames) == pytest.approx(sampled(original[morph], frames), abs=1e-6)


def test_unsorted_keys_bones_and_full_names(tmp_path):
    track = read(tmp_path, "a.vmd", FILES["take.vmd"])
    assert keys_of(track) == {"あ": [[0, 0], [0.1, 0.5], [0.3, 0]], "まばたき": [[0.2, 1]]}
    assert "1 bone key" in track.notes[0]
    names = ["あいうえおかきく".encode("shift_jis")[:15], b"grin\0\xfd\xfd\xfd"]
    assert read(tmp_path, "a.vmd", vmd([(name, 0, 1) for name in names])).names == ["あいうえおかき", "grin"]


def test_a_motion_without_morphs_is_refused(tmp_path):
    with pytest.raises(core.TrackError, match="no morph keys"):
        read(tmp_path, "a.vmd", vmd([], bones=2))


def test_vowels_equal_the_take_on_every_frame(tmp_path):
    track = example("full")
    morphs, frames = morphs_of(written(tmp_path, track, "vmd")), np.arange(241)
    weights = {name: curve.sample(frames / 30) for name, curve in track.channels.items()}
    assert sampled(morphs["お"], frames) == pytest.approx(weights["O"], abs=1e-3)
    assert sampled(morphs["あ"], frames) == pytest.approx(
        (weights["aa"] + 0.3 * weights["kk"]).clip(0, 1), abs=1e-3
    )
    assert max(weight for _, weight in morphs["まばたき"]) > 0.4


@pytest.mark.parametrize("name", ["line", "line-arkit", "line-weights"])
def test_the_peer_reads_what_is_written(tmp_path, name):
    report = core.write(example(name), tmp_path / "a.vmd")
    peer = openfacefx.parse_vmd((tmp_path / "a.vmd").read_bytes())
    assert {"aa", "I", "U"} <= {channel.name for channel in peer.channels}
    assert "headYaw" in report.left_out


@given(
    st.dictionaries(
        st.sampled_from(["あ", "ん", "にやり", "ｳｨﾝｸ２右", "照れ"]),
        st.dictionaries(st.integers(0, 400), st.integers(1, 64), min_size=1),
        min_size=1,
    )
)
def test_read_then_write(tmp_path_factory, morphs):
    folder, frames = tmp_path_factory.getbasetemp(), np.arange(401)
    data = vmd([(name, frame, step / 64) for name, keys in morphs.items() for frame, step in keys.items()])
    back = morphs_of(written(folder, read(folder, "a.vmd", data), "vmd"))
    assert back.keys() == morphs.keys()
    for name, keys in morphs_of(data).items():
        assert sampled(back[name], frames) == pytest.approx(sampled(keys, frames), abs=1e-5)


def test_options(tmp_path):
    track = track_of({"aa": RISE, "tail": RISE})
    data = written(tmp_path, track, "vmd", model_name="ミク", fps=60, morph_map={"tail": "しっぽ", "aa": ""})
    assert data[:50] == b"Vocaloid Motion Data 0002".ljust(30, b"\0") + "ミク".encode("cp932").ljust(
        20, b"\0"
    )
    assert morphs_of(data) == {"しっぽ": [(0, 0), (60, 1)]}
    for options in ({"model_name": "한국"}, {"morph_map": {"aa": "あ" * 8}}):
        with pytest.raises(core.OptionError, match="Shift JIS"):
            written(tmp_path, track, "vmd", **options)


def test_a_motionless_export_is_an_error(tmp_path):
    with pytest.raises(core.TrackError, match="nothing would move"):
        written(tmp_path, track_of({"headYaw": RISE}), "vmd")
