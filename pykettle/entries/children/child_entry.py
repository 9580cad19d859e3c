"""What the Transformation and Job entries share."""

from collections.abc import Iterable
from typing import ClassVar

from pykettle.engine import ChildReference, Entry, Result, Settings, setting
from pykettle.model.definition import Definition
from pykettle.model.xml import Element
from pykettle.values import Batch


class ParameterLine(Settings):
    name: str = setting("name")
    field: str = setting("stream_name")
    value: str = setting("value", variables=True)

    def value_for(self, row: Batch | None) -> str:
        if not self.field.strip():
            return self.value
        return row.text(self.field)[0] or "" if row and self.field in row.layout else ""


def _read_arguments(element: Element) -> list[str]:
    arguments: list[str] = []
    while text := element.findtext(f"argument{len(arguments)}"):
        arguments.append(text)
    return arguments


class ChildEntry(Entry):
    child_kind: ClassVar[type[Definition]]

    method: str = setting("specification_method")
    filename: str = setting("filename", variables=True)
    directory: str = setting("directory", variables=True)
    child_name: str = setting("transname", "jobname", variables=True)
    for_every_row: bool = setting("exec_per_row")
    arguments: list[str] = setting(variables=True, read=_read_arguments)
    arguments_from_row: bool = setting("arg_from_previous")
    parameters: list[ParameterLine] = setting("parameters/parameter")
    pass_all_parameters: bool = setting("parameters/pass_all_parameters", default=True)

    def run_child(self, child: Definition, result: Result, row: Batch | None) -> None:
        """Runs the child once, and makes `result` what it leaves."""
        raise NotImplementedError

    def children(self) -> Iterable[ChildReference]:
        filename = "" if self.method == "rep_name" else self.filename
        yield ChildReference(self.child_kind, filename, self.directory, self.child_name)

    def execute(self, result: Result) -> None:
        [reference] = self.children()
        child = reference.load(self.scope)
        if self.for_every_row:
            total = result.row_count
            for number, row in enumerate(result.each_row(), 1):
                self.stop.check()
                for hooks in self.run.hooks:
                    hooks.loop_advanced(self, number, total)
                result.rows = [] if self.arguments_from_row else [row]
                self.run_child(child, result, row)
                if result.errors:
                    break
        else:
            self.run_child(child, result, None)
        result.ok = not result.errors

    def child_arguments(self, row: Batch | None) -> list[str | None]:
        if self.arguments_from_row:
            return [row.text(at)[0] for at in range(len(row.layout))] if row else []
        return [*(self.arguments or self.scope.arguments)]
