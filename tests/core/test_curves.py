"""Curve arithmetic, layers and number formatting, against plain numpy and Python."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openfacefx_tracks import core
from openfacefx_tracks.core.curve import Curve
from openfacefx_tracks.core.events import Alternative, VariantGroup
from openfacefx_tracks.core.numbers import format_rows
from openfacefx_tracks.core.reduce import reduced
from support import EXAMPLES

# Times on a coarse grid, so that steps and shared key times are common.
keys = st.tuples(st.integers(0, 16).map(lambda n: n / 4), st.floats(-2, 2))
curves = st.lists(keys, min_size=1, max_size=12).map(Curve.from_keys)
PROBES = np.arange(-0.5, 4.5, 0.00313) + 1e-5


def played(curve):
    return np.interp(PROBES, curve.times, curve.values)


@given(st.lists(st.tuples(curves, curves), min_size=1, max_size=4))
def test_flatten_is_the_weighted_sum_at_every_instant(pairs):
    layers = [core.Layer(f"layer {i}", {"x": value}, weight) for i, (value, weight) in enumerate(pairs)]
    expected = sum(played(value) * played(weight) for value, weight in pairs)
    assert np.abs(played(core.flatten_layers(layers).channels["x"]) - expected).max() <= 1e-3


def test_a_held_smile_follows_its_weight_with_three_keys():
    layer = core.Layer(
        "mood", {"smile": Curve.from_keys([[0, 1], [2, 1]])}, Curve.from_keys([[0, 0], [1, 1], [2, 0]])
    )
    assert core.flatten_layers([layer]).channels["smile"].keys.tolist() == [[0, 0], [1, 1], [2, 0]]


def test_split_then_flatten_gives_the_channels_back():
    track = core.read(EXAMPLES / "line-flat.track.json")
    layers = core.build_layers(track)
    assert [(layer.name, layer.priority) for layer in layers] == [
        ("speech", 0),
        ("emotion", 10),
        ("gesture", 20),
    ]
    flat = core.flatten_layers(core.layers_from_dict(core.layers_to_dict(layers)))
    assert {n: c.keys.tolist() for n, c in flat.channels.items()} == {
        n: c.keys.tolist() for n, c in track.channels.items()
    }
    assert [
        layer.name for layer in core.build_layers(replace(track, channels={"aa": flat.channels["aa"]}))
    ] == ["speech"]


@given(curves)
def test_clamping_cropping_and_tidying_keep_the_shape(curve):
    assert played(curve.clamped(0, 1)) == pytest.approx(played(curve).clip(0, 1), abs=1e-9)
    assert played(curve.tidied()) == pytest.approx(played(curve), abs=1e-9)
    inside = (PROBES > 1) & (PROBES < 2.6)
    assert played(curve.cropped(1, 2.6))[inside] == pytest.approx(played(curve)[inside], abs=1e-9)


@given(curves, st.floats(0, 0.5))
def test_reduction_stays_within_its_tolerance(curve, tolerance):
    assert np.abs(played(reduced(curve, tolerance)) - played(curve)).max() <= tolerance + 1e-9


def test_reduction_makes_a_dense_wave_sparse():
    times = np.arange(6000) / 60
    sparse = reduced(Curve(times, np.sin(times)), 0.005)
    assert np.abs(sparse.sample(times) - np.sin(times)).max() <= 0.005
    assert len(sparse) < 600


@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | st.floats(-2e4, 2e4).map(lambda x: round(x, 4))
    )
)
def test_repr_style_is_pythons_repr(numbers):
    numbers = [x for x in numbers if abs(x) < 1e290]
    (text,) = format_rows("%s ", [np.array(numbers)], [len(numbers)], style="repr")
    assert text.decode().split() == [repr(x) for x in numbers]


def test_trimmed_and_fixed_rows_in_groups():
    numbers = np.array([0, -1e-9, 12345.678912345, -0.5, np.inf])
    assert format_rows("[%s]", [numbers], [2, 0, 3]) == [
        b"[0.0][0.0]",
        b"",
        b"[12345.678912][-0.5][Infinity]",
    ]
    assert format_rows("%s;", [numbers[:4]], [4], 4, "fixed") == [b"0.0000;0.0000;12345.6789;-0.5000;"]


@pytest.mark.parametrize(
    ("line_id", "group", "salt", "draw"),
    [
        ("line_001", "headgest", "", 0.48654917),
        (None, "gaze", "", 0.89929404),
        ("línea", "gaze", "s1", 0.44749798),
    ],
)
def test_variants_draw_the_number_that_openfacefx_draws(line_id, group, salt, draw):
    options = (Alternative(draw - 1e-7), Alternative(2e-7), Alternative(1 - draw - 1e-7))
    assert VariantGroup(group, salt, options).choose(line_id) is options[1]
