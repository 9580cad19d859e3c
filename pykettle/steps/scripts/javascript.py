"""Modified JavaScript value. The rows are run through the script by scripting/javascript/runtime/step.js."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import polars as pl

from pykettle.engine import StreamStep, step
from pykettle.engine.result import Counters
from pykettle.errors import KettleError, Refusal, Unsupported
from pykettle.model.settings import Settings, setting
from pykettle.scripting.java import library
from pykettle.scripting.javascript.host import Host, lease
from pykettle.scripting.javascript.rewriting import global_name
from pykettle.scripting.javascript.services import described
from pykettle.scripting.javascript.survey import Survey, survey
from pykettle.steps.scripts.script_services import ScriptServices
from pykettle.values import Batch, Field, Layout, Problem, Type, retyped

_RUNTIME = "javascript/runtime/step"
_TRANSFORM, _START, _END = 0, 1, 2
_ABORT, _ERROR = -1, -2  # values of trans_Status
_GIVEN = {
    "_step_": "org.pentaho.di.trans.steps.scriptvalues_mod.ScriptValuesMod",
    **dict.fromkeys(("rowMeta", "getInputRowMeta", "getOutputRowMeta"), "org.pentaho.di.core.row.RowMeta"),
}


class Tab(Settings):
    """Its kind is 0 for the script of each row, 1 for the start script, 2 for the end script and -1 for any other."""

    kind: int = setting("jsScript_type")
    name: str = setting("jsScript_name", inject="SCRIPT_NAME")
    text: str = setting("jsScript_script", role="script", inject="SCRIPT")


class Output(Settings):
    name: str = setting("name", inject="FIELD_NAME")
    rename: str = setting("rename", inject="FIELD_RENAME_TO")
    type: Type = setting("type", inject="FIELD_TYPE")
    length: int = setting("length", default=-1, inject="FIELD_LENGTH")
    precision: int = setting("precision", default=-1, inject="FIELD_PRECISION")
    replace: bool = setting("replace", inject="FIELD_REPLACE")

    def replaced_in(self, layout: Layout) -> int:
        return layout.index(self.rename if self.rename and self.name not in layout else self.name)


@step("ScriptValueMod", "ScriptValue")
class JavaScript(StreamStep):
    """Runs JavaScript for each row, and makes fields of its variables. See javascript.md."""

    tabs: list[Tab] = setting("jsScripts/jsScript", inject="SCRIPTS")
    old_script: str = setting("script", role="script")
    outputs: list[Output] = setting("fields/field", inject="FIELDS")
    compatible: bool = setting("compatible", default=True, inject="COMPATIBILITY_MODE")
    optimization: str = setting("optimizationLevel", variables=True, inject="OPTIMIZATION_LEVEL")

    error_code = "SCR-001"
    _v8: Host | None = None  # without rows there is none

    def layout(self, incoming: Layout) -> Layout:
        layout = incoming
        for output in self.outputs:
            sizes = {"length": output.length, "precision": output.precision, "origin": self.name}
            if output.name and output.replace:
                at = output.replaced_in(layout)
                layout = layout.replace(at, retyped(layout[at].converted, output.type).with_(**sizes))
            elif output.name:
                layout = layout.add(Field(output.rename or output.name, output.type).with_(**sizes))
        return layout

    def unsupported(self) -> Iterable[str]:
        yield from self._survey.refusals(_GIVEN)
        for connection in self._survey.connections:
            from pykettle import db

            yield from db.refusals(self, connection)

    def prepare(self, incoming: Layout) -> None:
        if self.optimization.strip() not in ("", "-1", *"0123456789"):
            raise KettleError(f"the optimization level {self.optimization!r} is not a number from -1 to 9")
        if not all(output.name for output in self.outputs):
            raise KettleError("one of the output fields has no name")
        services = ScriptServices(self).by_name()
        services.update(part=self._part, deliver=self._deliver, fail_rows=self._fail_rows, describe_script=_loaded)
        self._v8 = self.cleanup.enter_context(lease(self, services))
        self._v8.call(_RUNTIME, "start", self._plan())

    def consume(self, batch: Batch) -> None:
        self.attempt(self._run, batch)  # a lazy field may fail to convert

    def finish(self) -> None:
        if self._v8:
            self._problems: dict[int, Problem] = {}
            failure, added = self._v8.call(_RUNTIME, "finish", self._described(_END))
            self.counters += Counters(**{name: added.get(name, 0) for name in vars(self.counters)})
            if failure:
                raise KettleError(failure)

    @cached_property
    def _tabs(self) -> list[Tab]:
        return [Tab(name="ScriptValue", text=self.old_script)] if self.old_script else self.tabs

    def _tab(self, kind: int) -> Tab:
        return next((tab for tab in reversed(self._tabs) if tab.kind == kind), Tab())

    def _described(self, kind: int) -> dict[str, Any] | None:
        tab = self._tab(kind)
        return described(tab.name, tab.text) if tab.text or kind == _TRANSFORM else None

    @cached_property
    def _survey(self) -> Survey:
        """Of the tabs that can run."""
        active = survey(*(self._tab(kind).text for kind in (_TRANSFORM, _START, _END)))
        return survey(*(tab.text for tab in self._tabs)) if active.names & {"LoadScriptFromTab", "eval"} else active

    def _visible_fields(self) -> list[int]:
        """Kettle defines the fields whose names occur anywhere in the script's text. Only some can then be read."""
        script, names = self._tab(_TRANSFORM).text, self.incoming.names
        defined = [at for at, name in enumerate(names) if name in script]
        if sum(name.upper() in script.upper() for name in names) > len(defined):
            defined = sorted({0, *defined})  # it counts them without regard to case, and leaves zeros in its list
        if self.compatible or self._survey.is_dynamic:
            return defined
        read = self._survey.names | {output.name for output in self.outputs}
        return [at for at in defined if names[at] in read]

    def _needs_object(self, name: str) -> bool:
        found = self._survey
        return found.is_dynamic or name in found.used_as_objects or any(name == each.name for each in self.outputs)

    def _plan(self) -> dict[str, Any]:
        """Settles which columns cross into V8 and back, and tells the runtime."""
        incoming, found, visible = self.incoming, self._survey, self._visible_fields()
        added = iter(range(len(incoming), len(self.outgoing)))
        targets = [output.replaced_in(incoming) if output.replace else next(added) for output in self.outputs]
        whole_rows = found.puts_rows or found.may_change_row or (self.compatible and found.uses_row)
        self._sent = set(range(len(incoming)) if whole_rows or found.uses_row else visible)
        self._changed = targets + visible * self.compatible
        self._layout = Layout(f.converted if at in self._changed else f for at, f in enumerate(self.outgoing))
        return {
            "inputFields": library.describe(incoming.converted),
            "outputFields": library.describe(self.outgoing.converted),
            "types": [field.type.value for field in incoming],
            "visible": [
                {"name": global_name(name := incoming[at].name), "at": at, "isObject": self._needs_object(name)}
                for at in visible
            ],
            "outputs": [
                {"name": global_name(output.name), "type": output.type.value, "at": at}
                for output, at in zip(self.outputs, targets, strict=True)
            ],
            "compatible": self.compatible,
            "wholeRows": whole_rows,
            "usesRow": found.uses_row,
            "usesRowMeta": found.is_dynamic or "rowMeta" in found.names,
            "tabs": [(tab.name, tab.text) for tab in self._tabs],
            "start": self._described(_START),
            "transform": self._described(_TRANSFORM),
            "transformation": self.scope.definition.name,
            "batchRows": self.batch_rows(self.outgoing),
        }

    def _run(self, batch: Batch) -> None:
        assert self._v8
        self._columns = [batch.column(at) if at in self._sent else None for at in range(len(batch.layout))]
        self._batch, self._problems = batch, {}
        status, taken = self._v8.call(_RUNTIME, "run", batch.size)
        self.reject(batch, self._problems)
        self.counters.read -= batch.size - taken
        if status == _ERROR:
            raise KettleError("the script set trans_Status to ERROR_TRANSFORMATION")
        if status == _ABORT:
            self.scope.stop.set()
            self.stop.check()

    # What runtime/step.js calls

    def _part(self, start: int, size: int) -> list[pl.Series | None]:
        return [None if column is None else column.slice(start, size) for column in self._columns]

    def _fail_rows(self, problems: list[Any]) -> bool:
        """Tells whether the step has failed."""
        self._problems.update((row, Problem(message)) for row, message in problems)
        return self.first_fatal(self._batch, self._problems) is not None

    def _deliver(self, sources: pl.Series, columns: list[pl.Series], fields: Any) -> None:
        """Emits whole rows with these fields, or else changes to incoming rows."""
        if fields is not None:
            rows = Batch.of(library.layout_of(fields), columns, len(sources))
        else:
            is_unbroken = sources[-1] - sources[0] + 1 == len(sources)
            kept = self._batch.slice(sources[0], len(sources)) if is_unbroken else self._batch.take(sources)
            rows = kept.replaced(self._layout, dict(zip(self._changed, columns, strict=True)))
        fatal = self.first_fatal(self._batch, self._problems)
        self.emit(rows.filter(sources <= fatal[0]) if fatal else rows)


def _loaded(name: str, text: str) -> dict[str, Any]:
    """A script that another one loads as it runs."""
    if refused := survey(text).refusals(_GIVEN):
        raise Unsupported(map(Refusal, refused))
    return described(name, text)
