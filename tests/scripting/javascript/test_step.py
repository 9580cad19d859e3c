from types import SimpleNamespace

import pytest

from pykettle.engine.hooks import Hooks
from pykettle.errors import KettleError
from pykettle.net.mail import Outbox
from tests.kit import error_hop, grid, layout, rows, step
from tests.scripting.javascript.scripts import ONE_ROW, script

NUMBERS = grid("in", "id Integer", *range(1, 8))
HOPS = [("in", "script"), ("script", "good"), ("script", "bad")]


def with_error_hop(lab, source, scripted, **limits):
    handling = error_hop("script", "bad", descriptions_valuename="why", codes_valuename="code", **limits)
    steps = source, scripted, step("good", "Dummy"), step("bad", "Dummy")
    return lab.run(lab.transformation(*steps, hops=HOPS, step_error_handling=handling))


def test_variables_last_from_row_to_row(lab):
    text = "var odd; if (id % 2) odd = id; if (id == 1) { function twice(n) { return 2 * n; } } sum += twice(id);"
    found = lab.rows(NUMBERS, script(text, "odd Integer, sum Integer", start="var sum = 100;"))
    assert found[:4] == [(1, 1, 102), (2, 1, 106), (3, 3, 112), (4, 3, 120)]


@pytest.mark.parametrize(
    ("expression", "type", "cell"),
    [
        ("-2.9", "Integer", -2),
        ("1 / 0", "Integer", 2**63 - 1),
        ("'9007199254740993'", "Integer", 2**53 + 1),
        ("undefined", "Integer", None),
        ("undefined", "String", "undefined"),
        ("'a\\uffffb\\u0000😀'", "String", "a\uffffb\0😀"),
        ("new java.math.BigDecimal('1.10')", "BigNumber", "1.10"),
        ("new Date(2024, 1, 29)", "Date", "2024-02-29 00:00:00"),
        ("id > 0", "Boolean", True),
        ("[1, -1]", "Binary", b"\x01\xff"),
    ],
)
def test_a_variable_becomes_a_field(lab, expression, type, cell):
    assert lab.rows(ONE_ROW, script(f"var out = {expression};", f"out {type}")) == [(1, cell)]


def test_a_value_that_does_not_convert_names_its_field(lab):
    message = lab.failure(ONE_ROW, script("var out = '4.0';", "out Integer"))
    assert "field 'out'" in message and '"4.0"' in message


def test_an_output_replaces_a_field_or_is_renamed(lab):
    outcome = lab.run(
        lab.transformation(grid("in", "a Integer, b", [1, "x"]), script("a = a + '!'; b += 2", "a String replace, b"))
    )
    assert layout(outcome, "script") == "a String, b String, b_1 String"
    assert rows(outcome, "script") == [("1!", "x", "x2")]


def test_put_rows_come_in_order_with_the_steps_own(lab):
    text = """
        var tag = "own", copy = createRowCopy(getOutputRowMeta().size());
        copy[1] = id * 1; if (id < 3) putRow(copy);
        trans_Status = id > 1 ? SKIP_TRANSFORMATION : CONTINUE_TRANSFORMATION;"""
    found = lab.rows(NUMBERS, script(text, "tag", end="copy[1] = 'end'; putRow(copy);"))
    assert found == [(1, "1.0"), (1, "own"), (2, "2.0"), (7, "end")]


def test_a_script_may_change_its_row_and_keeps_long_numbers_exact(lab):
    source = grid("in", "n Integer, s", [2**62 + 1, " a "])
    assert lab.rows(source, script("row[1] = trim(row[1]);")) == [(2**62 + 1, "a")]


def test_a_script_may_add_fields_as_it_runs(lab):
    start = "getOutputRowMeta().addValueMeta(new org.pentaho.di.core.row.value.ValueMetaString('more'));"
    text = "var copy = createRowCopy(2); copy[1] = 'x'; putRow(copy); trans_Status = SKIP_TRANSFORMATION;"
    outcome = lab.run(lab.transformation(ONE_ROW, script(text, start=start))).check()
    assert (layout(outcome, "script"), rows(outcome, "script")) == ("id Integer, more String", [(1, "x")])


def test_status_counts_only_if_the_first_row_sets_it(lab):
    assert len(lab.rows(NUMBERS, script("if (id > 1) trans_Status = SKIP_TRANSFORMATION;"))) == 7


def test_statements_without_semicolons_stay_apart(lab):
    text = "var out = 1, unset\n;[2].forEach(function (n) { out += n })\nif (id) var a = 4\nelse var a = 5\nout += a"
    assert lab.rows(ONE_ROW, script(text, "out Integer")) == [(1, 7)]


def test_without_rows_no_script_runs(lab):
    assert lab.rows(grid("in", "id Integer"), script("(", start="throw 1", end="throw 2")) == []


def test_compatibility_mode_changes_fields_in_place(lab):
    source = grid("in", "s, n Integer", ["ab", 1], [None, None])
    found = lab.rows(source, script("s.upper(); n.setValue(n.getInteger() + 1.6);", compatible=True))
    assert found == [("AB", 3), (None, 2)]


def test_in_compatibility_mode_the_fields_value_overrides_its_replacement(lab):
    scripted = script("var s = 'new', n = 'new';", "s String replace, n String replace", compatible=True)
    assert lab.rows(grid("in", "s, n Integer", ["old", 1]), scripted) == [("old", "1")]


def test_failing_rows_take_the_error_hop(lab):
    outcome = with_error_hop(
        lab, NUMBERS, script("var a = 1;\nif (id % 3 == 0) throw 'bad ' + id;", "a Integer")
    ).check()
    assert [row[0] for row in rows(outcome, "good")] == [1, 2, 4, 5, 7]
    assert rows(outcome, "bad") == [(n, f'script "main", line 2: bad {n}', "SCR-001") for n in (3, 6)]


def test_no_row_passes_once_the_error_hop_is_at_its_limit(lab):
    outcome = with_error_hop(lab, NUMBERS, script("if (id > 1 && id < 5) throw 'bad';"), max_errors=2)
    assert not outcome.ok and rows(outcome, "script") == [(1,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var a;\n\nnothing + 1", 'script "main", line 3: ReferenceError: "nothing" is not defined.'),
        ("var a;\nif (a {\n}", 'script "main", line 2: SyntaxError'),
        ("var a;\nreturn;", 'script "main", line 2: SyntaxError'),
        ("function f() {\n  str2date('x', 'yyyy');\n}\nf()", 'script "main", line 2: java.text.ParseException'),
        ("function f() { f(); } f()", "line 1: RangeError"),
        ("trans_Status = ERROR_TRANSFORMATION", "ERROR_TRANSFORMATION"),
    ],
)
def test_a_failure_names_the_users_line(lab, text, message):
    assert message in lab.failure(ONE_ROW, script(text))


@pytest.mark.parametrize(
    ("text", "feature"),
    [
        ("new org.jsoup.Jsoup()", "the Java class org.jsoup.Jsoup"),
        ("var list = new java.util.ArrayList(); list.spliterator()", "the Java method java.util.ArrayList.spliterator"),
        ("_step_.getTrans().getRepository()", "Trans.getRepository"),
        ("importPackage(Packages.com.acme.tools)", "the Java package com.acme.tools"),
        ("var x = new XML('<a/>')", "E4X"),
        ("var x = <a>1</a>;", "E4X"),
        ("try {} catch (e if e == 1) {}", "conditional catch"),
    ],
)
def test_what_is_lacking_is_refused_before_any_row(lab, text, feature):
    outcome = lab.run(lab.transformation(ONE_ROW, script(f"writeToLog('b', 'ran');\n{text}")))
    assert outcome.status == 8 and feature in outcome.errors[0] and "ran" not in lab.log


def test_a_refusal_that_only_the_run_shows_cannot_be_caught(lab):
    text = "function f(list) { try { list.spliterator(); } catch (e) {} } f(new java.util.ArrayList());"
    outcome = lab.run(lab.transformation(ONE_ROW, script(text)))
    assert outcome.status == 8 and "ArrayList.spliterator" in outcome.errors[0]


def test_names_that_only_look_like_java_are_not_refused(lab):
    text = "var org = {unit: {Name: 'x'}}; var out = org.unit.Name + net.toFixed(1); // java.awt.Frame"
    assert lab.rows(grid("in", "net Number", 2), script(text, "out")) == [(2.0, "x2.0")]


def test_other_scripts_load_from_tabs_and_files(lab):
    (lab.folder / "lib.js").write_text("function total(a) { var s = 0; for each (var x in a) s += x; return s; }")
    start = f"LoadScriptFile('{lab.folder.as_posix()}/lib.js'); LoadScriptFromTab('more');"
    scripted = script("var out = total([base, id]);", "out Integer", start=start, tabs={"more": "var base = 10;"})
    assert lab.rows(ONE_ROW, scripted) == [(1, 11)]


def test_file_functions(lab):
    text = f"""var d = '{lab.folder.as_posix()}';
        appendToFile(d + '/a.txt', 'é'); copyFile(d + '/a.txt', d + '/new/b.txt', false);
        moveFile(d + '/a.txt', d + '/new/b.txt', false);
        var out = [isFile(d + '/a.txt'), getFileSize(d + '/new/b.txt'), loadFileContent(d + '/a.txt', 'ISO-8859-1'),
                   isFolder(d + '/new'), getShortFilename(d + '/nope')].join();"""
    assert lab.rows(ONE_ROW, script(text, "out")) == [(1, "true,1,é,true,")]


def test_files_are_written_only_with_permission(lab):
    class Forbid(Hooks):
        def before_effect(self, effect, target):
            raise KettleError(f"no {effect}")

    path = lab.folder / "a.txt"
    assert "no write" in lab.failure(ONE_ROW, script(f"touch('{path.as_posix()}')"), options={"hooks": [Forbid()]})
    assert not path.exists()


def test_send_mail(plain_lab):
    sent = []
    outbox = SimpleNamespace(send=lambda message, server: sent.append((server.host, message)))
    text = "sendMail('mail.test', 'a@x.test', 'b@x.test,c@x.test', 'Row ' + id, '你好')"
    plain_lab.rows(ONE_ROW, script(text), options={"stand_ins": {Outbox: lambda run: outbox}})
    [(host, message)] = sent
    assert (host, message["To"], message["Subject"]) == ("mail.test", "b@x.test, c@x.test", "Row 1")
    assert message.get_content().strip() == "你好"


def test_a_variable_that_a_script_sets_is_read_back(lab):
    text = "var seen = getVariable('V', 'unset'); setVariable('V', id, 'r');"
    assert lab.rows(NUMBERS, script(text, "seen"))[:3] == [(1, "unset"), (2, "1"), (3, "2")]


def test_fire_to_db(lab):
    text = "var found = fireToDB('shop', 'SELECT ' + id + ' + 1 AS n'); var out = found[0][0] * 10;"
    options = {"connections": {"shop": f"sqlite:///{lab.folder}/shop.db"}}
    assert lab.rows(NUMBERS, script(text, "out Integer"), options=options)[:2] == [(1, 20), (2, 30)]


def test_a_script_runs_sql_through_kettles_database_class(lab):
    text = """
        var db = new org.pentaho.di.core.database.Database(_step_, _step_.getTransMeta().findDatabase('shop'));
        db.connect();
        var before = db.checkTableExists('item');
        var added = db.execStatements("CREATE TABLE item (n INTEGER, s TEXT); INSERT INTO item VALUES (4, '茶')");
        var rows = db.openQuery('SELECT n, s FROM item'), out = [before, added.getNrLinesOutput()];
        while (rows.next()) out.push(rows.getInt('n'), rows.getString(2));
        out.push(db.getOneRow('SELECT count(*) AS c FROM item').getInteger('c', 0));
        db.disconnect();"""
    options = {"connections": {"shop": f"sqlite:///{lab.folder}/shop.db"}}
    assert lab.rows(ONE_ROW, script(text, "out"), options=options) == [(1, "false,1,4,茶,1")]
