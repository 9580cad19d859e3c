"""Builds small Kettle files from Python, and runs them."""

import itertools
from xml.sax.saxutils import escape

import pykettle
from pykettle.values import Field, Type, convert


def xml(children):
    """A dict as XML. A list repeats its tag, True is Y, None is an empty tag, and `from_` is <from>."""
    parts = []
    for tag, values in children.items():
        for value in values if isinstance(values, list) else [values]:
            text = "NY"[value] if isinstance(value, bool) else "" if value is None else str(value)
            body = xml(value) if isinstance(value, dict) else escape(text, {"\r": "&#13;"})
            parts.append(f"<{tag.rstrip('_')}>{body}</{tag.rstrip('_')}>")
    return "".join(parts)


def step(name, type, /, **settings):
    return {"name": name, "type": type, **settings}


entry = step


def fields(*lines):
    return {"field": list(lines)}


def grid(name, columns, *rows, **settings):
    """A Data grid. Columns are "id Integer, name, day Date yyyy-MM-dd": a name, then a type and a mask if need be."""
    lines = [
        dict(zip(("name", "type", "format"), column.split(None, 2), strict=False)) for column in columns.split(",")
    ]
    data = {"line": [{"item": list(row) if isinstance(row, list | tuple) else [row]} for row in rows]}
    return step(name, "DataGrid", fields=fields(*lines), data=data, **settings)


def error_hop(source, target, **settings):
    """For `step_error_handling`. The hop itself goes in `hops`."""
    return {"error": {"source_step": source, "target_step": target, "is_enabled": True, **settings}}


def declared(parameters):
    return {"parameter": [{"name": name, "default_value": value} for name, value in (parameters or {}).items()]}


class Lab:
    """A folder of Kettle files. The `lab` fixture runs each test at batch sizes 1, 3 and the default."""

    def __init__(self, folder, batch_rows=None):
        self.folder, self.batch_rows = folder, batch_rows
        self.log = []

    def save(self, name, root):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('<?xml version="1.0" encoding="UTF-8"?>\n' + xml(root), "utf-8")
        return path

    def transformation(self, *steps, hops=None, name="main", parameters=None, info=None, **more):
        """Hops are (from, to) or (from, to, enabled); by default the steps form a chain."""
        names = [each["name"] for each in steps]
        hops = itertools.pairwise(names) if hops is None else hops
        order = {"hop": [dict(zip(("from", "to", "enabled"), hop, strict=False)) for hop in hops]}
        info = {"name": name.rpartition("/")[2], "parameters": declared(parameters), **(info or {})}
        return self.save(f"{name}.ktr", {"transformation": {"info": info, "order": order, "step": list(steps), **more}})

    def job(self, *entries, hops=None, name="main", parameters=None, **more):
        """START is added. Hops are (from, to) or (from, to, "success" | "failure" | "always" | "disabled")."""
        if not any(each.get("start") for each in entries):
            entries = (entry("START", "SPECIAL", start=True), *entries)
        names = [each["name"] for each in entries]
        links = []
        for source, target, *when in itertools.pairwise(names) if hops is None else hops:
            always = source == "START" or when == ["always"]
            links.append(
                {
                    "from": source,
                    "to": target,
                    "enabled": when != ["disabled"],
                    "evaluation": when != ["failure"],
                    "unconditional": always,
                }
            )
        body = {
            "name": name.rpartition("/")[2],
            "parameters": declared(parameters),
            "entries": {"entry": list(entries)},
        }
        return self.save(f"{name}.kjb", {"job": {**body, "hops": {"hop": links}, **more}})

    def load(self, path, **options):
        """Options are those of pykettle.Options."""
        flow = pykettle.load(path)
        flow.options.batch_rows = self.batch_rows or flow.options.batch_rows
        flow.options.locale, flow.options.timezone = flow.options.locale or "en_US", flow.options.timezone or "UTC"
        flow.options.encoding = flow.options.encoding or "UTF-8"
        flow.options.log.append(lambda line: self.log.append(line.message))
        for name, value in options.items():
            setattr(flow.options, name, value)
        return flow

    def run(self, path, options=None, **given):
        execution = self.load(path, **(options or {})).start(**{"capture": True, **given})
        try:
            return execution.wait(120)
        finally:
            execution.stop()

    def rows(self, *steps, hops=None, of=None, options=None, variables=None, **more):
        """Runs a transformation that must succeed, and gives the rows of its last step."""
        outcome = self.run(self.transformation(*steps, hops=hops, **more), options, variables=variables or {})
        return rows(outcome.check(), of or steps[-1]["name"])

    def failure(self, *steps, hops=None, options=None, variables=None, **more):
        """Runs a transformation that must fail, and gives its errors as one text."""
        outcome = self.run(self.transformation(*steps, hops=hops, **more), options, variables=variables or {})
        assert not outcome.ok
        return "\n".join(outcome.errors)


def rows(outcome, step_name):
    """A step's rows as tuples. A BigNumber is its text; a date is local ISO text, less a zero fraction."""

    def column(batch, at):
        values, type = batch.column(at), batch.layout[at].type
        if type.is_date:
            mask = "yyyy-MM-dd HH:mm:ss." + "S" * (3 if type is Type.DATE else 9)
            values = convert(values, Field("", type, mask=mask), Type.STRING).str.replace(r"\.0+$", "")
        return values.to_list()

    def read():
        found = []
        for batch in outcome.batches(step_name):
            columns = [column(batch, at) for at in range(len(batch.layout))]
            found += zip(*columns, strict=True) if columns else [()] * batch.size
        return found

    return outcome.call(read)


def layout(outcome, step_name):
    """A step's fields, as "id Integer, name String"."""
    return ", ".join(f"{field.name} {field.type.value}" for field in outcome.batches(step_name)[0].layout)
