from pathlib import Path
from typing import Literal

from lxml import etree

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import MaskedLine, TolerantEntry
from pykettle.errors import KettleError
from pykettle.files.listing import wildcard
from pykettle.files.paths import url_of


@entry("XML_WELL_FORMED")
class XmlWellFormed(TolerantEntry):
    """Checks that files are well-formed XML. A wildcard must match a file's whole URL."""

    lines: list[MaskedLine] = setting("fields/field")
    from_rows: bool = setting("arg_from_previous")
    deep: bool = setting("include_subfolders")
    listed: Literal["all_filenames", "only_well_formed_filenames", "only_bad_formed_filenames"] = setting(
        "resultfilenames"
    )

    def execute(self, result: Result) -> None:
        self._malformed = 0
        super().execute(result)
        result.lines.written, result.lines.rejected = self.successes, self._malformed
        if result.ok:
            result.errors = 0

    def is_hopeless(self) -> bool:
        return not self.has_succeeded() and self.condition != "success_when_at_least"

    def has_succeeded(self) -> bool:
        if self.condition == "success_if_bad_formed_files_less":
            return self._malformed < self.limit
        return super().has_succeeded()

    def work(self, result: Result) -> None:
        for name, mask in self.lines_or_rows(self.lines, result if self.from_rows else None, 2):
            with self.attempt():
                place, matches = self.existing(name), wildcard(mask)
                for path in self.files_at(place, "", self.deep):
                    if path is place or matches(url_of(path)):
                        with self.attempt():
                            self._check(path, result)

    def _check(self, path: Path, result: Result) -> None:
        fault = self._fault_in(path)
        if self.listed != ("only_well_formed_filenames" if fault else "only_bad_formed_filenames"):
            self.add_file(result, path)
        if fault:
            self._malformed += 1
            raise KettleError(f"{path} is not well-formed XML: {fault}")
        self.successes += 1

    def _fault_in(self, path: Path) -> str:
        with path.open("rb") as file:
            try:
                for _, element in etree.iterparse(file, resolve_entities=False, no_network=True):
                    self.stop.check()
                    element.clear()
                    if element.getprevious() is not None and element.getparent() is not None:
                        del element.getparent()[0]
            except etree.XMLSyntaxError as error:
                return str(error)
        return ""
