"""An entry's own log file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pykettle.engine import Entry, Level, Result, setting
from pykettle.engine.log import LogLine
from pykettle.entries.stamps import stamp
from pykettle.errors import KettleError, Unsupported


class LoggedEntry(Entry):
    """It can write its log, and that of all it runs, to a file too, at a level of its own."""

    logs_to_file: bool = setting("set_logfile")
    log_name: str = setting("logfile", variables=True, role="writes_file")
    log_extension: str = setting("logext", variables=True)
    log_adds_date: bool = setting("add_date")
    log_adds_time: bool = setting("add_time")
    log_appends: bool = setting("set_append_logfile")
    log_creates_folder: bool = setting("create_parent_folder")
    log_level: Level = setting("loglevel")

    def execute_logged(self, result: Result) -> None:
        raise NotImplementedError

    def execute(self, result: Result) -> None:
        result.entry_number = result.hops_taken
        if not self.logs_to_file:
            self.execute_logged(result)
            return
        with self._log_file(result):
            try:
                self.execute_logged(result)
            except Unsupported:
                raise
            except (KettleError, OSError) as error:  # here, so that it gets into the file
                self.report(error)
                result.fail()

    @contextmanager
    def _log_file(self, result: Result) -> Iterator[None]:
        name = self.log_name
        name += f"_{stamp(self.run.now(), 'yyyyMMdd')}" if self.log_adds_date else ""
        name += f"_{stamp(self.run.now(), 'HHmmss')}" if self.log_adds_time else ""
        name += f".{self.log_extension}" if self.log_extension else ""
        if not name:
            raise KettleError("it is set to write a log file, but names none")
        path, lock, outer = self.path(name, writing=True), threading.Lock(), self.log
        if self.log_creates_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a" if self.log_appends else "w", encoding="utf-8", errors="backslashreplace") as file:

            def write(line: LogLine) -> None:
                with lock:
                    print(line, file=file, flush=True)

            self.log = outer.also_to(write, self.log_level)
            try:
                yield
            finally:
                self.log = outer
        result.files[path] = self.result_file(path, kind="LOG")
