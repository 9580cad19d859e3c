import pytest

from pykettle.testing import Failure
from tests.job_kit import HERE, call, say
from tests.kit import entry, fields, grid, step


def frozen(new_test):
    kettle = new_test()
    kettle.freeze("2024-03-01T09:30:00")
    return kettle


def test_with_a_frozen_clock_waits_take_no_time_and_entries_move_it_on(project, new_test):
    now = step("now", "SystemInfo", fields=fields({"name": "now", "type": "system date (variable)"}))
    project.transformation(grid("in", "a", 1), step("slow", "Delay", timeout=5, scaletime="hours"), now, name="tell")
    project.job(
        entry("START", "SPECIAL", start=True, schedulerType=2, hour=12, minutes=0),
        entry("rest", "DELAY", maximumTimeout=2, scaletime=2),
        entry("await", "WAIT_FOR_FILE", filename="never", maximum_timeout=600, success_on_timeout=True),
        call("tell.ktr"),
    )
    assert str(frozen(new_test).run("main.kjb").rows("now")[0]["now"]) == "2024-03-01 14:10:00"


def test_a_branch_can_still_wait_for_anothers_file(project, new_test):
    project.job(
        entry("START", "SPECIAL", start=True, parallel=True),
        entry("await", "WAIT_FOR_FILE", filename="flag", maximum_timeout=120),
        entry("work", "EVAL", script="java.lang.Thread.sleep(30000); true"),
        entry("make", "CREATE_FILE", filename="flag"),
        say("found"),
        hops=[("START", "await"), ("START", "work"), ("work", "make"), ("await", "found")],
    )
    assert frozen(new_test).run("main.kjb").entries == ["await", "found", "work", "make"]


def test_parallel_branches_are_recorded_one_after_the_other(project, new_test):
    tell = step("tell", "GetVariable", fields=fields({"name": "who", "variable": "${WHO}", "type": "String"}))
    project.transformation(tell, name="child", parameters={"WHO": ""})
    for slow in "ab":
        waits = [entry(f"wait {n}", "DELAY", maximumTimeout=int(n == slow), scaletime=1) for n in "ab"]
        calls = [call("child.ktr", n, [("WHO", n)]) for n in "ab"]
        hops = [hop for n in "ab" for hop in (("START", f"wait {n}"), (f"wait {n}", n))]
        project.job(entry("START", "SPECIAL", start=True, parallel=True), *waits, *calls, hops=hops)
        kettle = new_test(update=slow == "a")
        kettle.freeze("2024-03-01")
        kettle.run("main.kjb").snapshot()


def test_rows_from_copies_have_no_order_until_they_are_sorted(project, new_test):
    def run(rows, copies, update=False):
        project.transformation(grid("in", "a", *rows), step("many", "Dummy", copies=copies), step("end", "Dummy"))
        new_test(update).run("main.ktr").snapshot(steps=["many", "end"])

    run("abcd", 2, update=True)
    run("dcba", 2)
    with pytest.raises(Failure, match="another order"):
        run("dcba", 1)


def test_a_steps_random_values_do_not_depend_on_other_steps(project, new_test):
    def values(other_rows):
        chance = fields({"name": "id", "type": "random integer"})
        steps = [grid("a", "x", *range(other_rows)), grid("b", "x", 1, 2)]
        steps += [step(name, "RandomValue", fields=chance) for name in ("other", "own")]
        project.transformation(
            *steps,
            hops=[
                ("a", "other"),
                ("b", "own"),
            ],
        )
        run = new_test().run("main.ktr")
        assert run.rows("other")[0]["id"] != run.rows("own")[0]["id"]
        return run.rows("own")

    assert values(1) == values(5) == values(9)


def test_files_that_reach_into_the_folder_above_are_copied_with_it(project, new_test):
    write = step("write", "TextFileOutput", file={"name": HERE + "../out/a", "extention": "txt"}, header=False)
    project.transformation(grid("in", "a", "x"), write, name="lib/child")
    (project.folder / "out").mkdir()
    project.job(call("../lib/child.ktr"), entry("note", "CREATE_FILE", filename="note"), name="jobs/main")
    run = new_test().run("jobs/main.kjb")
    assert (run.files, run.text("../out/a.txt")) == (["../out/a.txt", "note"], "x\n")
    assert not list((project.folder / "out").iterdir())
