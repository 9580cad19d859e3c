from collections.abc import Iterable

import polars as pl

from pykettle.engine import Settings, setting, step
from pykettle.steps.generate.adding import AddingStep
from pykettle.steps.generate.system_facts import FACTS, Fact
from pykettle.values import Batch, Field, Type

# What Kettle works out from a table in which it logs its runs, and where a file names that table's connection.
_LOG_TABLE = ("info/log/trans-log-table/connection", "info/log/connection")
_JOB_LOG_TABLE = ("job-log-table/connection", "logconnection")
_FROM_TABLES = {
    "start date range": (*_LOG_TABLE, "info/dependencies/dependency/connection"),
    "end date range": ("info/maxdate/connection",),
    "batch id": _LOG_TABLE,
    "job batch id": _LOG_TABLE + _JOB_LOG_TABLE,
    "job start date range": _JOB_LOG_TABLE,
}


class InfoField(Settings):
    name: str = setting("name", inject="FIELD_NAME")
    kind: str = setting("type", inject="FIELD_TYPE")

    @property
    def fact(self) -> Fact:
        return FACTS.get(self.kind.lower(), FACTS[""])


@step("SystemInfo")
class SystemInfo(AddingStep):
    """Adds dates around today, arguments, the previous entry's result, and facts about the run and the machine."""

    fields: list[InfoField] = setting("fields/field")

    def unsupported(self) -> Iterable[str]:
        files = [scope.definition.element for scope in (self.scope, *self.scope.jobs_above)]
        for spec in self.fields:
            paths = _FROM_TABLES.get(spec.kind.lower(), ())
            if spec.kind.lower() not in FACTS:
                yield f"the system information {spec.kind!r}"
            elif any(file is not None and file.findtext(path) for file in files for path in paths):
                yield f"taking {spec.kind!r} from a log table or a table of dates"

    def added_fields(self) -> Iterable[Field]:
        for spec in self.fields:
            type = spec.fact.type
            yield Field(spec.name, type, 10, 0) if type is Type.INTEGER else Field(spec.name, type)

    def added_columns(self, batch: Batch) -> Iterable[pl.Series]:
        return [batch.constant(spec.fact.find(self), spec.fact.type) for spec in self.fields]
