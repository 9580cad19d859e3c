"""Java expressions over the fields of a batch, for the Java expression and Java filter steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from pykettle.engine.step import Step
from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.java.translator import Program, classes_named, translate_expression
from pykettle.scripting.javascript.host import lease
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type

_RUNTIME = "java/runtime/expressions"
_JAVA_TYPES = {
    Type.STRING: "String",
    Type.INTEGER: "Long",
    Type.NUMBER: "Double",
    Type.BIGNUMBER: "BigDecimal",
    Type.BOOLEAN: "Boolean",
    Type.DATE: "Date",
    Type.TIMESTAMP: "Timestamp",
    Type.BINARY: "byte[]",
}


@dataclass(frozen=True)
class Formula:
    title: str
    source: str
    type: Type  # that its result must have
    fills: int  # the position of the field that takes it
    required: bool = False  # null is no result


def _translated(step: Step, formula: Formula, layout: Layout, earlier: Sequence[Formula]) -> tuple[Program, list[int]]:
    """The program, and the positions of the fields that it takes: as in Kettle, each whose name is in its text."""
    java_steps = {
        node.name for node in step.transformation.definition.steps if "Java" in node.type or node.type == "Janino"
    }

    def is_fresh(at: int, field: Field) -> bool:
        """A value that Java made may be the very object of a literal."""
        if field.origin == step.name:
            return all(each.fills != at for each in earlier)
        return field.origin not in java_steps

    reads = [at for at, field in enumerate(layout) if field.name and field.name in formula.source]
    parameters = tuple(
        (layout[at].name, _JAVA_TYPES.get(layout[at].type, "Object"), is_fresh(at, layout[at])) for at in reads
    )
    return translate_expression(formula.title, formula.source, parameters), reads


def unsupported_in(step: Step, formulas: Sequence[Formula], layout: Layout | None) -> Iterator[str]:
    """What the expressions lack. Without the fields' types, only the classes that they name can be checked."""
    for formula in formulas:
        try:
            if layout is None:
                classes_named(formula.title, formula.source)
            else:
                _translated(step, formula, layout, ())
        except Unsupported as error:
            yield from (refusal.feature for refusal in error.refusals)
        except KettleError:
            continue  # it fails at the first row, as in Kettle


class Evaluator:
    """Computes formulas in turn, so that each sees the results before it. `layout` has a field for each result."""

    def __init__(self, step: Step, formulas: Sequence[Formula], layout: Layout) -> None:
        self._step, self._layout = step, layout
        self._filled = sorted({formula.fills for formula in formulas})
        translated = [_translated(step, each, layout, formulas[:at]) for at, each in enumerate(formulas)]
        self._programs = [program for program, _ in translated]
        self._read = sorted({at for _, reads in translated for at in reads})
        self._v8 = step.cleanup.enter_context(lease(step))
        described = [
            vars(formula) | {"type": formula.type.value, "source": program.source, "reads": reads}
            for formula, (program, reads) in zip(formulas, translated, strict=True)
        ]
        self._v8.call(_RUNTIME, "prepare", described)

    def results(self, batch: Batch) -> dict[int, pl.Series]:
        """The filled fields' columns, by position. Raises RowErrors."""
        layout = self._layout
        inputs = [(at, layout[at].type.value, batch.column(at)) for at in self._read if at < len(batch.layout)]
        outputs = [(at, layout[at].type.value, layout[at].name) for at in self._filled]
        stops = self._step.error_hop is None
        columns, failures = self._v8.call(_RUNTIME, "evaluate", inputs, outputs, len(layout), batch.size, stops)
        if failures:
            raise RowErrors({row: self._problem(*failure) for row, *failure in failures})
        return dict(zip(self._filled, columns, strict=True))

    def _problem(self, formula: int, text: str, stack: str) -> Problem:
        place = self._programs[formula].place_in(stack)
        return Problem(f"{place}: {text}" if place else text.partition("Exception: ")[2] or text)
