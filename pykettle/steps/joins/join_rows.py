from collections.abc import Iterable

from pykettle.engine import Step, setting, step
from pykettle.engine.inputs import Input
from pykettle.steps.condition import Condition
from pykettle.steps.joins.pairing import joined_layout, product, side_by_side
from pykettle.values import Batch, Layout


@step("JoinRows")
class JoinRows(Step):
    """Combines each row of the main stream with each row of the others, and keeps those that meet a condition."""

    main: str = setting("main", inject="MAIN_STEP")
    condition: Condition = setting("compare/condition", inject="CONDITION")

    ignores = ("directory", "prefix", "cache_size")

    def _inputs(self) -> list[Input]:
        """One for each hop. The main stream changes places with the first."""
        channels = list(self.input.channels)
        for at, channel in enumerate(channels):
            if channel.source.name.lower() == self.main.lower():
                channels[0], channels[at] = channel, channels[0]
        return [Input(self, [channel]) for channel in channels]

    def layout(self, incoming: Layout) -> Layout:
        return joined_layout(stream.declared_layout() for stream in self._inputs())

    def process(self) -> None:
        inputs = self._inputs()
        spools = [self.spool(self.memory_budget // (len(inputs) - 1)) for _ in inputs[1:]]
        for stream, spool in zip(inputs[1:], spools, strict=True):
            for batch in stream:
                spool.append(batch)
        if not inputs or not all(spool.rows for spool in spools) or not inputs[0].peek():
            for _ in inputs[0] if inputs else ():
                pass
            return
        self.outgoing = joined_layout(stream.layout for stream in inputs)
        rows: Iterable[list[Batch]] = ([batch] for batch in inputs[0])
        for spool in spools:
            rows = product(rows, spool, self.batch_rows(self.outgoing))
        for batches in rows:
            self.stop.check()
            self.attempt(self._emit_matches, side_by_side(self.outgoing, batches))

    def _emit_matches(self, batch: Batch) -> None:
        is_empty = not (self.condition.left or self.condition.parts)
        self.emit(batch if is_empty else batch.filter(self.condition.holds(batch)))
