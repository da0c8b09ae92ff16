"""What a take may hold, set well above real use. docs/reference.md lists the same figures."""

from .errors import TrackError

MAX_FILE_BYTES = 512 * 2**20
MAX_SECONDS = 4 * 3600
MAX_CHANNELS = 2000
MAX_LAYERS = 256
MAX_EVENTS = 200_000
MAX_SAMPLES = 60_000_000  # frames times channels, in formats that store every frame
MAX_VALUE = 1e6
MAX_FPS = 1000
MAX_NESTING = 64


def check_count(count: float, limit: float, what: str) -> None:
    if count > limit:
        raise TrackError(f"{count:,.0f} {what} is past the limit of {limit:,.0f}")


def check_fps(fps: float) -> None:
    if not 1 <= fps <= MAX_FPS:
        raise TrackError(f"the frame rate must be from 1 to {MAX_FPS}, not {fps:g}")
