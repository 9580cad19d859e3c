from collections.abc import Iterable

from pykettle.engine import Settings, StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.order.runs import Runs
from pykettle.steps.order.sorter import Sorter
from pykettle.values import Batch, Field, Layout, Type
from pykettle.values.collation import IDENTICAL, alphabet_of
from pykettle.values.compare import Keys


class SortField(Settings):
    name: str = setting("name", role="input_field", inject="NAME")
    ascending: bool = setting("ascending", inject="SORT_ASCENDING")
    case_sensitive: bool = setting("case_sensitive", default=True, inject="IGNORE_CASE")  # sic
    collated: bool = setting("collator_enabled", inject="COLLATOR_ENABLED")
    strength: int = setting("collator_strength", default=2, inject="COLLATOR_STRENGTH")
    presorted: bool = setting("presorted", inject="PRESORTED")

    def mark(self, field: Field) -> Field:
        if not 0 <= self.strength <= IDENTICAL:
            raise KettleError(f"field {self.name!r} has the collator strength {self.strength}; it must be from 0 to 3")
        collation = self.strength if self.collated else None
        return field.with_(descending=not self.ascending, case_insensitive=not self.case_sensitive, collation=collation)


@step("SortRows")
class SortRows(StreamStep):
    """Sorts rows, keeping equal ones in the order they came. With presorted fields, sorts each run of those apart.

    A field keeps its direction, its collator and its disregard of case, and later steps compare it likewise.
    """

    fields: list[SortField] = setting("fields/field", inject="FIELDS")
    unique: bool = setting("unique_rows", inject="ONLY_PASS_UNIQUE_ROWS")

    ignores = ("directory", "prefix", "sort_size", "free_memory", "compress", "compress_variable")

    def unsupported(self) -> Iterable[str]:
        if any(each.collated for each in self.fields):
            alphabet_of(self.run.conventions.locale)  # raises Unsupported
        return ()

    def layout(self, incoming: Layout) -> Layout:
        for each in self.fields:
            incoming = incoming.replace(each.name, each.mark(incoming[each.name].converted))
        return incoming

    def prepare(self, incoming: Layout) -> None:
        presorted = [each.name for each in self.fields if each.presorted]
        self._runs = Runs(Keys(incoming, presorted)) if presorted else None
        # The number of a row's run is its first key, so that many short runs are sorted at once.
        self._sorted = self.outgoing.add(Field("run", Type.INTEGER)) if presorted else self.outgoing
        run = range(len(self.outgoing), len(self._sorted))
        self._keys = Keys(self._sorted, [*run, *(each.name for each in self.fields)])
        self._sorter = Sorter(self, self._keys)

    def consume(self, batch: Batch) -> None:
        self.attempt(self._add, batch)

    def _add(self, batch: Batch) -> None:
        columns = {at: batch.column(at) for at in self._keys.positions if at < len(batch.layout)}
        if self._runs:
            columns[len(batch.layout)] = numbers = self._runs.numbers(batch)
        rows = batch.replaced(self._sorted, columns)
        if self._runs and (ended := numbers.search_sorted(numbers[-1])):
            self._sorter.add(rows.slice(0, ended))
            self._flush()
            rows = rows.slice(ended)
        self._sorter.add(rows)

    def finish(self) -> None:
        if self.counters.read:
            self._flush()

    def _flush(self) -> None:
        equals = Runs(self._keys)
        for rows in self._sorter.drain():
            rows = rows.filter(equals.starts(rows)) if self.unique else rows
            self.emit(rows.select(range(len(self.outgoing)), self.outgoing))
