"""The channel names that OpenFaceFX writes."""

VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U")
EMOTIONS = ("smile", "cheek_raise", "brow_raise", "brow_lower", "frown")
GESTURE_WEIGHTS = ("blink_L", "blink_R", "browUp", "browInnerUp", "browOuterUp", "breath")
# Signed degrees: +pitch looks down, +yaw to the subject's left, +roll tips toward the right shoulder.
ANGLES = ("headPitch", "headYaw", "headRoll", "eyePitch", "eyeYaw")
GESTURES = (*GESTURE_WEIGHTS, *ANGLES)
