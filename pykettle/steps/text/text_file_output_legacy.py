import subprocess
from typing import IO

from pykettle.engine import Level, step
from pykettle.steps.filesystem.programs import start_program
from pykettle.steps.text.text_file_output import TextFileOutput


@step("TextFileOutputLegacy")
class TextFileOutputLegacy(TextFileOutput):
    """The deprecated Text file output, which can also send its lines to a command."""

    def open_stream(self) -> IO[bytes] | None:
        if not self.is_command:
            return super().open_stream()
        self._program = start_program(self, self.file_name.split(), self.cleanup, subprocess.PIPE, subprocess.STDOUT)
        self._logging = self.run.spawn(self._log_output, self.name)
        return self._program.stdin

    def _log_output(self) -> None:
        for line in self._program.stdout or ():
            self.log.write(Level.BASIC, f"(stdout) {line.decode(errors='replace').rstrip()}")

    def finish(self) -> None:
        super().finish()
        if self.is_command and self.stream_out:
            self.stream_out.close()
            self._logging.join()
            if status := self._program.wait():
                self.log.basic(f"Command exit status: {status}")
