"""Plays a motion in the native Cubism runtime. Run as a program, since a bad motion can crash it."""

import json
import sys

import live2d

model_path, motion_path, frames, fps, *ids = sys.argv[1:]
live2d.init()
model = live2d.Model()
model.LoadModelJson(model_path, False)
model.LoadExtraMotion("take", motion_path)
model.StartMotion("take", 0, 3)
values = {name: [] for name in ids}
for frame in range(int(frames)):
    model.LoadParameters()
    model.UpdateMotion(1 / float(fps) if frame else 0)
    model.SaveParameters()
    for name in ids:
        values[name].append(model.GetParamValueById(name))
print(f"\nPLAYED {json.dumps(values)}", flush=True)
