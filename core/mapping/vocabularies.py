"""Families of whole-mouth poses, and the name lists of the formats. Data only."""

from collections.abc import Mapping
from typing import NamedTuple

from ..channels import VISEMES


def _pairs(stems: str) -> tuple[str, ...]:
    return tuple(stem + side for stem in stems.split() for side in ("Left", "Right"))


ARKIT = (
    *_pairs("browDown"), "browInnerUp", *_pairs("browOuterUp"), "cheekPuff",
    *_pairs("cheekSquint eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp eyeSquint eyeWide"),
    "jawForward", "jawLeft", "jawOpen", "jawRight", "mouthClose", *_pairs("mouthDimple mouthFrown"),
    "mouthFunnel", "mouthLeft", *_pairs("mouthLowerDown mouthPress"), "mouthPucker", "mouthRight",
    "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper",
    *_pairs("mouthSmile mouthStretch mouthUpperUp noseSneer"), "tongueOut",
)  # fmt: skip
RHUBARB = tuple("ABCDEFGHX")
PRESTON_BLAIR = ("AI", "O", "E", "U", "etc", "L", "WQ", "MBP", "FV", "rest")
VRM1 = (
    "happy", "angry", "sad", "relaxed", "surprised", "aa", "ih", "ou", "ee", "oh",
    "blink", "blinkLeft", "blinkRight", "lookUp", "lookDown", "lookLeft", "lookRight", "neutral",
)  # fmt: skip
MMD = ("あ", "い", "う", "え", "お", "まばたき", "にっこり", "上", "困る", "怒り")
SKYRIM = (
    "Aah", "BigAah", "BMP", "ChJSh", "DST", "Eee", "Eh", "FV", "I", "K", "N", "Oh", "OohQ", "R", "Th", "W",
    *_pairs("Blink BrowDown BrowIn BrowUp"), "LookDown", "LookLeft", "LookRight", "LookUp",
    *_pairs("Squint"), "HeadPitch", "HeadRoll", "HeadYaw",
)  # fmt: skip
# What a take of each vocabulary may hold.
TAKE_NAMES = {
    "visemes": VISEMES,
    "arkit": ARKIT,
    "rhubarb": RHUBARB,
    "preston_blair": PRESTON_BLAIR,
    "mmd": MMD,
    "vrm": VRM1,
    "skyrim": SKYRIM,
}


class Family(NamedTuple):
    """Mouth poses that belong together. Recipes are written `name*gain+name`, and `|` means "or else"."""

    label: str
    fidelity: float  # how well a complete set speaks
    poses: Mapping[str, str]  # each pose's spellings -> the visemes that it shows
    plays: str  # for each of VISEMES, the poses that show it; `-` leaves it to NEAREST_VISEME
    written: tuple[str, ...] = ()  # the exact names that takes use
    handicap: float = 0  # poses by which it must beat another family to claim a take's names


FAMILIES = {
    "visemes": Family(
        "viseme", 1.0,
        {
            "sil silence": "sil", "PP p": "PP", "FF": "FF", "TH": "TH", "DD": "DD", "kk": "kk", "CH": "CH",
            "SS": "SS", "nn": "nn", "RR": "RR", "aa": "aa", "E ee eh": "E", "I ih": "I", "O oh": "O",
            "U ou oo": "U",
        },
        " ".join(VISEMES), VISEMES,
    ),
    "rhubarb": Family(
        "Rhubarb", 0.5,
        {"A": "PP", "B": "SS", "C": "E", "D": "aa", "E": "O", "F": "U", "G": "FF", "H": "nn", "X": "sil"},
        "X A G|A B B B B B H|C E D C B F F", RHUBARB,
    ),
    "preston_blair": Family(
        "Preston Blair", 0.55,
        {
            "AI": "aa", "O": "O", "E": "E", "U": "U", "etc other": "SS", "L": "nn", "WQ qw": "U",
            "MBP bmp": "PP", "FV": "FF", "rest": "sil",
        },
        "rest MBP FV etc etc etc etc etc L|etc etc AI E AI O U|WQ", PRESTON_BLAIR,
    ),
    "vowels": Family(
        "vowel", 0.4,
        {
            "aa a ah あ ア": "aa", "ih i い イ": "I", "ou u oo う ウ": "U", "ee e eh え エ": "E",
            "oh o お オ": "O", "ん n": "PP",
        },
        "- ん - - - - - - - - aa ee ih oh ou",
        ("aa", "ih", "ou", "ee", "oh", *"aiueoAIUEOあいうえおん"),
    ),
    "skyrim": Family(
        "Skyrim", 0.9,
        {
            "Aah": "aa*.8", "BigAah": "aa", "BMP": "PP", "ChJSh": "CH", "DST": "DD", "Eee": "I", "Eh": "E",
            "FV": "FF", "I": "I*.7", "K": "kk", "N": "nn", "Oh": "O", "OohQ": "U", "R": "RR", "Th": "TH",
            "W": "U",
        },
        "- BMP FV Th DST K ChJSh DST N R Aah Eh Eee Oh OohQ", SKYRIM[:16],
    ),
    "microsoft": Family(
        "Microsoft viseme", 0.95,
        {
            "sil": "sil", "aaahax aeaxah": "aa*.8", "aa": "aa", "ao": "O", "eyehuh": "E", "er": "RR",
            "yiyihix": "I", "wuw": "U", "ow": "O", "aw": "aa*.6+O*.4", "oy": "O", "ay": "aa", "h": "kk",
            "r": "RR", "l": "nn", "sz": "SS", "shchjhzh": "CH", "thdh": "TH", "fv": "FF", "dtn": "DD",
            "kgng": "kk", "pbm": "PP",
        },
        "sil pbm fv thdh dtn kgng shchjhzh sz dtn r aa eyehuh yiyihix ow wuw",
    ),
    "cc_direct": Family(
        "Character Creator", 0.95,
        {
            "EE": "I", "Er": "RR", "IH": "I*.7", "Ah": "aa", "Oh": "O", "WOO": "U", "SZ": "SS", "ChJ": "CH",
            "FV": "FF", "TH": "TH", "TLDN": "DD", "BMP": "PP", "KGHNG": "kk", "AE": "E", "R": "RR",
        },
        "- BMP FV TH TLDN KGHNG ChJ SZ TLDN R|Er Ah AE EE|IH Oh WOO",
    ),
    "daz": Family(
        "Daz", 0.9,
        {
            "AA": "aa", "EE": "I", "EH": "E", "ER": "RR", "F": "FF", "IH": "I*.7", "IY": "I", "K": "kk",
            "L": "nn", "M": "PP", "OW": "O", "S": "SS", "SH": "CH", "T": "DD", "TH": "TH", "UW": "U",
            "W": "U",
        },
        "- M F TH T K SH S|T L|T ER|W*.6 AA EH IY|EE|IH OW UW|W",
    ),
    "cc_pairs": Family(
        "Character Creator", 0.85,
        {
            "Open": "aa", "Explosive": "PP", "DentalLip": "FF", "TightO": "O", "Tight": "U", "Wide": "I",
            "Affricate": "CH", "LipOpen": "SS", "TongueUp": "nn*.3", "TongueRaise": "kk*.3",
            "TongueOut": "TH*.5",
        },
        "- Explosive DentalLip LipOpen*.5+Open*.2+TongueOut*.6 LipOpen*.5+Open*.3+TongueUp*.8 "
        "LipOpen*.4+Open*.45+TongueRaise*.7 Affricate LipOpen*.7+Wide*.4 LipOpen*.4+Open*.25+TongueUp "
        "Tight*.5+Affricate*.3+Open*.2 Open Open*.6+Wide*.5 Wide*.9+LipOpen*.4+Open*.2 TightO*.8+Open*.6 "
        "Tight*.9+Open*.15",
    ),
    # Sets made by hand, which borrow names from all of the above.
    "phonemes": Family(
        "phoneme", 0.9,
        {
            "rest sil": "sil", "MBP bmp pbm bpm mpb m mm p pp b": "PP", "FV f ff v": "FF", "TH": "TH",
            "DD d t td dt nltdr": "DD", "L": "nn", "K kk g kg gk": "kk", "CH sh j chsh shch": "CH",
            "S ss sz z etc": "SS", "N nn": "nn", "R rr er": "RR", "AA ah a ai aah": "aa",
            "EH e ae ehsz": "E", "EE iy eee": "I", "IH i": "I", "OH o ow ao": "O", "OO u ou uw woo ooh": "U",
            "W wq": "U",
        },
        "rest MBP FV TH|L DD|L K CH S N|L|DD R AA EH|EE*.7 IH|EE OH OO|W", handicap=1.5,
    ),
}  # fmt: skip
# Poses that only Character Creator has. Its shapes leave the jaw and the eyeballs to bones.
CHARACTER_CREATOR = frozenset(("KGHNG", "TLDN", "Explosive", "Affricate"))
# Rhubarb's own table, where going through the visemes would merge two drawings.
DIRECT_POSES = {("preston_blair", "O", "rhubarb"): "E"}

# For a set that lacks a viseme. The first choice for each consonant is the usual table for five vowels.
NEAREST_VISEME = {
    "FF": "I*.2|E*.2|aa*.1",
    "TH": "I*.3|E*.3|aa*.2",
    "DD": "I*.5|E*.4|aa*.4",
    "kk": "aa*.3|E*.5",
    "CH": "U*.5|O*.4|aa*.25",
    "SS": "I*.4|CH*.7|E*.3|aa*.15",
    "nn": "I*.4|E*.3|aa*.3",
    "RR": "U*.4|O*.4|aa*.3",
    "aa": "E|O",
    "E": "aa*.4+I*.5|aa*.7",
    "I": "E*.7|CH*.7|aa*.3",
    "O": "U*.7+aa*.4|aa*.7",
    "U": "O*.7|aa*.2",
}
