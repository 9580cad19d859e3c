from typing import Literal

from pykettle.engine import Level, SinkStep, setting, step
from pykettle.values import Batch, Layout, Type


@step("WriteToLog")
class WriteToLog(SinkStep):
    """Writes a message to the log for each row, with the fields listed or with all."""

    level: Literal[
        "log_level_basic", "log_level_nothing", "log_level_error", "log_level_minimal",
        "log_level_detailed", "log_level_debug", "log_level_rowlevel",
    ] = setting("loglevel")  # fmt: skip
    show_names: bool = setting("displayHeader")
    limited: bool = setting("limitRows")
    limit: int = setting("limitRowsNumber", default=5)
    message: str = setting("logmessage", variables=True)
    fields: list[str] = setting("fields/field/name", role="input_field")

    def prepare(self, incoming: Layout) -> None:
        self._positions = [incoming.index(field) for field in self.fields or range(len(incoming))]
        self._level = Level(self.level.removeprefix("log_level_"))
        self._logged = 0

    def write(self, batch: Batch) -> None:
        if self.limited:
            batch = batch.slice(0, max(self.limit, 1) - self._logged)
        if not batch.size or not self.log.level.shows(self._level):
            return
        bodies = batch.constant(self.message and f"{self.message}\n\n", Type.STRING)
        for at in self._positions:
            bodies += f"{batch.layout[at].name} = " * self.show_names + batch.text(at).fill_null("null") + "\n"
        for body in bodies.to_list():
            self.stop.check()
            self._logged += 1
            self.log.write(self._level, f"\n------------> Linenr {self._logged}{'-' * 30}\n{body}\n{'=' * 20}")
