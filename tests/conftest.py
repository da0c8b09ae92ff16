"""Makes the checkout importable as `openfacefx_tracks`, whatever its folder is called."""

import importlib.util
import sys

from support import ROOT

if "bpy" not in sys.modules:
    from hypothesis import settings

    spec = importlib.util.spec_from_file_location("openfacefx_tracks", ROOT / "__init__.py")
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
    settings.load_profile("seeded")
