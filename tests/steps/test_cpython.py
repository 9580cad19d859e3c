import time

import pytest

from pykettle import Status
from tests.kit import grid, step


def python(script, wanted="out", fields=(), source="in", **settings):
    declared = [{"field_name": name, "type": type} for name, type in map(str.split, fields)]
    inputs = {"frame_names": {"frame_name0": "rows"}, "incoming_step_names": {"step_name0": source}} if source else {}
    return step(
        "py",
        "CPythonScriptExecutor",
        py_script=script,
        py_vars_to_get=wanted,
        output_fields={"output_field": declared},
        **inputs,
        **settings,
    )


def test_a_frame_goes_in_and_comes_back_in_the_declared_fields(plain_lab):
    source = grid(
        "in", "n Integer, name, day Date yyyy-MM-dd, ok Boolean", (1, '北"\n,', "2024-02-28", "Y"), (2, None, None, "N")
    )
    script = "import pandas\nprint('noise')\n"
    script += "out = rows.assign(n=rows.n * ${BY}, day=rows.day + pandas.Timedelta(days=1), ok=~rows.ok)"
    fields = "index Integer", "n Integer", "name String", "day Date", "ok Boolean", "absent String"
    found = plain_lab.rows(
        source,
        python(script, fields=fields, include_frame_row_index=True),
        variables={"BY": 3},
        options={"timezone": "Asia/Shanghai"},
    )
    assert found == [(0, 3, '北"\n,', "2024-02-29 00:00:00", False, None), (1, 6, None, None, True, None)]


def test_batches_share_the_scripts_variables_and_can_pass_their_input_on(lab):
    script = "turn = globals().get('turn', 0) + 1\nout = rows.assign(turn=turn)[['turn']]"
    run = python(script, rows_to_process="Batch", rows_to_process_size=2, include_input_as_output=True)
    assert lab.rows(grid("in", "a", *"vwxyz"), run) == [("v", 1), ("w", 1), ("x", 2), ("y", 2), ("z", 3)]


def test_other_variables_make_one_row_of_text(plain_lab):
    (file := plain_lab.folder / "a.py").write_text("a, b = 1, [2]")
    run = python(
        "", "a, b, c", source=None, load_script_at_runtime=True, script_to_load=file, continue_on_unset_vars=True
    )
    assert plain_lab.rows(run) == [("1", "[2]", None)]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("\n1 / 0", "line 2: ZeroDivisionError"),
        ("pass", "did not set the variable out"),
        ("import os; os._exit(3)", "status 3"),
    ],
)
def test_failures_are_named(plain_lab, script, message):
    assert message in plain_lab.failure(python(script, source=None))


def test_sampling_is_refused(plain_lab):
    assert (
        plain_lab.run(plain_lab.transformation(python("pass", source=None, reservoir_sampling=True))).status
        is Status.UNSUPPORTED
    )


def test_an_endless_script_can_be_stopped(plain_lab):
    begun = plain_lab.folder / "begun"
    execution = plain_lab.load(
        plain_lab.transformation(python(f"open({str(begun)!r}, 'w')\nwhile True: pass", source=None))
    ).start()
    while not begun.exists() and not execution.poll():
        time.sleep(0.02)
    execution.stop()
    assert execution.wait(30).stopped
