from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.moving import copy_file, move_file
from pykettle.files.paths import shown
from pykettle.values import Layout, Row


@step("ProcessFiles")
class ProcessFiles(RowStep):
    """Copies, moves or deletes the file that a field names."""

    source_field: str = setting("sourcefilenamefield", role="input_field")
    target_field: str = setting("targetfilenamefield")
    operation: Literal["copy", "move", "delete"] = setting("operation_type")
    adds_to_result: bool = setting("addresultfilenames")
    overwrites: bool = setting("overwritetargetfile")
    creates_folder: bool = setting("createparentfolder")
    simulates: bool = setting("simulate")

    error_code = "ProcessFiles001"

    def prepare(self, incoming: Layout) -> None:
        for name in [self.source_field] + [self.target_field] * (self.operation != "delete"):
            incoming.index(name)

    def apply_row(self, row: Row) -> Iterable[Row]:
        source = self._named(row, self.source_field, writing=self.operation != "copy" and not self.simulates)
        if not source.is_file():
            raise KettleError(f"{shown(source)} {'is not a file' if source.exists() else 'does not exist'}")
        if self.operation != "copy" and not hasattr(source, "unlink"):
            raise KettleError(f"cannot {self.operation} {shown(source)}, which is in an archive")
        if self.operation != "delete":
            self._transfer(source, self._named(row, self.target_field, writing=True))
        elif not self.simulates:
            source.unlink()
        yield row

    def _named(self, row: Row, field: str, writing: bool) -> Path:
        if not (name := self.value(row, field)):
            raise KettleError(f"field {field!r} is empty, and should name a file")
        return self.path(name, writing)

    def _transfer(self, source: Path, target: Path) -> None:
        if target.is_dir():
            raise KettleError(f"the target {shown(target)} is a folder")
        if not target.parent.exists():
            if not self.creates_folder:
                raise KettleError(f"the folder of {shown(target)} does not exist")
            target.parent.mkdir(parents=True)
        if not self.simulates and source != target and (self.overwrites or not target.exists()):
            (move_file if self.operation == "move" else copy_file)(source, target, self.stop.check)
        if self.adds_to_result and source.is_file():  # so never after a move, as in Kettle
            self.add_result_file(target, "File was processed by a Process files step")
