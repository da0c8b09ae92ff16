"""Who may import whom, and that the generated reference is current."""

import ast
import importlib.util
import re
import sys
from graphlib import TopologicalSorter

import pytest
import reference
from support import ROOT

# Each part may import those on earlier rows. Loose modules of `core` are held by the test for cycles.
ORDER = (
    ("core.mapping", "core.nla"),
    ("core.formats",),
    ("core.batch",),
    ("core.cli",),
    ("openfacefx_addon.face", "openfacefx_addon.scene"),
    ("openfacefx_addon.lines", "openfacefx_addon.mixing"),
    ("openfacefx_addon.exporting",),
    ("openfacefx_addon.api",),
    ("openfacefx_addon.operators", "openfacefx_addon.bake"),
    ("openfacefx_addon.ui",),
)
RANKS = {part: rank for rank, parts in enumerate(ORDER) for part in parts}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("core", "openfacefx_addon")
    for path in (ROOT / folder).rglob("*.py")
}


def imports(module):
    """Our own modules by their full names, and others by their first."""
    package = ".".join(("root", *FILES[module].parent.relative_to(ROOT).parts))
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package).removeprefix(
                "root."
            )
            yield from (
                f"{base}.{each.name}" if f"{base}.{each.name}" in FILES else base for each in node.names
            )


def part_of(module):
    return ".".join(module.split(".")[:2])


def test_imports_go_one_way():
    wrong = [
        (module, used)
        for module in FILES
        for used in imports(module)
        if part_of(module) in RANKS and part_of(used) != part_of(module)
        if RANKS.get(part_of(used), -1) >= RANKS[part_of(module)]
    ]
    assert wrong == []


def test_core_needs_only_numpy_and_the_standard_library():
    used = {
        name.partition(".")[0] for module in FILES if module.startswith("core") for name in imports(module)
    }
    assert used - sys.stdlib_module_names == {"core", "numpy"}


def test_there_are_no_cycles():
    graph = {module: set(imports(module)) & set(FILES) for module in FILES}
    graph["openfacefx_addon.bake"].discard("openfacefx_addon")  # a worker registers the extension itself
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


@pytest.mark.parametrize("page", sorted(path.name for path in (ROOT / "docs").glob("*.md")))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)[)#]", (ROOT / "docs" / page).read_text("utf-8"))
    assert [link for link in links if not (ROOT / "docs" / link).exists()] == []


def test_the_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python tools/reference.py"
