"""Finding the head, eyes and jaw, and the side of a name."""

import pytest
from openfacefx_tracks.core.mapping import find_parts, side_of

from .test_mapping_rigs import REAL, real

PARTS = ("head", "eye_left", "eye_right", "jaw")


@pytest.mark.parametrize(
    ("parts", "others"),
    [
        ("mixamorig1:Head,mixamorig1:LeftEye,mixamorig1:RightEye", "mixamorig1:HeadTop_End,mixamorig1:Neck"),
        ("head,eye.L,eye.R,jaw_master",
         "ORG-eye.L,MCH-ROT-head,master_eye.L,eye_master.L,DEF-jaw,jaw.L,eyes"),
        ("DEF-spine.006,DEF-eye.L,DEF-eye.R,DEF-jaw", "DEF-spine.005,DEF-forehead.L,DEF-lid.T.L"),
        ("c_head.x,c_eye.l,c_eye.r,c_jawbone.x", "head.x,head_ref.x,c_eye_offset.l,c_eye_target.l,jawbone.x"),
        ("J_Bip_C_Head,J_Adj_L_FaceEye,J_Adj_R_FaceEye", "J_Adj_L_FaceEyeSet,J_Sec_Hair1_01"),
        ("頭,左目,右目", "両目,頭先,左目先,_dummy_左目,首"),
        ("CC_Base_Head,CC_Base_L_Eye,CC_Base_R_Eye,CC_Base_JawRoot", "CC_Base_UpperJaw,CC_Base_FacialBone"),
        ("head,lEye,rEye,lowerJaw", "upperJaw,lEyelidUpper,BelowJaw,lJawClench"),
        ("Bip001 Head,Bip001 LEye,Bip001 REye,Bip001 MJaw", "Bip001 HeadNub,Bip001 LEyeBlinkTop"),
        ("ValveBiped.Bip01_Head1", "ValveBiped.Bip01_Neck1,ValveBiped.forward"),
        ("head,FACIAL_L_Eye,FACIAL_R_Eye,FACIAL_C_Jaw",
         "FACIAL_L_EyeParallel,FACIAL_C_Skull,ik_head,FACIAL_C_Forehead"),
        ("Head_06,lefteye,righteye,Jaw_M", "Head_end_07,Hair_Head"),
    ],
)  # fmt: skip
def test_the_parts_of_common_skeletons(parts, others):
    found = find_parts(f"{others},{parts}".split(","))
    assert found == dict(zip(PARTS, parts.split(","), strict=False))


@pytest.mark.parametrize("name", REAL)
def test_the_parts_of_real_skeletons(name):
    rig = real(name)
    bones = rig.get("all_bones") or list(filter(None, rig["bones"].values()))
    assert find_parts(bones) == {part: rig["bones"][part] for part in PARTS if rig["bones"][part]}


@pytest.mark.parametrize(
    ("left", "right"),
    [("hand.L", "hand.R"), ("LeftArm", "RightArm"), ("lShldr", "rShldr"), ("Bip01 L Hand", "Bip01 R Hand"),
     ("左腕", "右腕"), ("eyeblinkleft", "eyeblinkright"), ("ウィンク２", "ｳｨﾝｸ２右")],
)  # fmt: skip
def test_a_pair_shares_its_stem(left, right):
    assert (side_of(left)[1], side_of(right)[1]) == ("L", "R")
    assert side_of(left)[0] == side_of(right)[0]


@pytest.mark.parametrize("name", ["L", "Leg", "Root", "eyebright", "chincleft"])
def test_a_name_without_a_side(name):
    assert side_of(name) == (name, "")
