import time

import polars as pl
import pytest

from pykettle import Status
from pykettle.engine import MapStep, SourceStep, Step, setting
from pykettle.engine import step as register
from pykettle.values import Batch, Field, Layout, Problem, RowErrors, Type
from tests.kit import error_hop, grid, layout, rows, step


@register("TestCount")
class Count(SourceStep):
    limit: int = setting("limit", variables=True)

    def layout(self, incoming):
        return Layout([Field("n", Type.INTEGER)])

    def produce(self):
        for start in range(0, self.limit, 10_000):
            yield Batch.of(self.layout(Layout()), [pl.int_range(start, min(start + 10_000, self.limit), eager=True)])


@register("TestRefuse")
class Refuse(MapStep):
    """Rejects multiples of each divisor in turn, so that a batch fails at several points."""

    divisors: list[int] = setting("divisor")
    error_code = "T001"

    def apply(self, batch):
        numbers = batch.column("n")
        for by in self.divisors:
            RowErrors.check(numbers % by == 0, lambda row, by=by: Problem(f"{by} divides {numbers[row]}", "n"))
        return batch


@register("TestOneThenOther")
class OneThenOther(Step):
    first: str = setting("first", role="info_step")

    def process(self):
        for stream in (self.stream(self.first), self.input):
            for batch in stream:
                self.emit(batch)


def numbers(*values, **settings):
    return grid("in", "n Integer", *values, **settings)


FORK = [("in", "a"), ("in", "b")]
REJECTS = [("in", "check"), ("check", "good"), ("check", "bad")]


def checked(lab, values, **limits):
    steps = numbers(*values), step("check", "TestRefuse", divisor=[3, 2]), step("good", "Dummy"), step("bad", "Dummy")
    handling = error_hop("check", "bad", descriptions_valuename="why", codes_valuename="code", **limits)
    return lab.run(lab.transformation(*steps, hops=REJECTS, step_error_handling=handling))


def test_distributing_deals_rows_in_turn(lab):
    outcome = lab.run(lab.transformation(numbers(1, 2, 3, 4, 5), step("a", "Dummy"), step("b", "Dummy"), hops=FORK))
    assert (rows(outcome, "a"), rows(outcome, "b")) == ([(1,), (3,), (5,)], [(2,), (4,)])


def test_copying_counts_each_hop_as_written(lab):
    steps = numbers(1, 2, distribute=False), step("a", "Dummy"), step("b", "Dummy")
    outcome = lab.run(lab.transformation(*steps, hops=FORK))
    assert rows(outcome, "a") == rows(outcome, "b") == [(1,), (2,)]
    assert "Finished processing (I=0, O=0, R=0, W=4, U=0, E=0)" in lab.log


def test_copies_share_the_rows_and_rejoin_in_a_fixed_order(lab):
    steps = numbers(1, 2, 3, 4, 5), step("twice", "Dummy", copies="${N}"), step("out", "Dummy")
    assert lab.rows(*steps, variables={"N": 2}) == [(1,), (3,), (5,), (2,), (4,)]


def test_later_hops_go_by_position_under_the_first_names(lab):
    steps = grid("a", "n Integer, x", (1, "p")), grid("b", "m Integer", 5), step("out", "TestRefuse")
    outcome = lab.run(lab.transformation(*steps, hops=[("a", "out"), ("b", "out")]))
    assert (layout(outcome, "out"), rows(outcome, "out")) == ("n Integer, x String", [(1, "p"), (5, None)])


def test_safe_mode_fails_on_rows_of_other_fields(lab):
    steps = grid("a", "n Integer", 1), grid("b", "N Integer", 2), grid("c", "n Number", 3), step("out", "Dummy")
    safe = {"safe_mode": True}
    assert lab.rows(*steps, hops=[("a", "out"), ("b", "out")], options=safe) == [(1,), (2,)]
    assert "rows from [c] have Layout(n Number)" in lab.failure(*steps, hops=[("a", "out"), ("c", "out")], options=safe)


def test_error_rows_keep_their_order_and_their_first_error(lab):
    outcome = checked(lab, range(1, 8))
    assert rows(outcome, "good") == [(1,), (5,), (7,)]
    assert rows(outcome, "bad") == [(n, f"{by} divides {n}", "T001") for n, by in ((2, 2), (3, 3), (4, 2), (6, 3))]
    assert outcome.counters["main", "check"].rejected == 4


@pytest.mark.parametrize(
    ("limits", "good"),
    [({"max_errors": 1}, [1, 5]), ({"max_pct_errors": 40}, [1]), ({"max_pct_errors": 30, "min_pct_rows": 5}, [1, 5])],
)
def test_error_limits_are_checked_row_by_row(lab, limits, good):
    outcome = checked(lab, [1, 2, 5, 3, 7, 11], **limits)
    assert outcome.status is Status.FAILED
    assert rows(outcome, "good") == [(n,) for n in good]


def test_without_an_error_hop_the_rows_before_the_first_bad_one_get_through(lab):
    outcome = lab.run(
        lab.transformation(numbers(1, 5, 2, 3, 7), step("check", "TestRefuse", divisor=[3, 2]), step("out", "Dummy"))
    )
    assert outcome.errors == ["main.ktr, step [check]: 2 divides 2"]
    assert rows(outcome, "out") == [(1,), (5,)]
    assert outcome.counters["main", "check"].read == 3


def test_a_blocking_step_emits_nothing_after_a_failure_before_it(lab):
    steps = numbers(1, 2), step("check", "TestRefuse", divisor=2), step("out", "BlockingStep", pass_all_rows=True)
    assert rows(lab.run(lab.transformation(*steps)), "out") == []


def test_a_split_stream_that_would_deadlock_spills(plain_lab, monkeypatch):
    monkeypatch.setattr("pykettle.engine.channel._MEMORY_BYTES", 100_000)
    steps = step("in", "TestCount", limit=300_000, distribute=False), step("a", "Dummy"), step("b", "Dummy")
    path = plain_lab.transformation(
        *steps, step("out", "TestOneThenOther", first="b"), hops=[*FORK, ("a", "out"), ("b", "out")]
    )
    assert plain_lab.run(path).check().frame("out")["n"].to_list() == [*range(300_000)] * 2


def test_steps_that_wait_for_each_other_fail_rather_than_hang(lab):
    waiting = step("wait", "BlockUntilStepsFinish", steps={"step": {"name": "out"}})
    assert "wait for each other" in lab.failure(numbers(1), waiting, step("out", "Dummy"))


def test_what_is_unsupported_is_refused_unless_its_hop_is_disabled(lab):
    steps = numbers(1), step("a", "Dummy"), step("b", "HBaseOutput")
    outcome = lab.run(lab.transformation(*steps, hops=FORK))
    assert outcome.status is Status.UNSUPPORTED
    assert outcome.errors == ["main.ktr, step [b]: pykettle does not support the step HBaseOutput"]
    assert rows(outcome, "in") == []
    assert lab.rows(*steps, hops=[("in", "a"), ("in", "b", False)], of="a") == [(1,)]


def test_a_run_in_the_background_can_be_polled_and_stopped(plain_lab):
    execution = plain_lab.load(
        plain_lab.transformation(step("in", "TestCount", limit=10**15), step("out", "Dummy"))
    ).start()
    while not any(counters.read for counters in execution.counters().values()):
        time.sleep(0.01)
    assert execution.poll() is None
    execution.stop()
    outcome = execution.wait(30)
    assert (outcome.status, outcome.stopped, outcome.errors) == (Status.FAILED, True, [])
