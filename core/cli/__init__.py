"""The command line, as `openfacefx-tracks` and as `blender --command openfacefx_tracks`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..disk import identity
from ..errors import OptionError, TrackError
from ..files import read, write
from ..layers import build_layers
from .arguments import given_options, make_parser
from .batches import Host, run_batch
from .describe import describe_formats, describe_take

__all__ = ["Host", "main"]


def main(arguments: Sequence[str] | None = None, host: Host | None = None) -> int:
    """Returns 0 when done, 1 when a file failed and 2 for wrong usage. `host` is the Blender we run in."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = make_parser("blender --command openfacefx_tracks" if host else "openfacefx-tracks")
    try:
        return _run(parser.parse_args(arguments), host)
    except SystemExit as stop:
        return int(stop.code or 0)
    except TrackError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _run(given: argparse.Namespace, host: Host | None) -> int:
    if given.command == "formats":
        print(describe_formats())
    elif given.command == "inspect":
        print(describe_take(Path(given.take), given_options(given), given.json))
    elif given.command == "export-layers":
        _export_layers(Path(given.take), Path(given.out))
    else:
        return run_batch(given, host)
    return 0


def _export_layers(source: Path, out: Path) -> None:
    if identity(source) == identity(out):
        raise OptionError(f"{out} would overwrite the input; choose another name")
    track = read(source)
    layers = track.layers or build_layers(track)
    write(replace(track, layers=layers), out, "track")
    print(f"Wrote {out}: {', '.join(layer.name for layer in layers) or 'no layers'}")
