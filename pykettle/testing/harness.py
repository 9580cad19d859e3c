"""What a test sets up, and the run itself. The fixture and the test files both come here."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pykettle.api import Flow, Options
from pykettle.api.flow import flow_of
from pykettle.engine.hooks import Effect
from pykettle.engine.waiting import Timer
from pykettle.errors import KettleError
from pykettle.migrate.survey import options_without_secrets, survey
from pykettle.net.http import Transport
from pykettle.net.mail import Outbox
from pykettle.testing import Failure
from pykettle.testing.coverage import Coverage, CoverageHooks
from pykettle.testing.database import Database
from pykettle.testing.given_rows import GivenRows, Rows
from pykettle.testing.guard import Guard
from pykettle.testing.http_stubs import Stub, StubbedTransport
from pykettle.testing.observed import Observed
from pykettle.testing.observer import Observer
from pykettle.testing.reach import folder_reached
from pykettle.testing.repeatable import FrozenClock
from pykettle.testing.sandbox import Sandbox
from pykettle.testing.stand_ins import StandIns
from pykettle.testing.written import as_text
from pykettle.values.charsets import decode

_SECONDS_TO_STOP = 10


class Kettle:
    """Names of files that a test gives start at the test's own file. A test may run several times; state carries on."""

    def __init__(
        self, base: Path, scratch: Path, snapshot: Path, update: bool = False, coverage: Coverage | None = None
    ) -> None:
        self._base, self._snapshot, self._update = base, snapshot, update
        self._coverage = {} if coverage is None else coverage
        self._sandbox = Sandbox(scratch)
        self._guard = Guard(self._sandbox.copy, self._sandbox.temporary)
        self._stand_ins = StandIns()
        self._databases: dict[str, Database] = {}
        self._stubs: list[Stub] = []
        self._paths: dict[str, str] = {}
        self._files: dict[str, bytes] = {}
        self._moment: datetime | None = None
        self._seed = 0
        self._catches_mail = False

    @property
    def folder(self) -> Path:
        """Where the files ran, in the test's copy of them."""
        return self._sandbox.folder

    def close(self) -> None:
        for database in self._databases.values():
            database.close()

    def database(
        self,
        *connections: str,
        sql: str | Path = "",
        tables: Mapping[str, Rows] | None = None,
        url: str = "",
        dialect: str = "",
    ) -> Database:
        """Stands one database in for these connections: a new SQLite file, or the one at `url`.

        `sql` is a script or the name of a .sql file, in the database's own dialect or else in `dialect`.
        Then `tables` are filled, and made if they do not exist.
        """
        if not connections:
            raise KettleError("name the connection that the database stands in for")
        file = self._sandbox.private / f"{len(self._databases)}.sqlite"
        database = Database(connections[0], url or f"sqlite:///{file.as_posix()}")
        self._databases.update(dict.fromkeys(connections, database))
        self._guard.connections.update(name.strip().lower() for name in connections)
        if sql:
            is_file = str(sql).lower().endswith(".sql") and "\n" not in str(sql)
            database.execute(
                decode((self._base / sql).read_bytes(), "UTF-8").lstrip("\ufeff") if is_file else str(sql), dialect
            )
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
        self._stand_ins.fix_outcome(name, [ok] if isinstance(ok, bool) else ok, given, _texts(variables))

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
        """Stops the clock, and makes waits take no time. A time without a zone is the run's local time."""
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
        self._paths[prefix] = folder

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

        `root` is the folder to copy: by default that of pykettle.toml or else the file's own, or one above it
        if the files reach into ../.
        """
        flow = self._flow(Path(os.path.abspath(self._base / file)), root)
        if unknown := (params or {}).keys() - {each.name for each in flow.definition.parameters}:
            raise Failure(f"{flow.definition.path.name} declares no parameter {unknown.pop()!r}; set it as a variable")
        observer = Observer(self._sandbox)
        self._take_part(flow.options, observer)
        execution = flow.start(
            params=_texts(params),
            variables=_texts(variables),
            arguments=[*map(as_text, arguments)],
            log=observer.log.append,
            capture=True,
        )
        try:
            outcome = execution.wait(timeout)
        except TimeoutError:
            advice = "" if self._moment else "; if it is waiting, freeze the clock, and waits take no time"
            raise Failure(f"the run has not ended after {timeout:g} seconds{advice}\n{observer.log_tail()}") from None
        finally:
            execution.stop()
            with suppress(TimeoutError):  # its folder is about to be removed
                execution.wait(_SECONDS_TO_STOP)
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

    def _take_part(self, options: Options, observer: Observer) -> None:
        options.hooks += [CoverageHooks(self._coverage, self._sandbox), self._stand_ins, self._guard, observer]
        options.stand_ins[Transport] = partial(StubbedTransport, self._stubs, observer.requests)
        if self._catches_mail:
            options.stand_ins[Outbox] = lambda run: observer.mail_catcher
        if self._moment:
            clock = FrozenClock(
                self._moment.replace(tzinfo=self._moment.tzinfo or ZoneInfo(options.timezone)).timestamp()
            )
            options.clock, options.stand_ins[Timer] = clock.seconds, lambda run: clock
            options.hooks.append(clock)

    def _flow(self, file: Path, root: str | Path | None) -> Flow:
        sandbox = self._sandbox
        flow_of(file, Options())  # so that a broken file is reported by its own name
        project_file = options_without_secrets(file).project_file
        if not sandbox.original:
            home = Path(os.path.abspath(self._base / root)) if root else (project_file or file).parent
            sandbox.fill(home if root else survey(file, partial(folder_reached, home=home)), home)
        for folder in self._paths.values():
            sandbox.inside(folder).mkdir(parents=True, exist_ok=True)
        sandbox.add(self._files)
        self._files = {}
        copy = sandbox.copy_of(file)
        has_copied_project = project_file and sandbox.original and project_file.is_relative_to(sandbox.original)
        options = options_without_secrets(copy if has_copied_project else file)
        # A test must not depend on the machine's settings.
        options.connections = {name: database.url for name, database in self._databases.items()}
        options.paths |= {prefix: sandbox.inside(folder).as_posix() for prefix, folder in self._paths.items()}
        options.variables["java.io.tmpdir"] = sandbox.temporary.as_posix()
        options.working_folder, options.read_kettle_properties = sandbox.folder, False
        options.locale, options.encoding = options.locale or "en_US", options.encoding or "UTF-8"
        options.timezone, options.seed = options.timezone or "UTC", self._seed
        for database in self._databases.values():
            database.timezone = options.timezone
        return flow_of(copy, options)


def _texts(values: Mapping[str, object] | None) -> dict[str, str]:
    return {name: as_text(value) for name, value in (values or {}).items()}
