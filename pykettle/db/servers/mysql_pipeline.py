"""Many statements in one round trip to MySQL, which runs them in turn and stops at the first that fails."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pykettle.db.columns import Column
from pykettle.db.pipelining import CHANGE, runs, unterminated
from pykettle.db.servers import mysql_rows
from pykettle.db.servers.mysql_link import MySQLLink
from pykettle.db.session import DatabaseError, Result, Rows, Statement

_MOST, _LONGEST = 200, 4000  # statements in a packet, and characters in each
_QUERY, _SET_OPTION = 0x03, 0x1B
_IN_TRANSACTION, _AUTOCOMMIT = 1, 2
_DEADLOCK = 1213
_SELECT = re.compile(r"[\s(]*(SELECT|WITH)\b", re.IGNORECASE)
# One statement that cannot run into the next, in any SQL mode: no comment, no escaped quote, and every quote closed.
_WHOLE = re.compile(
    r"""(?:[^'"`;#/\\\0-]++|-(?!-)|/(?!\*)|'(?:[^'\\]++|\\[^'])*+'|"(?:[^"\\]++|\\[^"])*+"|`[^`]*+`)++[;\s]*"""
)


class Reply(NamedTuple):
    changed: int = 0
    generated_key: int = 0
    result: Result | None = None


def is_whole(sql: str) -> bool:
    return len(sql) <= _LONGEST and bool(_WHOLE.fullmatch(sql))


class PipelinedLink(MySQLLink):
    _has_deadlocked = _allows_several = False

    def execute_each(self, statements: list[Statement], share_commit: bool = False) -> Iterator[int]:
        for together, run in runs(statements, lambda sql: CHANGE.match(sql) and is_whole(sql), _MOST):
            commits = self.driver.server_status & (_IN_TRANSACTION | _AUTOCOMMIT) == _AUTOCOMMIT
            if not together:
                yield from map(self.execute, run)
                continue
            shares = commits and share_commit and not self._has_deadlocked
            counts, failure = self._counts(run, shares)
            if shares and failure and failure.args[:1] == (_DEADLOCK,):  # one by one, they might have met none
                self._has_deadlocked = True
                counts, failure = self._counts(run, shares=False)
            yield from counts
            if failure:
                raise failure

    def _counts(self, statements: list[Statement], shares: bool) -> tuple[list[int], Exception | None]:
        """A statement that fails takes back only itself, so those before it can commit."""
        counts: list[int] = []
        failure = None
        self._limit_rows(0)
        if shares:
            self.begin()
        try:
            counts.extend(reply.changed for reply in self._replies(statements))
        except self._pymysql.Error as error:
            if not self.driver.open:
                raise
            failure = error
        if shares:
            self.end(commit=True)
        return counts, failure

    def fetch_each(self, statements: list[Statement], limit: int = 0) -> Iterator[Result]:
        for together, run in runs(statements, lambda sql: _SELECT.match(sql) and is_whole(sql), _MOST):
            if not together:
                yield from super().fetch_each(run, limit)
                continue
            self._limit_rows(limit)
            for reply in self._replies(run):
                if not reply.result:
                    raise DatabaseError("the statement gave no result", fatal=True)
                yield reply.result._replace(rows=islice(reply.result.rows, limit)) if limit else reply.result

    def replies(self, statements: list[Statement]) -> Iterator[Reply]:
        """For statements of our own making."""
        self._limit_rows(0)
        for together, run in runs(statements, is_whole, _MOST):
            for packet in [run] if together else [[each] for each in run]:
                yield from self._replies(packet)

    def _replies(self, statements: list[Statement]) -> Iterator[Reply]:
        """Read here, because PyMySQL spends longer on a result's columns than the server does on a lookup."""
        driver = self.driver
        if len(statements) > 1:
            self._allow_several(True)
        driver._execute_command(_QUERY, ";".join(unterminated(each.sql) for each in statements))
        driver._result = self._pymysql.connections.MySQLResult(driver)
        known: dict[tuple[bytes, ...], list[Column]] = {}
        self.is_spoiled = True  # until all are read
        try:
            for statement in statements:
                while (reply := self._reply(known)).result and statement.sql.startswith("CALL"):
                    deque(reply.result.rows, 0)  # a procedure's results come before its own reply
                yield reply
                if reply.result:
                    deque(reply.result.rows, 0)
        except self._pymysql.Error:
            self._replied()
            raise
        self._replied()

    def _replied(self) -> None:
        self.driver._result, self.is_spoiled = None, False
        if self.driver.open:
            self._allow_several(False)

    def _reply(self, known: dict[tuple[bytes, ...], list[Column]]) -> Reply:
        driver, packet = self.driver, self.driver._read_packet()
        if packet.is_ok_packet():
            driver._result._read_ok_packet(packet)
            driver.server_status = driver._result.server_status
            return Reply(driver._result.affected_rows, driver._result.insert_id)
        described = tuple(driver._read_packet().get_all_data() for _ in range(packet.read_length_encoded_integer()))
        driver._read_packet()  # the end of the columns
        if described not in known:
            field: Any = self._pymysql.protocol.FieldDescriptorPacket
            known[described] = [self.column(field(data, driver.encoding)) for data in described]
        driver._result.unbuffered_active = True
        return Reply(result=Result(known[described], self._packets()))

    def _packets(self) -> Rows:
        try:
            yield from mysql_rows.packets(self.driver)
        except self._pymysql.Error:
            self._replied()
            raise

    def _allow_several(self, allowed: bool) -> None:
        """Only for as long as we send them: a user's statement with a semicolon fails, as it does in Kettle."""
        if allowed != self._allows_several and not self.address.flag("allowMultiQueries"):
            self.driver._execute_command(_SET_OPTION, bytes([not allowed, 0]))
            self.driver._read_packet()
            self._allows_several = allowed
