import threading
import time
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from pykettle.scripting.java.library import catalog, plugins
from pykettle.scripting.java.translator import translate_classes
from tests.java.kit import ONE_ROW, each_row, expressions, java_class, process
from tests.kit import error_hop, grid, layout, rows, step

NUMBERS = grid("in", "id Integer, name String", (1, "a"), (2, None), (3, "丙"), (4, "d"))
ID = 'get(Fields.In, "id").getInteger(r)'
EVERY_TYPE = grid(
    "in",
    "s String, i Integer, n Number, g BigNumber, b Boolean, d Date yyyy-MM-dd, t Timestamp",
    ("中", 9007199254740993, 1.5, "0.10", "Y", "1500-03-01", "2024/02/29 13:45:00.123456789"),
    (None,) * 7,
)


def dummy(name):
    return step(name, "Dummy")


@pytest.mark.parametrize("body", ["", "for (int k = 0; k < 7; k++) r[k] = r[k];"], ids=["unread", "read"])
def test_values_of_every_type_pass_unchanged(lab, body):
    assert lab.rows(EVERY_TYPE, java_class(each_row(body))) == lab.rows(EVERY_TYPE, dummy("out"))


def test_a_field_changed_in_some_rows_only(lab):
    source = each_row(f'if ({ID} == 3) get(Fields.Out, "name").setValue(r, 7); if ({ID} == 2) return true;')
    assert lab.rows(NUMBERS, java_class(source)) == [(1, "a"), (3, "7"), (4, "d")]


def test_a_row_kept_for_later_keeps_its_values(lab):
    body = "Object[] r = getRow(); if (last != null) putRow(data.outputRowMeta, last); last = r; return r != null;"
    assert lab.rows(NUMBERS, java_class(process(body, "Object[] last;"))) == lab.rows(NUMBERS, dummy("out"))


@pytest.mark.parametrize(
    ("body", "on_demand"),
    [
        (f"r[2] = {ID};", True),
        ("Object[] copy = RowDataUtil.createResizedCopy(r, 5); putRow(data.outputRowMeta, copy);", True),
        ("Object v = r[0];", False),
        ('r[0] += "x";', False),
        ("kept = r;", False),
        ("this.kept = createOutputRow(r, 1);", False),
        ("java.util.Arrays.asList(r);", False),
        ("Object[] other = getRow();", False),
        ('get(Fields.Out, "x").setValue(kept, r);', False),
        ('for (Object v : r) logBasic("" + v);', False),
    ],
)
def test_fields_are_read_on_demand_only_if_the_row_goes_nowhere_else(body, on_demand):
    assert translate_classes((("P", each_row(body, "Object[] kept;")),)).reads_on_demand is on_demand


def test_getters_convert_with_the_fields_masks(lab):
    source = each_row(
        'r[2] = get(Fields.In, "n").getString(r) + get(Fields.In, "s").getInteger(r)'
        ' + get(Fields.In, "n").getInteger(r);'
    )
    given = grid("in", "n Number 0.00, s String", ("2.50", "12"), ("-1", "1,000"))
    assert [row[2] for row in lab.rows(given, java_class(source, "text String"))] == ["2.50123", "-1.001000-1"]


def test_info_and_target_steps(lab):
    source = process(
        """if (first) { first = false; RowSet side = findInfoRowSet("side"); Object[] t;
          while ((t = getRowFrom(side)) != null) limit += get(Fields.Info, "part").getInteger(t); }
        Object[] r = getRow(); if (r == null) return false;
        putRowTo(data.outputRowMeta, r, findTargetRowSet((Long) r[0] % limit == 0 ? "yes" : "no")); return true;""",
        "long limit;",
    )
    tagged = [{"step_tag": "yes", "step_name": "even"}, {"step_tag": "no", "step_name": "odd"}]
    java = java_class(
        source,
        info_steps={"info_step": {"step_tag": "side", "step_name": "parts"}},
        target_steps={"target_step": tagged},
    )
    hops = [("in", "java"), ("parts", "java"), ("java", "even"), ("java", "odd")]
    outcome = lab.run(
        lab.transformation(NUMBERS, grid("parts", "part Integer", 1, 1), java, dummy("even"), dummy("odd"), hops=hops)
    )
    assert [[row[0] for row in rows(outcome.check(), name)] for name in ("even", "odd")] == [[2, 4], [1, 3]]


@pytest.mark.parametrize(("limit", "passed"), [(None, [1, 4]), (1, [1])])
def test_put_error(lab, limit, passed):
    source = each_row(
        f'if ({ID} == 2 || {ID} == 3) {{ putError(getInputRowMeta(), r, 2, "bad", "id", "E1"); return true; }}'
    )
    handling = error_hop("java", "bad", descriptions_valuename="why", codes_valuename="code", max_errors=limit)
    hops = [("in", "java"), ("java", "good"), ("java", "bad")]
    outcome = lab.run(
        lab.transformation(
            NUMBERS, java_class(source), dummy("good"), dummy("bad"), hops=hops, step_error_handling=handling
        )
    )
    assert outcome.ok == (limit is None)
    assert [row[0] for row in rows(outcome, "good")] == passed
    assert rows(outcome, "bad")[0] == (2, None, "bad", "E1")


def test_init_dispose_parameters_and_helper_classes(lab):
    members = """
        public boolean init(StepMetaInterface m, StepDataInterface d) {
          logBasic("hello " + getParameter("WHO")); return parent.initImpl(m, d); }
        public void dispose(StepMetaInterface m, StepDataInterface d) {
          logBasic("read " + getLinesRead() + ", wrote " + getLinesWritten()); }"""
    parameters = {"usage_parameter": {"parameter_tag": "WHO", "parameter_value": "${NAME}"}}
    helpers = {"Tools": "public static long twice(long n) { return 2 * n; }"}
    java = java_class(
        each_row(f"r[2] = Tools.twice({ID});", members), "double Integer", helpers=helpers, usage_parameters=parameters
    )
    assert [row[2] for row in lab.rows(NUMBERS, java, variables={"NAME": "世界"})] == [2, 4, 6, 8]
    assert {"hello 世界", "read 4, wrote 4"} <= set(lab.log)


DISPOSE = (
    'long n; public void dispose(StepMetaInterface m, StepDataInterface d) { logBasic("disposed " + (n > 0)); %s }'
)


def test_dispose_follows_another_steps_failure(lab):
    endless = java_class(
        process("putRow(data.outputRowMeta, new Object[] {++n}); return true;", DISPOSE % ""), "n Integer"
    )
    assert "by zero" in lab.failure(endless, java_class(each_row("int zero = 0; zero /= zero;"), name="next"))
    assert "disposed true" in lab.log


@pytest.mark.parametrize("rest", ["", "while (n > 0);"])
def test_dispose_follows_a_stop_but_cannot_hold_it_up(plain_lab, rest):
    java = java_class(process('n++; logBasic("running"); while (n > 0); return true;', DISPOSE % rest))
    flow, running = plain_lab.load(plain_lab.transformation(java)), threading.Event()
    flow.options.log.append(lambda line: line.message == "running" and running.set())
    execution = flow.start()
    assert running.wait(60)
    execution.stop()
    assert not execution.wait(60).ok
    assert "disposed true" in plain_lab.log


def test_a_class_with_no_input_makes_rows(lab):
    source = process("putRow(data.outputRowMeta, new Object[] {++n}); return n < 3;", "long n;")
    assert lab.rows(java_class(source, "n Integer"), dummy("out")) == [(1,), (2,), (3,)]


def test_a_class_may_declare_its_own_fields(lab):
    members = """
        public static void getFields(boolean clear, RowMetaInterface row, String origin, RowMetaInterface[] info,
            StepMeta next, org.pentaho.di.core.variables.VariableSpace space, java.util.List fields) {
          row.addValueMeta(new ValueMeta("own", ValueMetaInterface.TYPE_BOOLEAN));
        }"""
    outcome = lab.run(lab.transformation(ONE_ROW, java_class(each_row("r[1] = true;", members)))).check()
    assert (layout(outcome, "java"), rows(outcome, "java")) == ("a String, own Boolean", [("x", True)])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('\nget(Fields.In, "name").getString(r).length();', "class Processor, line 4: java.lang.NullPointerException"),
        ('new java.util.StringTokenizer(get(Fields.In, "name").getString(r));', "java.lang.NullPointerException"),
        (
            f'if ({ID} == 2) throw new KettleException("no good");',
            "line 3: org.pentaho.di.core.exception.KettleException: no good",
        ),
        (f'if ({ID} == 2) r[0] = "two";', "field 'id' is of type Integer, but it holds a java.lang.String: two"),
        (f'if ({ID} == 2) get(Fields.In, "nope");', "'nope'; the fields are: id, name"),
        (f"if ({ID} == 2) {{ setErrors(1); stopAll(); return false; }}", "setErrors(1)"),
    ],
)
def test_a_failure_names_its_line_and_keeps_the_rows_before_it(lab, body, message):
    outcome = lab.run(lab.transformation(NUMBERS, java_class(each_row(body)), dummy("out")))
    assert not outcome.ok
    assert message in outcome.errors[0]
    assert rows(outcome, "out") == [(1, "a")]


@pytest.mark.parametrize(
    "java", [java_class(each_row("new com.acme.Tool();")), expressions(("x", "String", "com.acme.Tool.run(a)"))]
)
def test_a_missing_class_is_refused_before_any_row_moves(plain_lab, java):
    outcome = plain_lab.run(plain_lab.transformation(ONE_ROW, java))
    assert outcome.status == 8
    assert "the Java class com.acme.Tool" in outcome.errors[0]
    assert not any("Finished processing" in line for line in plain_lab.log)


def test_an_endless_class_can_be_stopped(plain_lab):
    source = process('logBasic("looping"); while (true) try { first = !first; } catch (Throwable t) { }')
    execution = plain_lab.load(plain_lab.transformation(ONE_ROW, java_class(source))).start()
    while "looping" not in plain_lab.log:
        time.sleep(0.01)
    execution.stop()
    assert not execution.wait(30).ok


def test_files_are_written_and_read(plain_lab):
    body = """File file = new File(getVariable("DIR"), "50% 中.txt");
        PrintWriter out = new PrintWriter(new OutputStreamWriter(new FileOutputStream(file), "GBK"));
        out.println("第一"); out.printf("%d", 2); out.close();
        BufferedReader in = new BufferedReader(new InputStreamReader(new FileInputStream(file), "GBK"));
        r[0] = in.readLine() + in.readLine() + in.readLine() + file.length();
        try { new FileReader(file + "x"); } catch (FileNotFoundException e) { r[0] += " missing"; }"""
    java = java_class(each_row(body, "import java.io.*;"))
    assert plain_lab.rows(ONE_ROW, java, variables={"DIR": str(plain_lab.folder)}) == [("第一2null6 missing",)]
    assert (plain_lab.folder / "50% 中.txt").read_text("gbk") == "第一\n2"


def test_expressions_see_earlier_results_and_replace_fields(lab):
    java = expressions(
        ("half", "Integer", "id / 2"),
        ("x", "String", 'name + half + (name == "a" || name + "" == "a")', "name"),
        ("size", "Integer", "name.length()"),
    )
    assert lab.rows(NUMBERS, java)[:2] == [(1, "a0false", 0, 7), (2, "null1false", 1, 10)]


def test_a_failing_expression_takes_the_error_hop(lab):
    hops, handling = (
        [("in", "java"), ("java", "good"), ("java", "bad")],
        error_hop("java", "bad", codes_valuename="code"),
    )
    steps = (NUMBERS, expressions(("size", "Integer", "name.length()")), dummy("good"), dummy("bad"))
    outcome = lab.run(lab.transformation(*steps, hops=hops, step_error_handling=handling)).check()
    assert (len(rows(outcome, "good")), rows(outcome, "bad")) == (3, [(2, None, "UJE001")])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("id / 2.0", "the expression for 'x' must give a Long, but it gave a java.lang.Double"),
        ("id +\n nope", "the expression for 'x', line 2: there is no variable"),
        ("1); int k = (2", "a closing parenthesis has no opening one"),
        ("id / (id - 1)", "the expression for 'x', line 1: java.lang.ArithmeticException: / by zero"),
    ],
)
def test_expression_errors(plain_lab, source, message):
    assert message in plain_lab.failure(NUMBERS, expressions(("x", "Integer", source)))


def test_filter(lab):
    keep = step("java", "JavaFilter", condition="id > ${LEAST} && name != null")
    assert lab.rows(NUMBERS, keep, variables={"LEAST": "1"}) == [(3, "丙"), (4, "d")]
    split = {**keep, "condition": "id % 2 == 0", "send_true_to": "yes", "send_false_to": "no"}
    hops = [("in", "java"), ("java", "yes"), ("java", "no")]
    assert lab.rows(NUMBERS, split, dummy("yes"), dummy("no"), hops=hops) == [(1, "a"), (3, "丙")]
    assert "must give a Boolean" in lab.failure(NUMBERS, {**keep, "condition": "id"})


class Counter:
    START = 10

    def __init__(self, step: int = 1) -> None:
        self.total, self.step = self.START, step

    def next(self) -> int:
        self.total += self.step
        return self.total

    @staticmethod
    def later(day: datetime, days: float | None) -> datetime:
        return day + timedelta(days=days or 0)

    @staticmethod
    def halve(amount: Decimal) -> Decimal:
        if amount < 0:
            raise ValueError("below zero")
        return amount / 2


def test_a_plugin_supplies_a_class(plain_lab, monkeypatch, request):
    monkeypatch.setattr(plugins, "installed", lambda: {"org.example.Counter": lambda: Counter})
    request.addfinalizer(catalog._plugged_in.cache_clear)
    body = """r[0] = counter.next() + " " + Counter.START + " " + Counter.later(new java.util.Date(0), 0.5).getTime();
        try { r[0] += " " + Counter.halve(java.math.BigDecimal.ONE); Counter.halve(new java.math.BigDecimal(-1)); }
        catch (RuntimeException e) { r[0] += " " + e.getMessage(); }"""
    java = java_class(each_row(body, "import org.example.Counter; Counter counter = new Counter(5);"))
    assert plain_lab.rows(ONE_ROW, java) == [("15 10 43200000 0.5 ValueError: below zero",)]
    script = {
        "jsScript": {"jsScript_type": 0, "jsScript_script": "var n = new Packages.org.example.Counter(2).next();"}
    }
    added = {"field": {"name": "n", "type": "Integer"}}
    javascript = step("js", "ScriptValueMod", compatible=False, jsScripts=script, fields=added)
    assert plain_lab.rows(ONE_ROW, javascript) == [("x", 12)]
