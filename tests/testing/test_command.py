import subprocess
import sys
import tomllib

import pytest
from lxml import etree

from pykettle.errors import KettleError
from pykettle.testing import Failure
from pykettle.testing.declared import run_declared
from pykettle.testing.starter import write_starting_test
from tests.kit import entry, grid, step


def pykettle(folder, *words):
    return subprocess.run([sys.executable, "-m", "pykettle", *words], cwd=folder, capture_output=True, text=True)


def test_the_command_records_reports_and_enforces_coverage(project):
    hops = [("START", "good"), ("good", "bad", "failure")]
    project.job(entry("good", "SUCCESS"), entry("bad", "ABORT"), hops=hops)
    (project.folder / "main.test.yaml").write_text("run: main.kjb\nsnapshot: true")
    assert "there is no snapshot" in pykettle(project.folder, "test").stdout
    assert pykettle(project.folder, "test", "--update", "--min-coverage", "60").returncode == 0
    done = pykettle(project.folder, "test", "--junit", "report.xml", "--min-coverage", "61")
    assert done.returncode == 1 and "1 passed" in done.stdout
    assert "60%  main.kjb  (entries 2/3, hops 1/2)" in done.stdout and "not reached: good -> bad" in done.stdout
    assert etree.parse(project.folder / "report.xml").xpath("//testcase/@name") == ["main"]


def test_the_fixture_is_there_for_any_pytest_test(kettle):
    kettle.database("source")
    target = kettle.database("target")
    kettle.run("../../examples/incremental_sync/sync.kjb")
    assert [row["name"] for row in target.rows("members_copy")] == ["Ada", "李雷", "João"]


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("[expct]", KettleError, "a test has no key 'expct'"),
        ("[[http]]\nstatus = 200", KettleError, "needs a url"),
        ("[snapshot]\nignor = []", KettleError, "has no key 'ignor'"),
        ("expect.rows.nope = 1", KettleError, "no step that ran is called 'nope': main.ktr:in"),
        ("expect.rows.in = [{ n = 1, x = 2.5 }]", Failure, "~ n=1: x is 2.0, expected 2.5"),
        ("expect.rows.in = 3", Failure, "has 1 rows, expected 3"),
        ("expect.ok = false", Failure, "succeeded, but should have failed"),
        ("expect.variables.A = 1", Failure, "the variable A is None"),
        ("params.A = 1", Failure, "declares no parameter 'A'"),
    ],
)
def test_a_test_file_says_what_is_wrong(project, new_test, text, error, message):
    project.transformation(grid("in", "n Integer, x Number", (1, 2)))
    (path := project.folder / "a.test.toml").write_text(f'run = "main.ktr"\n{text}')
    with pytest.raises(error) as raised:
        run_declared(path, new_test())
    assert message in str(raised.value)


def test_a_starting_test_provides_all_that_the_files_need(project, new_test):
    read = step(
        "read",
        "TableInput",
        connection="erp",
        sql="SELECT 1 AS a UNION SELECT 2 FROM ${SCHEMA}.orders",
        variables_active=True,
    )
    project.transformation(
        read,
        step("call", "Rest", method="GET", url="https://example.com/${SCHEMA}?a=1"),
        step("odd", "HBaseOutput"),
        name="child",
    )
    child = entry("child", "TRANS", filename="${Internal.Entry.Current.Directory}/child.ktr")
    job = project.job(
        child, entry("clean", "SHELL", filename="clean.sh"), parameters={"DAY": "today", "DB_PASSWORD": "s3cret"}
    )
    test = tomllib.loads(write_starting_test(job).read_text())
    assert (test["params"], test["variables"]) == ({"DAY": "today", "DB_PASSWORD": "test"}, {"SCHEMA": ""})
    assert "${SCHEMA}.orders" in test["databases"]["erp"]["sql"]
    assert (test["http"][0]["url"], test["steps"], test["entries"]) == (
        "https://example.com/*",
        {"child.ktr:odd": []},
        {"main.kjb:clean": True},
    )


def test_coverage_adds_up_over_xdist_workers(project):
    pytest.importorskip("xdist")
    hops = [("START", "ask"), ("ask", "yes"), ("ask", "no", "failure")]
    project.job(entry("ask", "SHELL"), entry("yes", "SUCCESS"), entry("no", "SUCCESS"), hops=hops)
    for ok in ("true", "false"):
        (project.folder / f"{ok}.test.yaml").write_text(f"run: main.kjb\nentries: {{ask: {ok}}}")
    command = [sys.executable, "-m", "pytest", "-n2", "--kettle-min-coverage=90"]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 1 and "2 passed" in done.stdout and "(entries 3/4, hops 3/3)" in done.stdout


def test_a_starting_test_runs_as_it_is_and_lists_the_columns_to_make(project, new_test):
    read = step("read", "TableInput", connection="ERP", sql="SELECT id, 1 + n AS m FROM orders")
    write = step("write", "TextFileOutput", file={"name": r"D:\out\${DAY}", "create_parent_folder": True})
    erp = {"name": "erp", "type": "INFORMIX", "server": "${HOST}", "password": "snapshot"}
    test = write_starting_test(project.transformation(read, write, name="1.日报", connection=erp))
    text = test.read_text("utf-8")
    assert test.name == "1.日报.test.toml" and "HOST" not in text
    test.write_text(text.replace("-- CREATE TABLE orders (id, n)", "CREATE TABLE orders (id, n)"), "utf-8")
    run_declared(test, new_test(update=True))
