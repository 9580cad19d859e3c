"""What the transfer entries share."""

import re
from collections.abc import Callable
from pathlib import Path

from pykettle.engine import Result, setting
from pykettle.entries.arguments import leading_texts
from pykettle.entries.files.file_entry import FileEntry
from pykettle.errors import KettleError
from pykettle.files.listing import in_order, wildcard
from pykettle.files.paths import shown
from pykettle.files.streams import replacing
from pykettle.net.remote import Remote, remote_folder


class TransferEntry(FileEntry):
    folder: str = setting("sftpdirectory", "ftpdirectory", "FTPSdirectory", "remoteDirectory", variables=True)
    mask: str = setting("wildcard", variables=True)

    def enter_folder(self, remote: Remote, create: bool = False) -> None:
        if folder := remote_folder(self.folder):
            if create:
                remote.require_folder(folder, create)
            remote.enter(folder)

    def named_by(self, result: Result) -> Callable[[str], bool]:
        """A test of whether the result rows hold a name, in their first field."""
        return {name for (name,) in leading_texts(result, 1)}.__contains__

    def local_files(self, folder: Path) -> list[Path]:
        return in_order([path for path in folder.iterdir() if path.is_file()])

    def matching(self, paths: list[Path]) -> list[Path]:
        wanted = wildcard(self.mask)
        return [path for path in paths if wanted(path.name)]

    def get(self, remote: Remote, name: str, target: Path) -> None:
        with replacing(target) as file:
            remote.download(name, file)
        self.log.detailed(f"Got file [{name}] as [{shown(target)}]")

    def put(self, remote: Remote, source: Path) -> None:
        with source.open("rb") as file:
            remote.upload(file, source.name)
        self.log.detailed(f"Put file [{shown(source)}]")


def local_name(name: str) -> str:
    """A name from a server's listing, once it is sure to stay inside the folder that it is joined to."""
    if name == ".." or Path(name).name != name or re.search(r"[\\\0]", name):
        raise KettleError(f"the server lists {name!r}, which is no plain file name")
    if re.search("[\udc80-\udcff]", name):
        written = name.encode(errors="surrogateescape")
        raise KettleError(f"the server lists {written!r}, a name in another encoding than the connection's")
    return name
