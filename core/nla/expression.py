"""Blender's simple driver expressions, evaluated on arrays. Nothing from a file is ever run as Python."""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np


class NotModelledError(Exception):
    """Only Blender itself can work this out."""


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "fabs": np.abs,
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "clamp": lambda value, low=0.0, high=1.0: np.clip(value, low, high),
    "pow": np.power,
    "radians": np.radians,
    "degrees": np.degrees,
    "sin": np.sin,
    "cos": np.cos,
}


def evaluate(kind: str, expression: str, variables: Mapping[str, Any]) -> Any:
    """The value of a driver of this type, before its F-curve."""
    if kind != "SCRIPTED":
        values = list(variables.values()) or [0.0]
        if kind in ("MIN", "MAX"):
            return _FUNCTIONS[kind.lower()](*values)
        return sum(values) / (len(values) if kind == "AVERAGE" else 1)
    try:
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            return _value(ast.parse(expression.strip(), mode="eval").body, variables)
    except (SyntaxError, FloatingPointError, TypeError):
        raise NotModelledError from None


def _value(node: ast.expr, variables: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name) if name in variables:
            return variables[name]
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(left, variables), _value(right, variables))
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(operand, variables))
        case ast.Call(ast.Name(id=name), arguments, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*(_value(argument, variables) for argument in arguments))
    raise NotModelledError
