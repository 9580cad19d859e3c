import subprocess
import sys

import pytest
from lxml import etree, html

from pykettle.cli.main import dispatch
from pykettle.migrate.lineage import tables_in
from pykettle.model.passwords import encrypt
from tests.kit import entry, grid, step

HOSTILE = '<script>alert("北")</script>'


def test_a_graph_keeps_spoons_positions_and_names_stay_text(plain_lab, capsys):
    file = plain_lab.transformation(grid(HOSTILE, "a", 1, GUI={"xloc": 80, "yloc": 200}), step("out", "Dummy"))
    dispatch(["graph", str(file)])
    node = etree.fromstring(capsys.readouterr().out).xpath("//*[@data-name]")[0]
    assert (node.get("data-name"), node.get("transform")) == (HOSTILE, "translate(80 200)")
    dispatch(["graph", str(file), "--format", "mermaid"])
    assert capsys.readouterr().out.splitlines()[1:] == [
        '    n0["#60;script#62;alert(#34;北#34;)#60;/script#62;"]',
        '    n1["out"]',
        "    n0 --> n1",
    ]


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        (
            "WITH a AS (SELECT extract(year FROM d) FROM s.b) SELECT * FROM a JOIN ${DB}.c ON ? = 1",
            {("s.b", False), ("${DB}.c", False)},
        ),
        ("INSERT INTO a (x) SELECT TOP 5 x FROM [dbo].[b]", {("a", True), ("dbo.b", False)}),
        (
            "TRUNCATE TABLE `订单`; DELETE FROM b WHERE x IN (SELECT x FROM c); DROP TABLE d",
            {("订单", True), ("b", True), ("c", False), ("d", True)},
        ),
        ("not ) sql", set()),
    ],
)
def test_the_tables_in_sql(sql, tables):
    assert set(tables_in(sql)) == tables


def test_the_report_links_children_shows_lineage_and_holds_no_password(plain_lab, tmp_path):
    erp = {"name": "erp", "type": "POSTGRESQL", "password": f"Encrypted {encrypt('s3cret')}"}
    read = step("读取", "TableInput", connection="erp", sql=f"SELECT '{HOSTILE}' FROM orders -- s3cret")
    notes = {"notepad": {"note": "the login is s3cret"}}
    plain_lab.transformation(
        read,
        step("write", "TableOutput", connection="erp", table="copy"),
        name="子/child",
        connection=erp,
        notepads=notes,
    )
    plain_lab.job(
        entry("call", "TRANS", filename="${Internal.Entry.Current.Directory}/子/child.ktr"),
        parameters={"FTP_PWD": "hunter22"},
    )
    (plain_lab.folder / "broken.ktr").write_text("<")
    dispatch(["report", str(plain_lab.folder), "--out", str(site := tmp_path / "site")])
    texts = {path.name.partition("-")[0]: path.read_text("utf-8") for path in site.rglob("*.html")}
    assert texts.keys() == {"index.html", "main", "child", "broken"}
    assert not any(
        word in text for text in texts.values() for word in ("s3cret", "hunter22", "Encrypted", HOSTILE, 'src="http')
    )
    job = html.fromstring(texts["main"])
    assert (site / "files" / job.xpath("//a[.//*[@data-name='call']]/@href")[0]).name.startswith("child")
    assert {"reads tableorderserp", "writes tablecopyerp"} <= {row.text_content() for row in job.xpath("//tr")}
    assert HOSTILE in html.fromstring(texts["child"]).findtext(".//pre")


def test_a_runs_report_marks_rows_and_the_failure(plain_lab):
    plain_lab.transformation(
        grid("in", "a", 1, 2), step("stop", "Abort", row_threshold=1, message="enough"), name="child"
    )
    job = plain_lab.job(
        entry("call", "TRANS", filename="${Internal.Entry.Current.Directory}/child.ktr"), entry("end", "SUCCESS")
    )
    command = [sys.executable, "-m", "pykettle", "run", job, "--report", page := plain_lab.folder / "run.html"]
    assert subprocess.run(command, capture_output=True).returncode == 1
    nodes = {node.get("data-name"): node for node in html.fromstring(page.read_text("utf-8")).xpath("//*[@data-name]")}
    assert [nodes[name].get("class") for name in ("START", "call", "end", "stop")] == [
        "node done",
        "node failed",
        "node idle",
        "node failed",
    ]
    assert "2 rows" in nodes["in"].text_content() and "enough" in nodes["stop"].text_content()
