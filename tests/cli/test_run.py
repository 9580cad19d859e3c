import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.kit import entry, grid, step

COMMAND = [sys.executable, "-m", "pykettle", "run"]


def run(*words, **environment):
    return subprocess.run([*COMMAND, *words], capture_output=True, encoding="utf-8", env=os.environ | environment)


def test_piped_output_is_only_kettles_log(plain_lab):
    job = plain_lab.job(
        entry("say", "WRITE_TO_LOG", logmessage="${P} ${V}\n${T} ${K} ${S}"), parameters={"P": "default"}
    )
    (plain_lab.folder / ".kettle").mkdir()
    (plain_lab.folder / ".kettle/kettle.properties").write_text("K=\\u5317\nT=lost\nV=lost")
    (plain_lab.folder / "pykettle.toml").write_text('variables = { T = "toml", V = "lost", S = "${env:MY_TOKEN}" }')
    done = run(job, "--param", "P=a=b", "--var", "V=var", MY_TOKEN="hunter22")
    lines = [re.fullmatch(r"\d{4}/\d\d/\d\d \d\d:\d\d:\d\d - .*? - (.*)", line)[1] for line in done.stdout.splitlines()]
    assert lines[2:6] == ["Starting entry [say]", "a=b var", "toml 北 ***", "Finished job entry [say] (result=[true])"]
    assert re.fullmatch(r"Processing ended after \d+ seconds\.", lines[-1]) and (done.returncode, done.stderr) == (
        0,
        "",
    )


@pytest.mark.parametrize(
    ("make", "status", "message"),
    [
        (lambda lab: lab.folder / "gone.ktr", 1, "gone.ktr: No such file"),
        (lambda lab: lab.folder / "gone.kjb", 7, "gone.kjb: No such file"),
        (
            lambda lab: lab.job(entry("call", "TRANS", filename="gone.ktr")),
            1,
            "main.kjb, entry [call]: there is no transformation",
        ),
        (
            lambda lab: lab.transformation(step("read", "TableInput", connection="erp", sql="SELECT 1")),
            3,
            '--connection "erp=URL"',
        ),
        (
            lambda lab: lab.transformation(step("odd", "SapInput")),
            8,
            "step [odd]: pykettle does not support the step SapInput",
        ),
        (lambda lab: "--level=loud", 9, "invalid Level value"),
    ],
)
def test_a_failure_has_its_status_and_one_clear_message(plain_lab, make, status, message):
    done = run(make(plain_lab))
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr


def test_capture(plain_lab):
    columns = "n Number, big BigNumber, day Date yyyy-MM-dd, at Timestamp, raw Binary"
    file = plain_lab.transformation(
        grid("in", columns, ("1.5", "1.25", "2024-02-29", "2024-02-29 01:02:03.000000004", "a"))
    )
    run(file, "--capture", capture := plain_lab.folder / "rows.json")
    [row] = json.loads(capture.read_text("utf-8"))["steps"]["in"]["rows"]
    assert row == [1.5, "1.25", "2024-02-29T00:00:00.000", "2024-02-29T01:02:03.000000004", "YQ=="]


def test_a_terminal_shows_the_loops_progress_and_a_summary(plain_lab):
    plain_lab.transformation(grid("in", "a", 1, 2), step("keep", "RowsToResult"), name="rows")
    plain_lab.transformation(
        step("row", "RowsFromResult"), step("wait", "Delay", timeout=600, scaletime="milliseconds"), name="slow"
    )
    here = "${Internal.Entry.Current.Directory}"
    job = plain_lab.job(
        entry("list", "TRANS", filename=f"{here}/rows.ktr"),
        entry("each", "TRANS", filename=f"{here}/slow.ktr", exec_per_row=True),
    )
    screen, terminal = pty.openpty()
    with subprocess.Popen([*COMMAND, job], stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how a terminal says that the program has ended
            while data := os.read(screen, 4096):
                shown += data
    os.close(screen)
    assert all(text in shown.decode() for text in ("each: run 2 of 2", "Rows/s", "Succeeded after"))


def test_the_plugin_in_the_migration_guide_is_found_by_its_entry_point(plain_lab):
    guide = (Path(__file__).parents[2] / "docs/migration.md").read_text("utf-8")
    (plain_lab.folder / "my_steps.py").write_text(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)[-1])
    (package := plain_lab.folder / "my_steps-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Name: my-steps\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[pykettle.steps]\nReverse = my_steps:Reverse\n")
    file = plain_lab.transformation(grid("in", "a", "北京"), step("flip", "Reverse", field="a", result_field="b"))
    run(file, "--capture", capture := plain_lab.folder / "rows.json", PYTHONPATH=str(plain_lab.folder))
    assert json.loads(capture.read_text("utf-8"))["steps"]["flip"]["rows"] == [["北京", "京北"]]
