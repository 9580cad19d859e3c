"""The queue, and a thread for each run that may go on at once."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Self

from sqlalchemy.exc import InterfaceError, OperationalError

from pykettle.errors import explain
from pykettle.server.config import Config
from pykettle.server.history import History
from pykettle.server.orders import Plan, Rejected
from pykettle.server.process import Worker, end_orphan
from pykettle.server.records import Ending, Report, State, Submission

logger = logging.getLogger("pykettle.server")


@dataclass(eq=False)
class _Run:
    id: int
    plan: Plan
    worker: Worker | None = None
    stopped: Ending | None = None  # how it is to end, once it has been told to
    is_over: bool = False  # set before the history says so, for a client that starts it again at once
    watchers: list[Future[None]] = field(default_factory=list)


class Supervisor:
    def __init__(self, config: Config, history: History) -> None:
        self._config, self._history = config, history
        self._going: dict[int, _Run] = {}
        self._queue: deque[_Run] = deque()
        self._spares: deque[Worker] = deque()
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=self._serve_queue) for _ in range(config.max_runs)]
        self._threads.append(threading.Thread(target=self._note_children))

    def __enter__(self) -> Self:
        for id, process in self._history.unfinished().items():
            if process:
                end_orphan(*process)
            message = f"The server ended unexpectedly {'during this run' if process else 'before this run began'}."
            self._history.take(id, Report(ending=Ending(state=State.INTERRUPTED, message=message)))
            logger.warning("Run %d: %s", id, message)
        self._spares += (Worker(self._config.root) for _ in range(self._config.spare_processes))
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()
            going = sorted(self._going.values(), key=lambda run: not run.worker)
        for run in going:
            self._stop(run.id, Ending(state=State.INTERRUPTED, message="The server was shut down."))
        for thread in self._threads:
            thread.join()
        while self._spares:
            self._spares.pop().close(ended_well=False)

    def submit(self, plan: Plan, username: str, address: str) -> int:
        submission = Submission(
            username=username,
            address=address,
            job=plan.job,
            file=plan.definition.path.relative_to(self._config.root).as_posix(),
            kind=plan.definition.kind,
            name=plan.definition.name,
            choices=plan.choices,
        )
        with self._changed:
            self._admit(plan)
            run = _Run(self._history.add(submission), plan)
            self._going[run.id] = run
            self._queue.append(run)
            self._changed.notify()
        logger.info("Run %d: %s, for %s at %s", run.id, submission.file, username, address)
        return run.id

    def stop(self, id: int, username: str) -> None:
        self._stop(id, Ending(state=State.STOPPED, message=f"Stopped by {username}."))

    def end_of(self, id: int) -> Future[None]:
        """Done when the run has ended and the history says so."""
        end = Future[None]()
        with self._changed:
            if run := self._going.get(id):
                run.watchers = [*(each for each in run.watchers if not each.cancelled()), end]
            else:
                end.set_result(None)
        return end

    def _admit(self, plan: Plan) -> None:
        if self._closed.is_set():
            raise Rejected(HTTPStatus.SERVICE_UNAVAILABLE, "The server is shutting down.")
        for other in self._going.values():
            is_same = plan.job is not None and (other.plan.job, other.plan.claim) == (plan.job, plan.claim)
            if is_same and not other.is_over:
                same = f", with the same {' and '.join(plan.claim)}" if plan.claim else ""
                raise Rejected(HTTPStatus.CONFLICT, f"Run {other.id} is still going{same}.")
        if len(self._going) >= self._config.max_runs + self._config.max_queued:
            raise Rejected(HTTPStatus.TOO_MANY_REQUESTS, "The queue is full. Try again later.", {"Retry-After": "10"})

    def _stop(self, id: int, ending: Ending) -> None:
        with self._changed:
            if not (run := self._going.get(id)) or run.stopped:
                return
            run.stopped, worker = ending, run.worker
            if was_queued := run in self._queue:
                self._queue.remove(run)
        if was_queued:
            self._end(run, Report(ending=ending))
        elif worker:
            worker.stop()

    def _serve_queue(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue or self._closed.is_set())
                if self._closed.is_set():
                    return
                run = self._queue.popleft()
            try:
                last = self._follow(run)
            except Exception as error:  # no process could be started, say; the next run must still get its turn
                logger.exception("Run %d", run.id)
                last = Report(ending=Ending(state=State.CRASHED, message=f"The server failed: {explain(error)}"))
            self._end(run, last)

    def _follow(self, run: _Run) -> Report:
        """Records the run's reports, but for the last, which it gives once the process is gone."""
        with self._changed:
            if run.stopped:
                return Report(ending=run.stopped)
            worker = run.worker = self._take_worker()
        last = Report()
        try:
            self._record(partial(self._history.begin, run.id, worker.identity))
            for report in worker.reports(run.plan.order):
                if report.ending:
                    last = report
                    break
                self._record(partial(self._history.take, run.id, report))
        finally:
            how = worker.close(ended_well=bool(last.ending))
        if not last.ending:
            last.ending = run.stopped or Ending(state=State.CRASHED, message=f"The run's process died: {how}.")
        elif run.stopped and last.ending.state is State.STOPPED:
            last.ending.state, last.ending.message = run.stopped.state, run.stopped.message
        return last

    def _take_worker(self) -> Worker:
        """The one that has waited longest. Another starts in its place."""
        for dead in [worker for worker in self._spares if not worker.is_alive]:
            self._spares.remove(dead)
            dead.close(ended_well=False)
        while len(self._spares) <= self._config.spare_processes:
            self._spares.append(Worker(self._config.root))
        return self._spares.popleft()

    def _end(self, run: _Run, last: Report) -> None:
        assert last.ending
        run.is_over = True
        try:
            self._record(partial(self._history.take, run.id, last))
        except Exception:  # the next start marks it as interrupted
            logger.exception("Run %d: its end could not be recorded", run.id)
        logger.info("Run %d: %s", run.id, last.ending.state)
        with self._changed:
            del self._going[run.id]
        for watcher in run.watchers:
            if watcher.set_running_or_notify_cancel():
                watcher.set_result(None)

    def _record(self, write: Callable[[], None]) -> None:
        """A history that is away for a while must not cost a run. Meanwhile, its process holds the news."""
        while True:
            try:
                return write()
            except (OperationalError, InterfaceError) as error:
                logger.warning("The history cannot be written: %s", error.orig)
                if self._closed.wait(1):
                    raise

    def _note_children(self) -> None:
        while not self._closed.wait(1):
            for run in self._going.copy().values():
                if run.worker:
                    run.worker.note_children()
