"""What Get file names and Get subfolder names share."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from pykettle.engine import setting
from pykettle.files.archives import Member
from pykettle.steps.file_facts import is_hidden, modified
from pykettle.steps.file_list import FileListStep
from pykettle.values import Batch, Field, Layout, Row, Type

ACCESS_FIELDS = [
    *(Field(name, Type.BOOLEAN) for name in ("ishidden", "isreadable", "iswriteable")),
    Field("lastmodifiedtime", Type.DATE),
]


def access(path: Path) -> Row:
    if isinstance(path, Path):
        return is_hidden(path), os.access(path, os.R_OK), os.access(path, os.W_OK), modified(path)
    return False, True, not isinstance(path, Member), modified(path)


class NamesStep(FileListStep):
    """A row for each path that the grid lists, or that each incoming row leads to."""

    numbers_rows: bool = setting("rownum")
    row_number_field: str = setting("rownum_field", variables=True)
    limit: int = setting("limit")
    from_rows: bool

    def added_fields(self) -> list[Field]:
        raise NotImplementedError

    def paths(self, row: Batch | None) -> Iterable[Path]:
        """Those of one incoming row, or else of the grid."""
        raise NotImplementedError

    def describe(self, path: Path) -> Row:
        raise NotImplementedError

    def layout(self, incoming: Layout) -> Layout:
        numbering = [Field(self.row_number_field, Type.INTEGER, 10, 0)] * self.numbers_rows
        return (incoming.converted if self.from_rows else Layout()).add(*self.added_fields(), *numbering)

    def produce(self) -> Iterable[Batch]:
        layout = self.layout(self.input.layout if self.from_rows else Layout())
        sources = (row for batch in self.input for row in batch.split(1)) if self.from_rows else [None]
        found = ((row.rows()[0] if row else (), path) for row in sources for path in self.paths(row))
        # Kettle stops one row short of the limit.
        found_enough = itertools.islice(found, max(self.limit - 1, 1) if self.limit > 0 else None)
        rows = (
            (*before, *self.describe(path), *[number if self.row_number_field else None] * self.numbers_rows)
            for number, (before, path) in enumerate(found_enough, 1)
        )
        return self.batched(layout, rows)
