"""Single movements of the face, their spellings, and recipes between them and visemes. Data only."""

# Each movement's spellings, best first, in lower case without separators or side. `l` and `r` are directions.
SPELLINGS = {
    "browDown": "browdown browsdown browdrop browlower browlowerer eyebrowdown eyebrowsdown browsdrop "
    "brwangry browangry browsangry 怒り 下",
    "browIn": "browin browlateral browcompress browsqueeze 真面目",
    "browInnerUp": "browinnerup browraiseinner browraisein browsinnerup innerbrowraiser innerbrowup browsuc "
    "brwsorrow browsad 困る 困り",
    "browOuterUp": "browouterup browraiseouter browsouterup outerbrowraiser outerbrowup",
    "browUp": "browup browsup browraise browsraise eyebrowup eyebrowsup eyebrowraise eyebrowsraise "
    "brwsurprised browsurprised 上",
    "eyeBlink": "eyeblink eyesblink blink eyeclose eyeclosed eyesclose eyesclosed closeeye closeeyes "
    "eyelidclose eyelidsclose eyelidsclosed eyeshut blinking まばたき 瞬き ウィンク2 まば",
    "wink": "wink eyewink ウィンク",
    "eyeJoy": "eyejoy eyesmile eyehappy 笑い",
    "eyeSquint": "eyesquint eyessquint eyesquintinner squint lidtightener じと目",
    "eyeWide": "eyewide eyeswide eyewiden upperlidraiser eyespread eyesurprised びっくり 見開き",
    "lookUp": "eyelookup eyeslookup lookup eyesup eyeup",
    "lookDown": "eyelookdown eyeslookdown lookdown eyesdown eyedown",
    "lookLeft": "eyelookl eyeslookl lookl eyesturnl",
    "lookRight": "eyelookr eyeslookr lookr eyesturnr",
    "lookIn": "eyelookin eyein",
    "lookOut": "eyelookout eyeout",
    "cheekPuff": "cheekpuff cheekspuff cheekblow mouthcheekblow cheekpuffer",
    "cheekSquint": "cheeksquint cheekraise eyecheekraise cheekraiser cheeksraise cheekup",
    "noseSneer": "nosesneer nosewrinkleupper nosewrinkle nosewrinkler sneer",
    "jawOpen": "jawopen jawdrop openjaw mouthopen openmouth mthopen mouthopened mouthopeny 口開け",
    "jawForward": "jawforward jawfwd",
    "jawLeft": "jawl",
    "jawRight": "jawr",
    "mouthLeft": "mouthl",
    "mouthRight": "mouthr",
    "mouthClose": "mouthclose mouthclosed mouthlipstogether",
    "mouthFunnel": "mouthfunnel lipfunnel lipsfunnel lipfunneler funnel",
    "mouthPucker": "mouthpucker mouthlipspurse lippucker lipspucker lippuckerer mouthpout pucker kiss",
    "mouthSmile": "mouthsmile smile mouthcornerpull lipcornerpuller lipcornerpull mthfun mthsmile mouthhappy "
    "smiling にっこり 口角上げ にやり",
    "mouthFrown": "mouthfrown frown mouthcornerdepress lipcornerdepressor mouthsad mthsorrow 口角下げ ∧",
    "mouthDimple": "mouthdimple dimpler",
    "mouthStretch": "mouthstretch lipstretcher lipstretch lipsstretch mouthwide 口横広げ",
    "mouthPress": "mouthpress mouthlipspress lippressor lippress lipspress",
    "mouthRollLower": "mouthrolllower mouthrollinlower mouthlowerlipbite mouthlowerinside lipsucklower",
    "mouthRollUpper": "mouthrollupper mouthrollinupper mouthupperlipbite mouthupperinside lipsuckupper",
    "mouthShrugLower": "mouthshruglower chinraiser mouthraiserlower mouthloweroverlay",
    "mouthShrugUpper": "mouthshrugupper mouthraiserupper",
    "mouthLowerDown": "mouthlowerdown mouthdownlower mouthlowerlipdepress lowerlipdepressor",
    "mouthUpperUp": "mouthupperup mouthupupper mouthupperlipraise upperlipraiser",
    "tongueOut": "tongueout tonguelongstep",
    "happy": "happy joy alljoy",
    "relaxed": "relaxed fun allfun",
    "sad": "sad sorrow allsorrow",
    "angry": "angry anger allangry",
    "surprised": "surprised surprise allsurprised",
    "breath": "breath breathe breathing",
}
# Spellings that mean the left side when they name none.
LEFT_BY_DEFAULT = ("ウィンク", "ウィンク2")
# Movements that some rigs cut into an upper and a lower half, and the words for the halves.
HALVED = ("mouthFunnel", "mouthPucker", "mouthClose")
HALVES = ("up", "down", "upper", "lower", "u", "d")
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

# The way back, for the movements of speech. Negative gains keep one opening from showing as two poses.
MOVEMENT_VISEMES = {
    "jawOpen": "aa*1.6+PP*-1",
    "mouthClose": "aa*-1.6+PP*2",
    "mouthFunnel": "O*1.2+U*-.4+aa*-.7",
    "mouthPucker": "U*1.2+O*-.5",
    "mouthStretch": "I*1.4+aa*-.7",
    "mouthLowerDown": "E*.6",
    "mouthUpperUp": "FF*.5",
    "mouthPress": "PP*1.2+aa*-.4",
    "mouthRollLower": "PP*.5+FF*1.2",
    "mouthRollUpper": "PP+FF*-1.2",
    "mouthShrugLower": "FF*.8",
    "tongueOut": "TH",
}
MOVEMENT_FIDELITY = 0.8  # of a rig with all of those; see Family.fidelity

# Words before a spelling that make the name something else: a corrective, or another part's shape.
ACTION_WORDS = "open close closed blink smile squint wide look raise corrective corr fix cbs no not anti half"
PART_WORDS = "eye eyes brow brows brw eyebrow mouth mth lip lips jaw cheek nose ear ears tail hair pupil iris"
# Words that say that the letters after them are a mouth pose.
MOUTH_WORDS = "viseme visemes vis vi v mouth mth lip lips lipsync phoneme ph rhubarb 口"
# Words that tools add around a name.
FILLER_WORDS = "vrc face head fcl blend blendshape shape shapes key morph bs div target pose expression"
