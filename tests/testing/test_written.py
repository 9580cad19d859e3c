"""Test files and CSV rows, as people type them and spreadsheets save them."""

import datetime

import pytest

from pykettle.errors import KettleError
from pykettle.testing import Failure
from pykettle.testing.declared import run_declared
from tests.job_kit import assign
from tests.kit import entry, fields, grid, step


@pytest.fixture
def declared(project, new_test):
    def run(name, text, update=False):
        (path := project.folder / name).write_text(text, "utf-8-sig", newline="\r\n")
        run_declared(path, new_test(update))

    return run


def test_yaml_values_keep_their_spelling(project, declared):
    project.job(assign("1", ALL="${A} ${B} ${C} ${D} ${E} ${F} ${G} [${H}]"), entry("发送", "SHELL"))
    given = "{A: NO, B: 010, C: 1.10, D: 12:30, E: true, F: 2024-03-01, G: 1e3, H: }"
    expect = "expect: {ok: no, entries: [1, 发送], variables: {ALL: 'NO 010 1.10 12:30 true 2024-03-01 1e3 []'}}"
    text = f"run: main.kjb\nparams:\ncatch_mail: yes\nentries: {{发送: no}}\nvariables: {given}\n{expect}"
    declared("a.test.yaml", text)
    with pytest.raises(KettleError, match="'run' is given twice"):
        declared("a.test.yaml", f"run: other.kjb\n{text}")


def test_toml_keys_may_hold_dots(project, declared):
    write = step("write", "TextFileOutput", file={"name": "${out.name}", "extention": "txt"}, encoding="GBK")
    project.transformation(step("读", "TableInput", connection="源库", sql="SELECT * FROM 会员"), write)
    text = """
        run = "main.ktr"
        variables.out.name = 1.10
        databases."源库".tables."会员" = [{ "姓名" = "李雷" }]
        [expect]
        tables."源库"."会员" = 1
        files.1.10.txt = { text = "李雷\\n", encoding = "GBK" }
    """
    declared("a.test.toml", text)
    with pytest.raises(KettleError, match='not plain ASCII in "quotes"'):
        declared("a.test.toml", text.replace('"源库"', "源库"))


def test_one_name_may_stand_for_a_list(project, declared):
    for seed in (1, 2):
        project.transformation(grid("in", "id, noise", (1, seed)))
        declared("a.test.yaml", "run: main.ktr\nsnapshot:\n  ignore: noise", update=seed == 1)


def test_a_request_body_may_be_expected_as_json(project, declared):
    project.transformation(
        grid("in", "a", '{"n": 1}'), step("call", "Rest", url="http://a.test", method="POST", bodyField="a")
    )
    text = "run: main.ktr\nhttp: {url: '*', headers: {X-Count: 1}}\nexpect:\n  requests: [{body: {n: 1}}]"
    declared("a.test.yaml", text)
    with pytest.raises(Failure, match="requests: "):
        declared("a.test.yaml", text.replace("n: 1", "n: 2"))


@pytest.fixture
def read(project, new_test):
    def rows(text):
        types = {"id": "Integer", "price": "Number", "day": "Date", "ok": "Boolean"}
        project.transformation(
            step("in", "CsvInput", fields=fields(*({"name": n, "type": t} for n, t in types.items())))
        )
        (project.folder / "rows.csv").write_bytes(text.encode())
        kettle = new_test()
        kettle.step("in", "rows.csv")
        return kettle.run("main.ktr").rows("in")

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "id,price,day,ok\n7,1.5,2024-03-01 09:30:00,true",
        "\ufeffid;price;day;ok;;\r\n7;1,5;2024/3/1 9:30;TRUE;;\r\n;;;;;\r\n",
        'id, price, day, ok\n  \n7, "1.5", 2024-03-01 09:30, yes',
        "sep=;\nid;price;day;ok\n7.0;1.5;2024-03-01T09:30;Y",
        "\nid\t price \tday\tok\r 7\t1.50\t2024-03-01 09:30:00.0\t1\r",
    ],
)
def test_a_spreadsheets_csv_gives_the_same_rows(read, text):
    assert read(text) == [{"id": 7, "price": 1.5, "day": datetime.datetime(2024, 3, 1, 9, 30), "ok": True}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('price\n"1,234.5"', "row 1, price: '1,234.5' is no Number"),
        ("id;price\n1;1.234", "may mark thousands"),
        ("id\n1\n1.2E+11", "row 2, id: '1.2E\\+11' is no Integer"),
        ("day\n01/03/2024", "year first"),
        ("day\n2023-02-29", "day is out of range"),
        ("ok\nmaybe", "write true or false"),
        ("Report,\nid,price\n1,2", "does not fit the headings"),
    ],
)
def test_what_could_be_misread_is_refused(read, text, message):
    with pytest.raises((Failure, KettleError), match=message):
        read(text)
