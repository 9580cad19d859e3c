from pykettle.engine import StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.order.repeats import repeats
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type


@step("CloneRow")
class CloneRow(StreamStep):
    """Follows each row with so many copies of it."""

    clones: int = setting("nrclones", variables=True)
    clones_in_field: bool = setting("nrcloneinfield")
    clones_field: str = setting("nrclonefield")
    add_flag: bool = setting("addcloneflag")
    flag_field: str = setting("cloneflagfield", variables=True)
    add_number: bool = setting("addclonenum")
    number_field: str = setting("clonenumfield", variables=True)

    def layout(self, incoming: Layout) -> Layout:
        added = [Field(self.flag_field, Type.BOOLEAN)] * self.add_flag
        added += [Field(self.number_field, Type.INTEGER, precision=0)] * self.add_number
        if not all(field.name for field in added):
            raise KettleError("the field for the clone flag or the clone number has no name")
        return incoming.add(*added)

    def consume(self, batch: Batch) -> None:
        self.attempt(self._clone, batch)

    def _clone(self, batch: Batch) -> None:
        clones = batch.constant(self.clones, Type.INTEGER)
        if self.clones_in_field:
            clones = batch.column(self.clones_field, Type.INTEGER)
            problem = Problem(f"field {self.clones_field!r}, the number of clones, is null", self.clones_field)
            RowErrors.check(clones.is_null(), lambda row: problem)
        for rows, numbers in repeats(clones.clip(0, 2**31) + 1, self.batch_rows(self.outgoing)):
            added = [numbers > 0] * self.add_flag + [numbers] * self.add_number
            self.emit(batch.take(rows).extended(self.outgoing, added))
