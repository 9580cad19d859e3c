"""From a connection's name to what it means in this run: the file, shared.xml, JNDI and redirection."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from pykettle.db import servers
from pykettle.db.address import Address
from pykettle.engine.component import Component
from pykettle.engine.variables import unresolved
from pykettle.errors import KettleError, Unsupported
from pykettle.files.paths import kettle_folder
from pykettle.model.connection import ConnectionDefinition
from pykettle.model.passwords import decrypt
from pykettle.model.properties import parse_properties
from pykettle.model.settings import Setting
from pykettle.model.xml import read_xml

if TYPE_CHECKING:
    from pykettle.db.session import Session

# For a connection that only a redirection defines: what Spoon gives a new one.
_UNDEFINED = (("SUPPORTS_BOOLEAN_DATA_TYPE", "Y"), ("SUPPORTS_TIMESTAMP_DATA_TYPE", "Y"))
_NO_VALUE = "><EMPTY><"


class UndefinedConnection(KettleError):
    """Nothing defines the name, or the JNDI source that it stands for."""


@dataclass(frozen=True)
class Connection:
    """Equal connections can use the same session, one after the other."""

    name: str = field(compare=False)
    server: type["Session"]
    address: Address
    type: str  # Kettle's, such as ORACLE, which is what the file's SQL is written for; "" if it is not defined
    attributes: tuple[tuple[str, str], ...]
    redirected: bool = False

    def attribute(self, code: str, default: str = "") -> str:
        return next((value for name, value in self.attributes if name == code), default)

    def flag(self, code: str, default: bool = False) -> bool:
        return self.attribute(code, "Y" if default else "N").upper() in ("Y", "TRUE")

    @property
    def written_for(self) -> str:
        """The type that the file's SQL is for. A generic connection's URL tells it."""
        return servers.type_of_url(self.attribute("CUSTOM_URL")) if self.type == "GENERIC" else self.type

    @property
    def is_generic(self) -> bool:
        """Kettle then knows nothing of the server: not its reserved words, nor that it can truncate."""
        plain = self.attribute("DATABASE_DIALECT_ID", "Generic").startswith("Generic")
        return self.type == "GENERIC" and plain and not self.redirected


def refusals(user: Component, name: str) -> Iterator[str]:
    """What pykettle cannot do of a connection. One that is merely wrong fails when it is opened, as in Kettle."""
    from pykettle.db.wording import wording_for

    try:
        wording = wording_for(resolve(user, name), user.run)
        for sql in user.with_role("sql"):
            yield from wording.refusals(sql)
    except Unsupported as error:
        yield from (refusal.feature for refusal in error.refusals)
    except KettleError:
        return


def resolve(user: Component, name: str) -> Connection:
    """The connection as a step or an entry sees it, with its variables. Opens no connection."""
    if not name:
        raise KettleError("no database connection is chosen")
    redirection = next((url for key, url in user.run.options.connections.items() if _same(key, name)), None)
    remedy = f'Point it at a database with --connection "{name}=URL"'
    try:
        definition = _definition(user, name, log_in=redirection is None)
        attributes = tuple((each.code, each.value) for each in definition.attributes) if definition else _UNDEFINED
        if redirection is not None:
            url = user.substitute(redirection)
            server = servers.for_url(url)
            address = server.address_from_url(url).with_login("", "")
        elif definition:
            server, address = _locate(user, definition)
        else:
            raise UndefinedConnection(f"it is defined neither in the file nor in shared.xml. {remedy}")
        for secret in (address.password, *(value for key, value in address.options if "password" in key.lower())):
            user.run.log.secrets.add(secret)
        type = definition.type.upper() if definition else ""
        connection = Connection(name, server, address, type, attributes, redirection is not None)
        if refused := list(server.unsupported(connection)):
            raise Unsupported(" or ".join(refused))
    except Unsupported as error:
        raise Unsupported(f"{error.refusals[0].feature}, in the connection [{name}]. {remedy}") from None
    except KettleError as error:
        kind = UndefinedConnection if isinstance(error, UndefinedConnection) else KettleError
        raise kind(f"connection [{name}]: {error}") from None
    return connection


def _same(name: str, other: str) -> bool:
    return name.strip().lower() == other.strip().lower()


def _definition(user: Component, name: str, log_in: bool) -> ConnectionDefinition | None:
    """A shared connection overrides the file's own, and a repository's overrides both."""

    def substitute(text: str, setting: Setting) -> str:
        if setting.role == "password":  # a variable's name may be stored encrypted, and so may its value
            return decrypt(user.substitute(decrypt(text))) if log_in else ""
        return user.substitute(text)

    own = user.scope.definition
    shared = own.shared_objects_file or user.variables.get("KETTLE_SHARED_OBJECTS", "")
    path = user.path(user.substitute(shared)) if shared else kettle_folder() / "shared.xml"
    defined = [*own.connections]
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.stat()
        defined += _shared_connections(path, (status.st_mtime, status.st_size))
    if repository := user.run.options.repository:
        defined += repository.connections
    return next((each.resolved(substitute) for each in reversed(defined) if _same(each.name, name)), None)


@lru_cache(maxsize=8)
def _shared_connections(path: Path, version: object) -> list[ConnectionDefinition]:
    return [ConnectionDefinition.from_xml(element) for element in read_xml(path).findall("connection")]


def _locate(user: Component, definition: ConnectionDefinition) -> tuple[type["Session"], Address]:
    access, type = definition.access.upper(), definition.type.upper()
    if definition.attribute("IS_CLUSTERED").upper() == "Y":
        raise Unsupported("clustered connections")
    if access == "JNDI":
        return _from_jndi(user, definition)
    if type == "GENERIC" and access != "ODBC":
        url = definition.attribute("CUSTOM_URL").strip()
        server = servers.for_url(url)
        address = server.address_from_url(url)
    else:
        server = servers.for_odbc(type) if access == "ODBC" else servers.for_type(type)
        address = server.address_from_definition(definition)
    options = {}
    for attribute in definition.attributes:
        owner, _, option = attribute.code.removeprefix("EXTRA_OPTION_").partition(".")
        applies = attribute.code.startswith("EXTRA_OPTION_") and (owner == type or servers.is_kind(server, owner))
        if applies and attribute.value not in ("", _NO_VALUE):
            options[user.substitute(option)] = attribute.value
    return server, address.with_options(options).with_login(definition.username, definition.password)


def _from_jndi(user: Component, definition: ConnectionDefinition) -> tuple[type["Session"], Address]:
    source = definition.database.strip()
    path = user.path((user.variables.get("KETTLE_JNDI_ROOT") or "simple-jndi") + "/jdbc.properties")
    properties = parse_properties(path.read_text("latin-1")) if path.is_file() else {}
    if not (url := properties.get(f"{source}/url", "").strip()):
        if definition.type.upper() != "GENERIC" and not unresolved(source):
            servers.for_type(definition.type.upper())  # defining the source would not help
        raise UndefinedConnection(f"the JNDI source {source!r} is not in {path}; KETTLE_JNDI_ROOT names its folder")
    server = servers.for_url(url)
    login = properties.get(f"{source}/user", ""), decrypt(properties.get(f"{source}/password", ""))
    return server, server.address_from_url(url).with_login(*login)
