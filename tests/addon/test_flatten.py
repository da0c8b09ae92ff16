"""Flatten and export read the stack as the artist left it, judged by `frame_set`."""

import random

import bpy
import numpy as np
import pytest
from stage import *

SHAPES = ["aa", "O", "smile"]
FRAMES = np.arange(0.13, 170, 0.731)


def random_take(path, rng):
    def keys(low, high, count):
        return [
            [time, round(rng.uniform(low, high), 3)]
            for time in (0, *sorted(rng.sample(range(1, 40), count)), 40)
        ]

    def seconds(pairs):
        return [[time / 20, value] for time, value in pairs]

    layers = [
        layer(
            f"layer {rank}",
            {name: seconds(keys(-0.1, 0.7, 5)) for name in rng.sample(SHAPES, 2)},
            seconds(keys(0, 1, 2)) if rng.random() < 0.4 else None,
            rank,
        )
        for rank in range(3)
    ]
    return write_take(path, layers=layers)


def points(strip):
    return [point for fcurve in fcurves(strip.action) for point in fcurve.keyframe_points]


def reshape_strip(rng, track, strip):
    strip.scale, strip.repeat = rng.choice([1, 0.6, 1.3]), rng.choice([1, 1, 2, 1.5])
    strip.frame_start_ui += rng.choice([0, 7, 12.4])
    strip.use_reverse, strip.mute = rng.random() < 0.3, rng.random() < 0.1
    strip.blend_type = rng.choice(["ADD", "ADD", "COMBINE", "REPLACE", "SUBTRACT", "MULTIPLY"])
    strip.extrapolation = rng.choice(["NOTHING", "HOLD", "HOLD_FORWARD"])
    strip.blend_in, strip.blend_out = rng.choice([0, 6]), rng.choice([0, 9.5])


def reshape_keys(rng, track, strip):
    for point in points(strip):
        point.interpolation = rng.choice(["BEZIER", "BEZIER", "LINEAR", "CONSTANT"])
        if rng.random() < 0.3:
            point.handle_left_type = point.handle_right_type = "FREE"
            point.handle_right = (point.co.x + rng.uniform(0.3, 9), rng.random())


def all_bezier(rng, track, strip):
    for point in points(strip):
        point.interpolation = "BEZIER"


def ease(rng, track, strip):
    for point in points(strip):
        point.interpolation = rng.choice(["SINE", "BACK", "BOUNCE", "LINEAR", "CUBIC"])


def add_modifier(rng, track, strip):
    kind = rng.choice(["NOISE", "STEPPED"])
    if rng.random() < 0.5:
        track.select = True
        strip.id_data.animation_data.nla_tracks.active = track
        in_nla_editor(bpy.ops.nla.fmodifier_add, [strip], type=kind, only_active=False)
        modifier = strip.modifiers[-1]
    else:
        modifier = rng.choice(fcurves(strip.action)).modifiers.new(kind)
    if modifier.type == "NOISE":
        modifier.scale, modifier.strength = 6, 0.3


def in_nla_editor(operator, chosen, **options):
    area = bpy.context.screen.areas[0]
    area.ui_type = "NLA_EDITOR"
    with bpy.context.temp_override(area=area, region=area.regions[-1]):
        bpy.ops.nla.select_all(action="DESELECT")
        for strip in chosen:
            strip.select = True
        assert operator(**options) == {"FINISHED"}


def split(rng, track, strip):
    bpy.context.scene.frame_current = round((strip.frame_start + strip.frame_end) / 2)
    in_nla_editor(bpy.ops.nla.split, [strip])
    track.strips[1].frame_start_ui += rng.choice([0, 10])


def transition(rng, track, strip):
    second = track.strips.new("again", int(strip.frame_end) + 15, strip.action)
    second.action_slot, second.blend_type = strip.action_slot, strip.blend_type
    in_nla_editor(bpy.ops.nla.transition_add, [strip, second])


def meta(rng, track, strip):
    in_nla_editor(bpy.ops.nla.meta_add, [strip])


def key_on_top(rng, track, strip):
    key = strip.id_data
    key.animation_data.action_blend_type = rng.choice(["ADD", "REPLACE"])
    key.animation_data.action_influence = rng.choice([1, 0.5])
    key.animation_data.action_extrapolation = rng.choice(["HOLD", "HOLD", "NOTHING", "HOLD_FORWARD"])
    for frame in (10, 30, 45):
        key.key_blocks["aa"].value = rng.random()
        key.key_blocks["aa"].keyframe_insert("value", frame=frame)


def narrow_slider(rng, track, strip):
    block = strip.id_data.key_blocks[rng.choice(SHAPES)]
    block.slider_min, block.slider_max = 0.1, 0.5


def drive(rng, track, strip):
    driver = strip.id_data.key_blocks["O"].driver_add("value").driver
    if not driver.variables:
        target = driver.variables.new().targets[0]
        target.id_type, target.id, target.data_path = "KEY", strip.id_data, 'key_blocks["aa"].value'
    driver.expression = rng.choice(["var * var", "min(var * 2, 0.7)", "0.3 if var > 0.2 else var"])


EDITS = [
    reshape_strip,
    reshape_keys,
    all_bezier,
    ease,
    add_modifier,
    split,
    transition,
    meta,
    key_on_top,
    narrow_slider,
    drive,
]


def edited_head(tmp_path, seed):
    rng = random.Random(seed)
    head = add_mesh([*SHAPES, "PP"])
    # The edits may silence all three layers; this one always moves.
    load(write_take(tmp_path / "steady.json", {"PP": [[0, 0], [2, 1]]}))
    load(random_take(tmp_path / "take.json", rng))
    for track in (
        each for each in head.data.shape_keys.animation_data.nla_tracks[:] if each.name != "speech"
    ):
        for edit in sorted(
            {EDITS[seed % len(EDITS)], *rng.sample(EDITS, seed // len(EDITS) % 3)}, key=EDITS.index
        ):
            if track.strips[0].type == "CLIP" and (len(track.strips) == 1 or edit not in (split, transition)):
                edit(rng, track, track.strips[0])
    for action in bpy.data.actions:
        action.update_tag()
    return head


@pytest.mark.parametrize("seed", range(66))
def test_a_random_stack_flattens_and_exports_as_blender_shows_it(tmp_path, seed):
    head = edited_head(tmp_path, seed)
    viewport = shown(head, FRAMES)
    path = export(tmp_path / "out.json", "track")
    audible = [strip for strip in strips(head) if not strip.mute]
    keyed = head.data.shape_keys.animation_data.action
    start = min([strip.frame_start for strip in audible] + ([10] if keyed else []))
    inside = (start < FRAMES) & (max(strip.frame_end for strip in audible) > FRAMES)
    for flat in (True, False):
        written = file_says(path, (FRAMES[inside] - start) / 24, flat)
        assert_same(written, {name: values[inside] for name, values in viewport.items()}, 2e-3)
    assert ops.flatten() == {"FINISHED"}
    assert_same(shown(head, FRAMES[FRAMES > 1]), {name: v[FRAMES > 1] for name, v in viewport.items()}, 1e-3)
    ops.unflatten()
    assert_same(shown(head, FRAMES), viewport, 1e-6)


def test_flatten_leaves_one_sparse_action_over_muted_layers_and_switches_back(face):
    load(WEIGHTED)
    face.data.shape_keys.key_blocks["aa"].id_data.animation_data.nla_tracks["gesture"].strips[0].mute = True
    bpy.context.scene.frame_set(1)
    before, keys = snapshot(), sum(len(points(strip)) for strip in strips(face))
    ops.flatten()
    ops.flatten()
    animation = face.data.shape_keys.animation_data
    assert [track.mute for track in animation.nla_tracks] == [True] * 3
    assert sum(len(fcurve.keyframe_points) for fcurve in fcurves(animation.action)) < 1.5 * keys
    ops.unflatten()
    bpy.context.scene.frame_set(1)
    assert snapshot() == before


def test_edits_to_the_flat_action_export_and_are_never_thrown_away(tmp_path):
    head = add_mesh(["aa"])
    load(write_take(tmp_path / "a.json", {"aa": [[0, 0], [1, 0.5], [2, 0]]}))
    ops.flatten()
    action = head.data.shape_keys.animation_data.action
    curve_of(action, "aa").keyframe_points.insert(25, 0.9)
    ops.flatten()
    assert file_says(export(tmp_path / "b.json", "track"), [1])["aa"] == pytest.approx(0.9, abs=1e-3)
    with pytest.raises(RuntimeError, match="Back to Layers"):
        load(tmp_path / "a.json")
    ops.unflatten()
    assert action.use_fake_user
    assert shown(head, [25])["aa"] == pytest.approx(0.5)


def test_tweak_mode_flattens_and_exports_the_whole_stack(tmp_path):
    head = add_mesh(SHAPES)
    load(random_take(tmp_path / "take.json", random.Random(1)))
    frames = FRAMES[2:66]
    viewport = shown(head, frames)
    ops.edit_layer(index=0)
    assert head.data.shape_keys.animation_data.use_tweak_mode
    assert_same(shown(head, frames), viewport, 1e-6)
    assert_same(file_says(export(tmp_path / "b.json", "track"), (frames - 1) / 24), viewport, 2e-3)
    assert head.data.shape_keys.animation_data.use_tweak_mode
    ops.flatten()
    assert_same(shown(head, frames), viewport, 1e-3)


def test_a_hidden_mesh_is_sampled_all_the_same(tmp_path):
    head = edited_head(tmp_path, EDITS.index(transition))
    viewport = shown(head, FRAMES[2:])
    head.hide_viewport = True
    ops.flatten()
    assert head.hide_viewport
    head.hide_viewport = False
    assert_same(shown(head, FRAMES[2:]), viewport, 1e-3)
