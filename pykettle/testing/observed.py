"""What a run did, for a test to assert on."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from email.message import EmailMessage
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from pykettle.api import Outcome
from pykettle.errors import KettleError
from pykettle.testing import Failure
from pykettle.testing.comparison import Comparison
from pykettle.testing.database import Database
from pykettle.testing.given_rows import GivenRows
from pykettle.testing.observer import ALL, ERROR_HOP, Observer
from pykettle.testing.repeatable import Place
from pykettle.testing.snapshot import check_snapshot
from pykettle.testing.table import PART, Table
from pykettle.values import Batch, Field, Layout
from pykettle.values.charsets import decode

Selection = bool | Collection[str]  # all, none, or those named


class Observed:
    def __init__(
        self, outcome: Outcome, observer: Observer, databases: Mapping[str, Database], snapshot: Path, update: bool
    ) -> None:
        self.outcome, self.ok, self.errors, self.variables = outcome, outcome.ok, outcome.errors, outcome.variables
        self.entries = (
            observer.entries
        )  # in order, with sub-jobs' and without START; parallel branches one after the other
        self.is_concurrent = observer.has_parallel_entries or bool(observer.shuffled)
        self.requests = observer.requests
        self.mail = observer.mail_catcher.messages
        self.log = [line.message for line in observer.log]
        before, after = observer.files_before, observer.sandbox.state()
        self.files = [name for name in sorted(before | after) if before.get(name) != after.get(name)]
        self._observer, self._databases, self._snapshot, self._update = observer, databases, snapshot, update

    def frame(self, step: str) -> pl.DataFrame:
        """What a step emitted, over all its runs. Name it as "step", or as "file.ktr:step"."""
        transformation, name = self._observer.steps[self._full_name(step)]
        return self.outcome.frame(name, transformation)

    def rows(self, step: str) -> list[dict[str, Any]]:
        return self.frame(step).to_dicts()

    def text(self, file: str, encoding: str = "") -> str:
        """A file in the test's folder, by default in the run's encoding. Its lines end in \\n."""
        if not (path := self._observer.sandbox.inside(file)).is_file():
            raise Failure(f"there is no file {file}; the run changed: {', '.join(self.files) or 'none'}")
        try:
            return decode(path.read_bytes(), encoding or self._observer.encoding).replace("\r\n", "\n")
        except KettleError as error:
            raise KettleError(f"the file {file}: {error}") from None

    def hidden(self, text: str) -> str:
        """The text without the run's passwords."""
        return self._observer.secrets.hide(text)

    @property
    def messages(self) -> dict[str, tuple[list[str], list[list[str]]]]:
        """The requests and the mail, each as headings and rows."""
        requests = [[each.method, each.url, each.body] for each in self.requests]
        mail = [[*(str(each[name]) for name in ("From", "To", "Subject")), _mail_text(each)] for each in self.mail]
        return {"requests": (["method", "url", "body"], requests), "mail": (["from", "to", "subject", "body"], mail)}

    def snapshot(
        self,
        name: str = "",
        *,
        steps: Selection = True,
        tables: Selection = True,
        files: Selection = True,
        ignore: Collection[str] = (),
        tolerance: Mapping[str, float] | None = None,
        unordered: Selection = False,
        key: Sequence[str] = (),
        most_rows: int = 200,
    ) -> None:
        """Compares the run with its recording. `name` tells several snapshots of one test apart."""
        chosen = [
            *(table for step in _selected(steps, list(self._observer.steps)) for table in self._recorded_tables(step)),
            *map(self.database_table, _selected(tables, self._table_names)),
            *(table for file in _selected(files, self.files) for table in self._file_tables(file)),
            *self._events(),
        ]
        path = self._snapshot.with_suffix(f".{name}.snap") if name else self._snapshot
        check_snapshot(
            path,
            chosen,
            Comparison(
                _selected(ignore, []),
                tolerance or {},
                unordered is True or _selected(unordered, []),
                [*_selected(key, [])],
            ),
            most_rows,
            self._update,
            self._observer.runs,
        )

    def step_tables(self, step: str, target: str = ALL) -> list[Table]:
        """A table for each stretch of rows with the same fields: a step in a loop may see a new table each time."""
        name = self._full_name(step)
        title, moments = (
            f"step {name}" + f"{PART}to {target}" * bool(target),
            self._observer.runs[name.partition(":")[0]],
        )
        sent = sorted(self._observer.sent.get(name, {}).get(target, []), key=lambda each: each[:2])
        tables: list[Table] = []
        for _, found in groupby(sent, lambda each: [(field.name, field.type) for field in each.batch.layout]):
            counts, batches = Counter[Place](), []
            for moment, _, batch in found:
                counts[moment] += batch.size
                batches.append(self.outcome.call(batch.converted))
            table = self._table(title + f"{PART}part {len(tables) + 1}" * bool(tables), Batch.concat(batches))
            table.unordered = name in self._observer.shuffled
            table.runs = [counts[moment] for moment in moments]
            tables.append(table)
        return tables or [Table(title, [], [], [], runs=[0] * len(moments))]

    def _recorded_tables(self, step: str) -> Iterator[Table]:
        """Routed rows are kept by target, or a changed filter would show only in the steps after it."""
        targets = self._observer.sent.get(self._full_name(step), {}).keys() - {ALL}
        for target in sorted(targets if targets - {ERROR_HOP} else {ALL, *targets}):
            yield from self.step_tables(step, target)

    def database_table(self, name: str) -> Table:
        """Named as "connection.table"."""
        connection = next((each for each in self._databases if name.startswith(f"{each}.")), None)
        if connection is None:
            raise KettleError(f"name the table {name!r} with its connection: one of {', '.join(self._databases)}")
        rows = self._databases[connection].read(name[len(connection) + 1 :])
        return replace(self._table(f"table {name}", rows), unordered=True)

    def table_of(self, title: str, rows: GivenRows, layout: Layout) -> Table:
        """Rows that the test expects, written as the run's are."""
        return self._table(title, self.outcome.call(partial(rows.batch, layout)))

    @cached_property
    def _table_names(self) -> list[str]:
        first_names = {database: name for name, database in reversed(list(self._databases.items()))}
        return sorted(f"{name}.{table}" for database, name in first_names.items() for table in database.tables())

    def _full_name(self, step: str) -> str:
        found = [name for name, (_, short) in self._observer.steps.items() if step in (name, short)]
        if len(found) != 1:
            choices = "; ".join(found or self._observer.steps)
            raise KettleError(f"{'several steps are' if found else 'no step that ran is'} called {step!r}: {choices}")
        return found[0]

    def _file_tables(self, name: str) -> Iterator[Table]:
        path = self._observer.sandbox.inside(name)
        if not path.is_file():
            yield self._texts(f"file {name}", ["state"], [["absent"]])
        elif path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            for sheet, cells in _workbook(path).items():
                yield self._texts(f"file {name}{PART}sheet {sheet}", [str(n + 1) for n in range(len(cells[0]))], cells)
        else:
            data = path.read_bytes()
            try:
                yield self._texts(f"file {name}", ["line"], [[line] for line in data.decode().split("\n")])
            except UnicodeDecodeError:
                yield self._texts(f"file {name}", ["bytes", "sha256"], [[len(data), hashlib.sha256(data).hexdigest()]])

    def _events(self) -> Iterator[Table]:
        for title, (names, rows) in self.messages.items():
            if rows:
                yield replace(self._texts(title, names, rows), unordered=self.is_concurrent)
        if self.entries:
            yield self._texts("entries", ["name"], [[name] for name in self.entries])

    def _texts(self, title: str, names: list[str], rows: Sequence[Sequence[object]]) -> Table:
        texts = [[None if value is None else str(value) for value in row] for row in rows]
        return self._table(title, Batch.from_rows(Layout(map(Field, names)), texts))

    def _table(self, title: str, batch: Batch) -> Table:
        return self.outcome.call(partial(Table.of_batch, title, batch, self._tidy))

    def _tidy(self, texts: pl.Series) -> pl.Series:
        for path, placeholder in self._observer.sandbox.placeholders.items():
            texts = texts.str.replace_all(path, placeholder, literal=True)
        return self._observer.secrets.hide_in(texts)


def _mail_text(message: EmailMessage) -> str:
    body = message.get_body(("plain", "html"))
    return body.get_content() if body else ""


def _selected(selection: Selection, everything: list[str]) -> Collection[str]:
    if isinstance(selection, bool):
        return everything if selection else []
    return [selection] if isinstance(selection, str) else [*map(str, selection)]


def _workbook(path: Path) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_path(path)
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False) or [[]]
        for name in book.sheet_names
    }
