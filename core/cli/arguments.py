"""The command's arguments. Its option flags come from the format table."""

import argparse
from collections.abc import Iterable
from typing import Any

from ..errors import OptionError, listed, shown
from ..formats import WRITERS, options_by_name, writer
from ..formats.spec import ReadOptions
from ..options import Option, make_options, options_of
from ..version import VERSION

_READ = "read"
_OPTION = "option:"  # keeps option names apart from the command's own arguments


def make_parser(program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        program,
        description="Take facial performances through Blender into a game.",
        epilog="Exit status: 0 done, 1 a file failed, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, help: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=help, description=help, allow_abbrev=False)

    bake = command("bake", "Play takes on a character in Blender and export them")
    _add_batch_arguments(bake)
    bake.add_argument(
        "--character", type=_path, metavar="FILE", help="A .blend, .glb or .fbx; by default the built-in face"
    )
    _add_batch_arguments(command("convert", "Write takes in other formats, without Blender"))

    layers = command("export-layers", "Split a merged track into speech, emotion and gesture layers")
    layers.add_argument("take", metavar="MERGED.json")
    layers.add_argument("-o", "--out", required=True, metavar="LAYERED.json")

    inspect = command("inspect", "Show a take's layers, channels, keys, events and duration")
    inspect.add_argument("take", metavar="TAKE")
    inspect.add_argument("--json", action="store_true", help="Print JSON")
    for option in options_of(ReadOptions):
        _add_flag(inspect, option, option.help)

    command("formats", "List the formats and their options")
    return parser


def _path(text: str) -> str:
    if not text:  # most likely a shell variable that is not set
        raise argparse.ArgumentTypeError("the path is empty")
    return text


def _add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "takes",
        nargs="+",
        type=_path,
        metavar="TAKE",
        help="A file, a folder, or a pattern such as 'lines/**/*.json'",
    )
    add("--to", required=True, action="append", metavar="ID[,ID]", help=f"Any of: {listed(WRITERS)}")
    add(
        "-o",
        "--out",
        required=True,
        type=_path,
        metavar="DIR",
        help="Where the takes' folder tree is mirrored",
    )
    add("--mapping", type=_path, metavar="FILE", help="A mapping file, as the Mapping panel saves it")
    add("--library", default="", metavar="NAME", help="Also gather the lines into one library or controller")
    add(
        "--report",
        type=_path,
        metavar="FILE.json",
        help="Write each take's outputs, unmatched channels and error",
    )
    add("--modified-only", action="store_true", help="Skip takes whose inputs and outputs are as last time")
    add("-j", "--jobs", type=int, default=1, metavar="N", help="Processes to work in")
    add(
        "--set",
        action="append",
        default=[],
        metavar="ID.OPTION=VALUE",
        help=f"Give an option to one format only, or with ID '{_READ}' to the readers only",
    )
    group = parser.add_argument_group("format options", "Each goes to every chosen format that has it.")
    users = {option.name: {_READ: option} for option in options_of(ReadOptions)}
    for name, by_format in options_by_name().items():
        users.setdefault(name, {}).update(by_format)
    for by_format in users.values():
        by_help: dict[str, list[str]] = {}
        for format_id, option in by_format.items():
            by_help.setdefault(option.help, []).append(format_id)
        _add_flag(group, option, ". ".join(f"{listed(ids)}: {text}" for text, ids in by_help.items()))


def _add_flag(parser: Any, option: Option, help: str) -> None:
    kind = {"action": argparse.BooleanOptionalAction} if option.kind is bool else {"metavar": option.metavar}
    parser.add_argument(option.flag, dest=_OPTION + option.name, help=help.replace("%", "%%"), **kind)


def given_options(given: argparse.Namespace) -> dict[str, Any]:
    flags = ((name, value) for name, value in vars(given).items() if value is not None)
    return {name.removeprefix(_OPTION): value for name, value in flags if name.startswith(_OPTION)}


def share_out(given: argparse.Namespace) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """The options of each chosen format, and those of the readers."""
    ids = [name.strip().lower() for names in given.to for name in names.split(",") if name.strip()] or [""]
    declared = {_READ: ReadOptions} | {format_id: writer(format_id).options for format_id in ids}
    flags = given_options(given)
    shares = {
        user: {each.name: flags[each.name] for each in options_of(declaration) if each.name in flags}
        for user, declaration in declared.items()
    }
    for name in flags:
        if not any(name in share for share in shares.values()):
            owners = options_by_name()[name]
            flag = next(iter(owners.values())).flag
            raise OptionError(f"{flag} is an option of {listed(owners)}, not of {listed(ids)}")
    _apply_settings(given.set, shares)
    read_options = shares.pop(_READ)
    make_options(ReadOptions, read_options)
    return shares, read_options


def _apply_settings(settings: Iterable[str], shares: dict[str, dict[str, Any]]) -> None:
    for setting in settings:
        place, sign, value = setting.partition("=")
        user, _, name = place.partition(".")
        if not (sign and name and user in shares):
            raise OptionError(
                f"--set takes ID.OPTION=VALUE, with an ID from {listed(shares)}, not {shown(setting)}"
            )
        shares[user][name.replace("-", "_")] = value
