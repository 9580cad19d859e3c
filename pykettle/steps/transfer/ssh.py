import re
from collections.abc import Iterable

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.net.logins import SshLogin
from pykettle.values import Batch, Field, Layout, Row, Type
from pykettle.values.charsets import decode, encode


@step("SSH")
class SshCommand(RowStep, SshLogin):
    """Runs a command on a server, once or for each row. Its exit status is not looked at, as in Kettle."""

    command: str = setting("command", variables=True, role="script")
    command_in_field: bool = setting("dynamicCommandField")
    command_field: str = setting("commandfieldname")
    output_field: str = setting("stdOutFieldName", variables=True)  # the output, and then the errors
    has_errors_field: str = setting("stdErrFieldName", variables=True)
    timeout_seconds: int = setting("timeOut", variables=True)  # for logging in

    error_code = "SSH001"

    def layout(self, incoming: Layout) -> Layout:
        flag = [Field(self.has_errors_field, Type.BOOLEAN)] * bool(self.has_errors_field)
        return (incoming if self.command_in_field else Layout()).add(Field(self.output_field), *flag)

    def open(self) -> None:
        from pykettle.net.ssh import Ssh

        if not self.output_field:
            raise KettleError("it has no field for the command's output")
        self._ssh = self.cleanup.enter_context(Ssh(self, self.timeout_seconds))

    def process(self) -> None:
        if self.command_in_field:
            super().process()
            return
        self.counters.read += 1
        self.incoming, self.outgoing = Layout(), self.layout(Layout())
        self.consume(Batch.from_rows(self.incoming, [()]))

    def prepare(self, incoming: Layout) -> None:
        incoming.index(self.command_field)

    def apply_row(self, row: Row) -> Iterable[Row]:
        command = self.value(row, self.command_field) if self.command_in_field else self.command
        if not command:
            raise KettleError("the command is empty")
        self.run.permit("command", command)
        output, errors = map(_text, self._ssh.execute(encode(command, "UTF-8")))
        yield (*row, output + errors, *[bool(errors)] * bool(self.has_errors_field))


def _text(data: bytes) -> str:
    return re.sub("\r\n?", "\n", decode(data)).removesuffix("\n")
