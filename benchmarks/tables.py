"""Cases with a database. They drop and make tables whose names start with `benchmark_`."""

from sqlalchemy import make_url

from benchmarks.case import Case, Job, Pipeline, fields, generate, insert, query, read, sql, step, write
from benchmarks.data import ORDER

# SQLite has no dates, and the two programs' drivers need not store one alike.
_TEXT_DAY = ORDER | {"day": ("String", "")}
_COLUMNS = """id bigint PRIMARY KEY, customer int, product varchar(40), quantity int, price double precision,
    day varchar(10), note varchar(80), code varchar(40)"""
_DIMENSION = """tk bigint PRIMARY KEY, version int, date_from timestamp NULL, date_to timestamp NULL, customer int,
    product varchar(40)"""
_BATCH_OPTIONS = {"POSTGRESQL": "reWriteBatchedInserts", "MYSQL": "rewriteBatchedStatements"}
_KEY = {"name": "id", "field": "id", "condition": "="}
_READ = read(columns=_TEXT_DAY)


def connections(url, folder):
    """The connections "source" and "target": to one server, or to two SQLite files, since a reader locks a file."""
    if not url:
        return [
            {"name": name, "type": "SQLITE", "access": "Native", "database": folder / f"{name}.sqlite", "port": -1}
            for name in ("source", "target")
        ]
    url = make_url(url)
    type = url.get_backend_name().upper()
    option = {"code": f"EXTRA_OPTION_{type}.{_BATCH_OPTIONS[type]}", "attribute": "true"}
    server = {"server": url.host, "type": type, "access": "Native", "database": url.database, "port": url.port}
    login = {"username": url.username, "password": url.password, "attributes": {"attribute": option}}
    return [{"name": name, **server, **login} for name in ("source", "target")]


def _create(connection, columns=_COLUMNS, *more):
    table = f"benchmark_{connection}"
    return sql(f"DROP TABLE IF EXISTS {table}", f"CREATE TABLE {table} ({columns})", *more, connection=connection)


CLEAN_UP = sql("DROP TABLE IF EXISTS benchmark_source", "DROP TABLE IF EXISTS benchmark_target")
_FILL_SOURCE = [_create("source"), Pipeline(_READ, insert("benchmark_source", "source"))]


def reading(*steps, written=("id", "found"), share=1):
    """Only listed fields are written: Kettle would pad a text from SQLite to 2 GB."""
    columns = {name: _TEXT_DAY.get(name, ("String", "")) for name in written}
    return Case(Pipeline(*steps, write(columns)), share, before=_FILL_SOURCE)


def writing(main, share=1, filled=False):
    """A filled table has every second row, and half of those differ."""
    changed = "UPDATE benchmark_target SET quantity = 99 WHERE id % 4 = 0"
    fill = [Pipeline(_READ, insert("benchmark_target")), sql("DELETE FROM benchmark_target WHERE id % 2 = 1", changed)]
    dump = Pipeline(query("SELECT * FROM benchmark_target ORDER BY id", "target"), write())
    return Case(main, share, before=[_create("target"), *fill * filled], after=dump)


def copying(main, share=1):
    case = writing(main, share)
    case.before += _FILL_SOURCE
    return case


def _keyed(type, share, *first, **more):
    values = [{"name": name, "rename": name, "update": name != "id"} for name in ORDER]
    lookup = {"table": "benchmark_target", "key": _KEY, "value": values}
    keyed = step("keyed", type, connection="target", commit=1000, lookup=lookup, **more)
    return writing(Pipeline(_READ, *first, keyed), share, filled=True)


def _dimension(type, lines, **more):
    lines |= {"return": {"name": "tk", "creation_method": "tablemax", "version": "version", "use_autoinc": False}}
    made = step("dimension", type, connection="target", table="benchmark_target", commit=1000, fields=lines, **more)
    table = _create("target", _DIMENSION, "CREATE INDEX benchmark_customers ON benchmark_target (customer)")
    return Case(Pipeline(_READ, made, write()), 0.1, before=[table])


def _on_source(type, **settings):
    return step("ask", type, connection="source", **settings)


_CUSTOMER_KEY = {"name": "customer", "lookup": "customer"}
_LOOKUP = {
    "table": "benchmark_source",
    "key": {"name": "customer", "field": "id", "condition": "="},
    "value": {"name": "code", "rename": "found", "type": "String"},
}
_ASK = "SELECT code AS found FROM benchmark_source WHERE id = "
_PAGES = Pipeline(query("SELECT id AS page FROM benchmark_source WHERE id % 500 = 1"), step("result", "RowsToResult"))
_REMEMBER = Pipeline(
    step("page", "RowsFromResult", fields=fields({"name": "page", "type": "Integer"})),
    step(
        "set", "SetVariable", fields=fields({"field_name": "page", "variable_name": "P", "variable_type": "PARENT_JOB"})
    ),
)
_PAGE = Pipeline(
    query("SELECT * FROM benchmark_source WHERE id >= ${P} AND id < ${P} + 500"), insert("benchmark_target")
)
_UPDATE = "UPDATE benchmark_target SET quantity = 1 WHERE id = "

# fmt: off
_OPERATION = step(
    "operation", "ValueMapper", field_to_use="product", target_field="operation", non_match_default="update",
    fields=fields({"source_value": "small pan", "target_value": "delete"}),
)
WORKLOADS = {
    "table-copy": copying(Pipeline(query("SELECT * FROM benchmark_source"), insert("benchmark_target"))),
    "table-upsert": _keyed("InsertUpdate", 0.1, update_bypassed=False),
    "table-lookup": reading(_READ, _on_source("DBLookup", cache=True, cache_size=0, lookup=_LOOKUP), share=0.2),
    "paged-loop": copying(Job(_PAGES, Job(_REMEMBER, _PAGE)), 0.15),
}
STEPS = {
    "TableInput": reading(query("SELECT * FROM benchmark_source"), written=ORDER),
    "TableOutput": writing(Pipeline(_READ, insert("benchmark_target"))),
    "InsertUpdate": _keyed("InsertUpdate", 1, update_bypassed=False),
    "Update": _keyed("Update", 1, error_ignored=True),
    "Delete": _keyed("Delete", 1),
    "SynchronizeAfterMerge": _keyed(
        "SynchronizeAfterMerge", 1, _OPERATION, operation_order_field="operation", order_update="update",
        order_delete="delete", order_insert="insert", use_batch=True,
    ),
    "DBLookup": reading(_READ, _on_source("DBLookup", cache=False, lookup=_LOOKUP)),
    "DBJoin": reading(_READ, _on_source(
        "DBJoin", sql=_ASK + "?", rowlimit=0, parameter=fields({"name": "id", "type": "Integer"}),
    ), share=0.1),
    "DynamicSQLRow": reading(
        query(f"SELECT id, '{_ASK}1' AS question FROM benchmark_source"),
        _on_source("DynamicSQLRow", sql=_ASK + "0", sql_fieldname="question", rowlimit=0), share=0.01,
    ),
    "DimensionLookup": _dimension("DimensionLookup", {
        "key": _CUSTOMER_KEY, "date": {"name": "", "from": "date_from", "to": "date_to"},
        "field": {"name": "product", "lookup": "product", "update": "Update"},
    }, update=True, min_year=1971, max_year=2037, cache_size=5000),
    "CombinationLookup": _dimension("CombinationLookup", {"key": _CUSTOMER_KEY}, cache_size=9999),
    "ExecSQL": writing(Pipeline(_READ, step(
        "each", "ExecSQL", connection="target", sql=_UPDATE + "?", execute_each_row=True,
        arguments={"argument": {"name": "id"}},
    )), 0.002, filled=True),
    "ExecSQLRow": writing(Pipeline(generate(order=_UPDATE + "2"), step(
        "each", "ExecSQLRow", connection="target", sql_field="order", commit=1000, sendOneStatement=True,
    )), 0.1, filled=True),
    "TableExists": reading(
        generate(table="benchmark_source"), _on_source("TableExists", tablenamefield="table", resultfieldname="found"),
        written=["found"], share=0.01,
    ),
    "ColumnExists": reading(generate(column="id"), _on_source(
        "ColumnExists", tablename="benchmark_source", columnnamefield="column", resultfieldname="found",
    ), written=["found"], share=0.01),
}
# fmt: on
