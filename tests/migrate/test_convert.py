import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pykettle
from pykettle import Status
from pykettle.cli.main import dispatch
from pykettle.model.passwords import encrypt
from pykettle.testing import Kettle
from tests.kit import entry, fields, grid, layout, rows, step

EXAMPLES = Path(__file__).parents[2] / "examples"


def convert(lab, *flags):
    return dispatch(["convert", str(lab.folder), *flags])


def test_converted_examples_pass_ruff_and_their_snapshots_without_the_xml(tmp_path):
    shutil.copytree(EXAMPLES, copy := tmp_path / "examples")
    assert dispatch(["convert", str(copy)]) == 0
    for path in (*copy.rglob("*.ktr"), *copy.rglob("*.kjb")):
        path.unlink()
    for command in (["check", "--isolated", "--extend-select=I"], ["format", "--isolated", "--check"]):
        subprocess.run([sys.executable, "-m", "ruff", *command, *copy.rglob("*.k??.py")], check=True)
    kettle = Kettle(copy / "looping_upload", tmp_path / "test", copy / "looping_upload/snapshots/upload.snap")
    kettle.database("shop")
    kettle.http("*", status=204)
    kettle.run("upload.kjb.py").snapshot(tables=False)


def test_odd_text_survives(plain_lab):
    texts = ['it\'s "so"', "a\\b\r\n\t北", "${not closed", "a\u2028"]
    plain_lab.transformation(grid('名 "x"', "a", *texts), step("out", "Dummy"))
    convert(plain_lab)
    assert rows(plain_lab.run(plain_lab.folder / "main.ktr.py"), "out") == [(text,) for text in texts]


def test_passwords_move_to_the_environment(plain_lab, monkeypatch, capsys):
    mail = entry("tell", "MAIL", auth_password=f"Encrypted {encrypt('first-one')}")
    note = entry("note", "WRITE_TO_LOG", logmessage="${DB_PASSWORD} ftp://ann:third-one@example.com/")
    erp = {"name": "erp", "type": "POSTGRESQL", "password": "fourth-one"}
    plain_lab.job(note, mail, hops=[("START", "note")], parameters={"DB_PASSWORD": "second-one"}, connection=erp)
    convert(plain_lab, "--secrets-to", str(secrets := plain_lab.folder / "secrets.sh"))
    module = plain_lab.folder / "main.kjb.py"
    assert "-one" not in module.read_text() + capsys.readouterr().out and "Encrypted" not in module.read_text()
    assert "environment variable DB_PASSWORD, which is not set" in plain_lab.run(module).errors[0]
    for line in secrets.read_text().splitlines():
        monkeypatch.setenv(*line.removeprefix("export ").split("="))
    assert plain_lab.run(module).ok and "*** ftp://ann:***@example.com/" in plain_lab.log


def test_what_cannot_be_converted_is_named_and_still_refused(plain_lab, capsys):
    plain_lab.transformation(grid("in", "a", 1), step("odd", "HBaseOutput"))
    convert(plain_lab)
    assert "pykettle has no step HBaseOutput" in capsys.readouterr().out
    assert plain_lab.run(plain_lab.folder / "main.ktr.py").status is Status.UNSUPPORTED


@pytest.mark.parametrize("edited", ["main.ktr.py", "main.ktr.d/read.sql"])
def test_an_edited_file_is_overwritten_only_when_asked(plain_lab, edited):
    plain_lab.transformation(step("read", "TableInput", sql="SELECT *\nFROM a"))
    assert convert(plain_lab) == convert(plain_lab) == 0
    path = plain_lab.folder / edited
    path.write_text(path.read_text() + "\n#")
    assert convert(plain_lab) == 1 and path.read_text().endswith("#")
    assert convert(plain_lab, "--force") == 0 and not path.read_text().endswith("#")


FUNCTIONS = """
import polars as pl
from pykettle.build import function

def doubled(frame, rates):
    frame = frame.with_columns(pl.col("n") * rates["rate"][0], pl.col("day").dt.offset_by("1d"))
    return {"out": frame}
"""


def test_a_step_can_become_a_function_and_its_fields_keep_their_types(lab):
    source = grid("in", "n Integer 000, day Date yyyy-MM-dd, sum BigNumber", (1, "2024-02-28", "1.5"), (2, None, None))
    steps = source, grid("rates", "rate Integer", 2), step("double", "TestPlaceholder"), step("out", "Dummy")
    lab.transformation(*steps, hops=[("in", "double"), ("rates", "double"), ("double", "out")])
    convert(lab)
    module = lab.folder / "main.ktr.py"
    module.write_text(
        FUNCTIONS + module.read_text().replace('"TestPlaceholder"', 'function(doubled, inputs=["rates"])')
    )
    outcome = lab.run(module, {"timezone": "Asia/Shanghai"}).check()
    assert rows(outcome, "out") == [(2, "2024-02-29 00:00:00", "1.5"), (4, None, None)]
    assert layout(outcome, "out") == "n Integer, day Date, sum BigNumber"
    assert outcome.batches("out")[0].layout["n"].mask == "000"
    module.write_text(module.read_text().replace('rates["rate"][0]', "(1 // 0)"))
    assert "main.ktr.py, line 6: ZeroDivisionError" in lab.run(module).errors[0]


def test_a_mistake_in_a_module_names_its_line(tmp_path):
    (module := tmp_path / "a.ktr.py").write_text("from pykettle.build import Hop\nHop(sauce=1)")
    with pytest.raises(pykettle.LoadError, match="line 2: TypeError: Hop has no setting sauce"):
        pykettle.load(module)


def test_passwords_in_constants_grids_and_scripts_are_not_given_away(plain_lab, monkeypatch, capsys):
    token = fields({"name": "Authorization", "type": "String", "nullif": "Bearer 1234567890-second"})
    script = {"jsScript": {"jsScript_type": 0, "jsScript_script": "var dbPassword = 'a-third';"}}
    steps = [grid("in", "passenger, pwd", ("Ada", "the-first")), step("add", "Constant", fields=token)]
    plain_lab.transformation(*steps, step("js", "ScriptValueMod", jsScripts=script, compatible=False))
    convert(plain_lab)
    assert "[js]: its script seems to hold a password" in capsys.readouterr().out
    dispatch(["report", str(plain_lab.folder), "-o", str(plain_lab.folder / "site")])
    pages = "".join(page.read_text() for page in plain_lab.folder.glob("site/files/*.html"))
    module = plain_lab.folder / "main.ktr.py"
    assert "Ada" in pages and "Ada" in module.read_text()
    assert not re.search("-first|-second|-third", pages) and not re.search("-first|-second", module.read_text())
    monkeypatch.setenv("PWD", "/not/a/password")
    monkeypatch.setenv("PWD_SECRET", "x")
    with pytest.raises(pykettle.LoadError, match="environment variable AUTHORIZATION"):
        pykettle.load(module)
    monkeypatch.setenv("AUTHORIZATION", "y")
    assert rows(plain_lab.run(module), "add") == [("Ada", "x", "y")]
