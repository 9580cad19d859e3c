import os
import subprocess
import tempfile
from pathlib import Path

from pykettle.engine import Result, entry, setting
from pykettle.engine.process import run_process
from pykettle.entries.arguments import read_arguments, texts_of
from pykettle.entries.log_file import LoggedEntry
from pykettle.errors import KettleError

_WINDOWS = os.name == "nt"


@entry("SHELL")
class Shell(LoggedEntry):
    """Runs a script, with Kettle's variables in its environment and its output in the log."""

    filename: str = setting("filename", variables=True, role="reads_file")
    is_inline: bool = setting("insertScript")
    script: str = setting("script", variables=True, role="script")
    folder: str = setting("work_directory", variables=True)
    arguments: list[str] = setting("argument*", variables=True, read=read_arguments)
    arguments_from_rows: bool = setting("arg_from_previous")
    for_every_row: bool = setting("exec_per_row")

    log_creates_folder: bool = setting("create_parent_folder", default=True)

    def execute_logged(self, result: Result) -> None:
        if self.for_every_row:
            for row in result.each_row():
                if not result.errors:
                    texts = [text or "" for text in texts_of(row)]
                    self._run_script(texts if self.arguments_from_rows else self.arguments, result)
        elif self.arguments_from_rows:
            self._run_script([_quoted(text) for row in result.each_row() for text in texts_of(row)], result)
        else:
            self._run_script(self.arguments, result)

    def _run_script(self, arguments: list[str], result: Result) -> None:
        self.run.permit("command", self.script if self.is_inline else self.filename)
        with tempfile.TemporaryDirectory(prefix="pykettle-", dir=self.variables.get("java.io.tmpdir")) as scratch:
            command = [*self._program(Path(scratch)), *arguments]
            self.log.basic(f"Executing command : {' '.join(command)}")
            result.exit_status = run_process(
                self,
                f'cmd.exe /C "{subprocess.list2cmdline(command)}"' if _WINDOWS else command,
                lambda line: self.log.basic(f"(stdout) {line}"),
                lambda line: self.log.error(f"(stderr) {line}"),
                self.path(self.folder if self.folder.strip() else "."),
                self._environment(),
            )
        result.succeed()
        if result.exit_status:
            self.report(KettleError(f"the script ended with status {result.exit_status}"))
            result.fail()

    def _program(self, scratch: Path) -> list[str]:
        """Except on Windows, Kettle runs a copy with Unix line ends, so the file need not be executable."""
        if _WINDOWS and not self.is_inline:
            return [str(self.path(self.filename))]
        text = self.script if self.is_inline else self.path(self.filename).read_text("utf-8-sig", "surrogateescape")
        copy = scratch / ("script.bat" if _WINDOWS else "script")
        copy.write_text(text.replace("\r\n", "\n").replace("\r", "\n"), None, "surrogateescape")
        if _WINDOWS:
            return [str(copy)]
        # The interpreter is started by name, so that this works where the temporary folder may hold no programs.
        first_line = text.splitlines()[0] if text.startswith("#!") else "#!/bin/sh"
        return [*first_line[2:].strip().split(None, 1), str(copy)]

    def _environment(self) -> dict[str, str]:
        hidden = self.variables.get("SHELL_STEP_ENVIRONMENT_VARIABLES_TO_IGNORE", "").split(",")
        passed = {name: value for name, value in self.variables.items() if name and name not in hidden}
        return os.environ | {name: value for name, value in passed.items() if "=" not in name and "\0" not in value}


def _quoted(text: str | None) -> str:
    """Kettle quotes a field although no shell will take the quotes off, and scripts have come to expect that."""
    if _WINDOWS:
        return text or ""
    if not text:
        return "'"
    return f"'{text}'" if "'" not in text and (" " in text or "=" in text) else text
