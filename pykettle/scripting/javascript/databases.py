"""The connections that a script opens with Kettle's class Database. Its side is classes/scripts/database.js."""

import itertools
from typing import Any

from pykettle.db import Database, DatabaseError
from pykettle.db.connection import resolve
from pykettle.db.wording import wording_for
from pykettle.engine.component import Component
from pykettle.engine.scope import Scope
from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.javascript.services import crossing
from pykettle.values import Batch


class OpenDatabases(dict[int, Database]):
    """By the numbers that scripts know them by. Those that a script leaves open end with its transformation or job."""

    def __init__(self, scope: Scope) -> None:
        self.numbers = itertools.count(1)

    def close(self) -> None:
        while self:
            self.popitem()[1].close(commit=False)


def facts(component: Component, name: str) -> dict[str, Any] | None:
    try:
        connection = resolve(component, name)
    except Unsupported:
        raise
    except KettleError:
        return None
    address = connection.address
    return {key: getattr(address, key) for key in ("host", "port", "database", "user")} | {"type": connection.type}


def quoted(component: Component, connection: str, schema: str | None, name: str) -> str:
    wording = wording_for(resolve(component, connection))
    return wording.name(name) if schema is None else wording.table(schema, name)


def connect(component: Component, name: str) -> int:
    databases = component.scope.service(OpenDatabases)
    databases[number := next(databases.numbers)] = Database(component, name)
    return number


def disconnect(component: Component, number: int) -> None:
    component.scope.service(OpenDatabases).pop(number).close()


def query(component: Component, number: int, sql: str, limit: int) -> dict[str, Any]:
    database = component.scope.service(OpenDatabases)[number]
    return crossing(Batch.concat(list(database.query(sql, limit=limit))))


def execute(component: Component, number: int, sql: str, split: bool) -> dict[str, int]:
    return vars(component.scope.service(OpenDatabases)[number].run_script(sql, split))


def has_table(component: Component, number: int, table: str) -> bool:
    try:
        with component.scope.service(OpenDatabases)[number].undoing():
            query(component, number, f"SELECT 1 FROM {table} WHERE 1 = 0", 0)
    except DatabaseError as error:
        if error.fatal:
            raise
        return False
    return True
