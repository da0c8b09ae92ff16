"""Single movements of the face, their spellings, and recipes between them and visemes. Data only."""

# Each movement's spellings, best first, in lower case without separators or side. L and R are directions.
SPELLINGS = {
    "browDown": "browdown browsdown browdrop browlower browlowerer eyebrowdown eyebrowsdown browsd browfrown "
    "browangry browanger browang 怒り 下 眉下 au4",
    "browIn": "browin browlateral browcompress browsqueeze browpinch browserious 真面目",
    "browInnerUp": "browinnerup browraiseinner browraisein innerbrowraiser innerbrowup browupinner browsuc "
    "browinnerupdown browsmidvert browsorrow browsad browconf 困る 困り au1",
    "browOuterUp": "browouterup browraiseouter outerbrowraiser outerbrowup browupouter browexternup "
    "browouterupdown browoutvert au2",
    "browUp": "browup browsup browraise eyebrowup eyebrowsup browupdown browsu browsurprised browsap 上 眉上",
    "browJoy": "browjoy browfun browsmile browhappy にこり",
    "eyeBlink": "eyeblink eyesblink blink eyeclose eyeclosed eyesclose eyesclosed eyelidclose lidclose "
    "upperlidclose blinking eyedefc まばたき 瞬き ブリンク ウィンク2 まば 目閉じ 眨眼 au45 au43",
    "wink": "wink eyewink ウィンク",
    "eyeJoy": "eyejoy eyesmile eyehappy 笑い",
    "eyeSquint": "eyesquint eyessquint eyesquintinner squint lidtightener eyeslit じと目 ジト目 au7",
    "eyeWide": "eyewide eyeswide eyewiden upperlidraiser eyespread eyeopenup eyesurprised eyesap "
    "びっくり 見開き au5",
    "lookUp": "eyelookup eyeslookup lookup eyesup eyeup",
    "lookDown": "eyelookdown eyeslookdown lookdown eyesdown eyedown",
    "lookLeft": "eyelookL eyeslookL lookL eyeturnL eyesL",
    "lookRight": "eyelookR eyeslookR lookR eyeturnR eyesR",
    "lookIn": "eyelookin lookin eyein",
    "lookOut": "eyelookout lookout eyeout",
    "cheekPuff": "cheekpuff cheekblow mouthcheekblow cheekpuffer cheekballoon puff",
    "cheekSquint": "cheeksquint cheekraise eyecheekraise cheekraiser cheekup cheekeyeflex au6",
    "noseSneer": "nosesneer nosewrinkleupper nosewrinkle nosewrinkler nosescrunch noseelevation sneer au9",
    "jawOpen": "jawopen jawdrop mouthopen openmouth mouthopeny jawdown 口開け talk talking au26 au27",
    "jawForward": "jawforward jawfwd jawthrust jawforeward jawforwardrecess",
    "jawLeft": "jawL jawslideL jawsidewaysL jawLR",
    "jawRight": "jawR jawslideR jawsidewaysR",
    "mouthLeft": "mouthL mouthslideL midmouthL mouthLR",
    "mouthRight": "mouthR mouthslideR midmouthR",
    "mouthClose": "mouthclose mouthclosed mouthlipstogether lipstoward jawdropliptowards",
    "mouthFunnel": "mouthfunnel lipfunnel lipfunneler funnel funneler mouthpuckeropen mouthprotusion au22",
    "mouthPucker": "mouthpucker mouthlipspurse lippucker lippuckerer mouthpout mouthpursing pucker kiss "
    "mouthnarrow au18",
    "mouthSmile": "mouthsmile smile mouthcornerpull mouthcornerpuller cornerpull mouthsmilesimple mouthfun "
    "mouthhappy mouthcornerup mouthpullup mouthjoy smileclose smileopen smiling grin "
    "にっこり 口角上げ にやり au12",
    "mouthFrown": "mouthfrown frown mouthcornerdepress mouthcornerdepressor mouthsad mouthsorrow "
    "mouthcornerdown mouthdepression 口角下げ ∧ au15",
    "mouthDimple": "mouthdimple dimpler dimple au14",
    "mouthStretch": "mouthstretch lipstretcher lipstretch mouthwide mouthwiden mouthretraction 口横広げ au20",
    "mouthPress": "mouthpress mouthlipspress lippressor lippress mouthcompression au24",
    "mouthRollLower": "mouthrolllower mouthrollinlower mouthlowerlipbite mouthlowerinside lipsucklower "
    "lipsuck lipsuckb lowerlipin lipslowerclose mouthbottomlipunder",
    "mouthRollUpper": "mouthrollupper mouthrollinupper mouthupperlipbite mouthupperinside lipsuckupper "
    "lipsuckt upperlipin lipsupperclose mouthtoplipunder",
    "mouthShrugLower": "mouthshruglower chinraiser mouthraiserlower mouthloweroverlay chinlowerraise au17",
    "mouthShrugUpper": "mouthshrugupper mouthraiserupper chinupperraise",
    "mouthLowerDown": "mouthlowerdown mouthdownlower mouthlowerlipdepress lowerlipdepressor lowerlipdown "
    "bottomlipdown au16",
    "mouthUpperUp": "mouthupperup mouthupupper mouthupperlipraise upperlipraiser upperlipup toplipup au10",
    "tongueOut": "tongueout tonguelongstep",
    "happy": "happy joy alljoy happiness",
    "relaxed": "relaxed fun allfun",
    "sad": "sad sorrow allsorrow sadness",
    "angry": "angry anger allangry",
    "surprised": "surprised surprise allsurprised",
    "breath": "breath breathe breathing",
}
# Words that are read as another when a name is no spelling as it stands.
SYNONYMS = {
    "mouth": "lip lips mth",
    "eye": "eyes",
    "eyelid": "eyelids",
    "brow": "brows eyebrow eyebrows brw blw",
    "cheek": "cheeks",
    "close": "closed closure shut",
    "open": "opened",
    "up": "raise raised",
    "surprised": "surprise",
}
# Movements that some rigs cut into an upper and a lower half, and the words for the halves.
HALVED = ("mouthFunnel", "mouthPucker", "mouthClose", "eyeBlink", "eyeWide")
HALVES = ("up", "down", "upper", "lower", "u", "d", "t", "b")
# Inward and outward gaze, as the subject's directions.
GAZE_BY_EYE = {
    ("lookIn", "L"): "lookRight",
    ("lookIn", "R"): "lookLeft",
    ("lookOut", "L"): "lookLeft",
    ("lookOut", "R"): "lookRight",
}
GAZE = {
    "lookDown": ("eyePitch", 1),
    "lookUp": ("eyePitch", -1),
    "lookLeft": ("eyeYaw", 1),
    "lookRight": ("eyeYaw", -1),
}
GAZE_DEGREES = 35.0  # the turn of a look shape at weight 1
JAW_DEGREES = 30.0  # the turn of a Character Creator jaw at jawOpen 1

# For a rig that lacks a movement.
STAND_INS = {
    "mouthSmile": "happy|relaxed",
    "mouthFrown": "sad",
    "browDown": "browIn|angry",
    "browIn": "browDown*.5",
    "browUp": "browInnerUp+browOuterUp",
    "browInnerUp": "browUp*.5",
    "browOuterUp": "browUp*.5",
    "browJoy": "browOuterUp*.4|browUp*.3",
    "mouthFunnel": "mouthPucker*.6",
    "mouthPucker": "mouthFunnel*.7",
    "eyeBlink": "wink",
    "wink": "eyeBlink",
    "eyeJoy": "eyeBlink*.8+cheekSquint",
    "happy": "mouthSmile+cheekSquint*.5|relaxed",
    "relaxed": "mouthSmile*.6|happy*.6",
    "sad": "mouthFrown+browInnerUp",
    "angry": "browDown+mouthFrown*.4",
    "surprised": "browUp+eyeWide|browInnerUp+browOuterUp+eyeWide",
}
# Emotion channels may reach further than the movements that they are named after.
EMOTION_STAND_INS = {
    "cheek_raise": "eyeSquint*.5|eyeJoy*.3",
    "brow_raise": "browInnerUp+browOuterUp|surprised",
}

# OpenFaceFX's own figures for ARKit.
VISEME_MOVEMENTS = {
    "PP": "mouthPress*.5+mouthRollLower*.22+mouthRollUpper*.22",
    "FF": "mouthShrugLower*.52+mouthUpperUp*.3+mouthRollLower*.3+jawOpen*.07",
    "TH": "tongueOut*.95+jawOpen*.12+mouthUpperUp*.15+mouthLowerDown*.15",
    "DD": "jawOpen*.24+tongueOut*.28+mouthUpperUp*.12",
    "kk": "jawOpen*.32+mouthLowerDown*.12",
    "CH": "mouthFunnel*.6+mouthPucker*.4+jawOpen*.16",
    "SS": "jawOpen*.09+mouthStretch*.3+mouthUpperUp*.28+mouthLowerDown*.28",
    "nn": "jawOpen*.2+tongueOut*.22+mouthLowerDown*.1",
    "RR": "mouthPucker*.45+mouthFunnel*.3+jawOpen*.18",
    "aa": "jawOpen*.6+mouthLowerDown*.1",
    "E": "jawOpen*.42+mouthStretch*.32+mouthDimple*.22",
    "I": "jawOpen*.16+mouthStretch*.5+mouthSmile*.32+mouthUpperUp*.2",
    "O": "mouthFunnel*.7+mouthPucker*.42+jawOpen*.42",
    "U": "mouthPucker*.85+mouthFunnel*.5+jawOpen*.12",
}
TONGUE_AS_JAW = 0.2

# The way back, for the movements of speech. Negative gains keep one opening from showing as two poses:
# in a capture, an open jaw also stretches the mouth and lowers the lip.
MOVEMENT_VISEMES = {
    "jawOpen": "aa*1.5+PP*-1+I*-.6+E*-.3+FF*-.5",
    "mouthClose": "aa*-1.5+PP*1.5",
    "mouthFunnel": "O*1.1+U*-.4+aa*-.7",
    "mouthPucker": "U*1.2+O*-.4+I*-.6",
    "mouthStretch": "I*1.3+aa*-.4+PP*-.3",
    "mouthLowerDown": "E*.5",
    "mouthUpperUp": "FF*.4",
    "mouthPress": "PP*1.2+aa*-.4+I*-.6",
    "mouthRollLower": "PP*.5+FF*1.2",
    "mouthRollUpper": "PP+FF*-1.2",
    "mouthShrugLower": "FF*.6",
    "tongueOut": "TH",
}
MOVEMENT_FIDELITY = 0.8  # of a rig with all of those; see Family.fidelity

# The parts of the face, with the movements that belong to each by the start of their names.
REGIONS = {
    "mouth": ("mouth", "jaw", "tongue", "cheekPuff", "noseSneer"),
    "eyes": ("eye", "look", "wink", "cheekSquint"),
    "brows": ("brow",),
    "head": ("head",),
}
# Words that say which part a shape moves, so that `Eye_Smile` is no smile and `Hand_Relaxed` no mood.
PART_WORDS = {
    "mouth": "mouth jaw tongue 口",
    "eyes": "eye eyelid lid 目",
    "brows": "brow 眉 まゆ",
    "other": "cheek nose ear ears tail hair pupil iris highlight hand hands finger fingers arm arms leg legs "
    "foot feet wing wings breast breasts skirt sleeve 瞳 耳",
}
# Words before a spelling that make the shape a corrective.
CORRECTIVE_WORDS = "open close wide look up corrective correction corr fix cbs jcm psd no not anti half"
# Words that say that the letters after them are a mouth pose.
MOUTH_WORDS = "viseme visemes vis vi v mouth mth lip lips lipsync phoneme phonemes ph rhubarb 口"
# Words that tools add around a name.
FILLER_WORDS = (
    "vrc face head fcl blend blendshape shape shapes key morph bs div target pose expression max ctrl hd both"
)
