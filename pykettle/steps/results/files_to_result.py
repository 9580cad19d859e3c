from typing import Literal

from pykettle.engine import SinkStep, setting, step
from pykettle.errors import KettleError
from pykettle.values import Batch


@step("FilesToResult")
class FilesToResult(SinkStep):
    """Adds the files that a field names to the result."""

    field: str = setting("filename_field", role="input_field")
    file_kind: Literal["GENERAL", "LOG", "ERRORLINE", "ERROR", "WARNING"] = setting("file_type")

    def write(self, batch: Batch) -> None:
        for name in batch.text(self.field).unique(maintain_order=True):
            if not name:
                raise KettleError(f"field {self.field!r} is empty in a row, so it names no file")
            path = self.path(name)
            self.transformation.result.files[path] = self.result_file(path, kind=self.file_kind)
