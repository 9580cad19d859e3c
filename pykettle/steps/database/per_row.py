"""Steps that send users' statements for each row, without waiting for one row's reply before sending the next."""

import time
from collections.abc import Iterable
from contextlib import nullcontext
from typing import Generic, TypeVar

from pykettle.db import DatabaseError
from pykettle.engine import StreamStep
from pykettle.errors import KettleError, Unsupported, explain
from pykettle.steps.database.base import DatabaseStep
from pykettle.values import Batch, Problem

Reply = TypeVar("Reply")
_MOST_ROWS = 4000
_SECONDS = 0.2  # for a group of rows: slow statements go alone, so that their rows move on at once


class PerRowStep(Generic[Reply], DatabaseStep, StreamStep):
    """Each statement still runs by itself and in its turn, and none runs after one that fails the step."""

    _reach = 1

    def send(self, rows: Batch) -> Iterable[Reply]:
        """A reply for each row. The call itself must send nothing; reading fails at the first row that does."""
        raise NotImplementedError

    def pass_on(self, rows: Batch, replies: list[Reply]) -> None:
        raise NotImplementedError

    def most_rows(self) -> int:
        """How many may go together next."""
        needs_savepoints = self.error_hop and self.database.session.aborts_on_error and not self.database.autocommit
        return 1 if needs_savepoints else _MOST_ROWS

    def consume(self, batch: Batch) -> None:
        problems: dict[int, Problem] = {}
        at = 0
        while at < batch.size and not (problems and self.first_fatal(batch, problems)):
            rows, started = batch.slice(at, min(self._reach, self.most_rows())), time.monotonic()
            replies: list[Reply] = []
            failure: KettleError | OSError | None = None
            is_sent = False
            try:
                with self.database.surviving() if self.error_hop and self.most_rows() == 1 else nullcontext():
                    pending, is_sent = self.send(rows), True
                    replies.extend(pending)
            except (KettleError, OSError) as error:
                self.stop.check()
                if not is_sent and rows.size > 1:  # which row could not be put into words is not known yet
                    self._reach = rows.size // 2
                    continue
                failure = error
            if replies:
                self.pass_on(rows.slice(0, len(replies)), replies)
            at += len(replies)
            if isinstance(failure, Unsupported) or (isinstance(failure, DatabaseError) and failure.fatal):
                raise failure
            if failure:
                problems[at] = Problem(explain(failure))
                at += 1
            in_time = int(len(replies) * _SECONDS / (time.monotonic() - started + 1e-6))
            self._reach = max(min(in_time, 4 * (len(replies) if failure else self._reach), _MOST_ROWS), 1)
        self.reject(batch, problems)
