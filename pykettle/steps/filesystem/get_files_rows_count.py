from collections.abc import Iterable, Iterator
from pathlib import Path

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.files.streams import reading
from pykettle.files.text import BLOCK_BYTES
from pykettle.steps.file_list import FileListStep
from pykettle.values import Batch, Field, Layout, Row, Type

# Old files have CR and LF the wrong way round, and Kettle reads them so.
_SEPARATORS = {"LINEFEED": "\n", "CR": "\n", "CARRIAGERETURN": "\r", "LF": "\r", "CRLF": "\r\n", "TAB": "\t"}


@step("GetFilesRowsCount")
class GetFilesRowsCount(FileListStep):
    """Counts the line ends in all the listed files together, or in each that a field names."""

    rows_field: str = setting("rows_count_fieldname", variables=True)
    counts_files: bool = setting("files_count")
    files_field: str = setting("files_count_fieldname", variables=True)
    separator_kind: str = setting("rowseparator_format")
    separator: str = setting("row_separator", variables=True)
    counts_last_line: bool = setting("smartCount")
    adds_to_result: bool = setting("isaddresult", default=True)
    from_rows: bool = setting("filefield")
    name_field: str = setting("filename_Field")

    def layout(self, incoming: Layout) -> Layout:
        names = [self.rows_field] + [self.files_field] * self.counts_files
        added = (Field(name, Type.INTEGER, 10, 0) for name in names)
        return (incoming.converted if self.from_rows else Layout()).add(*added)

    def open(self) -> None:
        self._separator = _SEPARATORS.get(self.separator_kind.upper(), self.separator[:1]).encode()
        if not self._separator:
            raise KettleError("it has no row separator")
        self._paths = [] if self.from_rows else self.list_files().found
        if not self.from_rows and not self._paths:
            raise KettleError("it finds no file to count the rows of")

    def produce(self) -> Iterable[Batch]:
        return self.batched(self.layout(self.input.layout if self.from_rows else Layout()), self._rows())

    def _rows(self) -> Iterator[Row]:
        if not self.from_rows:
            yield sum(map(self._count, self._paths)), *[len(self._paths)] * self.counts_files
            return
        for number, (path, row) in enumerate(self.named_files(self.name_field), 1):
            yield *row.rows()[0], self._count(path), *[number] * self.counts_files

    def _count(self, path: Path) -> int:
        self.start_file(path)
        self.counters.input += 1
        if not path.is_file():
            return 0
        count, tail = 0, self._separator
        with reading(path) as file:
            while block := file.read(BLOCK_BYTES):
                self.stop.check()
                count += (tail[1:] + block).count(self._separator)  # a CR LF may lie across two blocks
                tail = (tail + block)[-len(self._separator) :]
        return count + (self.counts_last_line and tail != self._separator)
