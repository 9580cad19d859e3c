"""The database steps, for tests to build."""

from tests.kit import error_hop, step


def table_input(sql, name="read", **settings):
    return step(name, "TableInput", connection="db", sql=sql, **settings)


def table_output(table="t", name="write", **settings):
    return step(name, "TableOutput", connection="db", table=table, **{"commit": 1000, **settings})


def key(column, condition="=", field=None, second=None):
    return {"field": column, "condition": condition, "name": field or column, "name2": second}


def keyed(type, keys, values="", table="t", lookup=None, **settings):
    """Insert/update and its kin. Keys are lines, or like the values names separated by spaces."""
    keys = [key(name) for name in keys.split()] if isinstance(keys, str) else keys
    values = [{"name": name} for name in values.split()] if isinstance(values, str) else values
    lookup = {"table": table, "key": keys, "value": values, **(lookup or {})}
    return step("write", type, connection="db", lookup=lookup, **{"commit": 100, **settings})


def with_error_hop(lab, server, source, writer, **limits):
    """Runs source -> writer -> "good", with an error hop to "bad"."""
    name = writer["name"]
    path = lab.transformation(
        source,
        writer,
        step("good", "Dummy"),
        step("bad", "Dummy"),
        hops=[(source["name"], name), (name, "good"), (name, "bad")],
        step_error_handling=error_hop(name, "bad", codes_valuename="code", **limits),
        connection=server.connection(),
    )
    return lab.run(path)
