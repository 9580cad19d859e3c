"""What can be told of SQL Server, Oracle and DB2 without one: through their real drivers, up to the first packet."""

import socket
import struct
import threading
from types import SimpleNamespace

import pytest

from pykettle.db import servers
from pykettle.db.connection import Connection
from pykettle.db.servers import keywords, mssql, mssql_login, oracle, oracle_login
from pykettle.db.wording import Wording
from pykettle.errors import Status
from pykettle.model.connection import ConnectionAttribute, ConnectionDefinition
from tests.database.steps import table_input
from tests.kit import grid, step
from tests.servers import odbc_driver

MICROSOFT = "ODBC Driver 18 for SQL Server"
DESCRIPTOR = "(DESCRIPTION=(ADDRESS=(PROTOCOL=tcps)(HOST=h)(PORT=2484))(CONNECT_DATA=(SERVICE_NAME=sales)))"
TLS_HANDSHAKE = b"\x16\x03"


def address(given):
    """From a URL, or from a definition's type, host, port, database and attributes."""
    if isinstance(given, str):
        return servers.for_url(given).address_from_url(given).with_login("etl", "pw")
    type, host, port, database, *attributes = given
    listed = [ConnectionAttribute(code=code, value=value) for code, value in attributes]
    definition = ConnectionDefinition(type=type, server=host, port=port, database=database, attributes=listed)
    return servers.for_type(type).address_from_definition(definition).with_login("etl", "pw")


def session(type, given="odbc://x", **attributes):
    server = servers.for_type(type)
    return server(Connection("db", server, address(given), type, tuple(attributes.items())), None)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            "jdbc:sqlserver://h;databaseName=销售",
            {"Server": "h,1433", "Database": "销售", "UID": "etl", "Encrypt": "yes"},
        ),
        ("jdbc:sqlserver://h\\sql;user=u;password={a;b}}}", {"Server": "h\\sql", "UID": "u", "PWD": "a;b}"}),
        ("jdbc:sqlserver://h:14;instanceName=sql", {"Server": "h,14"}),
        ("jdbc:jtds:sqlserver://h:14/d;instance=sql", {"Server": "h\\sql", "Database": "d"}),
        ("jdbc:sqlserver://h;encrypt=true", {"Encrypt": "yes", "TrustServerCertificate": "no"}),
        (
            "jdbc:sqlserver://h;encrypt=strict;trustServerCertificate=true",
            {"Encrypt": "strict", "TrustServerCertificate": "no"},
        ),
        ("jdbc:sqlserver://h;encrypt=false", {"Encrypt": "no"}),
        ("jdbc:jtds:sqlserver://h/d;ssl=authenticate", {"Encrypt": "yes", "TrustServerCertificate": "no"}),
        (
            "mssql+pyodbc://u:p%40@h:15/d?Encrypt=yes&TrustServerCertificate=yes",
            {"PWD": "p@", "TrustServerCertificate": "yes"},
        ),
        (("MSSQL", "h", "1433", "d;instance=sql"), {"Server": "h\\sql", "Database": "d"}),
        (
            ("MSSQLNATIVE", "h", "-1", "d", ("MSSQLUseIntegratedSecurity", "true")),
            {"Trusted_Connection": "yes", "PWD": None},
        ),
    ],
)
def test_sql_server_addresses(given, expected):
    found = mssql_login.connection_keywords(address(given), MICROSOFT)
    assert {name: found.get(name) for name in expected} == expected


def test_the_choice_of_a_driver():
    installed = ["FreeTDS", "ODBC Driver 17 for SQL Server", MICROSOFT]
    assert mssql_login.driver(address("jdbc:sqlserver://h"), installed) == MICROSOFT
    assert mssql_login.driver(address("jdbc:jtds:sqlserver://h;domain=CORP"), installed) == "FreeTDS"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("ORACLE", "h", "1522", "orcl"), ("h", 1522, "orcl", None, "tcp")),
        (("ORACLE", "h", "", "/sales.example"), ("h", 1521, None, "sales.example", "tcp")),
        (("ORACLE", "", "-1", DESCRIPTOR), ("h", 2484, None, "sales", "tcps")),
        ("jdbc:oracle:thin:@h:1522:orcl", ("h", 1522, "orcl", None, "tcp")),
        ("jdbc:oracle:thin:u/p@//h/sales", ("h", 1521, None, "sales", "tcp")),
        ("jdbc:oracle:thin:@tcps://h:2484/sales", ("h", 2484, None, "sales", "tcps")),
        ("oracle+oracledb://u:p@h:2484/?service_name=sales&protocol=tcps", ("h", 2484, None, "sales", "tcps")),
    ],
)
def test_oracle_addresses_as_the_driver_reads_them(given, expected):
    given = oracle_login.keywords(address(given))
    dsn = given.pop("dsn", None)
    read = pytest.importorskip("oracledb").ConnectParams(**given)
    if dsn:
        read.parse_connect_string(dsn)
    assert (read.host, read.port, read.sid, read.service_name, read.protocol) == expected


def test_db2_addresses():
    found = session(
        "DB2", "jdbc:db2://h:50001/SALES:currentSchema=ETL;sslConnection=true;securityMechanism=13;"
    ).keywords()
    expected = {"HOSTNAME": "h", "PORT": 50001, "DATABASE": "SALES", "CURRENTSCHEMA": "ETL", "SECURITY": "SSL"}
    assert found.items() >= (expected | {"AUTHENTICATION": "DATA_ENCRYPT"}).items()
    assert "HOSTNAME" not in session("DB2", "jdbc:db2:SALES").keywords()


@pytest.mark.parametrize("value", ["plain", "a;PWD=b", "{x}", " a ", "a}};b", "密码"])
def test_a_value_stays_one_option(value):
    assert keywords.parse(keywords.joined({"A": value, "B": "2"})) == {"A": value, "B": "2"}


def first_packet(lab, url):
    """What the driver sends to a listener that then hangs up."""
    received = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = url.format(f"127.0.0.1:{listener.getsockname()[1]}")

        def listen():
            with listener, listener.accept()[0] as line:
                received.append(line.recv(4096))

        threading.Thread(target=listen, daemon=True).start()
        error = lab.failure(table_input("SELECT 1"), options={"connections": {"db": url}})
    assert "cannot connect to [db]" in error and "s3cret" not in error + "".join(lab.log)
    return received[0]


@pytest.mark.parametrize(
    ("driver", "url", "tls"),
    [
        ("oracledb", "oracle://etl:s3cret@{}/orcl", "?protocol=tcps"),
        ("ibm_db", "jdbc:db2://{}/SALES:user=etl;password=s3cret;", "sslConnection=true;"),
    ],
)
def test_tls_is_spoken_when_it_is_asked_for(plain_lab, driver, url, tls):
    pytest.importorskip(driver)
    assert first_packet(plain_lab, url + tls).startswith(TLS_HANDSHAKE)
    assert not first_packet(plain_lab, url).startswith(TLS_HANDSHAKE)


@pytest.mark.parametrize(("option", "encrypts"), [("ssl=require", True), ("ssl=off", False)])
def test_sql_server_is_told_to_encrypt(plain_lab, option, encrypts):
    odbc_driver("FreeTDS", "tdsodbc")
    prelogin = first_packet(
        plain_lab, f"jdbc:jtds:sqlserver://{{}}/d;user=etl;password=s3cret;driver=FreeTDS;{option}"
    )[8:]
    token, offset, _ = struct.unpack_from(">BHH", prelogin, 5)
    assert token == 1 and (prelogin[offset] in (1, 3)) is encrypts


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("jdbc:sqlserver://h;encrypt=true;trustStore=a.jks", "trustStore"),
        ("oracle://h/orcl?oracle.net.encryption_client=REQUIRED", "encryption_client"),
        ("jdbc:db2://h:1/D:sslTrustStoreLocation=a.jks;", "sslTrustStoreLocation"),
        ("jdbc:jtds:sybase://h/d", "SYBASE"),
    ],
)
def test_security_that_cannot_be_had_is_refused(plain_lab, url, named):
    outcome = plain_lab.run(plain_lab.transformation(table_input("SELECT 1")), {"connections": {"db": url}})
    assert outcome.status is Status.UNSUPPORTED and named in outcome.errors[0]


def shown(field):
    return f"{field.type.value} {field.length} {field.precision}"


@pytest.mark.parametrize(
    ("type", "precision", "scale", "expected"),
    [
        ("NUMBER", 10, 0, "Integer 10 0"),
        ("NUMBER", 38, 0, "Integer 38 0"),
        ("NUMBER", 20, 0, "BigNumber 20 0"),
        ("NUMBER", 8, 2, "Number 8 2"),
        ("NUMBER", 0, -127, "BigNumber -1 -1"),
        ("NUMBER", None, None, "BigNumber -1 -1"),
        ("NUMBER", 126, -127, "BigNumber -1 -1"),
        ("DATE", None, None, "Timestamp 0 -1"),
        ("RAW", None, None, "String 16 -1"),
        ("CLOB", None, None, "String 9999999 -1"),
    ],
)
def test_oracle_types(type, precision, scale, expected):
    code = getattr(pytest.importorskip("oracledb"), f"DB_TYPE_{type}")
    server = session("ORACLE", SUPPORTS_TIMESTAMP_DATA_TYPE="Y")
    described = SimpleNamespace(name="X", type_code=code, precision=precision, scale=scale, display_size=16)
    assert shown(server.field(server.column(described))) == expected


def test_db2_values():
    server = session("DB2")
    described = [
        ("S", "int", 5, 0, [1]),
        ("D", "decimal", 8, 2, ["1,50"]),
        ("G", "decimal", 31, 2, ["0.10"]),
        ("B", "string", 2, 0, [b"a"]),
    ]
    batch = server.decode(list(map(server.column, described)), [tuple(each[4][0] for each in described)])
    assert list(map(shown, batch.layout)) == ["Integer 4 0", "Number 8 2", "BigNumber 31 2", "Binary -1 -1"]
    assert list(batch.rows()) == [(1, 1.5, "0.10", b"a")]


def test_oracle_marks():
    assert (
        oracle.numbered("SELECT q'[it's ?]', '?' FROM t WHERE a = ?AND b = ?")
        == "SELECT q'[it's ?]', '?' FROM t WHERE a = :1 AND b = :2 "
    )


def test_a_datetimeoffset():
    raw = struct.pack("<6hI2h", 2024, 1, 31, 13, 45, 10, 120_000_000, -3, -30)
    assert mssql.offset_text(raw) == "2024-01-31 13:45:10.12 -03:30"


@pytest.mark.parametrize(
    ("sql", "is_clean"),
    [
        ("UPDATE t SET a = 1", True),
        ("SELECT a INTO #t FROM t", False),
        ("SET ROWCOUNT 1", False),
        ("SELECT 1 SET ROWCOUNT 1", False),
    ],
)
def test_only_a_clean_session_is_used_again(sql, is_clean):
    assert bool(mssql.SQLServer.traceless.match(sql)) is is_clean


def test_names():
    assert Wording(session("ORACLE").connection).table("etl", "comment") == 'etl."comment"'
    assert (
        Wording(session("MSSQL", MSSQL_DOUBLE_DECIMAL_SEPARATOR="Y").connection).table("shop", "Order")
        == 'shop.."Order"'
    )


def test_any_odbc_source_by_url(plain_lab, odbc_postgresql):
    server, at = odbc_postgresql, odbc_postgresql.address
    server.execute("CREATE OR REPLACE FUNCTION halves(n BIGINT, OUT half BIGINT) AS 'SELECT n / 2' LANGUAGE sql")
    url = f"jdbc:odbc:Driver={{PostgreSQL Unicode}};Server={at.host};Port={at.port};"
    url += f"Database={at.database};UID={at.username};PWD={at.password}"
    arguments = {"arg": [{"name": "n", "direction": "IN"}, {"name": "half", "direction": "OUT", "type": "Integer"}]}
    call = step("call", "DBProc", connection="db", procedure="halves", lookup=arguments)
    assert plain_lab.rows(grid("rows", "n Integer", 8), call, options={"connections": {"db": url}}) == [(8, 4)]
