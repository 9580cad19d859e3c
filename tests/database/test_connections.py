import time

import pytest

from pykettle.db.address import Address
from pykettle.db.servers import mysql_login, postgresql_login
from pykettle.engine.hooks import Hooks
from pykettle.errors import KettleError, Status
from pykettle.model.passwords import encrypt
from tests.database.steps import table_input, table_output, with_error_hop
from tests.kit import entry, grid, rows, step, xml
from tests.servers import PASSWORD

ONE = table_input("SELECT 1 AS one")


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("postgresql://h/d", Address("h", None, "d")),
        ("mysql+pymysql://u:p%40w@h:1/库?a=b", Address("h", 1, "库", "u", "p@w", (("a", "b"),))),
        ("postgresql://u:p@w/x@[::1]:2/d", Address("::1", 2, "d", "u", "p@w/x")),
        ("jdbc:mysql://h:3/d?user=a@b&password=c", Address("h", 3, "d", options=(("user", "a@b"), ("password", "c")))),
    ],
)
def test_urls(url, address):
    assert Address.from_url(url) == address


def jdbc_url(server):
    return f"jdbc:{server.kind}://{server.address.host}:{server.address.port}/{server.address.database}"


@pytest.fixture(params=["postgresql", "mariadb"])
def remote(request):
    return request.getfixturevalue(request.param)


def test_variables_and_encrypted_passwords(plain_lab, remote):
    connection = remote.connection() | {"server": "${HOST}", "password": "${SECRET}"}
    variables = {"HOST": "127.0.0.1", "SECRET": f"Encrypted {encrypt(PASSWORD)}"}
    assert plain_lab.rows(ONE, connection=connection, variables=variables) == [(1,)]


def test_generic_jndi_and_shared_connections(plain_lab, remote):
    generic = remote.connection(CUSTOM_URL=jdbc_url(remote)) | {"type": "GENERIC", "server": None, "database": None}
    assert plain_lab.rows(ONE, connection=generic) == [(1,)]
    lines = f"Source/url={jdbc_url(remote)}\nSource/user=etl\nSource/password={PASSWORD}"
    (plain_lab.folder / "jdbc.properties").write_text(lines)
    jndi = {"name": "db", "type": "ORACLE", "access": "JNDI", "database": "Source"}
    assert plain_lab.rows(ONE, connection=jndi, variables={"KETTLE_JNDI_ROOT": str(plain_lab.folder)}) == [(1,)]
    (plain_lab.folder / ".kettle").mkdir()
    (plain_lab.folder / ".kettle/shared.xml").write_text(
        xml({"sharedobjects": {"connection": remote.connection("DB")}})
    )
    assert plain_lab.rows(ONE, connection={"name": "db", "type": "VERTICA"}) == [(1,)]


@pytest.mark.parametrize("defined", [[], [{"name": "db", "type": "VERTICA"}]])
def test_redirection_needs_no_usable_definition(plain_lab, server, defined):
    assert plain_lab.rows(ONE, connection=defined, options={"connections": {"DB": server.url}}) == [(1,)]


def test_an_unknown_type_is_refused_and_an_unknown_name_fails(plain_lab):
    outcome = plain_lab.run(plain_lab.transformation(ONE, connection={"name": "db", "type": "VERTICA"}))
    assert outcome.status == Status.UNSUPPORTED and "VERTICA" in outcome.errors[0]
    assert '--connection "db=URL"' in plain_lab.failure(ONE)


def test_a_failed_login_is_explained_without_the_password(plain_lab, remote):
    message = plain_lab.failure(ONE, connection=remote.connection() | {"password": "not-the-one"})
    assert "cannot connect to [db] at 127.0.0.1" in message and "not-the-one" not in message + "".join(plain_lab.log)


def test_a_request_for_tls_is_never_dropped(plain_lab, remote):
    """The test servers have no certificate."""
    asked = {
        "postgresql": [{"ssl": "true"}, {"sslmode": "require"}],
        "mysql": [{"useSSL": "true"}, {"sslMode": "REQUIRED"}, {"requireSSL": "true"}],
    }
    for options in asked[remote.kind]:
        assert "SSL" in plain_lab.failure(ONE, connection=remote.connection(options=options))


@pytest.mark.parametrize(
    ("query", "verifies", "mode"),
    [
        ("", True, "preferred"),
        ("useSSL=false", False, "disabled"),
        ("useSSL=true", False, "required"),
        ("useSSL=true", True, "verify_identity"),
        ("useSSL=true&trustServerCertificate=true", True, "required"),
        ("useSSL=true&verifyServerCertificate=true", False, "verify_ca"),
        ("ssl_ca=ca.pem", False, "verify_identity"),
        ("sslMode=verify-full", False, "verify_identity"),
    ],
)
def test_what_mysql_options_ask_of_tls(query, verifies, mode):
    assert mysql_login.tls_mode(Address.from_url(f"mysql://h/d?{query}"), verifies) == mode


def test_tls_options_that_cannot_be_honoured_are_refused():
    assert list(mysql_login.unsupported(Address.from_url("mysql://h/d?trustCertificateKeyStoreUrl=file:x")))
    assert list(postgresql_login.unsupported(Address.from_url("postgresql://h/d?sslfactory=com.example.Own")))


def test_the_server_cannot_read_local_files(plain_lab, mariadb):
    mariadb.table("t", "s TEXT")
    (plain_lab.folder / "own.txt").write_text("line\n")
    load = step(
        "load", "ExecSQL", connection="db", sql=f"LOAD DATA LOCAL INFILE '{plain_lab.folder}/own.txt' INTO TABLE t"
    )
    assert "local infile" in plain_lab.failure(
        load, connection=mariadb.connection(options={"allowLoadLocalInfile": "true"})
    )
    assert mariadb.rows("t") == []


def test_hooks_can_forbid_a_connection(plain_lab, sqlite):
    class Forbid(Hooks):
        def before_effect(self, effect, target):
            raise KettleError(f"no {effect} to {target}")

    assert "no connection to db" in plain_lab.failure(
        ONE, connection=sqlite.connection(), options={"hooks": [Forbid()]}
    )


def test_a_reused_session_is_clean(plain_lab, remote):
    remote.table("t", "id BIGINT")
    own_id = {"postgresql": "pg_backend_pid()", "mysql": "CONNECTION_ID()"}[remote.kind]
    sql = f"CREATE TEMPORARY TABLE scratch (id INT); INSERT INTO t SELECT {own_id} FROM greeting"
    connection = remote.connection(SQL_CONNECT="CREATE TEMPORARY TABLE greeting AS SELECT 1 AS one")
    plain_lab.run(
        plain_lab.job(*(entry(name, "SQL", connection="db", sql=sql) for name in "ab"), connection=connection)
    ).check()
    first, second = remote.rows("t")
    assert first == second


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_stop_cancels_a_query_and_rolls_back(plain_lab, server):
    server.table("t", "id INT")
    endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT COUNT(*) FROM r"
    sql = {"postgresql": "SELECT pg_sleep(600)", "mysql": "SELECT SLEEP(600)"}.get(server.kind, endless)
    slow = step("slow", "ExecSQL", connection="db", sql=sql, execute_each_row=True)
    read = []

    class Watch(Hooks):
        def rows_written(self, step, batch):
            read.append(step.name)

    path = plain_lab.transformation(
        grid("rows", "id Integer", 1),
        table_output(),
        slow,
        connection=server.connection(),
        info={"unique_connections": True},
    )
    execution = plain_lab.load(path, hooks=[Watch()]).start()
    wait_for(lambda: "write" in read)
    time.sleep(0.2)
    execution.stop()
    assert not execution.wait(30).ok
    assert server.rows("t") == []


def test_a_lost_connection_takes_no_error_hop(lab, remote):
    quit = {"postgresql": "SELECT pg_terminate_backend(pg_backend_pid())", "mysql": "KILL CONNECTION_ID()"}[remote.kind]
    run = step("run", "ExecSQLRow", connection="db", sql_field="q")
    outcome = with_error_hop(lab, remote, grid("rows", "q", quit, "SELECT 1"), run)
    assert not outcome.ok and "connection [db]" in outcome.errors[0] and rows(outcome, "bad") == []


def test_a_connection_lost_in_a_write_is_not_tried_again(lab, postgresql):
    postgresql.table("t", "id INT CHECK (id <> 25 OR pg_terminate_backend(pg_backend_pid()))")
    outcome = with_error_hop(lab, postgresql, grid("rows", "id Integer", *range(40)), table_output())
    assert not outcome.ok and rows(outcome, "bad") == [] and postgresql.rows("t") == []
