"""Every run: who, from where, which choices, when, how it ended, its counters, its log and its diagrams."""

from typing import Any

import sqlalchemy as sa

from pykettle.server.records import GOING, Line, Report, RunRecord, RunSummary, State, Submission
from pykettle.server.schema import diagrams, log, runs
from pykettle.server.storage import now

_SUMMARIES = sa.select(*(runs.c[name] for name in RunSummary.model_fields))
_NOT_REMOVED = runs.c.removed == sa.false()


class History:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def add(self, submission: Submission) -> int:
        empty: dict[str, Any] = {"message": "", "steps": [], "diagrams": [], "log_lines": 0, "removed": False}
        new = runs.insert().values(**submission.model_dump(), **empty, state=State.QUEUED.value, submitted=now())
        with self._engine.begin() as connection:
            return connection.execute(new).inserted_primary_key[0]  # type: ignore[index]

    def begin(self, id: int, process: tuple[int, float]) -> None:
        self._change(id, state=State.RUNNING.value, started=now(), process=process)

    def take(self, id: int, report: Report) -> None:
        """In one transaction, so that a run that shows as ended has its whole log."""
        changes = report.model_dump(mode="json", include={"steps", "diagrams"}, exclude_none=True)
        if report.ending:
            changes |= report.ending.model_dump(mode="json") | {"ended": now(), "process": None}
        with self._engine.begin() as connection:
            first = connection.execute(sa.select(runs.c.log_lines).where(runs.c.id == id)).scalar_one()
            connection.execute(
                runs.update().where(runs.c.id == id).values(log_lines=first + len(report.lines), **changes)
            )
            if lines := [{"run": id, "number": at, **vars(line)} for at, line in enumerate(report.lines, first)]:
                connection.execute(log.insert(), lines)
            for number, svg in report.drawings.items():
                redraw = diagrams.update().where(diagrams.c.run == id, diagrams.c.number == number).values(svg=svg)
                if not connection.execute(redraw).rowcount:
                    connection.execute(diagrams.insert().values(run=id, number=number, svg=svg))

    def remove(self, id: int) -> None:
        """From Carte's list only."""
        self._change(id, removed=True)

    def find(self, id: int) -> RunRecord | None:
        return next((RunRecord(**row._mapping) for row in self._rows(runs.select().where(runs.c.id == id))), None)

    def latest(self, limit: int, before: int | None = None, configured_only: bool = False) -> list[RunSummary]:
        query = _SUMMARIES.order_by(runs.c.id.desc()).limit(limit)
        query = query.where(runs.c.id < before) if before else query
        query = query.where(runs.c.job.is_not(None)) if configured_only else query
        return [RunSummary(**row._mapping) for row in self._rows(query)]

    def listed(self, kind: str, limit: int, name: str = "", id: int | None = None) -> list[RunRecord]:
        """Those not removed, by the file's name or its own. What was submitted or has ended last comes first."""
        query = runs.select().where(runs.c.kind == kind, _NOT_REMOVED)
        query = query if id is None else query.where(runs.c.id == id)
        if name:
            file, extension = "/" + runs.c.file, ".kjb" if kind == "job" else ".ktr"
            endings = (file.iendswith(f"/{name.lstrip('/')}{end}", autoescape=True) for end in ("", extension))
            query = query.where(sa.or_(sa.func.lower(runs.c.name) == sa.func.lower(name), *endings))
        query = query.order_by(sa.func.coalesce(runs.c.ended, runs.c.submitted).desc()).limit(limit)
        return [RunRecord(**row._mapping) for row in self._rows(query)]

    def unfinished(self) -> dict[int, tuple[int, float] | None]:
        """Each with its process's id and time of birth, if it has one."""
        query = sa.select(runs.c.id, runs.c.process).where(runs.c.state.in_([state.value for state in GOING]))
        return {id: process for id, process in self._rows(query)}  # noqa: C416

    def lines(self, id: int, start: int, end: int) -> list[Line]:
        query = sa.select(log.c.text, log.c.error).where(log.c.run == id, log.c.number >= start, log.c.number < end)
        return [Line(text=text, error=error) for text, error in self._rows(query.order_by(log.c.number))]

    def drawing(self, id: int, number: int) -> str | None:
        query = sa.select(diagrams.c.svg).where(diagrams.c.run == id, diagrams.c.number == number)
        return next((svg for (svg,) in self._rows(query)), None)

    def _rows(self, query: sa.Executable) -> list[Any]:
        with self._engine.connect() as connection:
            return list(connection.execute(query))

    def _change(self, id: int, **values: object) -> None:
        with self._engine.begin() as connection:
            connection.execute(runs.update().where(runs.c.id == id).values(**values))
