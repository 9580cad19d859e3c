import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Literal

from pykettle.engine import RowStep, setting, step
from pykettle.errors import KettleError
from pykettle.files.moving import move_file
from pykettle.files.paths import shown
from pykettle.net.logins import SftpLogin
from pykettle.net.remote import remote_folder
from pykettle.values import Layout, Row, Type


@step("SFTPPut")
class SftpPut(RowStep, SftpLogin):
    """Puts the file that each row names, or the content that it holds, on an SFTP server."""

    source_field: str = setting("sourceFileFieldName", variables=True, role="input_field")
    source_is_content: bool = setting("inputIsStream")
    folder_field: str = setting("remoteDirectoryFieldName", variables=True, role="input_field")
    creates_folder: bool = setting("createRemoteFolder")
    name_field: str = setting("remoteFilenameFieldName", variables=True, role="input_field")  # only for content
    afterwards: Literal["nothing", "delete", "move"] = setting("aftersftpput")
    removes: bool = setting("remove")  # how older files say "delete"
    move_to_field: str = setting("destinationfolderFieldName", variables=True)
    creates_move_to: bool = setting("createdestinationfolder")
    adds_to_result: bool = setting("addFilenameResut")

    error_code = "SFTPPUT001"

    def prepare(self, incoming: Layout) -> None:
        needed = [self.source_field, self.folder_field, *[self.name_field] * self.source_is_content]
        for name in [*needed, *[self.move_to_field] * (self.afterwards == "move")]:
            incoming.index(name)
        self._remote = self.cleanup.enter_context(self.sftp())
        self._folders: set[str] = set()
        if self.afterwards == "delete" or self.removes:
            self.log.basic("The files stay where they are: this step deletes none in Kettle either")

    def apply_row(self, row: Row) -> Iterable[Row]:
        if self.source_is_content:
            content = self.value(row, self.source_field, Type.BINARY)
            if not content:
                raise KettleError(f"the field {self.source_field} is empty")
            self._put(io.BytesIO(content), self._text(row, self.name_field), row)
        else:
            self._put_file(self.path(self._text(row, self.source_field), writing=self.afterwards == "move"), row)
        yield row

    def _text(self, row: Row, field: str) -> str:
        if not (text := self.value(row, field)):
            raise KettleError(f"the field {field} is empty")
        return text

    def _put_file(self, path: Path, row: Row) -> None:
        done = self.path(self._text(row, self.move_to_field), writing=True) if self.afterwards == "move" else None
        if done and not self.creates_move_to and not done.is_dir():
            raise KettleError(f"there is no folder {shown(done)}")
        with path.open("rb") as file:
            self._put(file, path.name, row)
        if done:
            move_file(path, done / path.name, self.stop.check)
        elif self.adds_to_result and self.afterwards == "nothing" and not self.removes:
            self.add_result_file(path, "File was sent by an SFTP put step")

    def _put(self, source: IO[bytes], name: str, row: Row) -> None:
        folder = remote_folder(self._text(row, self.folder_field))
        if folder not in self._folders:
            self._remote.require_folder(folder, self.creates_folder)
            self._folders.add(folder)
        self._remote.upload(source, f"{folder.rstrip('/')}/{name}")
