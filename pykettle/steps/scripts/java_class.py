import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Literal, cast

import polars as pl

from pykettle.engine import LayoutUnknown, Settings, Step, setting, step
from pykettle.engine.inputs import Input
from pykettle.errors import KettleError, Stopped
from pykettle.model.transformation import StepDefinition
from pykettle.scripting.java.library import describe, layout_of
from pykettle.scripting.java.translator import Program, translate_classes
from pykettle.scripting.javascript.host import lease
from pykettle.values import Batch, Field, Layout, Problem, Type

_RUNTIME = "java/runtime/user_class"
_OWN_GET_FIELDS = re.compile(r"^\s*public\s+static\s+void\s+getFields\s*\(", re.MULTILINE)
Fields = list[dict[str, Any]]


class ClassBody(Settings):
    kind: Literal["NORMAL_CLASS", "TRANSFORM_CLASS"] = setting("class_type")
    name: str = setting("class_name", inject="CLASS_NAME")
    source: str = setting("class_source", role="script", inject="CLASS_SOURCE")


class NewField(Settings):
    name: str = setting("field_name", inject="FIELD_NAME")
    type: Type = setting("field_type", inject="FIELD_TYPE")
    length: int = setting("field_length", default=-1, inject="FIELD_LENGTH")
    precision: int = setting("field_precision", default=-1, inject="FIELD_PRECISION")


class InfoStep(Settings):
    ignores = ("step_description",)

    tag: str = setting("step_tag", inject="INFO_TAG")
    step: str = setting("step_name", role="info_step", inject="INFO_STEP_NAME")


class TargetStep(Settings):
    ignores = ("step_description",)

    tag: str = setting("step_tag", inject="TARGET_TAG")
    step: str = setting("step_name", role="target_step", inject="TARGET_STEP_NAME")


class Parameter(Settings):
    ignores = ("parameter_description",)

    tag: str = setting("parameter_tag", inject="TAG")
    value: str = setting("parameter_value", inject="VALUE")


@step("UserDefinedJavaClass")
class JavaClass(Step):
    """Runs a Java class, whose processRow reads and writes rows. See docs/java.md."""

    classes: list[ClassBody] = setting("definitions/definition", inject="JAVA_CLASSES")
    fields: list[NewField] = setting("fields/field", inject="FIELD_INFO")
    clears_fields: bool = setting("clear_result_fields", default=True, inject="CLEAR_RESULT_FIELDS")
    info_steps: list[InfoStep] = setting("info_steps/info_step", inject="INFO_STEPS")
    target_steps: list[TargetStep] = setting("target_steps/target_step", inject="TARGET_STEPS")
    parameters: list[Parameter] = setting("usage_parameters/usage_parameter", inject="PARAMETERS")

    def layout(self, incoming: Layout) -> Layout:
        if any(_OWN_GET_FIELDS.search(each.source) for each in self.classes):
            raise LayoutUnknown("the class's own getFields decides the fields")
        return (Layout() if self.clears_fields else incoming.converted).add(*self._new_fields())

    def unsupported(self) -> Iterable[str]:
        self._translated()
        return ()

    def open(self) -> None:
        self._v8 = None
        self._program, self._is_running = self._translated(), False
        # The columns of the last batch of the main input and of each named step. A lazy one is converted once.
        self._columns: dict[str | None, Callable[[int], pl.Series]] = {}
        services = {name: getattr(self, f"_{name}") for name in ("layout", "pull", "column", "push", "reject")}
        self._v8 = self.cleanup.enter_context(lease(self, services))
        self._call("init", self._program.source, self._facts())

    def process(self) -> None:
        self._is_running = True
        outcome = self._call("process")
        self.counters.read = outcome["read"]
        for name, count in outcome["counted"].items():
            if hasattr(self.counters, name):
                setattr(self.counters, name, getattr(self.counters, name) + count)
        if outcome["errors"]:
            raise KettleError(f"the class called setErrors({outcome['errors']})")
        if outcome["stopped"]:
            self.scope.stop.set()
            raise Stopped

    def close(self) -> None:
        was_cut_short = self.stop.is_set or bool(self.errors)
        if self._v8:
            with self._v8.last_call() as is_possible:
                if is_possible:
                    self._call("dispose", was_cut_short)

    def _new_fields(self) -> list[Field]:
        return [Field(each.name, each.type, each.length, each.precision, origin=self.name) for each in self.fields]

    def _translated(self) -> Program:
        """Kettle compiles the helper classes by name, each seeing those before it, and then the step's own."""
        ordered = sorted(self.classes, key=lambda each: (each.kind, each.name))
        if not ordered or ordered[-1].kind != "TRANSFORM_CLASS":
            raise KettleError("none of its classes is marked as the transform class")
        used = [each for each in ordered[:-1] if each.kind == "NORMAL_CLASS"] + ordered[-1:]
        return translate_classes(tuple((each.name, each.source) for each in used))

    def _facts(self) -> dict[str, Any]:
        handling = self.transformation.definition.error_handling_of(cast(StepDefinition, self.node))
        return {
            "clears": self.clears_fields,
            "fields": describe(Layout(self._new_fields())),
            "parameters": [(each.tag, each.value) for each in self.parameters if each.tag and each.value],
            "info_steps": [(each.tag, each.step) for each in self.info_steps],
            "target_steps": [(each.tag, each.step) for each in self.target_steps],
            "sources": list(dict.fromkeys(channel.source.name for channel in self.channels_in())),
            "targets": list(dict.fromkeys(channel.target.name for channel in self.output.channels)),
            "reads_on_demand": self._program.reads_on_demand,
            "batch_rows": self.run.options.batch_rows,
            "may_fail_on_errors": not handling or bool(handling.max_errors or handling.max_percent),
        }

    def _call(self, function: str, *arguments: Any) -> dict[str, Any]:
        assert self._v8
        outcome = self._v8.call(_RUNTIME, function, *arguments)
        if outcome["failure"]:
            text, stack = outcome["failure"]
            raise KettleError(": ".join(filter(None, (self._program.place_in(stack), text))))
        return outcome

    # What runtime/user_class.js calls

    def _source(self, name: str | None) -> Input:
        return self.input if name is None else self.stream(name)

    def _layout(self, name: str | None) -> Fields:
        try:
            return describe(self._source(name).declared_layout())
        except LayoutUnknown:
            return describe(self._source(name).layout if self._is_running else Layout())

    def _pull(self, name: str | None) -> dict[str, Any] | None:
        if not self._is_running:
            raise KettleError("a class cannot read rows in init")
        if not (batch := self._source(name).next()):
            return None
        fields = None if name in self._columns else describe(batch.layout)
        self._columns[name] = cache(batch.column)
        return {"fields": fields, "size": batch.size}

    def _column(self, name: str | None, position: int, start: int, size: int) -> pl.Series:
        return self._columns[name](position).slice(start, size)

    def _batch(self, rows: dict[str, Any]) -> Batch:
        """A column that the class passed on unread is taken from the batch that it came in."""
        origins = rows["origins"]
        columns = [
            self._columns[None](at).gather(origins) if each is None else each for at, each in enumerate(rows["columns"])
        ]
        return Batch.of(layout_of(rows["fields"]), columns, len(origins))

    def _push(self, rows: dict[str, Any], targets: pl.Series | str | None) -> None:
        if isinstance(targets, pl.Series):
            self.emit_routed(self._batch(rows), {name: targets.eq_missing(name) for name in targets.unique()})
        else:
            self.emit(self._batch(rows), targets)

    def _reject(self, rows: dict[str, Any], problems: list[list[Any]], read: int) -> None:
        self.counters.read = read
        self.reject(self._batch(rows), {row: Problem(*details) for row, details in enumerate(problems)})
