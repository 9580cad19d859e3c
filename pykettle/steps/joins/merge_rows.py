import polars as pl

from pykettle.engine import Step, setting, step
from pykettle.errors import KettleError
from pykettle.steps.joins.alignment import Part, moves, sides_of
from pykettle.steps.joins.pairing import null_rows, require_same_fields, rows_or_nulls
from pykettle.values import Batch, Field, Layout, conventions
from pykettle.values.compare import Keys

_KEEPS_REFERENCE = "KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL"


@step("MergeRows")
class MergeRows(Step):
    """Compares two streams that are sorted on their keys, and flags each row: identical, changed, new or deleted."""

    reference: str = setting("reference", role="info_step")
    compare: str = setting("compare", role="info_step")
    keys: list[str] = setting("keys/key", inject="KEY_FIELDS")
    values: list[str] = setting("values/value", inject="VALUE_FIELDS")
    flag_field: str = setting("flag_field", inject="FLAG_FIELD")

    def layout(self, incoming: Layout) -> Layout:
        return self._flagged(self.stream(self.reference).declared_layout())

    def _flagged(self, layout: Layout) -> Layout:
        if not self.flag_field:
            raise KettleError("the flag field has no name")
        return layout.converted.add(Field(self.flag_field))

    def open(self) -> None:
        if not (self.reference and self.compare):
            raise KettleError("it needs the names of both the reference step and the compare step")

    def process(self) -> None:
        old, new = self.stream(self.reference), self.stream(self.compare)
        if not (present := [stream for stream in (old, new) if stream.peek()]):
            return
        require_same_fields(present[0].layout, self.reference, present[-1].layout, self.compare)
        self.incoming = present[0].layout.converted
        self.outgoing = self._flagged(self.incoming)
        self._values = Keys(self.incoming, self.values if new.peek() else [])
        for parts in moves(sides_of([old, new], [self.keys if old.peek() else []] * 2, by_run=False), most_rows=1):
            assert isinstance(parts, dict)  # a single row is never too long
            self.emit(self._compared(parts))

    def _compared(self, parts: dict[int, Part]) -> Batch:
        size = len(next(iter(parts.values())).counts)
        nothing = Part(null_rows(self.incoming, 0), pl.Series(dtype=pl.Int64).clear(size), pl.Series())
        sides = [parts.get(at, nothing) for at in (0, 1)]
        old, new = (rows_or_nulls(side.rows.converted(), side.starts) for side in sides)
        is_new, is_deleted = (side.starts.is_null() for side in sides)
        same = ~is_new & ~is_deleted
        for ours, theirs in zip(self._values.of(old), self._values.of(new), strict=True):
            same &= ours.eq_missing(theirs)
        flags = pl.Series(["changed", "new", "deleted", "identical"]).gather(
            is_new.cast(pl.UInt32) + is_deleted.cast(pl.UInt32) * 2 + same.cast(pl.UInt32) * 3
        )
        from_old = is_deleted | same if conventions().switch(_KEEPS_REFERENCE) else is_deleted
        columns = (ours.zip_with(from_old, theirs) for ours, theirs in zip(old.frame, new.frame, strict=True))
        return Batch.of(self.outgoing, [*columns, flags])
