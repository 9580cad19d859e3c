"""Each construct runs on real SQLite, PostgreSQL and MariaDB, and must give what the source's manual says it gives."""

import random
import subprocess
import sys
from decimal import Decimal
from itertools import product

import pytest

from pykettle.db.translation import dialects, templates
from pykettle.db.translation.dialects import Kind
from pykettle.db.translation.statements import StatementWriter
from pykettle.errors import Status
from tests.database.steps import table_input, table_output
from tests.kit import Lab, entry, fields, grid, layout, rows, step

COLUMNS = "id INTEGER, name VARCHAR(20), city VARCHAR(20), price DECIMAL(8, 2), sold DATETIME, ok BOOLEAN"
ITEMS = (
    "1, 'Ada', 'London', 10, '2024-01-31 13:45:10', TRUE",
    "2, '李雷', NULL, 2.5, '2024-03-01 00:00:00', FALSE",
    "3, 'a_b', 'Recife', NULL, NULL, TRUE",
)
# Expressions on the first item.
VALUES = {
    "MSSQLNATIVE": {
        "name + '/' + city": "Ada/London",
        "N'李' + [Name]": "李Ada",
        "id + id - 5": -3,
        "7 / (id + 1)": 3,
        "price / 4": 2.5,
        "-7 % 2": -1,
        "1 + 7 % 4 * 2 + 2 * 5 % 3": 8,
        "ISNULL(NULL, name)": "Ada",
        "IIF(ok = 1, 'y', 'n')": "y",
        "CONCAT(name, NULL, id)": "Ada1",
        "LEN('李雷  ')": 2,
        "CHARINDEX('D', name)": 2,
        "LEFT(city, 2) + RIGHT(city, 3)": "Lodon",
        "SUBSTRING(city, CHARINDEX('n', city) + 1, 2)": "do",
        "'a' + CHAR(10) + 'b\\'": "a\nb\\",
        "UPPER(LTRIM(RTRIM(' a '))) + LOWER('B')": "Ab",
        "CAST(2.7 AS INT)": 2,
        "CAST(city AS VARCHAR(3))": "Lon",
        "CONVERT(VARCHAR(MAX), id)": "1",
        "CONVERT(DECIMAL(5, 1), 2.25)": 2.3,
        "CONVERT(VARCHAR(10), sold, 120)": "2024-01-31",
        "CONVERT(VARCHAR, sold, 112)": "20240131",
        "CONVERT(DATETIME, '31/01/2024', 103)": "2024-01-31 00:00:00",
        "CAST(sold AS DATE)": "2024-01-31 00:00:00",
        "DATEADD(month, 1, sold)": "2024-02-29 13:45:10",
        "DATEADD(mi, -50, sold)": "2024-01-31 12:55:10",
        "sold + 1": "2024-02-01 13:45:10",
        "DATEDIFF(day, sold, '20240201')": 1,
        "DATEDIFF(month, sold, '2025-02-01') + DATEDIFF(yy, sold, '2025-01-01')": 14,
        "YEAR(sold) + MONTH(sold) + DAY(sold) + DATEPART(hh, sold)": 2069,
        "IIF(GETDATE() > sold AND SYSDATETIME() >= CURRENT_TIMESTAMP - 1, 1, 0)": 1,
        "ROUND(2.5, 0) + ROUND(price / 3, 1)": 6.3,
        "ABS(-1) + FLOOR(1.5) + CEILING(1.5) + SIGN(-3) + SQRT(4)": 5,
        "(SELECT AVG(id) FROM items WHERE id < 3)": 1,
        "CASE id WHEN 1 THEN 'one' ELSE 'more' END": "one",
    },
    "ORACLE": {
        "name || NULL || id": "Ada1",
        "NVL('', 'none')": "none",
        "NVL(TRIM('  '), 'none') || NVL(' ' || '', 'x')": "none ",
        "NVL2(city, 1, 2)": 1,
        "DECODE(NULL, 'a', 1, NULL, 2, 3) + DECODE(id, 5, 1, 10)": 12,
        '7 / ("ID" + 1)': 3.5,
        "MOD(7, 4) + MOD(2.5, 2) + POWER(2, 3)": 11.5,
        "CAST(2.5 AS INTEGER) + TRUNC(2.9) + TO_NUMBER('1.5')": 6.5,
        "SUBSTR(city, 0, 2) || SUBSTR(city, 5) || TO_CHAR(id)": "Loon1",
        "INSTR(name, 'a') + LENGTH('李雷')": 5,
        "REPLACE(city, 'on', '') || CHR(65)": "LdA",
        "sold - 1": "2024-01-30 13:45:10",
        "sold + 1 / 24": "2024-01-31 14:45:10",
        "sold + INTERVAL '2' HOUR": "2024-01-31 15:45:10",
        "TRUNC(sold)": "2024-01-31 00:00:00",
        "TRUNC(sold, 'MM')": "2024-01-01 00:00:00",
        "TRUNC(SYSDATE) - TRUNC(SYSDATE - 2)": 2,
        "TO_DATE('2024-02-01 12:00:00', 'yyyy-mm-dd hh24:mi:ss') - DATE '2024-01-31'": 1.5,
        "TO_DATE('20240131', 'YYYYMMDD')": "2024-01-31 00:00:00",
        "TO_DATE(TO_CHAR(sold, 'YYYY-MM-DD'), 'YYYY-MM-DD')": "2024-01-31 00:00:00",
        "TO_CHAR(sold, 'DD/MM/YYYY HH24:MI')": "31/01/2024 13:45",
        "EXTRACT(YEAR FROM sold)": 2024,
        "(SELECT 'x' FROM dual)": "x",
    },
    "DB2": {
        "name CONCAT '-' || city": "Ada-London",
        "VALUE(NULL, name)": "Ada",
        "INTEGER(2.9) + 7 / 2": 5,
        "LENGTH('李雷') + POSSTR(city, 'd') + LOCATE('L', city)": 11,
        "sold + 1 MONTH - 2 DAYS": "2024-02-27 13:45:10",
        "DATE(sold)": "2024-01-31 00:00:00",
        "TIMESTAMP('2024-01-31-13.45.10.000000')": "2024-01-31 13:45:10",
        "VARCHAR_FORMAT(sold, 'YYYYMMDD')": "20240131",
        "CASE WHEN CURRENT DATE - 1 DAY < CURRENT TIMESTAMP THEN 1 END": 1,
        "(SELECT 5 FROM SYSIBM.SYSDUMMY1)": 5,
    },
    "MYSQL": {
        "CONCAT(`name`, \"\\n\", 'it\\'s')": "Ada\nit's",
        "CONCAT(name, NULL)": None,
        "7 / 2 + 7 DIV 2": 6.5,
        "id / 0": None,
        "IF(id = 1 || id = 2, IFNULL(NULL, 'a'), 'b')": "a",
        "LENGTH('李雷') + CHAR_LENGTH('李雷')": 8,
        "CAST(2.5 AS SIGNED)": 3,
        "DATE_FORMAT(sold, '%Y%m%d %H:%i')": "20240131 13:45",
        "DATE_SUB(sold, INTERVAL 1 DAY)": "2024-01-30 13:45:10",
        "DATE_ADD(STR_TO_DATE('31.01.2024', '%d.%m.%Y'), INTERVAL 1 YEAR)": "2025-01-31 00:00:00",
        "DATEDIFF(NOW(), CURDATE())": 0,
    },
    "POSTGRESQL": {
        "'12'::int + STRPOS(city, 'd')": 16,
        "E'a\\nb' || id::text": "a\nb1",
        "sold + INTERVAL '1 day'": "2024-02-01 13:45:10",
        "TO_CHAR(sold::date, 'YYYY-MM')": "2024-01",
    },
    "SQLITE": {
        "'客户 ' || (id % 997)": "客户 1",
        "CAST(2.9 AS INTEGER) + 7 / 2": 5,
        "STRFTIME('%Y/%m', sold)": "2024/01",
        "LENGTH(CURRENT_TIMESTAMP) + LENGTH(CURRENT_DATE)": 29,
    },
}
# The first column of each.
QUERIES = {
    "MSSQLNATIVE": {
        "SELECT TOP 2 id FROM [dbo].[Items] WITH (NOLOCK) ORDER BY id DESC": [3, 2],
        "SELECT TOP (1) n = id FROM items ORDER BY city": [2],
        "SELECT id FROM items ORDER BY id OFFSET 1 ROWS FETCH NEXT 1 ROWS ONLY": [2],
        "SELECT id FROM items ORDER BY id OFFSET 2 ROWS": [3],
        "SELECT id FROM items WHERE name LIKE 'A%' AND city NOT LIKE 'x\\' ORDER BY 1": [1, 3],
        "SELECT id FROM items WHERE name LIKE 'a!_%' ESCAPE '!'": [3],
        "SELECT id FROM items WHERE sold = '20240301' OR sold > '2024-03-01'": [2],
        "SELECT id FROM items WHERE sold BETWEEN '2024-02-01' AND '2024-03-01' AND id IN ('2', 3)": [2],
        "SELECT COUNT(DISTINCT ok) FROM items GROUP BY id HAVING SUM(id) > '2' AND MIN(id) = MAX(id)": [1],
        "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i FROM n": [1, 2, 3],
        "SELECT a.id FROM items a LEFT JOIN items b ON b.id = a.id + 1 WHERE b.id IS NULL": [3],
        "SELECT id FROM items a WHERE NOT EXISTS (SELECT * FROM items WHERE id > a.id) AND city IS NOT NULL": [3],
        "SELECT id FROM items WHERE id NOT IN (SELECT id FROM items WHERE id <> 2) UNION SELECT 9 ORDER BY 1": [2, 9],
        "SELECT SUM(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM items ORDER BY id": [1, 3, 5],
        "SELECT RANK() OVER (PARTITION BY ok ORDER BY id) + LAG(id) OVER (ORDER BY id) FROM items ORDER BY id": [
            None,
            2,
            4,
        ],
    },
    "ORACLE": {
        "SELECT /*+ FULL(i) */ id FROM ITEMS i ORDER BY city": [1, 3, 2],
        "SELECT DISTINCT price p FROM items ORDER BY 1 DESC": [None, 10, 2.5],
        "SELECT id FROM items WHERE name LIKE 'A%' OR name LIKE '*%'": [1],
        "SELECT id FROM (SELECT * FROM items ORDER BY id DESC) WHERE id > 0 AND ROWNUM < 3": [3, 2],
        "SELECT id FROM (SELECT a.*, ROWNUM rn FROM (SELECT id FROM items ORDER BY id DESC) a WHERE ROWNUM <= 2) "
        "WHERE rn > 1": [2],
        "SELECT id FROM items MINUS SELECT 1 FROM dual ORDER BY id": [2, 3],
        "SELECT id FROM items INTERSECT SELECT 2 FROM dual": [2],
        "SELECT id FROM items WHERE city = ''": [],
        "SELECT MAX(sold) FROM items": ["2024-03-01 00:00:00"],
    },
    "DB2": {
        "SELECT id FROM items ORDER BY id DESC FETCH FIRST 2 ROWS ONLY FOR READ ONLY WITH UR": [3, 2],
        "SELECT id FROM items ORDER BY id FETCH FIRST ROW ONLY": [1],
        "SELECT id FROM (SELECT ROWNUMBER() OVER (ORDER BY price) AS rn, t.* FROM items t) WHERE rn = 3": [3],
    },
    "MYSQL": {
        "SELECT id FROM items ORDER BY id LIMIT 1, 1": [2],
        "SELECT id FROM items WHERE name LIKE 'A\\_%'": [3],
    },
    "POSTGRESQL": {"SELECT id FROM items WHERE name ILIKE 'ad%' AND ok LIMIT 5 OFFSET 0": [1]},
    "SQLITE": {
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500) SELECT MAX(i) FROM n": [1500]
    },
}
REFUSED = [
    ("ORACLE", "SELECT id FROM items WHERE ROWNUM <= 2 ORDER BY id", "groups or sorts"),
    ("ORACLE", "SELECT id FROM items WHERE ROWNUM > 1", "ROWNUM > 1"),
    ("ORACLE", "SELECT a.id FROM items a, items b WHERE a.id = b.id(+)", "JOIN MARK"),
    ("ORACLE", "SELECT id FROM items CONNECT BY PRIOR id = price", "near"),
    ("ORACLE", "SELECT numbers.NEXTVAL FROM dual", "NEXTVAL"),
    ("ORACLE", "SELECT TO_CHAR(sold, 'Month') FROM items", "mask"),
    ("ORACLE", "SELECT 'at ' || sold FROM items", "as text"),
    ("ORACLE", "SELECT SUBSTR(name, -2) FROM items", "below 1"),
    ("ORACLE", "SELECT 1 + 2 || 3 FROM dual", "brackets"),
    ("ORACLE", "SELECT id FROM items WHERE sold > ? - 1", "? - 1 without knowing"),
    ("ORACLE", "SELECT id FROM items@far", "items@far"),
    ("ORACLE", "SELECT DECODE() FROM items", "DECODE()"),
    ("MSSQL", f"SELECT {'DATEADD(month, 1, ' * 20}sold{')' * 20} FROM items", "nested"),
    ("ORACLE", "BEGIN refresh(1) END", "near"),
    ("MSSQL", "SELECT TOP 10 PERCENT id FROM items", "PERCENT"),
    ("MSSQL", "SELECT TOP 1 id FROM items UNION ALL SELECT 2", "UNION"),
    ("MSSQL", "SELECT 2 UNION ALL SELECT TOP 1 id FROM items", "UNION"),
    ("MSSQL", "SELECT id INTO #copy FROM items", "INTO"),
    ("MSSQL", "SELECT id FROM items WHERE name LIKE '[a-c]%'", "pattern"),
    ("MSSQL", "SELECT a + b FROM missing", "without knowing the types"),
    ("MSSQL", "SELECT id FROM items WHERE sold > '01/02/2024'", "as a date"),
    ("MSSQL", "SELECT @@ROWCOUNT", "ROWCOUNT"),
    ("MSSQL", "SELECT TOP (?) id FROM items WHERE id > ?", "moved"),
    ("DB2", "SELECT sold - sold FROM items", "on dates"),
    ("MYSQL", "SELECT GROUP_CONCAT(name) FROM items", "GROUP_CONCAT"),
    ("MYSQL", "UPDATE items SET id = 5, price = id", "was set"),
    ("POSTGRESQL", "SELECT DISTINCT ON (ok) id FROM items", "ok"),
]


@pytest.fixture(params=["sqlite", "postgresql", "mariadb"])
def target(request):
    server = request.getfixturevalue(request.param)
    server.table("items", COLUMNS, *ITEMS)
    return server


def redirected(type, server, url=""):
    """A connection to a server that is not there, and the options that point it elsewhere."""
    stamped = {
        "attribute": [{"code": f"SUPPORTS_{each}_DATA_TYPE", "attribute": True} for each in ("TIMESTAMP", "BOOLEAN")]
    }
    connection = {"name": "db", "type": type, "server": "db.invalid", "database": "shop", "attributes": stamped}
    return {"connection": connection, "options": {"connections": {"db": url or server.url}}}


def first_column(lab, type, server, sql):
    more = redirected(type, server)
    outcome = lab.run(lab.transformation(table_input(sql), connection=more["connection"]), more["options"])
    if not outcome.ok:
        return outcome.errors
    is_number = outcome.batches("read") and outcome.batches("read")[0].layout[0].type.is_numeric
    return [
        round(float(Decimal(row[0])), 9) if is_number and row[0] is not None else row[0]
        for row in rows(outcome, "read")
    ]


_SAME_DIALECT = {("sqlite", "SQLITE"), ("postgresql", "POSTGRESQL"), ("mariadb", "MYSQL")}
_PAIRS = [pair for pair in product(["sqlite", "postgresql", "mariadb"], VALUES) if pair not in _SAME_DIALECT]


@pytest.mark.parametrize(("target", "type"), _PAIRS, indirect=["target"])
def test_constructs_keep_their_meaning(plain_lab, target, type):
    expected = {f"SELECT {sql} AS v FROM items WHERE id = 1": [value] for sql, value in VALUES[type].items()}
    expected |= QUERIES[type]
    found = {sql: first_column(plain_lab, type, target, sql) for sql in expected}
    assert {sql: values for sql, values in found.items() if values != expected[sql]} == {}


@pytest.mark.parametrize(("type", "sql", "named"), REFUSED)
def test_the_rest_is_refused_with_its_statement(plain_lab, sqlite, type, sql, named):
    sqlite.table("items", COLUMNS)
    more = redirected(type, sqlite)
    outcome = plain_lab.run(plain_lab.transformation(table_input(sql), connection=more["connection"]), more["options"])
    topic, _, statement = outcome.errors[0].partition("The statement:\n")
    assert (outcome.status, statement) == (Status.UNSUPPORTED, sql) and named in topic


def run_script(lab, type, server, *scripts, url=""):
    more = redirected(type, server, url)
    entries = (entry(f"sql {at}", "SQL", connection="db", sql=sql) for at, sql in enumerate(scripts))
    return lab.run(lab.job(*entries, connection=more["connection"]), more["options"])


@pytest.mark.parametrize(
    ("type", "script"),
    [
        (
            "MSSQL",
            """SET NOCOUNT ON; DROP TABLE IF EXISTS dbo.made;
            CREATE TABLE dbo.[Made] (id INT IDENTITY(1, 1) PRIMARY KEY, [Key] NVARCHAR(MAX) NOT NULL, ok BIT DEFAULT 1,
                amount DECIMAL(8, 2) NULL, seen DATETIME DEFAULT GETDATE());
            INSERT INTO made ([key], ok, seen) VALUES ('a', 0, '20240131'), ('b', 1, NULL);
            INSERT made ([key]) SELECT TOP 1 name FROM items ORDER BY id;
            UPDATE made SET [key] = [key] + [key] WHERE ok = 0 AND seen = '2024-01-31'; DELETE made WHERE id = 2;
            CREATE UNIQUE INDEX by_id ON made (id DESC); ALTER TABLE made ADD note VARCHAR(5)""",
        ),
        (
            "ORACLE",
            """DROP TABLE IF EXISTS made;
            CREATE TABLE MADE (ID NUMBER(10), "KEY" VARCHAR2(9 CHAR), seen DATE, CONSTRAINT made_key PRIMARY KEY (id));
            INSERT INTO made VALUES (9, 'x\\', SYSDATE); TRUNCATE TABLE made;
            INSERT INTO made VALUES (1, 'a', NULL); INSERT INTO made SELECT id + 2, name, sold FROM items;
            UPDATE made m SET m.key = key || 'a' WHERE m.id = 1; DELETE FROM made m WHERE m.id > 3; COMMIT""",
        ),
        (
            "MYSQL",
            """DROP TABLE IF EXISTS made; CREATE TABLE made (id INT, name TEXT) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
            INSERT INTO made VALUES (1, 'aa'), (3, 'Ada')""",
        ),
        (
            "POSTGRESQL",
            """DROP TABLE IF EXISTS made; CREATE TABLE made (id INTEGER PRIMARY KEY, name TEXT);
            INSERT INTO made VALUES (1, 'aa'), (3, 'Ada')""",
        ),
        (
            "DB2",
            """DROP TABLE IF EXISTS made; CREATE TABLE made AS (SELECT id, name AS key FROM items);
            TRUNCATE TABLE made IMMEDIATE; INSERT INTO made (id, key) VALUES (1, 'aa'), (3, 'Ada')""",
        ),
    ],
)
def test_scripts(plain_lab, target, type, script):
    run_script(plain_lab, type, target, script).check()
    assert [row[:2] for row in target.rows("made")] == [(1, "aa"), (3, "Ada")]


def test_a_refusal_comes_before_anything_runs(plain_lab, sqlite):
    outcome = run_script(plain_lab, "MSSQL", sqlite, "CREATE TABLE made (id INT)", "SELECT NEWID()")
    assert outcome.status is Status.UNSUPPORTED and sqlite.rows("sqlite_master") == []


def test_translation_can_be_turned_off(plain_lab, sqlite):
    run_script(
        plain_lab, "MSSQL", sqlite, "CREATE TABLE t AS SELECT HEX('a')", url=f"{sqlite.url}?translate=false"
    ).check()
    assert sqlite.rows("t") == [("61",)]


def test_two_schemas_never_become_one_table(plain_lab, sqlite):
    sqlite.table("t", "id INT", "1")
    outcome = run_script(
        plain_lab, "ORACLE", sqlite, "TRUNCATE TABLE stage.t; INSERT INTO stage.t SELECT * FROM live.t"
    )
    assert "both stage.t and live.t" in outcome.errors[0] and sqlite.rows("t") == [(1,)]


@pytest.mark.parametrize(
    ("type", "names"),
    [
        ("ORACLE", ["ID", "Mixed", "NAME", "MAX(ID)"]),
        ("DB2", ["ID", "Mixed", "NAME", "4"]),
        ("MSSQL", ["Id", "Mixed", "name", "Field5"]),
    ],
)
def test_fields_have_the_names_that_the_source_gives(plain_lab, target, type, names):
    more = redirected(type, target)
    read = table_input('SELECT Id, city AS "Mixed", name, MAX(id) FROM items GROUP BY id, city, name')
    outcome = plain_lab.run(plain_lab.transformation(read, connection=more["connection"]), more["options"]).check()
    assert [each.split()[0] for each in layout(outcome, "read").split(", ")] == names


def test_marks_keep_their_values(lab, target):
    sql = "SELECT id FROM items WHERE sold >= ? AND name <> '?' ORDER BY id OFFSET ? ROWS FETCH NEXT ? ROWS ONLY"
    given = grid(
        "given", "since Date yyyy-MM-dd, skip Integer, take Integer", ("2024-01-01", 1, 5), ("2024-03-01", 0, 1)
    )
    read = table_input(sql, lookup="given", execute_each_row=True)
    assert lab.rows(given, read, **redirected("MSSQL", target)) == [(2,), (2,)]


def test_a_template_gives_what_a_fresh_translation_would():
    choose = random.Random(5).choice
    values = ["0", "1", "2", "2.50", "''", "'a'", "'it''s'", "'20240131'", "'2024-01-31'", "'a\\b'", "'[x'", "'7'"]
    shapes = [
        "SELECT TOP 5 {} + name FROM t WHERE sold > {} ORDER BY {}",
        "SELECT SUBSTRING(name, {}, 2), {} / 2 /* ' */, {} FROM t",
    ]
    shapes += ["UPDATE t SET sold = {} WHERE name LIKE {} AND id IN (1, {})"]

    def catalog(table):
        return {"id": Kind.WHOLE, "name": Kind.TEXT, "sold": Kind.DATE}

    def fresh(sql, *rest):
        return [StatementWriter(sql, *rest).template().filled(templates.LITERAL.findall(sql))]

    def outcome(translate, *given):
        try:
            return translate(*given, catalog)[0]
        except dialects.Untranslatable as error:
            return str(error)

    for _ in range(1000):
        given = choose(shapes).format(*(choose(values) for _ in range(3))), dialects.MSSQL, choose(dialects.TARGETS)
        assert outcome(templates.translate, *given) == outcome(fresh, *given), given


def test_sqlglot_is_imported_only_to_translate(tmp_path, sqlite):
    path = Lab(tmp_path).transformation(table_input("SELECT 1"), connection=sqlite.connection())
    code = f"import sys, pykettle; pykettle.load({str(path)!r}).run().check(); assert 'sqlglot' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


# Whole jobs


def test_a_paged_copy_written_for_db2(plain_lab, target, monkeypatch):
    lab, more = plain_lab, redirected("DB2", target)
    target.table("orders", "id INTEGER, customer VARCHAR(20)", *(f"{n}, '客户 {n}'" for n in range(1, 26)))
    target.table("orders_copy", "id INTEGER, customer VARCHAR(20)", "99, 'left over'")
    pages = """WITH pages (page) AS (SELECT 0 FROM SYSIBM.SYSDUMMY1 UNION ALL
        SELECT page + 1 FROM pages WHERE (page + 1) * 4 < (SELECT COUNT(*) FROM ORDERS)) SELECT page FROM pages"""
    page = """SELECT ID, CUSTOMER FROM (SELECT ROWNUMBER() OVER (ORDER BY ID) AS RN, O.* FROM ORDERS O)
        WHERE RN > ${PAGE} * 4 ORDER BY RN FETCH FIRST 4 ROWS ONLY WITH UR"""
    connection = {"connection": more["connection"]}
    listing = lab.transformation(table_input(pages), step("out", "RowsToResult"), name="pages", **connection)
    copying = lab.transformation(
        table_input(page, variables_active=True),
        table_output("ORDERS_COPY"),
        name="copy",
        parameters={"PAGE": ""},
        **connection,
    )
    passed = {"parameter": {"name": "PAGE", "stream_name": "PAGE"}}
    job = lab.job(
        entry("empty", "SQL", connection="db", sql="TRUNCATE TABLE ORDERS_COPY IMMEDIATE"),
        entry("pages", "TRANS", filename=listing),
        entry("copy", "TRANS", filename=copying, exec_per_row=True, parameters=passed),
        **connection,
    )
    parsed, template = [], StatementWriter.template
    monkeypatch.setattr(StatementWriter, "template", lambda writer: parsed.append(writer) or template(writer))
    lab.run(job, more["options"]).check()
    assert target.rows("orders_copy") == target.rows("orders") and len(target.rows("orders")) == 25
    assert sum("ROWNUMBER" in writer.root.sql().upper() for writer in parsed) <= 2  # to check it, and to run it


def test_a_looping_upload_written_for_sql_server(plain_lab, target):
    lab, more = plain_lab, redirected("MSSQLNATIVE", target)
    target.table("sent", "block INTEGER, id INTEGER, line VARCHAR(60)")
    block = """SELECT TOP ${SIZE} block = ${MARK}, [Id], [Name] + '@' + ISNULL([City], N'无') AS line
        FROM [dbo].[Items] WITH (NOLOCK) WHERE [Id] > ${MARK} ORDER BY [Id]"""
    mark = {"field_name": "mark", "variable_name": "MARK", "variable_type": "PARENT_JOB"}
    connection = {"connection": more["connection"]}
    sending = lab.transformation(
        table_input(block, variables_active=True), table_output("Sent", schema="dbo"), name="send", **connection
    )
    marking = lab.transformation(
        table_input("SELECT CONVERT(VARCHAR(9), MAX(id)) AS mark FROM dbo.sent"),
        step("set", "SetVariable", fields=fields(mark)),
        name="mark",
        **connection,
    )
    left = {"is_custom_sql": True, "is_usevars": True, "custom_sql": "SELECT TOP 1 1 FROM items WHERE id > ${MARK}"}
    job = lab.job(
        entry("send", "TRANS", filename=sending),
        entry("mark", "TRANS", filename=marking),
        entry("more?", "EVAL_TABLE_CONTENT", connection="db", success_condition="rows_count_greater", limit=0, **left),
        entry("done", "SUCCESS"),
        hops=[("START", "send"), ("send", "mark"), ("mark", "more?"), ("more?", "send"), ("more?", "done", "failure")],
        parameters={"MARK": "0", "SIZE": "2"},
        **connection,
    )
    lab.run(job, more["options"]).check()
    assert target.rows("sent", order="2") == [(0, 1, "Ada@London"), (0, 2, "李雷@无"), (2, 3, "a_b@Recife")]
