"""Entries that the tests of jobs are made of."""

from tests.kit import entry, fields, grid, step

HERE = "${Internal.Entry.Current.Directory}/"


def say(name, message=None, **more):
    return entry(name, "WRITE_TO_LOG", logmessage=f"@{message or name}", **more)


def said(lab):
    return [message[1:] for message in lab.log if message.startswith("@")]


def falsehood(name):
    """Ends false, with no error."""
    return entry(name, "SIMPLE_EVAL", valuetype="variable", variablename="UNSET", successwhenvarset=True)


def failure(name):
    return entry(name, "TRANS", filename="missing.ktr")


def assign(name, scope="CURRENT_JOB", **values):
    lines = [{"variable_name": key, "variable_value": value, "variable_type": scope} for key, value in values.items()]
    return entry(name, "SET_VARIABLES", replacevars=True, fields=fields(*lines))


def call(file, name=None, parameters=(), pass_all=True, **more):
    """Parameters are (name, value) or (name, value, field)."""
    lines = [dict(zip(("name", "value", "stream_name"), line, strict=False)) for line in parameters]
    kind = "JOB" if file.endswith(".kjb") else "TRANS"
    passed = {"pass_all_parameters": pass_all, "parameter": lines}
    return entry(name or file, kind, filename=HERE + file, parameters=passed, **more)


def give_rows(lab, columns, *rows, name="rows"):
    """An entry that leaves these rows in the result."""
    lab.transformation(grid("grid", columns, *rows), step("out", "RowsToResult"), name=name)
    return call(f"{name}.ktr")


def echo_variable(lab, text, name="child", parameters=None):
    """A transformation that puts the text, substituted, into the root job's variable SEEN."""
    line = {"variable_name": "SEEN", "variable_type": "ROOT_JOB", "default_value": text}
    setter = step("set", "SetVariable", fields=fields(line))
    lab.transformation(grid("none", "a"), setter, name=name, parameters=parameters)
