"""Runs a formula's program."""

import re
from collections.abc import Iterator

import polars as pl

from pykettle.scripting.formula import arrays, dates, decimals, logic, maths, texts  # noqa: F401 (they declare)
from pykettle.scripting.formula.cells import Cells, Kind
from pykettle.scripting.formula.library import FUNCTIONS, Context
from pykettle.scripting.formula.parser import Call, Literal, Reference, parse
from pykettle.values import BadValue, Batch


class Formula:
    def __init__(self, source: str) -> None:
        """Raises FormulaSyntaxError."""
        self._program = parse(source)
        self._constants = {each: _constant(each) for each in self._program if isinstance(each, Literal)}

    def unsupported(self) -> Iterator[str]:
        has_choice = any(re.search(r"\{\s*\d+\s*,\s*choice\b", each.text) for each in self._constants)
        if has_choice and any(isinstance(each, Call) and each.name == "MESSAGE" for each in self._program):
            yield texts.CHOICE_FORMAT

    def evaluate(self, batch: Batch, now: int) -> Cells:
        context = Context(batch, now)
        stack: list[Cells] = []
        for instruction in self._program:
            match instruction:
                case Reference(name):
                    stack.append(logic.field_cells(batch, name))
                case Literal():
                    stack.append(self._constants[instruction])
                case Call(name, count):
                    first, function = len(stack) - count, FUNCTIONS.get(name)
                    unknown = f"there is no function {name}"
                    stack[first:] = [function.call(name, stack[first:], context) if function else Cells.error(unknown)]
        return stack[0].spread(batch.size)


def _constant(literal: Literal) -> Cells:
    if literal.kind != "number":
        return Cells.constant(Kind.TEXT if literal.kind == "text" else Kind.NOTHING, literal.text)
    try:
        return Cells.of(*decimals.narrowed(pl.Series([decimals.read_decimal(literal.text)])))
    except BadValue as error:
        return Cells.error(str(error))
