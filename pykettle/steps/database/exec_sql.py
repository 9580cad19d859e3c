from collections.abc import Iterable, Iterator

import polars as pl

from pykettle.db.database import Script
from pykettle.db.script import fill
from pykettle.engine import setting, step
from pykettle.engine.result import Counters
from pykettle.errors import KettleError
from pykettle.steps.database.per_row import PerRowStep
from pykettle.values import Batch, Field, Layout, Type


class ScriptStep(PerRowStep[Counters]):
    """Runs SQL for each row, and can add how many rows of the database that touched."""

    updated_field: str = setting("update_field", inject=("UPDATE_STATS_FIELD", "UPDATE_STATS"))
    inserted_field: str = setting("insert_field", inject=("INSERT_STATS_FIELD", "INSERT_STATS"))
    deleted_field: str = setting("delete_field", inject=("DELETE_STATS_FIELD", "DELETE_STATS"))
    read_field: str = setting("read_field", inject=("READ_STATS_FIELD", "READ_STATS"))

    def splits(self) -> bool:
        """Whether a script is taken apart into statements."""
        raise NotImplementedError

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(Field(name, Type.INTEGER, 10, 0) for name, _ in self._statistics))

    @property
    def _statistics(self) -> list[tuple[str, str]]:
        names = self.updated_field, self.inserted_field, self.deleted_field, self.read_field
        pairs = zip(names, ("updated", "output", "deleted", "read"), strict=True)
        return [(name, counter) for name, counter in pairs if name]

    def scripts(self, rows: Batch) -> Iterable[Script]:
        raise NotImplementedError

    def send(self, rows: Batch) -> Iterable[Counters]:
        """Copies of a step that held their locks for longer could deadlock one another."""
        return self.database.run_each(list(self.scripts(rows)), self.splits(), self.copy_count == 1)

    def pass_on(self, rows: Batch, replies: list[Counters]) -> None:
        added = [pl.Series([getattr(each, counter) for each in replies]) for _, counter in self._statistics]
        self.emit(rows.extended(self.layout(rows.layout), added))


@step("ExecSQL")
class ExecSQL(ScriptStep):
    """Runs a script once, before any row moves; or for each row, with fields bound to its ? marks or pasted in."""

    sql: str = setting("sql", role="sql", inject="SQL")
    for_each_row: bool = setting("execute_each_row", inject="EXECUTE_FOR_EACH_ROW")
    single_statement: bool = setting("single_statement", inject="EXECUTE_AS_SINGLE_STATEMENT")
    replace_variables: bool = setting("replace_variables", inject="REPLACE_VARIABLES")
    quote_strings: bool = setting("quoteString", inject="QUOTE_STRINGS")
    bind: bool = setting("set_params", inject="BIND_PARAMETERS")
    arguments: list[str] = setting("arguments/argument/name", inject=("PARAMETERS", "PARAMETER_NAME"))

    error_code = "ExecSQL001"

    def layout(self, incoming: Layout) -> Layout:
        return super().layout(incoming if self.for_each_row else Layout())

    def splits(self) -> bool:
        return not self.single_statement

    def open(self) -> None:
        super().open()
        self._sql = self.substitute(self.sql) if self.replace_variables else self.sql
        if not self.for_each_row:
            self._counts = self.database.run_script(self._sql, self.splits())

    def process(self) -> None:
        if self.for_each_row:
            super().process()
        else:
            self.pass_on(Batch.of(Layout(), [], 1), [self._counts])

    def prepare(self, incoming: Layout) -> None:
        self._positions = [incoming.index(name) for name in self.arguments]
        if not self.bind and (marks := self._sql.count("?")) > len(self._positions):
            raise KettleError(f"the SQL has {marks} marks (?), but {len(self._positions)} fields are given for them")

    def scripts(self, rows: Batch) -> Iterable[Script]:
        arguments, split = rows.select(self._positions), self.splits()
        if self.bind and self._positions:
            return self.database.bound_scripts(self._sql, arguments, split)
        return (self.database.script(sql, split) for sql in self._pasted(arguments))

    def _pasted(self, arguments: Batch) -> Iterator[str]:
        """Every ? is replaced, also one inside quotes, and null is pasted as nothing."""
        pieces = [self._sql] if self.bind else self._sql.split("?")
        columns = []
        for at in range(len(pieces) - 1):
            texts = arguments.text(at).fill_null("").to_list()
            quoted = self.quote_strings and arguments.layout[at].type is Type.STRING
            columns.append(list(map(self.database.wording.text, texts)) if quoted else texts)
        for row in zip(*columns, strict=True) if columns else [()] * arguments.size:
            yield fill(tuple(pieces), row)
