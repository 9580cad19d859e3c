from collections.abc import Iterable
from urllib.parse import unquote

from pykettle.engine import SourceStep, step
from pykettle.files.paths import url_of
from pykettle.values import Batch, Field, Layout, Type

_TEXTS = ("type", "filename", "path", "parentorigin", "origin", "comment")
_LAYOUT = Layout([*map(Field, _TEXTS), Field("timestamp", Type.DATE)])


@step("FilesFromResult")
class FilesFromResult(SourceStep):
    """Emits a row for each file in the previous job entry's result."""

    def layout(self, incoming: Layout) -> Layout:
        return _LAYOUT

    def produce(self) -> Iterable[Batch]:
        rows = [
            (
                file.kind.replace("ERRORLINE", "ERROR LINE").capitalize(),
                file.path.name,
                unquote(url_of(file.path)),
                file.origin_parent,
                file.origin,
                file.comment or None,
                file.timestamp,
            )
            for file in self.scope.previous.files.values()
        ]
        self.counters.read += len(rows)
        yield Batch.from_rows(_LAYOUT, rows)
