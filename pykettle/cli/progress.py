"""Live progress under the log, and a closing summary, for a person at a terminal."""

import time

import rich.console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from pykettle.api import Execution, Flow, Hooks, Level, Outcome
from pykettle.cli.console import Console
from pykettle.engine import Entry, Result
from pykettle.engine.log import LogLine
from pykettle.engine.result import Counters

_MOST_STEPS = 15
_RATE_SECONDS = 2.0


class LiveConsole(Console, Hooks):
    def __init__(self) -> None:
        super().__init__()
        self._terminal = rich.console.Console(highlight=False)
        self._live = Live(console=self._terminal, auto_refresh=False, transient=True, redirect_stderr=False)
        self._lines: list[LogLine] = []
        self._loops: dict[Entry, str] = {}
        self._samples: list[tuple[float, dict[tuple[str, str], int]]] = [(time.monotonic(), {})]

    def begin(self, flow: Flow) -> None:
        flow.options.hooks.append(self)
        self._live.start()

    def write(self, line: LogLine) -> None:
        with self._lock:
            self._lines.append(line)  # shown at the next refresh: redrawing for each line would slow a loop down

    def loop_advanced(self, entry: Entry, number: int, total: int) -> None:
        self._loops[entry] = f"{entry.name}: run {number:,} of {total:,}"

    def entry_finished(self, entry: Entry, result: Result) -> None:
        self._loops.pop(entry, None)

    def refresh(self, execution: Execution) -> None:
        self._show_log()
        now, counters = time.monotonic(), execution.counters()
        rows = {key: each.rows for key, each in counters.items()}
        self._samples = [sample for sample in self._samples if sample[0] > now - _RATE_SECONDS] or self._samples[-1:]
        then, before = self._samples[0]
        self._samples.append((now, rows))
        rates = {key: (count - before.get(key, 0)) / (now - then) for key, count in rows.items()}
        loops = [Text(loop, style="bold") for loop in list(self._loops.values())]
        self._live.update(rich.console.Group(*loops, _table(counters, rates)), refresh=True)

    def end(self, outcome: Outcome | None) -> None:
        self._show_log()
        self._live.stop()
        if outcome:
            rates = {key: each.rows / max(outcome.seconds, 1e-3) for key, each in outcome.counters.items()}
            if rates:
                self._terminal.print(_table(outcome.counters, rates))
            verdict = "Succeeded" if outcome.ok else "Stopped" if outcome.stopped else "Failed"
            self._terminal.print(f"{verdict} after {outcome.seconds:.1f} s", style="green" if outcome.ok else "red")
            for error in [] if outcome.ok else outcome.errors[-3:]:
                self._terminal.print(Text(error, style="red"))

    def _show_log(self) -> None:
        with self._lock:
            lines, self._lines = self._lines, []
        for line in lines:
            if line.level is Level.ERROR and not rich.console.Console(stderr=True).is_terminal:
                super().write(line)
        if lines:
            texts = (Text(str(line), style="red" if line.level is Level.ERROR else "") for line in lines)
            self._terminal.print(Text("\n").join(texts), soft_wrap=True)


def _table(counters: dict[tuple[str, str], Counters], rates: dict[tuple[str, str], float]) -> Table:
    table = Table("Transformation", "Step", box=None, header_style="dim", pad_edge=False)
    for title in ("Rows", "Rows/s", "Rejected"):
        table.add_column(title, justify="right")
    busiest = sorted(counters, key=lambda key: rates[key], reverse=True)[:_MOST_STEPS]
    for key, each in counters.items():
        if key in busiest:
            table.add_row(*map(Text, key), f"{each.rows:,}", f"{rates[key]:,.0f}", f"{each.rejected:,}")
    if len(counters) > len(busiest):
        table.caption = f"and {len(counters) - len(busiest)} more steps"
    return table
