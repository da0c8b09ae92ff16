"""How the benchmark takes a time, and hands it from Blender to the table."""

import gc
import json
import time
from collections.abc import Callable

SIZES = {"6 s": 6, "5 min": 300, "60 min": 3600}
MARK = "measured "


def seconds(work: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    """The median wall time of as many runs as fit in half a second: at least 3, or 1 of over 3 seconds."""
    times: list[float] = []
    while not times or (times[0] < 3 and (len(times) < 3 or (sum(times) < 0.5 and len(times) < 25))):
        before()
        gc.collect()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[(len(times) - 1) // 2]


def report(work: str, size: str, ours: float, against: str = "", theirs: float | None = None) -> None:
    print(MARK + json.dumps([work, against, size, ours, theirs]), flush=True)
