from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Literal

from pykettle.engine import Result, entry, setting
from pykettle.entries.control.simple_eval import ORDERS, OrderTest
from pykettle.entries.files.file_entry import ManyFilesEntry, MaskedLine
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard

_BYTES = {"bytes": 1, "kbytes": 2**10, "mbytes": 2**20, "gbytes": 2**30}


class MeasuredLine(MaskedLine):
    deep: bool = setting("include_subFolders")


@entry("EVAL_FILES_METRICS")
class FilesMetrics(ManyFilesEntry):
    """Tests the number or the total size of files."""

    source: Literal["files", "filenamesresult", "previousresult"] = setting("source_files")
    lines: list[MeasuredLine] = setting("fields/field")
    result_mask: str = setting("result_filenames_wildcard", variables=True)
    name_field: str = setting("result_field_file", variables=True)
    mask_field: str = setting("result_field_wildcard", variables=True)
    deep_field: str = setting("result_field_includesubfolders", variables=True)
    measure: Literal["size", "count"] = setting("evaluation_type")
    scale: Literal["bytes", "kbytes", "mbytes", "gbytes"] = setting("scale")
    test: OrderTest = setting("successnumbercondition")
    operand: str = setting("comparevalue", variables=True)
    lowest: str = setting("minvalue", variables=True)
    highest: str = setting("maxvalue", variables=True)

    def work(self, result: Result) -> None:
        sizes = [path.stat().st_size for path in self._files(result)]
        self._measured = sum(sizes) if self.measure == "size" else len(sizes)

    def has_succeeded(self) -> bool:
        if self.test == "between":
            return self._number(self.lowest) <= self._measured <= self._number(self.highest)
        return self.test in ORDERS and ORDERS[self.test](self._measured, self._number(self.operand))

    def _number(self, text: str) -> Decimal:
        try:
            return Decimal(text) * (_BYTES[self.scale] if self.measure == "size" else 1)
        except InvalidOperation:
            raise KettleError(f"{text!r} is not a number") from None

    def _files(self, result: Result) -> list[Path]:
        if self.source == "filenamesresult":
            return [path for path in result.files if wildcard(self.result_mask)(path.name) and path.exists()]
        if not (self.lines if self.source == "files" else self.name_field):
            raise KettleError("it names no files to measure")
        files = []
        for line in self.lines if self.source == "files" else self._lines_of_rows(result):
            with self.attempt():
                files += self.files_at(self.existing(line.name), line.mask, line.deep)
        return files

    def _lines_of_rows(self, result: Result) -> Iterator[MeasuredLine]:
        for row in result.each_row():
            fields = (self.name_field, self.mask_field, self.deep_field)
            name, mask, deep = (self.substitute((field and row.text(field)[0]) or "") for field in fields)
            yield MeasuredLine(name=name, mask=mask, deep=deep.upper() == "Y")
