"""Files as Windows, spreadsheets and people save them read like clean ones."""

import json
import re

import pytest
from sample_takes import A2F_CSV, FILES, LIVELINK, PAPAGAYO, TEXTS, keys_of, read

TABLES = [name for name in TEXTS if name.endswith((".csv", ".tsv"))]
LINED = [*TABLES, "take.dat", "take.pgo"]


def each_cell(text, change, delimiter=","):
    return "".join(delimiter.join(map(change, re.split("[,\t]", line))) + "\n" for line in text.splitlines())


def decimal_comma(cell):
    return re.sub(r"(?<=\d)\.", ",", cell)


def continental(text):
    return each_cell(text, decimal_comma, ";")


def header_case(text, change):
    top, _, rest = text.partition("\n")
    return f"{change(top)}\n{rest}"


def numbers_as_strings(text):
    return json.dumps(json.loads(text, parse_float=str, parse_int=str))


VARIANTS = {
    "byte-order mark": (TEXTS, lambda text: "\ufeff" + text),
    "CRLF": (TEXTS, lambda text: text.replace("\n", "\r\n")),
    "CR": (TEXTS, lambda text: text.replace("\n", "\r")),
    "no last line break": (TEXTS, str.rstrip),
    "blank rows": (TEXTS, lambda text: text.replace("\n", "\n\n")),
    "upper case": (LINED, lambda text: header_case(text, str.upper)),
    "lower case": (LINED, lambda text: header_case(text, str.lower)),
    "title": (LINED, lambda text: "Scene 4, take 2\n\n" + text),
    "semicolons and decimal commas": (TABLES, continental),
    "true minus signs": (TABLES, lambda text: continental(text).replace("-", "\N{MINUS SIGN}")),
    "quoted decimal commas": (TABLES, lambda text: each_cell(text, lambda cell: f'"{decimal_comma(cell)}"')),
    "tabs": (TABLES, lambda text: each_cell(text, str, "\t")),
    "padded cells": (TABLES, lambda text: each_cell(text, " {} ".format)),
    "empty cells": (TABLES, lambda text: text.replace("\n", ",,\n") + ",,,\n"),
    "numbers as strings": ([name for name in TEXTS if name.endswith(".json")], numbers_as_strings),
}


@pytest.mark.parametrize(
    ("variant", "name"), [(v, name) for v, (names, _) in VARIANTS.items() for name in names]
)
def test_a_variant_reads_like_the_clean_file(tmp_path, variant, name):
    clean, track = read(tmp_path, name, TEXTS[name]), read(tmp_path, name, VARIANTS[variant][1](TEXTS[name]))
    assert keys_of(clean) and (track.fps, keys_of(track)) == (clean.fps, keys_of(clean))


@pytest.mark.parametrize("name", FILES)
def test_content_decides_whatever_the_file_is_called(tmp_path, name):
    expected = keys_of(read(tmp_path, name, FILES[name]))
    for other in ("台詞 №1" + name[name.rindex(".") :].upper(), "a.txt", "a.json", "a.csv", "a.offxtrack"):
        assert expected and keys_of(read(tmp_path, other, FILES[name])) == expected, other


def test_a_column_of_remarks_is_passed_over_and_an_extra_shape_is_not(tmp_path):
    top, *rows = LIVELINK.splitlines()
    track = read(
        tmp_path, "a.csv", "\n".join([top + ",Remarks,TongueUp", *(row + ",take 2,0.5" for row in rows)])
    )
    assert track.names == ["jawOpen", "eyeBlinkLeft", "headYaw", "TongueUp"]
    assert "Passed over these columns: Remarks" in track.notes


def test_columns_in_another_order(tmp_path):
    reversed_columns = "\n".join(",".join(line.split(",")[::-1]) for line in A2F_CSV.splitlines())
    assert keys_of(read(tmp_path, "a.csv", reversed_columns)) == keys_of(read(tmp_path, "a.csv", A2F_CSV))


@pytest.mark.parametrize(
    "data",
    [
        PAPAGAYO.replace("you", "niño\x85").encode("latin-1"),
        PAPAGAYO.replace("hello.wav", "").replace("Ma|you", "").replace("Ma you", ""),
        PAPAGAYO.replace("Ma|you", "12").replace("Ma you", "12"),
    ],
    ids=["Latin-1", "empty texts", "numbers as text"],
)
def test_papagayos_texts_do_not_matter(tmp_path, data):
    assert keys_of(read(tmp_path, "a.pgo", data)) == keys_of(read(tmp_path, "a.pgo", PAPAGAYO))
