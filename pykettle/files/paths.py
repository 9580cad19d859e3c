"""From a file name as Kettle files write it to a path, and back."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote, urlsplit

from pykettle.errors import KettleError
from pykettle.files.archives import SCHEMES, Member

_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+]+)://")
_ARCHIVE = re.compile(rf"({'|'.join(SCHEMES)}):(.*?)(?:!([^!]*))?")
_DRIVE = re.compile(r"[a-zA-Z]:(?=/|$)")
_SHARE = re.compile(r"//([^/]+)/[^/]+")
_PASSWORD = re.compile(r"(://[^/:@]*):([^/]*)@")


class UnmappedPath(KettleError):
    def __init__(self, name: str, prefix: str) -> None:
        self.prefix = prefix
        super().__init__(
            f"{name} is a Windows path. Map it to a folder here, under [paths] in pykettle.toml: '{prefix}' = '/folder'"
        )


def kettle_folder() -> Path:
    return Path(os.environ.get("KETTLE_HOME") or Path.home()) / ".kettle"


def locate(name: str, path_map: Mapping[str, str], base: Path | None = None) -> Path:
    """An absolute path. That of a remote URL is a UPath, and that of a file in an archive a Member: they act alike.

    A relative name starts from `base`, by default the working folder.
    """
    text = _mapped(_without_file_scheme(name.replace("\\", "/")), path_map)
    if packed := _ARCHIVE.fullmatch(text):
        scheme, archive, inside = packed.groups()
        archive = re.sub(r"^/+(?=[a-zA-Z]+:|/)", "", archive)  # people write zip://file:///... and zip:///... too
        return cast(Path, Member(scheme, locate(archive, path_map, base)) / unquote(inside or ""))
    if url := _URL.match(text):
        return _remote(text, url[1])
    if os.name != "nt":
        share = _SHARE.match(text)
        # "/" + "/data/in" is no share, and Kettle reads it as /data/in.
        if share and not name.startswith("\\\\") and os.path.isdir(f"/{share[1]}"):
            text = text[1:]
        elif root := share or _DRIVE.match(text):
            raise UnmappedPath(name, root[0].replace("/", "\\"))
    # Kettle decodes %20 and the like in plain names too.
    return Path(os.path.abspath(os.path.join(base or "", unquote(text))))


def _without_file_scheme(text: str) -> str:
    if not text.lower().startswith("file:"):
        return text
    rest = text[len("file:") :].lstrip("/")
    slashes = len(text) - len("file:") - len(rest)
    if rest.lower().startswith("file:"):  # file://${Internal.Entry.Current.Directory}
        return _without_file_scheme(rest)
    return rest if not slashes or _DRIVE.match(rest) else f"//{rest}" if slashes >= 4 else f"/{rest}"


def _mapped(text: str, path_map: Mapping[str, str]) -> str:
    for prefix in sorted(path_map, key=len, reverse=True):
        start = prefix.replace("\\", "/").rstrip("/")
        for spelling in (start, start.replace(" ", "%20")):
            if f"{text}/".lower().startswith(f"{spelling}/".lower()):
                folder = path_map[prefix].replace("\\", "/")
                return (folder if _URL.match(folder) else folder.replace("%", "%25")) + text[len(spelling) :]
    return text


def _remote(url: str, scheme: str) -> Path:
    from upath import UPath

    try:
        return cast(Path, UPath(url, **_host_key_check(url) if scheme.lower() in ("sftp", "ssh") else {}))
    except (ValueError, ImportError) as error:
        raise KettleError(f"cannot reach {scheme}: URLs ({_without_password(str(error))})") from None


def _host_key_check(url: str) -> dict[str, Any]:
    from pykettle.files.host_keys import HostKeyCheck

    address = urlsplit(url)
    check = HostKeyCheck(address.hostname or "", address.port or 22)
    return {"host_key_policy": check, "transport_factory": check}


def is_local(path: object) -> bool:
    """Whether it is a plain file here: not remote, and not in an archive."""
    return isinstance(path, Path)


def is_remote(path: Path | Member) -> bool:
    """Whether using it goes over the network."""
    return is_remote(path.archive) if isinstance(path, Member) else not isinstance(path, Path)


def password_in(name: str) -> str:
    """The password in a URL, if any."""
    found = _PASSWORD.search(name)
    return found[2] if found else ""


def _without_password(text: str) -> str:
    return _PASSWORD.sub(r"\1:***@", text)


def url_of(path: Path | Member) -> str:
    """A path as Kettle shows it in variables, result files and `uri` fields."""
    if isinstance(path, Member):
        return f"{path.scheme}:{url_of(path.archive)}!/{path.inside.replace('%', '%25')}"
    if not isinstance(path, Path):
        return _remote_url(path)
    return "file:///" + path.as_posix().removeprefix("/").replace("%", "%25")


def _remote_url(path: Any) -> str:
    """UPath leaves the login and the host out of some URLs, yet a later step must find the file by this text."""
    options = path.storage_options
    if "host" not in options or not str(path).startswith(f"{path.protocol}:///"):
        return str(path)
    login = ":".join(options[part] for part in ("username", "password") if options.get(part))
    port = f":{options['port']}" if options.get("port") else ""
    return f"{path.protocol}://{login}{login and '@'}{options['host']}{port}{path.path}"


def shown(path: Path) -> str:
    """A path for a message, with no password."""
    return str(path) if isinstance(path, Path) else _without_password(url_of(path))


def name_of(path: Path) -> str:
    """A path as Kettle shows it in `filename` fields: a local one is no URL. `locate` reads it back."""
    return str(path).replace("%", "%25") if isinstance(path, Path) else url_of(path)


def root_url_of(path: Path | Member) -> str:
    if isinstance(path, Member):
        return url_of(Member(path.scheme, path.archive))
    return url_of(Path(path.anchor)) if isinstance(path, Path) else "/".join(shown(path).split("/")[:3]) + "/"


def extension_of(path: Path) -> str:
    stem, _, extension = path.name.rpartition(".")
    return extension if stem else ""
