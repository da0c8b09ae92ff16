"""Shape names of common characters, which the other mapping tests import, and what each must do."""

import json

import pytest
from openfacefx_tracks.core.channels import EMOTIONS, GESTURES, VISEMES
from openfacefx_tracks.core.mapping import ARKIT, Rig, match
from support import SHARED, shared


def names(text, prefix="", suffix="", sides=("Left", "Right")):
    """Names from a list in which `%` stands for each side."""
    spelled = [word.replace("%", side) for word in text.split() for side in sides]
    return [prefix + name + suffix for name in dict.fromkeys(spelled)]


LR = ("L", "R")
OCULUS = [f"viseme_{name}" for name in VISEMES]
VRCHAT = names("sil pp ff th dd kk ch ss nn rr aa ee ih oh ou", "vrc.v_")
DAZ_VISEMES = "vW vUW vTH vT vSH vS vOW vM vL vK vIY vIH vF vER vEH vEE vAA"
CC_PAIRS = "Open Explosive Dental_Lip Tight_O Tight Wide Affricate Lip_Open"
CC3 = (
    "Brow_Raise_Inner_Left Brow_Raise_Inner_Right Brow_Drop_Left Brow_Drop_Right "
    "Brow_Raise_Left Brow_Raise_Right Eye_Blink Eye_Blink_% Eye_Wide_% Eye_Squint_% "
    "Nose_Scrunch Cheek_Raise_% Cheek_Blow_% Mouth_Smile Mouth_Smile_% Mouth_Frown Mouth_Frown_% Mouth_Blow "
    "Mouth_Pucker Mouth_Pucker_Open Mouth_Widen Mouth_Widen_Sides Mouth_Dimple_% Mouth_Plosive "
    "Mouth_Lips_Tight Mouth_Lips_Open Mouth_Lips_Part Mouth_Bottom_Lip_Down Mouth_Top_Lip_Up "
    "Mouth_Top_Lip_Under Mouth_Bottom_Lip_Under Mouth_Up Mouth_Down Mouth_% Mouth_Open"
)
FUSE = names(
    "Blink_% BrowsDown_% BrowsIn_% BrowsOuterLower_% BrowsUp_% CheekPuff_% EyesWide_% Frown_% JawBackward "
    "JawForeward JawRotateY_% Jaw_Down Jaw_% Jaw_Up LowerLipDown_% LowerLipIn LowerLipOut Midmouth_% "
    "MouthNarrow_% MouthOpen MouthUp MouthWhistle_NarrowAdjust_% NoseScrunch_% Smile_% Squint_% TongueUp "
    "UpperLipIn UpperLipOut UpperLipUp_%"
)
VROID = (
    "ALL_Angry ALL_Fun ALL_Joy BRW_Angry BRW_Fun BRW_Sorrow BRW_Surprised EYE_Angry EYE_Close EYE_Close_% "
    "EYE_Joy EYE_Joy_% EYE_Spread MTH_Close MTH_Up MTH_Angry MTH_Fun MTH_Joy MTH_Sorrow MTH_A MTH_I MTH_U "
    "MTH_E MTH_O HA_Fung1"
)
RIGS = {
    "ready_player_me": {
        "Head": [*OCULUS, *ARKIT, *names("mouthOpen mouthSmile eyesClosed eyesLookUp eyesLookDown")],
        "Teeth": [*OCULUS, "mouthOpen", "jawOpen"],
    },
    "ready_player_me_visemes": {"Head": [*OCULUS, "mouthOpen", "mouthSmile", "eyesClosed"]},
    "visemes_and_teeth": {"Head": [*VRCHAT, "Blink", "Smile"], "Teeth": ["jawOpen"]},
    "arkit_and_vowel_teeth": {"Head": list(ARKIT), "Teeth": names("A I U E O", "MTH_")},
    "maya": {"Head": [f"blendShape1.{name}" for name in ARKIT], "Teeth": ["blendShape2.jawOpen"]},
    "blender": {"Head": names("mouth_open smile.% blink.% brow_up.%", "", ".001", LR)},
    "side_first": {"Head": names("%_eyelid_blink %_lip_corner_up %_brow_raise open_mouth", sides=LR)},
    "lower_case": {"Head": [name.lower() for name in ARKIT]},
    "fuse": {"Body": FUSE, "Eyelashes": names("Blink_%", "Facial_Blends.")},
    "genesis_3": {
        "Body": names(
            f"{DAZ_VISEMES} Smile Frown Angry MouthSmileSimple% MouthSmileOpen MouthSmile MouthSide-Side% "
            "MouthOpenWide MouthOpen MouthNarrow% MouthFrown LipsPucker LipsPart EyesSquint% EyesClosed% "
            "EyesClosed EyelidsUpperDownUp% CheeksBalloonPucker BrowUp-Down% BrowSqueeze BrowInnerUp-Down%",
            "head.eCTRL", sides=LR,
        )
    },
    "genesis_9": {
        "Body": [
            *names(f"{DAZ_VISEMES} MouthSmile JawLeft-Right", "Genesis9__facs_ctrl_"),
            *names("bs_JawOpen bs_EyeBlink% cbs_EyeBlink% bs_MouthSmile%", "Genesis9__facs_"),
        ]
    },
    "cc3": {
        "Body": names(f"{CC_PAIRS} {CC3}", sides=LR), "Tongue": names("Tongue_up Tongue_Raise Tongue_Out"),
    },
    "cc3_explus": {
        "Body": [
            *names(CC_PAIRS, "V_"), *names(CC3, sides=LR),
            *names("A14_Eye_Blink_Left A15_Eye_Blink_Right A25_Jaw_Open A29_Mouth_Funnel A30_Mouth_Pucker"),
        ]
    },
    "metahuman_controls": {
        "Face": names(
            "browDown% browRaiseIn% browRaiseOuter% eyeBlink% eyeLidPress% eyeLookLeft% eyeLookRight% "
            "eyeCheekRaise% eyePupilWide% mouthCornerPull% mouthSharpCornerPull% mouthStretch% "
            "mouthStretchLipsClose% mouthFunnelU% mouthFunnelD% mouthLipsPurseU% mouthLipsPurseD% "
            "mouthLipsPress% jawOpen jawOpenExtreme teethLeftU tongueOut tongueWide",
            "CTRL_expressions_", sides=LR,
        )
    },
    "vroid_0": {"Face": names(VROID, "Face.M_F00_000_00_Fcl_", sides=LR)},
    "mmd": {
        "Model": names("あ あ２ い う え お ん にやり")
        + names("まばたき 笑い ウィンク ウィンク右 上 下 困る にこり 怒り 瞳小"),
    },
    "unity_chan": {
        "MTH_DEF": names("SMILE1 SMILE2 SAP CONF ANG1 A I U E O", "blendShape1.MTH_"),
        "EYE_DEF": names("SMILE1 SAP ANG1 DEF_C", "blendShape2.EYE_"),
        "BLW_DEF": names("SMILE1 SAP CONF ANG1", "blendShape3.BLW_"),
    },
    "synty": {
        "Head": names(
            "eyeBlinkUpper% eyeBlinkLower% eyeWideUpper% eyeWideLower% browFrown% browInnerDown% browRaise% "
            "jawOpen mouthClose mouthFunnel mouthPucker mouthSmile% mouthRollOutLower "
            "mouthRollLower tongueUp "
            "tongueRaise tongueOut defaultBuff masculineFeminine",
            "MESHBlends.",
        )
    },
    "makehuman": {
        "Human": names(
            "eye-%-closure eye-%-slit eye-%-opened-up eyebrows-%-up eyebrows-%-down eyebrows-%-inner-up "
            "mouth-open mouth-corner-puller mouth-depression mouth-pursing mouth-retraction "
            "mouth-compression",
            sides=("left", "right"),
        )
    },
    "mb_lab": {
        "Body": [
            name for end in ("_min", "_max")
            for name in names("eyeClosed% mouthOpen mouthOpenLarge mouthSmile", "Expressions_", end, LR)
        ]
    },
    "faceit_a2f": {
        "Head": names(
            "browLower% innerBrowRaiser% outerBrowRaiser% eyesLookLeft eyesLookRight eyesClose% squint% "
            "cheekRaiser% jawDrop jawDropLipTowards jawThrust dimple% lipCornerPuller% lipStretcher% "
            "upperLipRaiser% chinRaiser lipPressor pucker funneler",
            sides=LR,
        )
    },
    "unified_expressions": {
        "Body": names(
            "EyeClosed% EyeLookIn% EyeLookOut% BrowLowerer% BrowPinch% JawOpen MouthClosed LipSuckUpper% "
            "LipSuckLower% LipFunnelUpper% LipFunnelLower% LipPuckerUpper% LipPuckerLower% MouthUpperUp% "
            "MouthUpper% MouthLower% MouthCornerPull% MouthCornerSlant% MouthStretch%"
        )
    },
    "sranipal": {
        "Head": names(
            "Eye_%_Blink Eye_%_Wide Eye_%_Left Eye_%_Right Eye_%_Up Eye_%_Down Eye_Frown Jaw_Open Jaw_% "
            "Mouth_Ape_Shape Mouth_Pout Mouth_Smile_% Mouth_Sad_% Mouth_Upper_Up% Mouth_Lower_Down% "
            "Mouth_Upper_%"
        )
    },
    "facs": {"Head": names("AU01 AU02_% AU04 AU12_% AU18 AU26 AU45_%", sides=LR)},
    "hand_made": {"Head": names("Ah EE Oh OO MBP FV TH L CH Close_Eyes Grin")},
    "rhubarb": {"Head": [*names("A B C D E F G H X", "mouth_"), "blink", "smile"]},
    "preston_blair": {"Head": names("AI O E U etc L WQ MBP FV rest Blink Smile")},
}  # fmt: skip

# For each rig, what the viseme aa, blink_L and smile drive.
EXPECTED = {
    "ready_player_me": ("viseme_aa", "eyeBlinkLeft", "mouthSmile"),
    "ready_player_me_visemes": ("viseme_aa", "eyesClosed", "mouthSmile"),
    "visemes_and_teeth": ("vrc.v_aa jawOpen", "Blink", "Smile"),
    "arkit_and_vowel_teeth": ("jawOpen mouthLowerDown% MTH_A", "eyeBlinkLeft", "mouthSmile%"),
    "maya": (
        "blendShape1.jawOpen blendShape1.mouthLowerDown% blendShape2.jawOpen",
        "blendShape1.eyeBlinkLeft", "blendShape1.mouthSmile%",
    ),
    "blender": ("mouth_open.001", "blink.L.001", "smile.L.001 smile.R.001"),
    "side_first": ("open_mouth", "L_eyelid_blink", "L_lip_corner_up R_lip_corner_up"),
    "lower_case": (
        "jawopen mouthlowerdownleft mouthlowerdownright", "eyeblinkleft", "mouthsmileleft mouthsmileright",
    ),
    "fuse": ("MouthOpen LowerLipDown_%", "Blink_Left Facial_Blends.Blink_Left", "Smile_%"),
    "genesis_3": ("head.eCTRLvAA", "head.eCTRLEyesClosedL", "head.eCTRLMouthSmile"),
    "genesis_9": (
        "Genesis9__facs_ctrl_vAA", "Genesis9__facs_bs_EyeBlinkLeft", "Genesis9__facs_bs_MouthSmile%",
    ),
    "cc3": ("Open", "Eye_Blink_L", "Mouth_Smile"),
    "cc3_explus": ("V_Open", "Eye_Blink_L", "Mouth_Smile"),
    "metahuman_controls": (
        "CTRL_expressions_jawOpen", "CTRL_expressions_eyeBlinkL",
        "CTRL_expressions_mouthCornerPullL CTRL_expressions_mouthCornerPullR",
    ),
    "vroid_0": tuple(names("MTH_A EYE_Close_L MTH_Fun", "Face.M_F00_000_00_Fcl_")),
    "mmd": ("あ", "まばたき", "にやり"),
    "unity_chan": ("blendShape1.MTH_A", "blendShape2.EYE_DEF_C", "blendShape1.MTH_SMILE1"),
    "synty": (
        "MESHBlends.jawOpen", "MESHBlends.eyeBlinkUpperLeft MESHBlends.eyeBlinkLowerLeft",
        "MESHBlends.mouthSmile%",
    ),
    "makehuman": ("mouth-open", "eye-left-closure", "mouth-corner-puller"),
    "mb_lab": ("Expressions_mouthOpen_max", "Expressions_eyeClosedL_max", "Expressions_mouthSmile_max"),
    "faceit_a2f": ("jawDrop", "eyesCloseL", "lipCornerPullerL lipCornerPullerR"),
    "unified_expressions": ("JawOpen", "EyeClosedLeft", "MouthCornerPull%"),
    "sranipal": ("Jaw_Open Mouth_Lower_Down%", "Eye_Left_Blink", "Mouth_Smile_%"),
    "facs": ("AU26", "AU45_L", "AU12_L AU12_R"),
    "hand_made": ("Ah", "Close_Eyes", "Grin"),
    "rhubarb": ("mouth_D", "blink", "smile"),
    "preston_blair": ("AI", "Blink", "Smile"),
}  # fmt: skip

REAL = sorted(path.name for path in (SHARED / "rignames").glob("*.json")) or ["arkit_apple.json"]
EVERY_RIG = [*RIGS, *(name for name in REAL if name not in ("mixamo.json", "rigify.json"))]


def real(name):
    return json.loads(shared(f"rignames/{name}").read_text(encoding="utf-8"))


def meshes_of(name):
    return RIGS[name] if name in RIGS else real(name)["meshes"]


@pytest.mark.parametrize("rig", RIGS)
def test_a_character_talks_blinks_and_smiles(rig):
    bindings = match((*VISEMES, *EMOTIONS, *GESTURES), Rig(RIGS[rig]))
    driven = [{binding.target for binding in bindings[name]} for name in ("aa", "blink_L", "smile")]
    assert driven == [set(names(text)) for text in EXPECTED[rig]]
