"""Many statements in one round trip to PostgreSQL, each still a transaction of its own unless one is open."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pykettle.db.pipelining import runs, unterminated
from pykettle.db.servers import postgresql_types as types
from pykettle.db.servers.postgresql_link import QUERY, PostgreSQLLink, values_of
from pykettle.db.session import DatabaseError, Result, Statement

_MOST = 1000
_FEWEST_HELD = 16  # fewer queries may well be large pages of a table, which must stream
_PLAIN = re.compile(r"\s*(SELECT|WITH|INSERT|UPDATE|DELETE|MERGE)\b[^;\0]*+[;\s]*", re.IGNORECASE)
# Only a transaction that has written waits for the disk, and then for all before it too. This one leaves nothing.
_WRITE_NOTHING = "SELECT lo_unlink(lo_create(0))"


class PipelinedLink(PostgreSQLLink):
    def _runs(self, statements: list[Statement]) -> Iterator[tuple[bool, list[Statement]]]:
        return runs(statements, lambda sql: self.has_bulk_paths and _PLAIN.fullmatch(sql), _MOST)

    def execute_each(self, statements: list[Statement], share_commit: bool = False) -> Iterator[int]:
        for together, run in self._runs(statements):
            if together:
                yield from (result.command_tuples or 0 for result in self._pipelined([each.sql for each in run]))
            else:
                yield from map(self.execute, run)

    def fetch_each(self, statements: list[Statement], limit: int = 0) -> Iterator[Result]:
        for together, run in self._runs(statements):
            if not together or len(run) < _FEWEST_HELD:
                yield from super().fetch_each(run, limit)
                continue
            queries = [unterminated(each.sql) for each in run]
            for result in self._pipelined([self._limited(sql, limit) if QUERY.match(sql) else sql for sql in queries]):
                if not result.nfields:
                    raise DatabaseError("the statement gave no result")
                count = min(result.ntuples, limit or result.ntuples)
                yield Result(types.columns(result), [values_of(result, row) for row in range(count)])

    def _pipelined(self, statements: list[str]) -> Iterator[Any]:
        """Results up to the first error. Commits do not wait for the disk one by one, but all before any is given."""
        pq, idle = self._pq, self._psycopg.pq.TransactionStatus.IDLE
        commits = pq.transaction_status == idle and not self._deferred
        hurried = commits and self._can_hurry
        encoded = [self._encoded(self._unescaped(sql)) for sql in statements]
        if hurried:
            usual = self._run("SHOW synchronous_commit").get_value(0, 0).decode()
            self._run("SET synchronous_commit = off")
        chain = [b"COMMIT AND CHAIN"] if pq.server_version >= 120000 else [b"COMMIT", b"BEGIN"]
        between = chain if commits else []
        if commits:
            self.begin()
        skipped = self._open_pipeline()
        for sql in encoded:
            for command in sql, *between:
                pq.send_query_params(command, None)
        results = self._close_pipeline()
        if commits:
            self._run("ROLLBACK")  # of the one that failed, or of an empty one after the last
        if hurried:
            self._run(f"SET synchronous_commit = {usual}; {_WRITE_NOTHING}")
        checked = map(self._checked, results)
        for _ in range(skipped):
            next(checked)
        for result, *_ in zip(*[checked] * (1 + len(between)), strict=True):
            yield result

    @cached_property
    def _can_hurry(self) -> bool:
        """Not on a standby, for one."""
        try:
            self._run(_WRITE_NOTHING)
        except self._psycopg.DatabaseError:
            if self.driver.closed:
                raise
            return False
        return True
