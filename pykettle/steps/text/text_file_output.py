import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from pykettle.engine import setting, step
from pykettle.errors import KettleError
from pykettle.files.streams import Compression, writing
from pykettle.steps.file_output import FileOutputStep
from pykettle.steps.text.line_writer import LineFormat, LineWriter
from pykettle.values import Batch, Layout, conventions

_MOST_OPEN = 200  # files named by a field; the one longest unused is closed, and opened again if need be


@step("TextFileOutput")
class TextFileOutput(FileOutputStep, LineFormat):
    """Writes rows as delimited or fixed-width text, to one file, to several in turn, or to those that a field names."""

    compression: Compression | None = setting("compression", inject="COMPRESSION")
    zipped: bool = setting("file/zipped")
    ending_line: str = setting("endedLine", variables=True, inject="ADD_ENDING_LINE")
    name_in_field: bool = setting("fileNameInField", inject="FILENAME_IN_FIELD")
    name_field: str = setting("fileNameField", inject="FILENAME_FIELD")
    creates_folder: bool = setting("create_parent_folder", default=True, inject="CREATE_PARENT_FOLDER")
    to_servlet: bool = setting("file/servlet_output", inject="PASS_TO_SERVLET")
    waits_for_rows: bool = setting("file/do_not_open_new_file_init", inject="DO_NOT_CREATE_FILE_AT_STARTUP")
    append: bool = setting("file/append", inject="APPEND")
    partition_in_name: bool = setting("file/haspartno", inject="INC_PARTNR_IN_FILENAME")
    adds_to_result: bool = setting("file/add_to_result_filenames", default=True, inject="ADD_TO_RESULT")
    split_every: int = setting("file/splitevery", variables=True, inject="SPLIT_EVERY")
    is_command: bool = setting("file/is_command", inject="RUN_AS_COMMAND")  # only the legacy step heeds it

    def unsupported(self) -> Iterable[str]:
        return self._compression.unsupported()

    @property
    def _compression(self) -> Compression:
        return self.compression or (Compression.ZIP if self.zipped else Compression.NONE)

    def open(self) -> None:
        self._writer = LineWriter(self)
        self._open_files: dict[str, tuple[IO[bytes], ExitStack]] = {}
        self._paths: dict[str, Path] = {}
        self._current, self._split, self._headed = "", 0, set[str]()
        self.cleanup.callback(self._close_files)
        self.stream_out = self.open_stream()
        if not (self.stream_out or self.waits_for_rows or self.name_in_field):
            self._select(self._full_name(), header=False)

    def open_stream(self) -> IO[bytes] | None:
        """What takes the rows in place of files, with no header or footer."""
        return sys.stdout.buffer if self.to_servlet else None

    def prepare(self, incoming: Layout) -> None:
        self._writer.prepare(incoming)

    def consume(self, batch: Batch) -> None:
        for part in batch.split(self._writer.most_rows):
            super().consume(part)

    def write(self, batch: Batch) -> None:
        cells = self._writer.cells(batch)
        if self.stream_out:
            self._put(self._writer.lines(cells), batch.size)
        elif self.name_in_field:
            names = batch.text(self.name_field).fill_null("")
            parts = cells.with_columns(name=names).partition_by("name", as_dict=True, include_key=False)
            for (name,), part in parts.items():
                self._select(self._full_name(self.substitute(name)))
                self._put(self._writer.lines(part), part.height)
            self._select(self._full_name(self.substitute(names[-1])))  # the footer goes to the last row's file
        else:
            self._select(self._current or self._full_name())
            while cells.height:
                room = self._room() if self.split_every > 0 else cells.height
                part, cells = cells.head(room), cells.slice(room)
                self._put(self._writer.lines(part), part.height)

    def _room(self) -> int:
        """The rows that the file still takes, after moving to the next if it is full. Header and footer count."""
        if self.counters.output and (self.counters.output + self.footer) % self.split_every == 0:
            self._put_footer()
            self._close_files()
            self._split += 1
            self._select(self._full_name())
        return self.split_every - (self.counters.output + self.footer) % self.split_every

    def finish(self) -> None:
        if self._headed:
            self._put_footer()
        if self.ending_line and not (self._current or self.stream_out or self.name_in_field):
            self._select(self._full_name(), header=False)
        if self.ending_line.strip() and (self._current or self.stream_out):
            self._put(self._writer.encode(self.ending_line))
        self._close_files()

    def _full_name(self, name: str | None = None) -> str:
        partition = self.variables.get("Internal.Step.Partition.ID") or "null"
        name = self.substitute(self.file_name if name is None else name)  # Kettle substitutes twice
        stem = self.stem(self._split, name, partition if self.partition_in_name else "")
        if self._compression is Compression.ZIP:
            return f"{stem}.zip"
        return self.with_extension(stem) + ".gz" * (self._compression is Compression.GZIP)

    def _select(self, name: str, header: bool = True) -> None:
        """Makes a file the current one. Its header is due with its first row."""
        known = name in self._paths
        path = self._paths[name] = self._paths[name] if known else self.start_file(name)
        # With Append, a file that was opened at the start exists by now, and so Kettle gives it no header.
        is_new = not self.append or not path.exists()
        if name not in self._open_files:
            if len(self._open_files) >= _MOST_OPEN and self._compression is not Compression.ZIP:
                self._open_files.pop(next(iter(self._open_files)))[1].close()
            is_empty = not (known or self.append) or not path.exists() or not path.stat().st_size
            entry, closer = self.with_extension(path.name.removesuffix(".zip")), ExitStack()
            file = closer.enter_context(writing(path, known or self.append, self._compression, entry))
            self._open_files[name] = file, closer
            self._unmarked = is_empty
        self._current, self._open_files[name] = name, self._open_files.pop(name)
        if header and name not in self._headed:
            self._headed.add(name)
            barred = self.append and conventions().switch("KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER")
            if self.header and is_new and not barred:
                self._put(self._writer.header())

    def _put_footer(self) -> None:
        if self.footer:
            self._put(self._writer.header())

    def _put(self, data: bytes, lines: int = 1) -> None:
        file = self.stream_out or self._open_files[self._current][0]
        try:
            if not self.stream_out and self._unmarked:
                file.write(self._writer.byte_order_mark)
                self._unmarked = False
            file.write(data)
            if self._compression is Compression.NONE:
                file.flush()
        except OSError as error:
            raise KettleError(f"cannot write {self._current or self.file_name}: {error.strerror or error}") from None
        self.counters.output += lines

    def _close_files(self) -> None:
        with ExitStack() as closing:
            while self._open_files:
                closing.push(self._open_files.popitem()[1][1])
