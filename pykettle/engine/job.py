"""The job walker."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property, partial
from threading import Thread
from typing import NamedTuple

from pykettle.engine.entry import Entry
from pykettle.engine.log import LogLine
from pykettle.engine.preflight import require_support
from pykettle.engine.registry import entries
from pykettle.engine.result import Result
from pykettle.engine.run import Run
from pykettle.engine.scope import Call, Scope
from pykettle.engine.variables import Variables
from pykettle.errors import KettleError, Stopped
from pykettle.model.definition import Definition
from pykettle.model.job import EntryDefinition, Job, JobHop

_LOG_LINES = 5000  # as many as Kettle keeps
_LOG_CHARACTERS = 2**20  # in a loop the text would grow for ever


class _Visit(NamedTuple):
    node: EntryDefinition
    result: Result
    hop: JobHop


class _Fork(NamedTuple):
    """An entry's parallel branches. Each ends by putting its result in `ends`, which are then added to the entry's."""

    result: Result
    threads: list[Thread]
    ends: list[Result]


class JobRun(Scope):
    definition: Job

    def __init__(self, run: Run, definition: Definition, call: Call) -> None:
        super().__init__(run, definition, call)
        self.trail: deque[tuple[str, bool, int]] = deque(maxlen=1000)  # the last entries: name, verdict, time

    def components(self) -> Iterator[Entry]:
        return map(self._attach, self.definition.active_entries)

    def _attach(self, node: EntryDefinition) -> Entry:
        return self._settings_of(node).attached(self, node, Variables(self.variables))

    def _settings_of(self, node: EntryDefinition) -> Entry:
        return entries.settings_of(self.definition.find_entry(node.name) or node)  # all copies are the first one

    def _execute(self) -> Result:
        require_support(self)
        if not (start := self.definition.start):
            raise KettleError("the job has no START entry")
        if not self.parent:
            self.log.minimal("Start of job execution")
        while True:
            first = self.previous.copy()
            first.hops_taken += isinstance(self.caller, Entry)
            result = self._walk(_Visit(start, first, JobHop()))
            if self.stop.is_set or not entries.settings_of(start).repeats():
                break
        if not self.parent:
            self.log.minimal("Job execution finished")
        return result

    def _walk(self, first: _Visit) -> Result:
        """Depth first, in the order of the hops. The result is that of the last branch to run.

        Kettle recurses, and logs that an entry has finished only once everything after it has. Here a name on the
        stack stands for that line, so a turn of a loop costs a pointer for each entry.
        """
        stack: list[_Visit | _Fork | str] = [first]
        result = first.result
        while stack:
            visit = stack.pop()
            if isinstance(visit, str):
                self.log.basic(f"Finished job entry [{visit}] (result=[{str(result.ok).lower()}])")
            elif isinstance(visit, _Fork):
                result = self._join(visit, result)
            elif not self.stop.is_set:
                if visit is not first:
                    self._announce(visit)
                    stack.append(visit.node.name)
                result = self._visit(visit)
                onward = self._onward(visit.node, result)
                if visit.node.parallel and onward:  # the last branch stays in this thread
                    stack += self._fork(onward[:-1], result), onward[-1]
                else:
                    stack += reversed(onward)
                result.ok &= not result.errors
        return result

    def _announce(self, visit: _Visit) -> None:
        self.log.basic(f"Starting entry [{visit.node.name}]")
        for hooks in self.run.hooks:
            hooks.hop_followed(self, visit.hop)

    @cached_property
    def _keeps_log(self) -> bool:
        return any(self._settings_of(node).reads_log() for node in self.definition.active_entries)

    def _visit(self, visit: _Visit) -> Result:
        result, entry, log = visit.result, None, self.log.about(visit.node.name)
        lines: deque[LogLine] = deque(maxlen=_LOG_LINES)
        try:
            entry = self._attach(visit.node)
            if self._keeps_log:
                entry.log = log = log.also_to(lines.append, log.level)
            for hooks in self.run.hooks:
                hooks.entry_started(entry)
            entry.execute(result)
        except Stopped:
            result.fail()
        except Exception as error:
            if not self.run.stop.is_set:  # else it is the interruption's echo
                where = f"{self.definition.path.name}, entry [{visit.node.name}]"
                self.run.report(error, where, log)
            result.fail()
        if entry and self._keeps_log:  # Kettle adds even a null, as text
            earlier = "null" if result.log_text is None else result.log_text[:_LOG_CHARACTERS]
            result.log_text = "".join(f"{line}\n" for line in lines) + earlier
        self.errors += result.errors
        self.trail.append((visit.node.name, result.ok, self.run.now()))
        if entry:
            for hooks in self.run.hooks:
                hooks.entry_finished(entry, result)
        return result

    def _onward(self, node: EntryDefinition, result: Result) -> list[_Visit]:
        """The hops to follow, each with its own copy of the result."""
        visits = []
        for hop, target in () if self.stop.is_set else self.definition.exits[node]:
            if hop.unconditional or (self._settings_of(node).evaluates and hop.on_success == result.ok):
                if self._settings_of(target).resets_errors:
                    result.errors = 0  # for the later branches too, as in Kettle
                visits.append(_Visit(target, result.copy(), hop))
                visits[-1].result.hops_taken += 1
        return visits

    def _fork(self, visits: list[_Visit], result: Result) -> _Fork:
        fork = _Fork(result, [], [Result(errors=1) for _ in visits])

        def walk(number: int) -> None:
            fork.ends[number] = self._walk(visits[number])

        for number, visit in enumerate(visits):
            self._announce(visit)
            fork.threads.append(self.run.spawn(partial(walk, number), visit.node.name))
            self.log.basic(f"Launched job entry [{visit.node.name}] in parallel.")
        return fork

    @staticmethod
    def _join(fork: _Fork, last_end: Result) -> Result:
        """A branch that ends false without errors does not fail the whole."""
        for thread in fork.threads:
            thread.join()
        for end in fork.ends if last_end is fork.result else [*fork.ends, last_end]:
            fork.result.add(end)
        fork.result.ok &= not fork.result.errors
        return fork.result
