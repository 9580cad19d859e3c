"""pykettle.toml: the options of every Kettle file in its folder and below."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pykettle.engine.options import Options
from pykettle.engine.system import find_configuration
from pykettle.errors import LoadError, Unsupported
from pykettle.files.paths import kettle_folder, locate
from pykettle.model.repository import Repository
from pykettle.model.xml import Element, read_xml

FILE_NAME = "pykettle.toml"
_SETTINGS = {
    "locale": str,
    "timezone": str,
    "encoding": str,
    "replace_characters": bool,
    "batch_rows": int,
    "memory_mb": int,
    "repository": str,
}
_KINDS = {str: "text", bool: "true or false", int: "a number above 0", dict: "a table"}
_TABLES = ("variables", "connections", "paths")
_SECRET_NAME = re.compile("pass|pwd|secret|token|key", re.IGNORECASE)


def project_options(kettle_file: Path, environment: Mapping[str, str] = os.environ) -> Options:
    """The options of the nearest pykettle.toml, beside the file or above it."""
    path = next((folder / FILE_NAME for folder in kettle_file.parents if (folder / FILE_NAME).is_file()), None)
    options = Options(project_file=path)
    for key, value in read_toml(path, options.secrets, environment).items() if path else ():
        if key in _TABLES and isinstance(value, dict):
            setattr(options, key, flattened(value))
        elif key == "repository" and path and isinstance(value, str):
            options.repository = _repository_at(_beside(path, value), path, {})
        elif key in _SETTINGS and type(value) is _SETTINGS[key] and (type(value) is not int or value > 0):
            setattr(options, key, value)
        elif key in _SETTINGS or key in _TABLES:
            raise LoadError(f"{path}: {key} must be {_KINDS[_SETTINGS.get(key, dict)]}")
        else:
            raise LoadError(f"{path}: there is no setting {key!r}; there are: {', '.join([*_SETTINGS, *_TABLES])}")
    if path:
        options.paths = {prefix: _beside(path, folder) for prefix, folder in options.paths.items()}
        options.connections = {name: _sqlite_beside(path, url) for name, url in options.connections.items()}
    return options


def named_repository(name: str) -> Repository:
    """The one of that name in repositories.xml; else that of the pykettle.toml at or above the working folder."""
    listed = {known.lower(): element for known, element in listed_repositories().items()}.get(name.lower())
    options = project_options(Path.cwd() / FILE_NAME)
    if listed is not None and (folder := listed.findtext("base_directory")):
        return Repository(_repository_at(folder, "repositories.xml", options.paths).root, listed.findtext("name") or "")
    if options.repository:
        return Repository(options.repository.root, name)
    if listed is None:
        raise LoadError(f"there is no repository {name!r} in repositories.xml, here or in {kettle_folder()}")
    raise Unsupported(
        f"the repository {name!r}, which is in a database or on a server. Export it to XML, run `pykettle unpack`, "
        "and give that folder as its base_directory in repositories.xml"
    )


def listed_repositories() -> dict[str, Element]:
    path = find_configuration("repositories.xml")
    return {each.findtext("name") or "": each for each in read_xml(path).findall("repository")} if path else {}


def _repository_at(folder: str, source: object, path_map: Mapping[str, str]) -> Repository:
    if not (root := locate(folder, path_map)).is_dir():
        raise LoadError(f"{source}: the repository {root} is not a folder")
    return Repository(root)


def read_toml(path: Path, secrets: list[str], environment: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """A TOML file with each ${env:NAME} filled in. The values of names that suggest a secret go into `secrets`."""
    import tomllib

    def from_environment(found: re.Match[str]) -> str:
        try:
            value = environment[found[1]]
        except KeyError:
            raise LoadError(f"{path} needs the environment variable {found[1]}, which is not set") from None
        if _SECRET_NAME.search(found[1]):
            secrets.append(value)
        return value

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [filled(item) for item in value]
        return re.sub(r"\$\{env:(\w+)\}", from_environment, value) if isinstance(value, str) else value

    try:
        return filled(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, UnicodeDecodeError) as error:
        raise LoadError(f"cannot read {path} as UTF-8 text: {error}") from None
    except tomllib.TOMLDecodeError as error:
        raise LoadError(f"{path} is not valid TOML: {error}. Write text with backslashes in 'single quotes'") from None


def flattened(table: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """TOML nests a key such as db.host, which to Kettle is one name."""
    flat: dict[str, str] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = str(value).lower() if isinstance(value, bool) else str(value)
    return flat


def _beside(path: Path, name: str) -> str:
    return name if "://" in name else (path.parent / os.path.expanduser(name)).as_posix()


def _sqlite_beside(path: Path, url: str) -> str:
    """A relative SQLite file lies beside pykettle.toml, wherever the run is started."""
    name = url.removeprefix("sqlite:///")
    return url if name == url or name.startswith((":memory:", "${")) else f"sqlite:///{_beside(path, name)}"
