import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers, just, sampled_from, tuples
from openfacefx_tracks import core
from sample_takes import FILES, example, keys_of, lip, read, track_of, written
from support import shared

RISE = [[0, 0], [1, 1]]


def test_the_codec_re_encodes_real_files_byte_for_byte():
    data = shared("samples/bethesda/fallout4.lip").read_bytes()
    assert core.encode_lip(core.decode_lip(data)) == data
    data = shared("samples/bethesda/fallout4.fuz").read_bytes()
    inner, audio = core.unpack_fuz(data)
    assert (len(inner), audio[:4]) == (975, b"RIFF")
    assert core.pack_fuz(core.encode_lip(core.decode_lip(inner)), audio) == data


@pytest.mark.parametrize(("suffix", "frames"), [("lip", "116 frames from -8"), ("fuz", "37 frames from -9")])
def test_a_real_header_is_reported(suffix, frames):
    track = core.read(shared(f"samples/bethesda/fallout4.{suffix}"))
    assert f"flags 13, {frames}, 43 targets" in track.notes[0]
    assert "BlinkLeft" in track.channels


def test_one_frame_of_aah(tmp_path):
    expected = bytes.fromhex("01000000 a0000000 0d000000 01 000700 10 000500 803f 008000")
    assert written(tmp_path, track_of({"aa": [[0, 1]]}), "lip") == expected


def test_visemes_blinks_and_brows_land_in_their_slots(tmp_path):
    slots = {
        "aa": [0], "PP": [2], "CH": [3], "DD": [4], "SS": [4], "I": [5], "E": [6], "FF": [7], "kk": [9],
        "nn": [10], "O": [11], "U": [12], "RR": [13], "TH": [14], "blink_L": [16], "blink_R": [17],
        "brow_lower": [18, 19], "browUp": [22, 23],
    }  # fmt: skip
    track = track_of({name: [[at, 0], [at + 0.5, 1], [at + 1, 0]] for at, name in enumerate(slots)})
    data = written(tmp_path, track, "lip")
    assert struct.unpack_from("<III", data) == (1, 132 * (30 * len(slots) + 1) + 28, 13)
    assert [np.flatnonzero(row == 1).tolist() for row in core.decode_lip(data).weights[15::30]] == [
        *slots.values()
    ]


@given(
    arrays(np.float32, tuples(integers(1, 6), just(33)), elements=sampled_from([0, 0.25, 1])), integers(-9, 0)
)
def test_read_then_write(tmp_path_factory, weights, first):
    folder = tmp_path_factory.getbasetemp()
    weights = np.vstack([weights, np.full((10, 33), 0.5, np.float32)])
    weights[:, 30:] = 0
    data = core.encode_lip(core.Lip(first, 16, weights))
    assert written(folder, read(folder, "a.lip", data, tolerance=0), "lip") == data


def test_a_run_of_zeros_longer_than_its_count_can_hold():
    weights = np.zeros((2000, 33), np.float32)
    weights[-1, 0] = 1
    assert (core.decode_lip(core.encode_lip(core.Lip(0, 16, weights))).weights == weights).all()


def test_an_uncompressed_file(tmp_path):
    assert keys_of(read(tmp_path, "a.lip", lip())) == {"Aah": [[0, 0], [0.03333, 0.5]]}


@pytest.mark.parametrize("name", ["line", "line-arkit", "line-weights"])
def test_the_report_says_experimental_and_what_is_left_out(tmp_path, name):
    report = core.write(example(name), tmp_path / "a.lip")
    assert "experimental" in report.notes[0]
    assert {"smile", "headYaw"} <= set(report.left_out)
    assert {"Aah", "BMP"} <= set(core.read(tmp_path / "a.lip").channels)


@pytest.mark.parametrize("audio", [b"RIFF\4\0\0\0XWMA", FILES["take.fuz"]])
def test_fuz_packs_the_lip_with_audio(tmp_path, audio):
    (tmp_path / "声").write_bytes(audio)
    inner = written(tmp_path, example("line"), "lip")
    expected = b"FUZE" + struct.pack("<II", 1, len(inner)) + inner + b"RIFF\4\0\0\0XWMA"
    assert written(tmp_path, example("line"), "fuz", audio=tmp_path / "声") == expected


@pytest.mark.parametrize(
    ("channel", "format", "options", "message"),
    [
        ("aa", "lip", {"game": "fallout4"}, "43 mouth targets is unknown"),
        ("aa", "fuz", {}, "needs the line's audio"),
        ("aa", "fuz", {"audio": __file__}, "xWMA or WAV"),
        ("aa", "fuz", {"audio": "absent.xwm"}, "absent.xwm: No such file"),
        ("headYaw", "lip", {}, "nothing would move"),
    ],
)
def test_refusals(tmp_path, channel, format, options, message):
    with pytest.raises(core.TrackError, match=message):
        written(tmp_path, track_of({channel: RISE}), format, **options)
    assert not list(tmp_path.iterdir())
