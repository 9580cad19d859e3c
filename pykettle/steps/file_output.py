"""What steps that write a named file share."""

from pathlib import Path

from pykettle.engine import SinkStep, setting
from pykettle.errors import KettleError
from pykettle.values import Field, Type, convert_value


def formatted_time(millis: int, mask: str) -> str:
    return convert_value(millis, Field("", Type.DATE, mask=mask), Type.STRING)


class FileOutputStep(SinkStep):
    """Builds a file's name from the "File" tab. A step declares a setting again where its tag or key differs."""

    file_name: str = setting("file/name", variables=True, role="writes_file", inject="FILENAME")
    extension: str = setting("file/extention", variables=True, inject="EXTENSION")
    date_in_name: bool = setting("file/add_date", inject="INC_DATE_IN_FILENAME")
    time_in_name: bool = setting("file/add_time", inject="INC_TIME_IN_FILENAME")
    own_time_format: bool = setting("file/SpecifyFormat", inject="SPECIFY_DATE_FORMAT")
    time_format: str = setting("file/date_time_format", inject="DATE_FORMAT")
    copy_in_name: bool = setting("file/split", inject="INC_STEPNR_IN_FILENAME")
    split_every: int = setting("file/splitevery", inject="SPLIT_EVERY")
    waits_for_rows: bool = setting("file/do_not_open_newfile_init")
    creates_folder: bool = setting("file/create_parent_folder", inject="CREATE_PARENT_FOLDER")
    adds_to_result: bool = setting("add_to_result_filenames", default=True, inject="ADD_TO_RESULT")

    def stem(self, split: int = 0, name: str | None = None, partition: str = "") -> str:
        """The name, by default `file_name`, with the time, the copy's number and the split's, but no extension."""
        parts = [self.file_name if name is None else name]
        if not parts[0]:
            raise KettleError("the name of the file to write is empty")
        if self.own_time_format and self.time_format:
            parts[0] += formatted_time(self.run.now(), self.time_format)
        else:
            masks = ["yyyyMMdd"] * self.date_in_name + ["HHmmss"] * self.time_in_name
            parts += [formatted_time(self.run.now(), mask) for mask in masks]
        parts += [str(self.copy_number)] * self.copy_in_name + [partition] * bool(partition)
        return "_".join(parts + [str(split)] * (self.split_every > 0))

    def with_extension(self, stem: str) -> str:
        return f"{stem}.{self.extension}" if self.extension else stem

    def start_file(self, name: str) -> Path:
        """The path to write, in a folder that exists, and entered in the result if the step says so."""
        path = self.path(name, writing=True)
        if self.creates_folder and hasattr(path, "mkdir"):  # an archive has no folders to make
            path.parent.mkdir(parents=True, exist_ok=True)
        elif isinstance(path, Path) and not path.parent.is_dir():
            raise KettleError(f"cannot write {path}: its folder does not exist")
        if self.adds_to_result:
            self.add_result_file(path, "File was written by a step")
        return path
