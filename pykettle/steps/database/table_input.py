from collections.abc import Generator, Iterable
from contextlib import closing

from pykettle.engine import LayoutUnknown, Settings, SourceStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.database.base import DatabaseStep, beside
from pykettle.values import Batch, Field, Layout, Type


class CachedField(Settings):
    field: str = setting("name")
    type: Type = setting("type")
    length: int = setting("length", default=-1)
    precision: int = setting("precision", default=-1)


@step("TableInput")
class TableInput(DatabaseStep, SourceStep):
    """Emits the rows of a query, whose ? marks are filled from another step: once, or for each of its rows.

    `include_parameters`, a tag that Kettle ignores, appends the parameters' fields to each row of the result.
    """

    sql: str = setting("sql", role="sql", inject="SQL")
    replace_variables: bool = setting("variables_active", inject="REPLACE_VARIABLES")
    limit: int = setting("limit", variables=True, inject="LIMIT")
    parameter_step: str = setting("lookup", role="info_step")
    for_each_row: bool = setting("execute_each_row", inject="EXECUTE_FOR_EACH_ROW")
    include_parameters: bool = setting("include_parameters")
    lazy: bool = setting("lazy_conversion_active", inject="LAZY_CONVERSION")  # changes only how Java holds text
    has_cached_fields: bool = setting("cached_row_meta_active", inject="CACHED_ROW_META")
    cached_fields: list[CachedField] = setting("row-meta/value-meta")

    ignores = ("row-meta",)
    use = "reading"

    def layout(self, incoming: Layout) -> Layout:
        if not self.has_cached_fields or self.include_parameters:
            raise LayoutUnknown("the fields are those of the query")
        return Layout().add(*(Field(each.field, each.type, each.length, each.precision) for each in self.cached_fields))

    def open(self) -> None:
        if not self.sql.strip():
            raise KettleError("there is no SQL")
        if not self.transformation.definition.find_step(self.parameter_step):  # Spoon leaves a deleted step's name
            self.parameter_step = ""
        super().open()

    def produce(self) -> Iterable[Batch]:
        sql = self.substitute(self.sql) if self.replace_variables else self.sql
        results = self._for_each_row(sql) if self.for_each_row else self._once(sql)
        for batch in self.cleanup.enter_context(closing(results)):
            self.counters.input += batch.size
            yield batch

    def _once(self, sql: str) -> Generator[Batch]:
        """The values of all the parameter rows together fill the marks."""
        parameters = None
        if self.parameter_step:
            rows = [row for batch in self.stream(self.parameter_step) for row in batch.split(1)]
            if not rows or not len(rows[0].layout):
                raise KettleError(f"it needs parameters from step [{self.parameter_step}], but none came")
            parameters = beside(*rows)
        for batch in self.database.query(sql, parameters, max(self.limit, 0)):
            yield self._with(batch, parameters, [0] * batch.size) if parameters and self.include_parameters else batch

    def _for_each_row(self, sql: str) -> Generator[Batch]:
        for rows in self.stream(self.parameter_step) if self.parameter_step else ():
            if not len(rows.layout):
                return
            for positions, batch in self.database.query_each(sql, rows, max(self.limit, 0)):
                yield self._with(batch, rows, positions.to_list()) if self.include_parameters else batch

    @staticmethod
    def _with(batch: Batch, parameters: Batch, positions: list[int]) -> Batch:
        return batch.extended(batch.layout.add(*parameters.layout), parameters.take(positions).frame.get_columns())
