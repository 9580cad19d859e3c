import polars as pl

from pykettle.engine import StreamStep, setting, step
from pykettle.errors import KettleError
from pykettle.steps.fields.validation import Rule, Validation
from pykettle.values import Batch, Field, Problem, Type


@step("Validator")
class Validator(StreamStep):
    """Checks fields against rules. A row that breaks one takes the error hop, or else fails the step."""

    validate_all: bool = setting("validate_all", inject="VALIDATE_ALL")
    one_row_for_all: bool = setting("concat_errors", inject="CONCATENATE_ERRORS")
    separator: str = setting("concat_separator", default="null", inject="CONCATENATION_SEPARATOR")
    validations: list[Validation] = setting("validator_field", inject="VALIDATIONS")

    def open(self) -> None:
        self._rules = [Rule(line) for line in self.validations]

    def process(self) -> None:
        read: dict[str, tuple[pl.Series, Field]] = {}  # by step alone, as in Kettle
        for rule in self._rules:
            if rule.line.from_step:
                if rule.line.source_step not in read:
                    read[rule.line.source_step] = self._allowed_values(rule.line)
                rule.allow(*read[rule.line.source_step])
        super().process()

    def _allowed_values(self, line: Validation) -> tuple[pl.Series, Field]:
        if not line.source_step or not line.source_field:
            raise KettleError(f"the validation {line.title or line.field!r} names no step and field for its values")
        batches = [batch.select([batch.layout.index(line.source_field)]) for batch in self.stream(line.source_step)]
        if not batches:
            return pl.Series(dtype=pl.String), Field(line.source_field)
        return Batch.concat(batches).column(0), batches[0].layout[0].converted

    def consume(self, batch: Batch) -> None:
        self.attempt(self._validate, batch)

    def _validate(self, batch: Batch) -> None:
        found = self._problems(batch)
        if not found:
            return self.emit(batch)
        # A row takes the error hop once for each of its problems, so it is repeated that often.
        times = batch.constant(1, Type.INTEGER).scatter(list(found), list(map(len, found.values())))
        starts = times.cum_sum() - times
        rows = batch.take(pl.int_range(batch.size, eager=True).repeat_by(times).explode())
        firsts = starts.gather(list(found)).to_list()
        problems = {
            first + n: each for first, some in zip(firsts, found.values(), strict=True) for n, each in enumerate(some)
        }
        fatal = self.first_fatal(rows, problems)
        passed = rows.constant(True, Type.BOOLEAN).scatter(list(problems), False)
        end = fatal[0] if fatal else rows.size
        self.emit(rows.slice(0, end).filter(passed[:end]))
        return self.reject(rows, problems)

    def _problems(self, batch: Batch) -> dict[int, list[Problem]]:
        found: dict[int, list[Problem]] = {}
        passed = batch.constant(True, Type.BOOLEAN)
        for rule in self._rules:
            for check in rule.checks(batch):
                rows = (check.fails if self.validate_all else check.fails & passed).arg_true()
                if len(rows):
                    passed &= ~check.fails
                    for row, problem in zip(rows.to_list(), rule.problems(check, batch.take(rows)), strict=True):
                        found.setdefault(row, []).append(problem)
        if self.one_row_for_all and self.error_hop:
            found = {row: [self._joined(problems)] for row, problems in found.items()}
        return dict(sorted(found.items()))

    def _joined(self, problems: list[Problem]) -> Problem:
        parts = zip(*((each.message, each.field, each.code) for each in problems), strict=True)
        message, field, code = map(self.separator.join, parts)
        return Problem(message, field, code, len(problems))
