"""The rules of matching: which shapes a channel drives, and which it must leave alone."""

import re

import pytest
from openfacefx.retarget import PRESETS
from openfacefx_tracks.core.channels import ANGLES, EMOTIONS, GESTURES, VISEMES
from openfacefx_tracks.core.mapping import (
    ARKIT,
    MMD,
    PRESTON_BLAIR,
    RHUBARB,
    TURNS,
    VRM1,
    Rig,
    mapped_targets,
    match,
    needs_no_target,
    region_of,
    rig_warnings,
    vocabulary_of,
)

from .test_mapping_rigs import EVERY_RIG, FUSE, OCULUS, RIGS, VRCHAT, meshes_of, names

LINE = (*VISEMES, *EMOTIONS, *GESTURES)


def gains(channels, shapes, turns=()):
    rig = Rig(shapes if isinstance(shapes, dict) else {"Face": shapes}, frozenset(turns))
    return {
        name: {binding.target: binding.gain for binding in bound}
        for name, bound in match(channels, rig).items()
    }


def driven(channels, shapes):
    return {target for bound in gains(channels, shapes).values() for target in bound}


@pytest.mark.parametrize("name", EVERY_RIG)
def test_every_kind_of_take_opens_the_mouth(name):
    takes = {"aa": LINE, "jawOpen": ARKIT, "D": RHUBARB, "AI": PRESTON_BLAIR, "あ": MMD, "oh": VRM1}
    for channel, take in takes.items():
        assert max(gains(take, meshes_of(name))[channel].values()) >= 0.4


@pytest.mark.parametrize("name", EVERY_RIG)
def test_a_rig_with_a_blink_or_a_smile_uses_it(name):
    shapes = " ".join(shape for mesh in meshes_of(name).values() for shape in mesh)
    for take, blink, smile in ((LINE, "blink_L", "smile"), (ARKIT, "eyeBlinkLeft", "mouthSmileLeft")):
        bound = gains(take, meshes_of(name))
        assert bound[blink] or not re.search("blink|eyes?_?close|まばたき", shapes, re.IGNORECASE)
        assert bound[smile] or not re.search("smile|happy|joy|corner_?pull", shapes, re.IGNORECASE)


@pytest.mark.parametrize("name", EVERY_RIG)
def test_left_and_right_stay_on_their_sides(name):
    marks = {
        "Left": r"[Ll]eft|(?<![A-Z])L(?![a-zA-Z])|_l$|左",
        "Right": r"[Rr]ight|(?<![A-Z])R(?![a-zA-Z])|_r$|右",
    }
    bound = gains(ARKIT, meshes_of(name))
    for side, other in (("Left", "Right"), ("Right", "Left")):
        for channel in ARKIT:
            if channel.endswith(side) and "Look" not in channel:
                stray = [t for t in bound[channel] if re.search(marks[other], t) and "Left-Right" not in t]
                assert not stray, channel
                # Where a rig has a pair, both sides are played.
                assert bool(bound[channel]) == bool(bound[channel.removesuffix(side) + other]) or name in (
                    "genesis_9", "daz_genesis9.json", "metahuman.json",
                )  # fmt: skip


@pytest.mark.parametrize(
    "spelling",
    ["%_Blink", "blink.%", "Eye_%_Blink", "eyeBlink_%.001", "ns:eyeBlink%", "EYE BLINK %", "%_fx_eye_shut"],
)
@pytest.mark.parametrize("sides", [("L", "R"), ("Left", "Right"), ("LEFT", "RIGHT")])
def test_spellings_of_the_sides(spelling, sides):
    left, right = (spelling.replace("%", side) for side in sides)
    assert gains(["blink_L", "blink_R"], [right, left]) == {"blink_L": {left: 1}, "blink_R": {right: 1}}


def test_a_side_letter_is_not_the_end_of_a_word():
    shapes = ["Cheek_Raise_L", "Cheek_Raise_R"]  # not FACS's "cheek raiser"
    assert gains(["cheek_raise"], shapes) == {"cheek_raise": dict.fromkeys(shapes, 1)}


def test_two_sides_share_a_shape_that_has_none():
    assert gains(["blink_L", "blink_R"], ["Blink"]) == {"blink_L": {"Blink": 0.5}, "blink_R": {"Blink": 0.5}}


@pytest.mark.parametrize("prefix", ["", "blendShape1.", "head__", "AK_25_", "facs_bs_", "Bob.", "Eyes."])
def test_arkit_is_found_behind_a_prefix(prefix):
    shapes = [prefix + name[0].upper() + name[1:] for name in ARKIT]
    assert list(gains(ARKIT, shapes).values()) == [{shape: 1} for shape in shapes]


def test_body_and_corrective_shapes_are_left_alone():
    shapes = names(
        "Basis Hand_Relaxed Hand_Open Tail_Happy Ear_Sad_% Breast_Up Skirt_Wide Hair_Down Elbow_% Body_Fat "
        "jawOpen_corrective Corrective_jawOpen jawOpen+mouthClose mouthPucker_jawOpen C_FunnelUL_JawOpen "
        "C_BlinkL_SquintInnerL_CheekRaiseL facs_cbs_EyeBlink% eJCMMouthOpen Fcl_EYE_Angry Eye_Frown 瞳_上 "
        "Size_S Size_M Size_L Size_F Size_T mouth-trans-down l-eye-trans-up Eyelid_Up Pupil_Wide Mouth_Large"
    )
    shapes += [f"Hair_{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVW"]
    for take in (LINE, ARKIT, RHUBARB, MMD, VRM1):
        assert driven(take, shapes) == set()


def test_mouth_left_and_right_are_no_sounds():
    shapes = names("A I U E O MBP FV L R", "Mouth_")
    assert driven(VISEMES, shapes) == set(shapes[:-2])


@pytest.mark.parametrize("name", ["rocketbox.json", "vroid_talkinghead.json", "ready_player_me"])
def test_a_take_drives_its_own_mouth_set_only(name):
    assert all(re.match("viseme_|AA_VI_", shape) for shape in driven(VISEMES, meshes_of(name)))
    assert not any(re.match("viseme_|AA_VI_|AU_|SR_|Fcl_", shape) for shape in driven(ARKIT, meshes_of(name)))


def test_the_richer_mouth_set_is_driven():
    vowels = names("あ い う え お")
    assert driven(VISEMES, [*vowels, *ARKIT]) <= set(ARKIT)
    assert driven(VISEMES, [*vowels, "jawOpen"]) == set(vowels)
    assert driven(VISEMES, [*VRCHAT, *"AIUEO"]) == set(VRCHAT)
    assert driven(VISEMES, ["mouthOpen", "mouth_O"]) == {"mouthOpen"}
    assert "mouthOpen" not in driven(ARKIT, [*OCULUS, "mouthOpen"])


def test_teeth_follow_without_opening_the_head_twice():
    assert gains(VISEMES, {"Head": OCULUS, "Teeth": ["jawOpen"]})["aa"] == {"viseme_aa": 1, "jawOpen": 0.6}
    assert gains(VISEMES, {"Head": VISEMES, "Teeth": ["jawOpen"]})["aa"] == {"aa": 1, "jawOpen": 0.6}
    assert driven(VISEMES, {"Head": [*OCULUS, *ARKIT], "Teeth": ["jawOpen"]}) <= set(ARKIT)


def test_teeth_with_their_own_name_leave_the_head_its_visemes():
    meshes = {"Head": [*OCULUS, "jawOpen"], "Teeth": ["Teeth.jawOpen"]}
    assert gains(VISEMES, meshes)["aa"] == {"viseme_aa": 1, "Teeth.jawOpen": 0.6}


def test_a_stray_shape_of_a_richer_set_does_not_keep_a_mesh_shut():
    meshes = {"Head": [*names("あ い う え お"), "mouthPucker"], "Teeth": ARKIT}
    assert {"あ", "jawOpen"} <= gains(VISEMES, meshes)["aa"].keys()


def test_a_take_in_the_rigs_own_names_drives_only_those():
    meshes = {"Head": ["jawOpen", "MyRig_mouthPucker"], "Teeth": ["Jaw_Open"]}
    assert driven(meshes["Head"], meshes) == set(meshes["Head"])


def test_a_copy_of_a_shape_is_driven_only_on_another_mesh():
    meshes = {"Head": ["jawOpen", "jawOpen.001"], "Teeth": ["jawOpen.002"]}
    assert gains(["jawOpen"], meshes) == {"jawOpen": {"jawOpen": 1, "jawOpen.002": 1}}


@pytest.mark.parametrize(
    "take", [LINE, ARKIT, RHUBARB, PRESTON_BLAIR, MMD, VRM1, ("aa",), ("O",), ("my shape",)]
)
def test_exact_names_win(take):
    shapes = [name for name in take if name not in TURNS]
    bound = gains(take, [*OCULUS, *(f"AK_{name}" for name in ARKIT), *shapes])
    assert [bound[name] for name in shapes] == [{name: 1} for name in shapes]


def test_a_mouth_that_shares_names_with_the_take_is_the_one_driven():
    assert driven(VISEMES, [*"AIUEO", *ARKIT]) == set("AIUEO")


def test_rhubarbs_e_is_not_the_viseme_e():
    assert gains(VISEMES, RHUBARB)["E"] == {"C": 1}
    assert gains(RHUBARB, VISEMES)["E"] == {"O": 1}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_of_openfacefx_can_be_played_and_driven(preset):
    shapes = sorted({name for targets in PRESETS[preset].values() for name, _ in targets})
    opening = PRESETS[preset]["aa"][0][0]
    assert opening in gains(VISEMES, shapes)["aa"]
    assert "viseme_aa" in gains(shapes, OCULUS)[opening]


def test_a_weight_is_never_left_outside_its_range():
    assert gains(["jawOpen"], OCULUS) == {"jawOpen": {"viseme_aa": 1}}
    assert gains(["mouthClose"], list("AIUEO")) == {"mouthClose": {}}


def test_a_missing_movement_borrows_the_nearest_shape_unless_the_take_names_it():
    assert gains(["mouthFunnel"], FUSE)["mouthFunnel"].keys() == set(names("MouthNarrow_%"))
    assert gains(ARKIT, ["jawOpen", "mouthPucker"])["mouthFunnel"] == {}


def test_gaze_goes_to_bones_or_else_to_look_shapes():
    assert gains(["eyeYaw"], ARKIT, ANGLES) == {"eyeYaw": {"eyeYaw": 1}}
    # A positive yaw looks to the subject's left, and a look shape is 35 degrees.
    left = {"eyeLookOutLeft": 1, "eyeLookInRight": 1, "eyeLookInLeft": -1, "eyeLookOutRight": -1}
    assert gains(["eyeYaw"], ARKIT)["eyeYaw"] == pytest.approx({name: s / 35 for name, s in left.items()})
    assert gains(["eyePitch"], VRM1)["eyePitch"] == pytest.approx({"lookDown": 1 / 35, "lookUp": -1 / 35})
    assert gains(ARKIT, OCULUS, ANGLES)["eyeLookUpLeft"] == {"eyePitch": -17.5}


def test_gaze_that_a_take_holds_in_both_forms_plays_once():
    bindings = match((*ARKIT, "eyeYaw"), Rig({"Face": ARKIT}, frozenset(ANGLES)))
    assert bindings["eyeYaw"] == ()
    assert needs_no_target("eyeYaw", bindings)


def test_only_character_creator_has_its_jaw_bone_turned():
    assert gains(VISEMES, RIGS["cc3"], TURNS)["aa"] == {"Open": 1, "jawPitch": 18}
    assert gains(VISEMES, names("Ah EE Oh TH F_V B_M_P"), TURNS)["aa"] == {"Ah": 1}
    assert "teeth will stay shut" in rig_warnings(Rig(RIGS["cc3"]))[0]
    assert rig_warnings(Rig(RIGS["cc3"], frozenset(TURNS))) == []


def test_metahuman_correctives_are_named_as_such():
    assert "MetaHuman" in rig_warnings(Rig({"Face": ["head_lod0_mesh__jaw_open"]}))[0]


def test_only_channels_that_lose_nothing_need_no_target():
    bindings = match((*VISEMES, "smile"), Rig({"Duck": ["jawOpen"]}))
    assert [name for name in bindings if needs_no_target(name, bindings)] == ["sil", "PP"]


def test_mapped_targets_include_channels_that_the_take_does_not_use():
    assert mapped_targets(["aa"], Rig({"Face": [*OCULUS, "Blink", "Belly"]})) == {*OCULUS, "Blink"}


def test_vocabularies_and_regions():
    takes = {"visemes": LINE, "arkit": ARKIT, "rhubarb": RHUBARB, "mmd": MMD, "vrm": VRM1, None: EMOTIONS}
    assert [vocabulary_of(take) for take in takes.values()] == list(takes)
    assert vocabulary_of(["E"], RHUBARB) == "rhubarb"
    regions = {"aa": "mouth", "blink_L": "eyes", "brow_raise": "brows", "headYaw": "head", "breath": "other"}
    assert {name: region_of(name) for name in regions} == regions


@pytest.mark.parametrize("spelling", ["{}_LOD0", "{}_geo", "CloseUp.{}", "Head_Open.{}", "NoHair_{}"])
def test_a_tag_on_every_shape_is_looked_past(spelling):
    found = gains(["aa", "blink_L"], [spelling.format(name) for name in ARKIT])
    assert found["aa"][spelling.format("jawOpen")] == 0.6
    assert found["blink_L"] == {spelling.format("eyeBlinkLeft"): 1}


def test_rhubarb_letters_behind_a_name_and_short_side_words():
    found = gains(["PP", "aa", "blink_R"], [*(f"Lisa_{name}" for name in RHUBARB), "Lf_blink", "Rt_blink"])
    assert found == {"PP": {"Lisa_A": 1}, "aa": {"Lisa_D": 1}, "blink_R": {"Rt_blink": 1}}


def test_a_mesh_that_costs_the_head_its_visemes_is_named_with_a_cure_that_works():
    head = [*VISEMES, "mouthOpen"]
    assert "Part.mouthOpen" in rig_warnings(Rig({"Head": head, "Beard": ["mouthOpen"]}))[0]
    assert gains(["aa"], {"Head": head, "Beard": ["Part.mouthOpen"]})["aa"] == {
        "aa": 1,
        "Part.mouthOpen": 0.6,
    }
