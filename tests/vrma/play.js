// Validates a .vrma, plays it on a stand-in avatar, and prints what that shows: node play.js FILE < TIMES
import { readFileSync } from "node:fs";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin, VRMLookAtQuaternionProxy } from "@pixiv/three-vrm-animation";
import { VRMExpression, VRMExpressionManager, VRMHumanoid, VRMLookAt, VRMRequiredHumanBoneName } from "@pixiv/three-vrm-core";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Object3D, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { issues } = await validator.validateBytes(bytes);
const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
const gltf = await loader.parseAsync(bytes.buffer, "");
const [animation] = gltf.userData.vrmAnimations;

const scene = new Object3D();
const bones = Object.fromEntries(
  Object.values(VRMRequiredHumanBoneName).map((name) => [name, { node: Object.assign(new Object3D(), { name }) }]),
);
const humanoid = new VRMHumanoid(bones);
const lookAt = new VRMLookAt(humanoid, { applyYawPitch() {} });
const expressionManager = new VRMExpressionManager();
const { preset, custom } = animation.expressionTracks;
const names = [...preset.keys(), ...custom.keys()];
names.forEach((name, index) => {
  const expression = Object.assign(new VRMExpression(name), { name: `expression${index}` });
  expressionManager.registerExpression(expression);
  scene.add(expression);
});
const gaze = Object.assign(new VRMLookAtQuaternionProxy(lookAt), { name: "gaze" });
scene.add(gaze, humanoid.normalizedHumanBonesRoot, ...Object.values(bones).map((bone) => bone.node));

const clip = createVRMAnimationClip(animation, { scene, humanoid, lookAt, expressionManager, meta: { metaVersion: "1" } });
const mixer = new AnimationMixer(scene);
const action = Object.assign(mixer.clipAction(clip).setLoop(LoopOnce), { clampWhenFinished: true });
const frames = JSON.parse(readFileSync(0, "utf8")).map((time) => {
  action.reset().play();
  mixer.setTime(time);
  humanoid.update();
  const head = (x, y, z) => new Vector3(x, y, z).applyQuaternion(bones.head.node.quaternion).toArray();
  return {
    weights: names.map((name) => expressionManager.getValue(name)),
    forward: head(0, 0, 1),
    up: head(0, 1, 0),
    gaze: lookAt.getLookAtWorldDirection(new Vector3()).toArray(),
  };
});
const { duration } = clip;
const bonesKeyed = [...animation.humanoidTracks.rotation.keys()];
console.log(JSON.stringify({ issues: issues.messages, names, custom: [...custom.keys()], bonesKeyed, duration, frames }));
