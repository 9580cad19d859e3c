"""What the Transformation and Job entries share."""

from collections.abc import Iterable, Mapping

from pykettle.engine import Result, Settings, setting
from pykettle.engine.children import Caller
from pykettle.engine.run import Run
from pykettle.entries.arguments import read_arguments, texts_of
from pykettle.entries.log_file import LoggedEntry
from pykettle.model.definition import Definition
from pykettle.values import Batch


class ParameterLine(Settings):
    name: str = setting("name", role="sets_variable")
    field: str = setting("stream_name")
    value: str = setting("value", variables=True)

    def value_for(self, row: Batch | None) -> str:
        if not self.field.strip():
            return self.value
        return (row and row.text(self.field)[0]) or ""


class ChildEntry(LoggedEntry, Caller):
    for_every_row: bool = setting("exec_per_row")
    arguments: list[str] = setting("argument*", variables=True, read=read_arguments)
    arguments_from_row: bool = setting("arg_from_previous")
    parameters_from_row: bool = setting("params_from_previous")
    parameters: list[ParameterLine] = setting("parameters/parameter")
    pass_all_parameters: bool = setting("parameters/pass_all_parameters", default=True)
    run_configuration: str = setting("run_configuration", variables=True)
    remote_server: str = setting("slave_server_name", variables=True)
    clustered: bool = setting("cluster")

    # These matter only on a remote server.
    ignores = (
        *("wait_until_finished", "follow_abort_remote", "logging_remote_work", "suppress_result_data"),
        *("pass_export", "expand_remote_job"),
    )

    def run_child(self, child: Definition, result: Result, row: Batch | None) -> None:
        """Runs the child once, and makes `result` what it leaves."""
        raise NotImplementedError

    def unsupported(self) -> Iterable[str]:
        if self.run_configuration:
            if self.run_configuration not in ("Pentaho local", *self.job.definition.local_configurations):
                yield f"the run configuration {self.run_configuration!r}, which the job does not define as local"
        elif self.clustered:
            yield "running a transformation on a cluster of Carte servers"
        elif self.remote_server:
            yield f"running a {self.child_kind.kind} on the remote server {self.remote_server!r}"

    def goes_by_name(self) -> bool:
        return super().goes_by_name() or bool(self.run.options.repository and self.child_name)

    def known_parameters(self) -> Mapping[str, str]:
        return {line.name: line.value for line in self.parameters if line.value}

    def execute_logged(self, result: Result) -> None:
        if self.for_every_row:
            self.run.service(RowLoop).execute(self, result)
        else:
            self.run_child(self.load_child(), result, None)
        result.ok = not result.errors

    def take_turn(self, child: Definition, result: Result, row: Batch) -> None:
        result.rows = [] if self.arguments_from_row else [row]
        self.run_child(child, result, row)

    def child_arguments(self, row: Batch | None) -> list[str | None]:
        if self.arguments_from_row:
            return texts_of(row) if row else []
        return [*self.arguments] or [each and self.substitute(each) for each in self.scope.arguments]


class RowLoop:
    """Runs an entry's child for every row, one after the other. A cluster stands in for this service."""

    def __init__(self, run: Run) -> None:
        pass

    def execute(self, entry: ChildEntry, result: Result) -> None:
        child, total = entry.load_child(), result.row_count
        for number, row in enumerate(result.each_row(), 1):
            entry.stop.check()
            for hooks in entry.run.hooks:
                hooks.loop_advanced(entry, number, total)
            entry.take_turn(child, result, row)
            if result.errors:
                break
