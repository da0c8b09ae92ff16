"""Each shape key as a few movements of the face."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mouth:
    """Distances are in millimetres; the rest run from 0 to 1."""

    jaw: float = 0  # down
    wide: float = 0  # each corner outward
    corners: float = 0  # up
    upper_lip: float = 0  # up
    lower_lip: float = 0  # down
    pout: float = 0  # forward
    rounded: float = 0
    press: float = 0
    bite: float = 0  # the lower lip goes under the upper teeth
    cheeks: float = 0  # up
    tongue_up: float = 0
    tongue_out: float = 0


@dataclass(frozen=True)
class Eye:
    """The brow's ends rise in millimetres; the lids close from 0 to 1."""

    blink: float = 0
    squint: float = 0
    inner_brow: float = 0
    outer_brow: float = 0
    knit: float = 0  # toward the nose


@dataclass(frozen=True)
class Pose:
    mouth: Mouth = Mouth()
    left: Eye = Eye()
    right: Eye = Eye()
    breath: float = 0


def _both(eye: Eye, mouth: Mouth = Pose.mouth) -> Pose:
    return Pose(mouth, eye, eye)


POSES = {
    "sil": Pose(Mouth(press=0.08)),
    "PP": Pose(Mouth(press=1, wide=-2.5, corners=-2)),
    "FF": Pose(Mouth(jaw=1.5, upper_lip=6, wide=-2, corners=-3, bite=1)),
    "TH": Pose(Mouth(jaw=8, upper_lip=4, lower_lip=2, wide=-2, tongue_out=23, tongue_up=5.5)),
    "DD": Pose(Mouth(jaw=7, upper_lip=3.5, lower_lip=3, tongue_up=8, tongue_out=4)),
    "kk": Pose(Mouth(jaw=11, upper_lip=3, lower_lip=2.5, wide=0.5, tongue_out=-5, tongue_up=2)),
    "CH": Pose(Mouth(jaw=2, upper_lip=6, lower_lip=6.5, wide=-7, pout=7, rounded=0.45)),
    "SS": Pose(Mouth(jaw=0.8, upper_lip=3.5, lower_lip=6, wide=3.5)),
    "nn": Pose(Mouth(jaw=5, upper_lip=2.5, lower_lip=1.5, wide=-0.5, tongue_up=7, tongue_out=5)),
    "RR": Pose(Mouth(jaw=5, upper_lip=3.5, lower_lip=2, wide=-9, pout=5, rounded=0.55, tongue_out=-4)),
    "aa": Pose(Mouth(jaw=23, upper_lip=4.5, lower_lip=3, wide=-2, rounded=0.3)),
    "E": Pose(Mouth(jaw=12, upper_lip=4, lower_lip=3, wide=4, corners=1.5)),
    "I": Pose(Mouth(jaw=5, upper_lip=3.5, lower_lip=3.5, wide=6.5, corners=2)),
    "O": Pose(Mouth(jaw=18, upper_lip=3, wide=-13, pout=6, rounded=1)),
    "U": Pose(Mouth(jaw=6.5, upper_lip=1.5, wide=-19, pout=13, rounded=1)),
    "smile": _both(Eye(squint=0.2), Mouth(corners=7, wide=5.5, cheeks=2)),
    "cheek_raise": _both(Eye(squint=0.7), Mouth(cheeks=5, corners=1.5)),
    "brow_raise": _both(Eye(inner_brow=9, outer_brow=8)),
    "brow_lower": _both(Eye(inner_brow=-9, outer_brow=-1, knit=3.5)),
    "frown": Pose(Mouth(corners=-10, wide=-1, pout=1.5)),
    "blink_L": Pose(left=Eye(blink=1)),
    "blink_R": Pose(right=Eye(blink=1)),
    "browUp": _both(Eye(inner_brow=7, outer_brow=7)),
    "browInnerUp": _both(Eye(inner_brow=8, outer_brow=-1, knit=1)),
    "browOuterUp": _both(Eye(outer_brow=8)),
    "breath": Pose(breath=1),
}
