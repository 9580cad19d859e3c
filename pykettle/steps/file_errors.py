"""The "Error handling" tab of Text file input and Excel input."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from pykettle.engine import setting
from pykettle.files.paths import shown
from pykettle.steps.file_list import FileListStep, Listing
from pykettle.steps.file_output import formatted_time
from pykettle.values import Batch


class TolerantFileStep(FileListStep):
    """Can pass over bad lines and missing files, and note them in files of its own."""

    ignores_errors: bool = setting("error_ignored", inject="IGNORE_ERRORS")
    skips_bad_lines: bool = setting("error_line_skipped", inject="ERROR_LINES_SKIPPED")
    missing_folder: str = setting(
        "error_line_files_destination_directory", variables=True, inject="ERROR_FILES_TARGET_DIR"
    )
    missing_extension: str = setting("error_line_files_extension", inject="ERROR_FILES_EXTENTION")
    bad_lines_folder: str = setting(
        "line_number_files_destination_directory", variables=True, inject="LINE_NR_FILES_TARGET_DIR"
    )
    bad_lines_extension: str = setting("line_number_files_extension", inject="LINE_NR_FILES_EXTENTION")
    names_from_rows: bool = setting("accept_filenames", inject="ACCEPT_FILE_NAMES")
    name_field: str = setting("accept_field", inject="ACCEPT_FILE_FIELD")
    names_step: str = setting("accept_stepname", inject="ACCEPT_FILE_STEP")

    ignores: ClassVar[tuple[str, ...]] = ("bad_line_files_destination_directory", "bad_line_files_extension")

    def open(self) -> None:
        self.listing = Listing() if self.names_from_rows else self.list_files()
        self._notes: set[Path] = set()

    def name_rows(self) -> Iterable[Batch]:
        return self.stream(self.names_step) if self.names_step else self.input

    def check_listing(self) -> None:
        if not self.ignores_errors:
            self.listing.check()
        for paths, fault in (self.listing.missing, "does not exist"), (self.listing.empty, "was not accessible"):
            for path in paths:
                self.log.basic(f"The required file {shown(path)} {fault}")
                self._note(self.missing_folder, path.name, self.missing_extension, [f"This file {fault}"])

    def note_bad_lines(self, name: str, numbers: Iterable[int]) -> None:
        self._note(self.bad_lines_folder, name, self.bad_lines_extension, map(str, numbers))

    def _note(self, folder: str, name: str, extension: str, lines: Iterable[str]) -> None:
        if folder:
            started = formatted_time(self.scope.started, "ddMMyyyy-HHmmss")
            path = self.path(f"{folder}/{name}.{started}{extension and '.'}{extension}", writing=True)
            with path.open("ab" if path in self._notes else "wb") as file:
                file.writelines(f"{line}{os.linesep}".encode() for line in lines)
            self._notes.add(path)
            self.add_result_file(path)
