import random
import threading

import pytest

from tests.kit import Lab, rows
from tests.kit import grid as data_grid
from tests.scripting.javascript.scripts import ONE_ROW, script


def test_an_endless_script_can_be_stopped(tmp_path):
    lab, running = Lab(tmp_path), threading.Event()
    text = "writeToLog('b', 'running'); for (;;) try { for (;;); } catch (e) {} finally { continue; }"
    flow = lab.load(lab.transformation(ONE_ROW, script(text)))
    flow.options.log.append(lambda line: line.message == "running" and running.set())
    execution = flow.start()
    assert running.wait(60)
    execution.stop()
    assert not execution.wait(60).ok


def test_a_script_that_eats_memory_fails_its_step(tmp_path):
    text = "var kept = []; for (;;) try { kept.push({n: kept.length}); } catch (e) {}"
    assert "limit of 32 MB" in Lab(tmp_path).failure(ONE_ROW, script(text), options={"memory_mb": 8})


def test_runs_at_the_same_time_have_their_own_zones_and_clocks(tmp_path):
    lab = Lab(tmp_path)
    path = lab.transformation(ONE_ROW, script("var out = new Date().toString();", "out"))
    zones = ("Asia/Tokyo", "America/New_York")
    running = [lab.load(path, timezone=zone, clock=lambda: 1_720_000_000).start(capture=True) for zone in zones]
    assert [rows(each.wait(60).check(), "script")[0][1] for each in running] == [
        "Wed Jul 03 2024 18:46:40 GMT+0900 (JST)",
        "Wed Jul 03 2024 05:46:40 GMT-0400 (EDT)",
    ]


def test_random_numbers_follow_the_runs_seed(tmp_path):
    def drawn(seed):
        return Lab(tmp_path).rows(ONE_ROW, script("var out = Math.random();", "out Number"), options={"seed": seed})

    assert drawn(1) == drawn(1) != drawn(2)
    assert 0 <= drawn(3)[0][1] < 1


@pytest.mark.parametrize("seed", range(2))
def test_any_row_comes_back_from_v8_as_it_went(lab, seed):
    chance = random.Random(seed)

    def cells():
        text = "".join(chance.choices('a é中😀"\\', k=chance.choice([1, 5, 5, 100_000])))
        whole = chance.randint(-(2**63), 2**63 - 1) >> chance.randrange(64)
        values = [
            f"x{text}",
            whole,
            chance.random(),
            f"{whole}.50",
            chance.choice("YN"),
            "2024-02-29 13:45:10.123456789",
        ]
        return [chance.choice([value, value, None]) for value in values]

    columns = "s, i Integer, n Number, big BigNumber, b Boolean, t Timestamp yyyy-MM-dd HH:mm:ss.SSSSSSSSS"
    source = data_grid("in", columns, *(cells() for _ in range(40)))
    outcome = lab.run(lab.transformation(source, script("putRow(row); trans_Status = SKIP_TRANSFORMATION;"))).check()
    assert rows(outcome, "script") == rows(outcome, "in")


def test_many_runs_at_once_may_end_or_be_stopped_at_any_moment(tmp_path):
    lab = Lab(tmp_path)
    endless = lab.transformation(ONE_ROW, script("for (;;) setVariable('A', 'b', 'r');"), name="endless")
    brief = lab.transformation(ONE_ROW, script("var out = upper('a');", "out"), name="brief")
    for _ in range(3):
        stopped = [lab.load(endless).start() for _ in range(3)]
        for each in stopped:
            assert lab.run(brief).ok
            each.stop()
        assert not any(each.wait(60).ok for each in stopped)
