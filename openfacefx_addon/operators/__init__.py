"""Thin operators: each gathers its options, calls one function and reports."""

from . import exporting, folder_batch, importing, layers, lines, mapping

CLASSES = tuple(
    each for module in (importing, lines, layers, mapping, exporting, folder_batch) for each in module.CLASSES
)
