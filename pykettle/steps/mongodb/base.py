"""How both steps reach a collection."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

from pykettle.engine import Step, setting
from pykettle.errors import KettleError, import_extra

T = TypeVar("T")
Document = dict[str, Any]


def steps_of(path: str) -> list[str | int]:
    """The keys and positions in a path such as a.b[0].c. The position * stays text, as "[*]"."""
    steps: list[str | int] = []
    for index, key in re.findall(r"\[([^]]*)\]|([^.[]+)", path):
        if not key and not re.fullmatch(r"\*|\s*-?\d+\s*", index):
            raise KettleError(f"[{index}] in the path {path} is no position in an array")
        steps.append(key or ("[*]" if index == "*" else int(index)))
    return steps


class MongoStep(Step):
    uses_url: bool = setting("use_connection_string", inject="USE_CONNECTION_STRING")
    url: str = setting("connection_string", variables=True, role="password", inject="CONNECTION_STRING")
    hosts: str = setting("hostname", "mongo_host", default="localhost", variables=True, inject="HOSTNAME")
    port: int = setting("port", "mongo_port", default=27017, variables=True, inject="PORT")
    finds_replicas: bool = setting("use_all_replica_members", inject="USE_ALL_REPLICA_SET_MEMBERS")
    uses_tls: bool = setting("use_ssl_socket_factory", inject="USE_SSL_SOCKET_FACTORY")
    database: str = setting("db_name", "mongo_db", variables=True, inject="DATABASE_NAME")
    collection: str = setting("collection", "mongo_collection", variables=True, inject="COLLECTION")
    login_database: str = setting("auth_database", "mongo_auth_database", variables=True, inject="AUTH_DATABASE")
    user: str = setting("auth_user", "mongo_user", variables=True, inject="AUTH_USERNAME")
    password: str = setting("auth_password", "mongo_password", variables=True, role="password", inject="AUTH_PASSWORD")
    mechanism: str = setting("auth_mech", inject="AUTH_MECHANISM")
    uses_kerberos: bool = setting("auth_kerberos", inject="AUTH_KERBEROS")
    connect_timeout_ms: int = setting("connect_timeout", variables=True, inject="TIMEOUT_CONNECTION")
    socket_timeout_ms: int = setting("socket_timeout", variables=True, inject="TIMEOUT_SOCKET")
    read_preference: Literal["primary", "primaryPreferred", "secondary", "secondaryPreferred", "nearest"] = setting(
        "read_preference", inject="READ_PREFERENCE"
    )

    ignores = ("use_legacy_options",)

    def unsupported(self) -> Iterable[str]:
        if self.uses_kerberos and not self.uses_url:
            yield "Kerberos logins to MongoDB"

    def options(self) -> dict[str, Any]:
        """For the driver, where no connection string gives them."""
        hosts = [host.strip() for host in self.hosts.split(",") if host.strip()]
        options = {
            "host": hosts,
            "port": self.port,
            "directConnection": len(hosts) == 1 and not self.finds_replicas,
            "tls": self.uses_tls,
            "readPreference": self.read_preference,
            "socketTimeoutMS": self.socket_timeout_ms or None,
        }
        if self.connect_timeout_ms:
            options |= dict.fromkeys(("connectTimeoutMS", "serverSelectionTimeoutMS"), self.connect_timeout_ms)
        if self.user:
            source = "$external" if self.mechanism == "PLAIN" else self.login_database or self.database
            options |= {"username": self.user, "password": self.password, "authSource": source}
            if self.mechanism not in ("", "MONGODB-CR"):  # servers have answered that one with SCRAM since 3.0
                options["authMechanism"] = self.mechanism
        return options

    def open(self) -> None:
        self._pymongo = import_extra("pymongo", "mongodb")
        if not self.database or not self.collection:
            raise KettleError(f"it names no {'collection' if self.database else 'database'}")
        self._server = re.sub(r"^.*(://|@)|[/?].*", "", self.url) if self.uses_url else self.hosts
        self.run.permit("connection", f"MongoDB on {self._server}")
        options = {"host": self.url} if self.uses_url else self.options()
        values = {"datetime_conversion": "DATETIME_MS", "uuidRepresentation": "javaLegacy"}
        client = self.ask(lambda: self._pymongo.MongoClient(**options, **values))
        self.cleanup.callback(self.run.spawn, client.close, self.name)  # closing waits for a server that is gone
        self.documents = self.ask(lambda: client[self.database][self.collection])

    def ask(self, work: Callable[[], T]) -> T:
        from bson.errors import BSONError

        try:
            return self.interruptibly(work)
        except (self._pymongo.errors.PyMongoError, BSONError, ValueError, OverflowError) as error:
            raise KettleError(f"MongoDB on {self._server}: {reason_of(error)}") from None


def reason_of(error: Exception) -> str:
    """Without the driver's dump of its state."""
    return re.split(r", full error: | \(configured timeouts|, Timeout: ", str(error))[0]
