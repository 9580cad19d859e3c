"""Has a run write its log tables. The code for that is imported only if there is one."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pykettle.engine.entry import Entry
from pykettle.engine.hooks import Hooks
from pykettle.engine.result import Result
from pykettle.engine.scope import Scope
from pykettle.errors import Refusal
from pykettle.model.log_tables import KINDS, variable_prefix

if TYPE_CHECKING:
    from pykettle.db.log_tables.logbook import Logbook

_VARIABLES = {file: [variable_prefix(kind) + "DB" for kind in kinds] for file, kinds in KINDS.items()}


def _may_log(scope: Scope) -> bool:
    in_file = any(table.connection for table in scope.definition.log_tables)
    return in_file or any(map(scope.variables.get, _VARIABLES[scope.definition.kind]))


class LogTables(Hooks):
    def __init__(self) -> None:
        self._books: dict[Scope | None, Logbook] = {}
        self._began: dict[Entry, float] = {}

    def refusals(self, scope: Scope) -> Iterable[Refusal]:
        if not _may_log(scope):
            return ()
        from pykettle.db.log_tables.writer import LogWriter

        writers = LogWriter.all_of(scope).values()
        return [Refusal(feature, writer.user.where) for writer in writers for feature in writer.unsupported()]

    def started(self, scope: Scope) -> None:
        above = self._books.get(scope.parent)
        if _may_log(scope) or (above and above.channel_owner):
            from pykettle.db.log_tables.logbook import Logbook

            self._books[scope] = Logbook(scope, above)
            self._books[scope].start()

    def entry_started(self, entry: Entry) -> None:
        if entry.scope in self._books:
            self._began[entry] = time.time()

    def entry_finished(self, entry: Entry, result: Result) -> None:
        if book := self._books.get(entry.scope):
            book.entry_finished(entry, result, self._began.pop(entry, 0))

    def finished(self, scope: Scope, result: Result) -> None:
        if book := self._books.pop(scope, None):
            book.finish(result)
