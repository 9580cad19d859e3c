"""The steps through which rows enter and leave a mapping."""

from collections.abc import Callable, Iterable

from pykettle.engine import StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.field_spec import FieldSpec
from pykettle.values import Batch, Layout


def renamed(layout: Layout, names: Iterable[tuple[str, str]], required: bool = False) -> Layout:
    for old, new in names:
        if required or old in layout:
            layout = layout.replace(old, layout[old].with_(name=new))
    return layout


@step("MappingInput")
class MappingInput(StreamStep):
    """Takes the rows that the calling Mapping step is given."""

    fields: list[FieldSpec] = setting("fields/field")
    sorts_fields: bool = setting("fields/select_unspecified")

    rename: Callable[[Layout], Layout] | None = None  # the caller sets it as it connects

    def layout(self, incoming: Layout) -> Layout:
        if not len(incoming):
            return Layout().add(*(spec.field().with_(mask=None) for spec in self.fields if spec.name))
        incoming = self.rename(incoming) if self.rename else incoming
        return Layout(incoming[at] for at in self._positions(incoming))

    def _positions(self, layout: Layout) -> list[int]:
        """The declared fields come first, and the others by name, if it sorts. If not, none has to be there."""
        if not self.sorts_fields:
            return list(range(len(layout)))
        declared = [layout.index(spec.name) for spec in self.fields]
        return declared + sorted(set(range(len(layout))) - set(declared), key=lambda at: layout[at].name)

    def prepare(self, incoming: Layout) -> None:
        self._order = self._positions(self.rename(incoming) if self.rename else incoming)

    def consume(self, batch: Batch) -> None:
        self.emit(batch.select(self._order, self.outgoing if self._order else Layout()))

    def finish(self) -> None:
        if not self.rename and not self.input:
            raise KettleError("no Mapping step sends it rows; run the transformation that calls this one")


@step("MappingOutput")
class MappingOutput(StreamStep):
    """Hands its rows to the calling Mapping step."""

    ignores = ("fields",)  # from before version 3

    def consume(self, batch: Batch) -> None:
        self.emit(batch)
