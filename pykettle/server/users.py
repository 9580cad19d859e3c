"""Who may sign in. A token is 256 random bits, so a plain hash of it is enough."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from pykettle.errors import KettleError
from pykettle.server.schema import users
from pykettle.server.storage import now


@dataclass(frozen=True)
class User:
    name: str
    operator: bool
    added: datetime
    revoked: datetime | None


_USERS = sa.select(users.c.name, users.c.operator, users.c.added, users.c.revoked)
_IS_ACTIVE = users.c.revoked.is_(None)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Users:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def add(self, name: str, operator: bool = False) -> str:
        """Gives the token, which is kept nowhere. A revoked name can be added anew."""
        if not re.fullmatch(r"\w[\w.@-]{0,99}", name):
            raise KettleError(f"{name!r} cannot be a user's name: use up to 100 letters, digits and . @ - _")
        token = "pk_" + secrets.token_hex(32)
        try:
            with self._engine.begin() as connection:
                connection.execute(users.delete().where(users.c.name == name, ~_IS_ACTIVE))
                new = users.insert().values(name=name, operator=operator, token_hash=hashed(token), added=now())
                connection.execute(new)
        except sa.exc.IntegrityError:
            raise KettleError(f"there is a user {name!r} already; for a new token, revoke that one first") from None
        return token

    def revoke(self, name: str) -> None:
        with self._engine.begin() as connection:
            change = users.update().where(users.c.name == name, _IS_ACTIVE).values(revoked=now())
            if not connection.execute(change).rowcount:
                raise KettleError(f"there is no active user {name!r}")

    def all(self) -> list[User]:
        with self._engine.connect() as connection:
            return [User(*row) for row in connection.execute(_USERS.order_by(users.c.name))]

    def holder_of(self, token: str) -> User | None:
        with self._engine.connect() as connection:
            row = connection.execute(_USERS.where(users.c.token_hash == hashed(token), _IS_ACTIVE)).first()
        return User(*row) if row else None
