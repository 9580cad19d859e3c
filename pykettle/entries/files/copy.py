import re
from pathlib import Path

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import ManyFilesEntry, TransferLine
from pykettle.errors import KettleError

_DIALOG_PREFIX = re.compile(r"EMPTY_(?:SOURCE|DEST)_URL-\d+-")


class TransferEntry(ManyFilesEntry):
    """What Copy files and Move files share."""

    lines: list[TransferLine] = setting("fields/field")
    from_rows: bool = setting("arg_from_previous")
    deep: bool = setting("include_subfolders")
    destination_is_file: bool = setting("destination_is_a_file")
    creates_folder: bool = setting("create_destination_folder")
    adds_to_result: bool = setting("add_result_filesname")

    def removes_sources(self) -> bool:
        raise NotImplementedError

    def transfer(self, source: Path, destination: Path, mask: str, result: Result) -> None:
        raise NotImplementedError

    def work(self, result: Result) -> None:
        for line in self.lines_or_rows(self.lines, result if self.from_rows else None, 3):
            source_name, destination_name = (_DIALOG_PREFIX.sub("", name) for name in line[:2])
            if source_name and destination_name:
                with self.attempt():
                    source = self.existing(source_name, self.removes_sources())
                    destination = self.named(destination_name, writing=True)
                    if self.destination_is_file and source.is_dir():
                        raise KettleError(f"{source} is a folder, but its destination is set to be a file")
                    folder = destination.parent if self.destination_is_file else destination
                    self.folder_for_files(folder, self.creates_folder)
                    self.transfer(source, destination, line[2], result)


@entry("COPY_FILES")
class CopyFiles(TransferEntry):
    """Copies files, or the matching files of folders. One that exists is skipped unless it may be overwritten."""

    overwrites: bool = setting("overwrite_files")
    removes: bool = setting("remove_source_files")
    copies_empty_folders: bool = setting("copy_empty_folders")

    def removes_sources(self) -> bool:
        return self.removes

    def transfer(self, source: Path, destination: Path, mask: str, result: Result) -> None:
        if source.is_dir():
            pairs = [(file, destination / file.relative_to(source)) for file in self.files_at(source, mask, self.deep)]
            for path in list(self.below(source, True)) if self.deep and self.copies_empty_folders and not mask else ():
                if path.is_dir():
                    (destination / path.relative_to(source)).mkdir(parents=True, exist_ok=True)
        else:
            pairs = [(source, destination / source.name if destination.is_dir() else destination)]
        pairs = [(file, target) for file, target in pairs if self.overwrites or not target.exists()]
        for file, target in pairs:
            self.copy_file(file, target)
        for file, target in pairs:
            if self.removes:
                file.unlink()
            if self.adds_to_result:
                self.add_file(result, target)
