import random
import socket
import threading

import pytest

from tests.java.kit import each_row, java_class
from tests.kit import Lab, rows, step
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var kept = []; for (;;) try { kept.push({n: kept.length}); } catch (e) {}", "limit of 32 MB"),
        ("var kept = []; for (;;) kept.push(new Uint8Array(1e7).fill(1));", "limit of 32 MB"),
        ("new Float64Array(5e8)", "limit of 32 MB"),
        ("java.lang.reflect.Array.newInstance(java.lang.Byte.TYPE, 2e9)", "limit of 32 MB"),
        ("var out = 'x'.repeat(1e7);", "too large"),
        ("for (var text = 'x'; ; ) text += text;", "Invalid string length"),
        ("function deeper() { return deeper() + 1; } deeper();", "call stack"),
    ],
)
def test_a_script_that_eats_memory_fails_its_step(tmp_path, text, message):
    assert message in Lab(tmp_path).failure(ONE_ROW, script(text, "out"), options={"memory_mb": 8})


def test_an_allocation_at_which_v8_would_abort_fails_only_its_step(tmp_path):
    lab = Lab(tmp_path)
    assert "than V8 can hold" in lab.failure(ONE_ROW, script("'x'.repeat(1.4e8).split('');"))
    assert lab.rows(ONE_ROW, script("var out = upper('a');", "out")) == [(1, "A")]


def test_a_batch_crosses_in_parts_without_losing_a_row(tmp_path):
    source = step("in", "RowGenerator", limit=20_000)
    text = (
        "var n = (n || 0) + 1, big = n * 2e5; trans_Status = n % 5000 ? CONTINUE_TRANSFORMATION : SKIP_TRANSFORMATION"
    )
    java = each_row('get(Fields.Out, "sum").setValue(r, get(Fields.In, "big").getInteger(r) + 1);')
    found = Lab(tmp_path).rows(source, script(text, "n Integer, big Integer"), java_class(java, "sum Integer"))
    assert found == [(n, n * 200_000, n * 200_000 + 1) for n in range(1, 20_001) if n % 5000]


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


@pytest.mark.parametrize(
    ("expression", "text"),
    [("id + 1", "2"), ("id / 2 + id.toFixed(1)", "0.51.0"), ("id === 1", "false"), ("typeof id", "object")],
)
def test_a_field_is_an_object_wherever_a_script_could_tell(plain_lab, expression, text):
    assert plain_lab.rows(ONE_ROW, script(f"var out = {expression};", "out")) == [(1, text)]


def test_addresses_are_resolved(plain_lab):
    text = "var out = [resolveIP('localhost', 'Host'), resolveIP('127.0.0.1', 'Host'), resolveIP('localhost', 'IP')];"
    names = "var name = resolveIP('127.0.0.1', 'IP');"
    found = plain_lab.rows(ONE_ROW, script(text + names, "out, name"))
    assert found == [(1, "127.0.0.1,-,-", socket.gethostbyaddr("127.0.0.1")[0])]


def test_doubles_are_rounded_by_their_exact_value(plain_lab):
    chance = random.Random(1)
    numbers = [round(chance.uniform(0, 10 ** chance.randrange(9)), chance.randrange(6)) for _ in range(500)]
    text = f"var out = {numbers}.map(function (n) {{ return num2str(n, '#,##0.00'); }}).join(' ');"
    assert plain_lab.rows(ONE_ROW, script(text, "out"))[0][1].split() == [f"{number:,.2f}" for number in numbers]
