"""Entries that make one file or folder."""

from pykettle.engine import Result, entry, setting
from pykettle.entries.files.file_entry import FileEntry
from pykettle.errors import KettleError
from pykettle.values.charsets import encode


@entry("CREATE_FILE")
class CreateFile(FileEntry):
    """Creates an empty file, and the folders above it."""

    filename: str = setting("filename", variables=True, role="writes_file")
    fails_if_exists: bool = setting("fail_if_file_exists")
    adds_to_result: bool = setting("add_filename_result")

    def execute(self, result: Result) -> None:
        path = self.named(self.filename, writing=True)
        result.ok = True
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        elif self.fails_if_exists:
            self.report(KettleError(f"{path} exists already"))
            result.ok = False
        if self.adds_to_result:
            self.add_file(result, path)


@entry("CREATE_FOLDER")
class CreateFolder(FileEntry):
    """Creates a folder, and those above it."""

    folder: str = setting("foldername", variables=True, role="writes_file")
    fails_if_exists: bool = setting("fail_of_folder_exists")

    def execute(self, result: Result) -> None:
        path = self.named(self.folder, writing=True)
        result.ok = True
        if not path.exists():
            path.mkdir(parents=True, exist_ok=True)
        elif self.fails_if_exists:
            self.report(KettleError(f"{path} exists already"))
            result.ok = False


@entry("WRITE_TO_FILE")
class WriteToFile(FileEntry):
    """Writes a text to a file."""

    filename: str = setting("filename", variables=True, role="writes_file")
    creates_folder: bool = setting("createParentFolder")
    appends: bool = setting("appendFile")
    content: str = setting("content", variables=True)
    encoding: str = setting("encoding", variables=True)

    def execute(self, result: Result) -> None:
        path, data = self.named(self.filename, writing=True), encode(self.content, self.encoding)
        self.folder_for_files(path.parent, self.creates_folder)
        with path.open("ab" if self.appends else "wb") as file:
            file.write(data)
        result.succeed()
