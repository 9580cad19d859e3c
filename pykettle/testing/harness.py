"""What a test sets up, and the run itself. The fixture and the test files both come here."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pykettle.api import Flow, Options
from pykettle.api.flow import flow_of
from pykettle.engine.hooks import Effect
from pykettle.engine.project import project_options
from pykettle.errors import KettleError
from pykettle.net.http import Transport
from pykettle.net.mail import Outbox
from pykettle.testing import Failure
from pykettle.testing.coverage import Coverage, CoverageHooks
from pykettle.testing.database import Database
from pykettle.testing.given_rows import GivenRows, Rows
from pykettle.testing.guard import Guard
from pykettle.testing.http_stubs import Stub, StubbedTransport
from pykettle.testing.observed import Observed, Observer
from pykettle.testing.sandbox import Sandbox
from pykettle.testing.stand_ins import StandIns


class Kettle:
    """Names of files that a test gives start at the test's own file. A test may run several times; state carries on."""

    def __init__(
        self, base: Path, scratch: Path, snapshot: Path, update: bool = False, coverage: Coverage | None = None
    ) -> None:
        self._base, self._snapshot, self._update = base, snapshot, update
        self._coverage = {} if coverage is None else coverage
        self._sandbox = Sandbox(scratch)
        self.folder = self._sandbox.copy  # the copy in which the files run
        self._guard = Guard(scratch)
        self._stand_ins = StandIns()
        self._databases: dict[str, Database] = {}
        self._stubs: list[Stub] = []
        self._paths: dict[str, str] = {}
        self._files: dict[str, bytes] = {}
        self._moment: datetime | None = None
        self._seed = 0
        self._catches_mail = False

    def database(
        self,
        *connections: str,
        sql: str | Path = "",
        tables: Mapping[str, Rows] | None = None,
        url: str = "",
    ) -> Database:
        """Stands one database in for these connections: a new SQLite file, or the one at `url`.

        `sql` is a script or the name of a .sql file. Then `tables` are filled, and made if they do not exist.
        """
        if not connections:
            raise KettleError("name the connection that the database stands in for")
        file = self._sandbox.private / f"{len(self._databases)}.sqlite"
        database = Database(url or f"sqlite:///{file.as_posix()}")
        self._databases.update(dict.fromkeys(connections, database))
        self._guard.connections.update(map(str.lower, connections))
        if sql:
            database.execute((self._base / sql).read_text("utf-8-sig") if str(sql).endswith(".sql") else str(sql))
        for table, rows in (tables or {}).items():
            database.fill(table, GivenRows(rows, self._base))
        return database

    def step(self, name: str, rows: Rows) -> None:
        """A step emits these rows instead of doing its work."""
        self._stand_ins.fix_rows(name, GivenRows(rows, self._base))

    def entry(
        self,
        name: str,
        ok: bool | Sequence[bool] = True,
        rows: Rows | None = None,
        variables: Mapping[str, object] | None = None,
    ) -> None:
        """An entry ends like this instead of doing its work. Several outcomes serve its turns; the last one stays."""
        given = None if rows is None else GivenRows(rows, self._base)
        sets = {name: str(value) for name, value in (variables or {}).items()}
        self._stand_ins.fix_outcome(name, [ok] if isinstance(ok, bool) else ok, given, sets)

    def http(
        self,
        url: str,
        body: Any = "",
        status: int = 200,
        method: str | None = None,
        headers: Mapping[str, str] | None = None,
        times: int | None = None,
    ) -> None:
        """Answers requests to a URL, in which * is any text. A body that is not text is sent as JSON."""
        self._stubs.append(Stub(url, method, status, body, headers or {}, times))

    def catch_mail(self) -> None:
        self._catches_mail = True

    def freeze(self, moment: datetime | str) -> None:
        """Stops the clock. A time without a zone is the run's local time."""
        try:
            self._moment = datetime.fromisoformat(str(moment))
        except ValueError:
            raise KettleError(f"{moment!r} is not a time such as 2024-03-01T09:30:00") from None

    def seed(self, seed: int) -> None:
        """Random values are the same in every run anyway; this chooses other ones."""
        self._seed = seed

    def file(self, name: str, content: str | bytes) -> None:
        """Puts a file into the test's folder before the next run."""
        self._files[name] = content.encode() if isinstance(content, str) else content

    def path(self, prefix: str, folder: str) -> None:
        """Maps a prefix such as C:\\etl or /data to a folder inside the test's folder."""
        self._paths[prefix] = (self.folder / folder).as_posix()

    def allow(self, effect: Effect, *patterns: str) -> None:
        """Lets the run really do something, to targets that match a shell-style pattern."""
        if effect not in self._guard.allowed:
            raise KettleError(f"a test can allow {', '.join(self._guard.allowed)}, but not {effect!r}")
        self._guard.allowed[effect] += patterns

    def run(
        self,
        file: str | Path,
        params: Mapping[str, object] | None = None,
        variables: Mapping[str, object] | None = None,
        arguments: Sequence[str] = (),
        *,
        ok: bool | None = True,
        root: str | Path | None = None,
        timeout: float = 60,
    ) -> Observed:
        """Runs a job or a transformation, and fails the test unless it ends as `ok` says; None takes either end.

        `root` is the folder to copy: by default that of pykettle.toml, or else the file's own.
        """
        flow = self._flow(Path(os.path.abspath(self._base / file)), root)
        if unknown := (params or {}).keys() - {each.name for each in flow.definition.parameters}:
            raise Failure(f"{flow.definition.path.name} declares no parameter {unknown.pop()!r}; set it as a variable")
        observer = Observer(self._sandbox)
        flow.options.hooks += [CoverageHooks(self._coverage, self.folder, self._sandbox.original), self._stand_ins]
        flow.options.hooks += [self._guard, observer]
        flow.options.stand_ins[Transport] = partial(StubbedTransport, self._stubs, observer.requests)
        if self._catches_mail:
            flow.options.stand_ins[Outbox] = lambda run: observer.mail_catcher
        execution = flow.start(
            params=params or {}, variables=variables or {}, arguments=arguments, log=observer.log.append, capture=True
        )
        try:
            outcome = execution.wait(timeout)
        except TimeoutError:
            raise Failure(f"the run has not ended after {timeout:g} seconds\n{observer.log_tail()}") from None
        finally:
            execution.stop()
        if prevented := self._guard.prevented:
            self._guard.prevented = []
            raise Failure("\n".join(dict.fromkeys(prevented)))
        if outcome.refusals:
            raise Failure(
                "\n".join([*map(str, outcome.refusals), "To test around it, give it fixed rows or an outcome."])
            )
        if self._stand_ins.unused:
            raise Failure(f"no step or entry of this run is called {self._stand_ins.unused[0]!r}")
        if ok is not None and outcome.ok != ok:
            raise Failure(f"the run {'failed' if ok else 'succeeded, but should have failed'}\n{observer.log_tail()}")
        return Observed(outcome, observer, self._databases, self._snapshot, self._update)

    def _flow(self, file: Path, root: str | Path | None) -> Flow:
        # A test never needs the environment's secrets, and must not depend on the machine's settings.
        no_environment = defaultdict[str, str](str)
        flow_of(file, Options())  # so that a broken file is reported by its own name
        project_file = project_options(file, no_environment).project_file
        original = Path(os.path.abspath(self._base / root)) if root else (project_file or file).parent
        copy = self._sandbox.fill(original, file, self._files)
        self._files = {}
        options = project_options(
            copy if project_file and project_file.is_relative_to(original) else file, no_environment
        )
        options.connections = {name: database.url for name, database in self._databases.items()}
        options.paths |= self._paths
        options.variables["java.io.tmpdir"] = self._sandbox.temporary.as_posix()
        options.working_folder, options.read_kettle_properties = self.folder, False
        options.locale, options.encoding = options.locale or "en_US", options.encoding or "UTF-8"
        options.timezone, options.seed = options.timezone or "UTC", self._seed
        if self._moment:
            seconds = self._moment.replace(tzinfo=self._moment.tzinfo or ZoneInfo(options.timezone)).timestamp()
            options.clock = lambda: seconds
        for database in self._databases.values():
            database.timezone = options.timezone
        return flow_of(copy, options)
