"""Sessions that outlive a step: those that wait to be used again, and those of a transactional transformation."""

import threading
import time
from contextlib import suppress

from pykettle.db.connection import Connection
from pykettle.db.session import Session
from pykettle.engine.run import Run
from pykettle.engine.scope import Scope
from pykettle.model.transformation import Transformation

_MOST_IDLE = 16
_TRUSTED_SECONDS = 1.0


class Pool:
    """A run's idle sessions. A loop that runs a transformation 2,000 times thus connects once."""

    def __init__(self, run: Run) -> None:
        self._idle: list[tuple[Session, float]] = []
        self._lock = threading.Lock()

    def take(self, connection: Connection) -> Session | None:
        while True:
            with self._lock:
                if not (
                    found := next((each for each in reversed(self._idle) if each[0].connection == connection), None)
                ):
                    return None
                self._idle.remove(found)
            session, since = found
            if time.monotonic() - since < _TRUSTED_SECONDS or _cleaned(session):  # the server may have hung up
                return session

    def give_back(self, session: Session) -> None:
        """It is cleaned at once, so that its temporary tables and locks go when they would in Kettle."""
        if _cleaned(session):
            with self._lock:
                self._idle.append((session, time.monotonic()))
                if len(self._idle) > _MOST_IDLE:
                    discard(self._idle.pop(0)[0])

    def close(self) -> None:
        with self._lock:
            while self._idle:
                discard(self._idle.pop()[0])


def _cleaned(session: Session) -> bool:
    with suppress(Exception):
        if not session.is_spoiled and session.reset():
            return True
    discard(session)
    return False


def discard(session: Session) -> None:
    with suppress(Exception):  # it may be closed or broken already
        session.close()


class Transaction:
    """The one session for each connection that all steps of a transactional transformation share."""

    def __init__(self, scope: Scope) -> None:
        self.sessions: dict[object, Session] = {}
        self.lock = threading.Lock()
        self._scope = scope

    @classmethod
    def of(cls, scope: Scope) -> "Transaction | None":
        """A transactional transformation that another one runs is part of that one's transaction."""
        if not (isinstance(scope.definition, Transformation) and scope.definition.unique_connections):
            return None
        return (scope.parent and cls.of(scope.parent)) or scope.service(cls)

    def close(self) -> None:
        scope = self._scope
        commit = not scope.errors and not scope.stop.is_set
        try:
            for session in self.sessions.values():
                if session.in_transaction and not (session.is_spoiled and not commit):
                    with session.lock, session.explaining():
                        session.end(commit)
                    session.in_transaction = False
                    outcome = "committed" if commit else "rolled back"
                    scope.log.basic(
                        f"All transactions of database connection [{session.connection.name}] were {outcome}."
                    )
        finally:
            for session in self.sessions.values():
                discard(session)
