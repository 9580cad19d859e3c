import re
from collections.abc import Iterable
from contextlib import ExitStack

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.filesystem.programs import start_program
from pykettle.values import Field, Layout, Row, Type, charsets


@step("ExecProcess")
class ExecProcess(RowStep):
    """Runs the command in a field, and adds its output, its errors and its exit status. No shell reads the command."""

    command_field: str = setting("processfield", role="input_field")
    output_field: str = setting("resultfieldname", variables=True)
    errors_field: str = setting("errorfieldname", variables=True)
    status_field: str = setting("exitvaluefieldname", variables=True)
    must_succeed: bool = setting("failwhennotsuccess")
    line_delimiter: str = setting("outputlinedelimiter", variables=True)
    arguments_in_fields: bool = setting("argumentsInFields")
    argument_fields: list[str] = setting("argumentFields/argumentField/argumentFieldName")

    error_code = "ExecProcess001"

    def _added(self) -> list[Field]:
        texts = [Field(name, length=100) for name in (self.output_field, self.errors_field)]
        return [*texts, Field(self.status_field, Type.INTEGER, 10, 0)]

    def layout(self, incoming: Layout) -> Layout:
        return incoming.add(*(field for field in self._added() if field.name))

    def open(self) -> None:
        if not self.output_field:
            raise KettleError("it has no field for the result")

    def prepare(self, incoming: Layout) -> None:
        for name in [self.command_field] + self.argument_fields * self.arguments_in_fields:
            incoming.index(name)

    def apply_row(self, row: Row) -> Iterable[Row]:
        if not (command := self.value(row, self.command_field)):
            raise KettleError(f"field {self.command_field!r} is empty, and should hold a command")
        if self.arguments_in_fields:
            words = [command, *(self.value(row, name) or "" for name in self.argument_fields)]
        else:
            words = re.findall(r"[^ \t\n\r\f]+", command)  # Java splits at blanks, and knows no quotes
        output, errors, status = results = self._execute(words)
        if self.must_succeed and status:
            raise KettleError(errors or output or f"{words[0]} ended with status {status}")
        yield (*row, *(value for value, field in zip(results, self._added(), strict=True) if field.name))

    def _execute(self, words: list[str]) -> tuple[str | None, str, int]:
        with ExitStack() as cleanup:
            try:
                program = start_program(self, words, cleanup)
            except OSError as error:
                return None, f'Cannot run program "{words[0]}": error={error.errno}, {error.strerror}', 1
            except ValueError as error:
                raise KettleError(f"cannot run {words[0]!r}: {error}") from None
            output, errors = program.communicate()
        self.stop.check()
        status = program.returncode
        return self._joined(output), self._joined(errors), status if status >= 0 else 128 - status

    def _joined(self, data: bytes) -> str:
        lines = re.split(r"\r\n?|\n", charsets.decode(data).lstrip("\r\n"))
        return self.line_delimiter.join(lines if lines[-1] else lines[:-1])
