"""What steps that write a document share: one file open at a time, in the step's encoding."""

import sys
from contextlib import ExitStack
from typing import IO

import polars as pl

from pykettle.engine import setting
from pykettle.files.streams import Compression, writing
from pykettle.steps.file_output import FileOutputStep
from pykettle.values import charsets


class DocumentOutput(FileOutputStep):
    encoding: str = setting("encoding", inject="ENCODING")
    to_servlet: bool = setting("file/servlet_output", inject="PASS_TO_SERVLET")  # that is, to standard output

    file: IO[bytes] | None = None
    files_opened = 0

    def open_file(self, name: str, append: bool = False, zip_entry: str = "") -> None:
        self._closing, self._is_start = ExitStack(), True
        if self.to_servlet:
            self.file = sys.stdout.buffer
        else:
            compression = Compression.ZIP if zip_entry else Compression.NONE
            self.file = self._closing.enter_context(writing(self.start_file(name), append, compression, zip_entry))
        self.files_opened += 1

    def put(self, text: str | pl.Series) -> None:
        assert self.file
        if isinstance(text, pl.Series):
            text = text.str.join("")
            if charsets.codec(self.encoding) == "utf-8":
                self.file.write(text.cast(pl.Binary).item())
                return
        data = charsets.encode(text if isinstance(text, str) else text.item(), self.encoding)
        has_mark = charsets.codec(self.encoding) == "utf-16"
        self.file.write(data[2:] if has_mark and not self._is_start else data)
        self._is_start &= not data

    def close_file(self) -> None:
        if self.file:
            file, self.file = self.file, None
            with self._closing:
                file.flush()

    def close(self) -> None:
        self.close_file()
