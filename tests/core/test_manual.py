"""The manual's Python, run as written."""

import json
import re
import shutil

import pytest
from openfacefx_tracks.core import read
from openfacefx_tracks.core.formats import spec
from openfacefx_tracks.core.output import Output
from support import EXAMPLES, ROOT


def last_example(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[-1]


def test_the_library_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "line.track.json", "hello.track.json")
    names = {}
    exec(last_example("scripting.md"), names)
    smile = names["track"].channels["smile"].sample(1.0)
    assert names["flat"].channels["smile"].sample(1.0) == pytest.approx(smile / 2, abs=1e-3)
    assert "blendShape.vrc.v_aa" in (tmp_path / "hello.anim").read_text()


def test_the_example_format(tmp_path):
    names = vars(spec) | {"json": json}
    exec(last_example("architecture.md"), names)
    clip = spec.Clip(read(EXAMPLES / "line.track.json"), tmp_path / "a", "a")
    written = Output(names["FORMAT"], names["Options"]()).render(clip)
    source = json.loads((EXAMPLES / "line.track.json").read_text())
    peak = max(value for each in source["channels"] if each["name"] == "aa" for _, value in each["keys"])
    assert json.loads(written.files[clip.path])["aa"] == peak
