import hashlib
import json
import random
import re
from pathlib import Path

import pytest

from pykettle.errors import KettleError, Unsupported
from pykettle.scripting.java import library
from pykettle.scripting.java.library.catalog import catalog
from pykettle.scripting.java.translator import translate_classes
from tests.java.kit import ONE_ROW, each_row, expressions, java_class, process
from tests.kit import Lab, grid

HERE = Path(__file__).parent
MEMBERS = (HERE / "members.java").read_text("utf-8")
LINES = [line for line in (HERE / "results.txt").read_text("utf-8").splitlines() if not line.startswith("#")]
RECORDED = dict(zip(LINES[::2], map(json.loads, LINES[1::2]), strict=True))


def results_of(lab, sources, members=MEMBERS, **options):
    bodies = [source if source.startswith("{") else f"{{ return {source}; }}" for source in sources]
    methods = "".join(f"Object case{at}() throws Exception {body}\n" for at, body in enumerate(bodies))
    calls = "".join(
        f'try {{ s = "" + case{at}(); }} catch (Throwable t) {{ s = t.getClass().getSimpleName(); }}'
        "putRow(data.outputRowMeta, new Object[] {s});"
        for at in range(len(sources))
    )
    source = process(f"String s; {calls} return false;", members + methods)
    return [
        row[0] for row in lab.rows(ONE_ROW, java_class(source, "s String", clear_result_fields=True), options=options)
    ]


def translate(source):
    return translate_classes((("Processor", source),))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return dict(zip(RECORDED, results_of(Lab(tmp_path_factory.mktemp("java")), list(RECORDED)), strict=True))


@pytest.mark.parametrize("source", RECORDED, ids=lambda source: source[:50])
def test_gives_what_kettle_gives(results, source):
    assert results[source] == RECORDED[source]


def test_enums_interfaces_and_local_classes(plain_lab):
    members = """
        interface Named { String PREFIX = "n:"; String name(); }
        enum Size implements Named { S(1), L(TEN); final int cm; Size(int cm) { this.cm = cm; } }
        static final int TEN = 10;
        class Outer { int n = 1; class Deep { int get() { return n + base + Outer.this.n; } }
            Deep make() { return new Deep(); } }
        int base = 40;
        class Door implements AutoCloseable { public void close() { base++; } }"""
    sources = [
        '{ switch (Size.valueOf("L")) { case S: return 0;'
        "  case L: return Size.L.cm + Named.PREFIX + Size.values().length; } return 1; }",
        "new Outer().make().get()",
        "{ final int k = 2; class Local { int twice(int n) { return n * k; } } return new Local().twice(4); }",
        "{ try (Door door = new Door()) { base = 0; } return base; }",
    ]
    assert results_of(plain_lab, sources, members) == ["10n:2", "42", "8", "1"]


def test_integer_arithmetic_wraps_as_in_java(plain_lab):
    chance = random.Random(1)

    def wrapped(number, bits):
        return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)

    def quotient(a, b):
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)

    operators = {"+": int.__add__, "-": int.__sub__, "*": int.__mul__, "/": quotient, "^": int.__xor__}
    operators["%"] = lambda a, b: a - b * quotient(a, b)
    sources, wanted = [], []
    for _ in range(200):
        bits, operator = chance.choice([32, 64]), chance.choice(list(operators))
        a, b = (wrapped(chance.getrandbits(chance.randint(1, bits)), bits) * chance.choice([1, -1]) or 1 for _ in "ab")
        suffix = "L" * (bits == 64)
        sources.append(f"({a}{suffix}) {operator} ({b}{suffix})")
        wanted.append(str(wrapped(operators[operator](a, b), bits)))
    assert results_of(plain_lab, sources, "") == wanted


@pytest.mark.parametrize("zone", ["America/Sao_Paulo", "Asia/Shanghai"])
def test_masks_in_v8_agree_with_those_of_fields(plain_lab, zone):
    from pykettle.values.date_mask import compile_date_mask
    from pykettle.values.number_mask import compile_number_mask

    chance = random.Random(2)
    sources, wanted = [], []
    for _ in range(100):
        mask, time = (
            chance.choice(["yyyy-MM-dd HH:mm:ss.SSS", "E d MMM yy hh a Z", "YYYY ww D F W"]),
            chance.randint(-(2**45), 2**42),
        )
        sources.append(f'new SimpleDateFormat("{mask}").format(new Date({time}L))')
        wanted.append(compile_date_mask(mask, zone).format(time))
        mask, number = (
            chance.choice(["#,##0.00", "#.#", "000", "0.0%", "0.##E0"]),
            round(chance.uniform(-2000, 2000), 3),
        )
        sources.append(f'new DecimalFormat("{mask}").format({number})')
        wanted.append(compile_number_mask(mask).format(number))
    assert results_of(plain_lab, sources, timezone=zone) == wanted


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("int n = 1\nint k;", "line 3: syntax error: ';' is missing"),
        ('int n = "1";', "line 3: java.lang.String cannot be taken as int"),
        ("\nint n = 5L;", "line 4: long cannot be taken as int"),
        ("int n = 3000000000;", "too large for an int"),
        ("String s = nope;", "no variable, field or class 'nope'"),
        ("Date d;", "Date is not imported; write java."),
        ("nope();", "there is no method nope"),
        ("r[0].length();", "java.lang.Object has no method length"),
        ("int r;", "the variable r is declared twice"),
        ("break;", "has nowhere to go"),
        ("return 1;", "int cannot be taken as boolean"),
        ('String s = "\\d";', "\\d is no escape"),
        ("Runnable f = () -> {};", "does not know lambdas"),
        ("return true; } int none() { int k; } boolean rest(Object[] r) {", "none can end without returning"),
    ],
)
def test_compile_errors_name_the_line(body, message):
    with pytest.raises(KettleError, match=re.escape(message)) as caught:
        translate(each_row(body))
    assert not isinstance(caught.value, Unsupported)
    assert str(caught.value).startswith("class Processor, line ")


@pytest.mark.parametrize(
    ("imports", "body", "feature"),
    [
        ("import com.acme.Tool;", "new Tool();", "class com.acme.Tool (class Processor, line 3)"),
        ("import java.net.*;", "Socket s;", "class Socket"),
        ("", "org.acme.Tool.run();", "class org.acme.Tool"),
        ("", "Runtime.getRuntime();", "class Runtime"),
        ("", '"a".chars();', "method java.lang.String.chars"),
        ("", "addRowListener(null);", "TransformClassBase.addRowListener"),
    ],
)
def test_what_is_missing_is_refused_by_name(imports, body, feature):
    with pytest.raises(Unsupported, match=re.escape(feature)):
        translate(each_row(body, imports))


def test_an_import_that_is_not_used_is_not_refused():
    assert "processRow" in translate(each_row("", "import com.acme.Tool; import org.acme.*;")).source


@pytest.mark.parametrize(
    "shape", ["(@)", "-(@)", "Math.abs(@)", "true ? 1 : @", "(int) @", "new Integer(@).intValue()"]
)
def test_nesting_has_a_limit(shape):
    def nested(depth):
        before, after = shape.split("@")
        return each_row(f"int n = {before * depth}1{after * depth};")

    assert translate(nested(40)).source
    with pytest.raises(Unsupported, match="nested more than 150 levels"):
        translate(nested(5000))


def test_long_chains_are_not_nesting(plain_lab):
    branches = " else ".join(f"if (n == {n}) return {n * 2};" for n in range(800))
    sources = [" + ".join(['"a"'] * 1000), f"{{ int n = 799; {branches} return 0; }}"]
    assert results_of(plain_lab, sources, "") == ["a" * 1000, "1598"]


def test_mangled_source_gives_a_clear_error_or_sound_javascript():
    from py_mini_racer import MiniRacer

    chance = random.Random(3)
    bodies = [source if source.startswith("{") else f"{{ return {source}; }}" for source in RECORDED]
    words = re.findall(r"\w+|\S", MEMBERS + "".join(bodies) + "enum interface instanceof <T> @ \0 \\ this super class")
    translated = 0
    with MiniRacer() as v8:
        for _ in range(400):
            tokens = re.findall(
                r"""("[^"]*"|'.'|[\w.]+\*?|[-+*=&|<>!]+|\S)""", MEMBERS + "Object f() " + chance.choice(bodies)
            )
            at = chance.randrange(len(tokens))
            tokens[at : at + chance.randint(0, 2)] = chance.choices(words, k=chance.randint(0, 2))
            try:
                program = translate(process("return false;", " ".join(tokens)))
            except KettleError:
                continue
            translated += v8.eval(f"typeof eval({json.dumps(program.source)})") == "function"
    assert translated > 5


def test_every_class_of_the_library_loads_and_names_known_types(plain_lab):
    classes = catalog().by_key.values()
    assert all(cls.ancestors and cls.declared is not None for cls in classes)
    tests = " || ".join(
        f"(Object) a instanceof {cls.name}"
        for cls in classes
        if cls.name.startswith(("org.", "javax.", "java.util", "java.time"))
    )
    assert plain_lab.rows(grid("in", "a String", "x"), expressions(("is", "Boolean", tests))) == [("x", False)]


def test_digests_agree_with_hashlib(plain_lab):
    texts = ["中" * (size // 3) + "a" * (size % 3) for size in (0, 1, 55, 56, 63, 64, 65, 119, 120, 1000)]
    cases = [(name, text) for name in ("md5", "sha1", "sha256", "sha512") for text in texts]
    sources = [f'org.apache.commons.codec.digest.DigestUtils.{name}Hex("{text}")' for name, text in cases]
    assert results_of(plain_lab, sources, "") == [hashlib.new(name, text.encode()).hexdigest() for name, text in cases]


def test_the_catalog_reads_every_class_and_signature_in_the_files():
    sources = "".join(path.read_text("utf-8") for path in Path(library.__file__).with_name("classes").rglob("*.js"))
    assert len(re.findall(r"\bdefine\(", sources)) == len(catalog().by_key)
    known = {member.name for cls in catalog().by_key.values() for member in cls.declared}
    assert set(re.findall(r'"[\w\[\]]+ (\w+)\([\w, |?.\[\]]*\)"\s*[(=]', sources)) <= known


def test_source_as_people_write_it(plain_lab):
    members = """/* 头部 */ // import nothing;\r
        import java.util.*; // lists\r
        import static java.lang.Math.max;;\r
        private static final int 两个 = 2; private Map<String, List<Long>> seen = new HashMap<String, List<Long>>();;
        @SuppressWarnings("all") private <T> T same(final T value) { return value; }
        @Override public String toString() { return /* why */ "me"; }"""
    sources = [
        "{ int 数量 = max(1, /* b */ 两个); if (数量 > 1); else { }"
        "  switch (数量) { // first\n case 两个: 数量++; } return 数量; }",
        '{ try { seen.put("a", new ArrayList<Long>()); } catch (final Exception e) { }'
        '  return same(seen) + "" + this; }',
        "{ int a[] = {1, 2,}, b = 3; for (;;) { do b--; while (b > 1); break; } return a.clone()[b] + a.length; }",
    ]
    assert results_of(plain_lab, sources, members) == ["3", "{a=[]}me", "4"]
