"""A case, and the pieces that cases are put together from."""

import itertools
from dataclasses import dataclass, field

from benchmarks.data import CUSTOMER, ORDER
from tests.kit import error_hop, fields, step

HERE = "${Internal.Entry.Current.Directory}/"
OUTPUT = "output.txt"


class Pipeline:
    """A transformation: a chain of steps, with `beside` for the hops off the chain, as (step, step)."""

    def __init__(self, *chain, beside=(), rejects=None):
        """`rejects` is a step of the chain that has an error hop."""
        hops = [*itertools.pairwise(chain), *beside, *([(rejects, step("rejected", "Dummy"))] if rejects else [])]
        self.steps = list({each["name"]: each | {"copies": 1} for each in itertools.chain(chain, *hops)}.values())
        self.hops = [(source["name"], target["name"], True) for source, target in hops]
        self.more = {"step_error_handling": error_hop(rejects["name"], "rejected")} if rejects else {}

    def save(self, lab, name, connections):
        info = {"size_rowset": 10_000, "feedback_shown": False}
        return lab.transformation(
            *self.steps, hops=self.hops, name=name, info=info, connection=connections, **self.more
        )


class Job:
    """Runs its children in turn. A child that is a Job runs once for each row of the result."""

    def __init__(self, *children):
        self.children = children

    def save(self, lab, name, connections):
        entries = [step("START", "SPECIAL", start=True, draw=True)]
        for number, child in enumerate(self.children):
            is_job, file = isinstance(child, Job), child.save(lab, f"{name}-{number}", connections).name
            entries.append(step(file, "JOB" if is_job else "TRANS", **calling(file), exec_per_row=is_job, draw=True))
        return lab.job(*entries, name=name)


@dataclass
class Case:
    """What is timed. It leaves its result in OUTPUT, or else `after` copies it there.

    ${ROWS} and ${FOLDER} are filled in as its files are written, for settings that take no variables.
    """

    main: Pipeline | Job
    share: float = 1  # of --rows
    before: list[Pipeline | Job] = field(default_factory=list)  # untimed, as is `after`, and always run by pykettle
    after: Pipeline | None = None
    children: dict[str, Pipeline | Job] = field(default_factory=dict)
    comparable: bool = True  # false where the output depends on chance or the clock


def calling(file):
    return {"specification_method": "filename", "filename": HERE + file}


def named(*names):
    return fields(*({"name": name} for name in names))


def typed(columns, more=lambda position, name: {}):
    unsized = {"decimal": ".", "group": ",", "length": -1, "precision": -1, "repeat": False}
    return fields(
        *(
            {"name": name, "type": type, "format": mask, **unsized, **more(position, name)}
            for position, (name, (type, mask)) in enumerate(columns.items())
        )
    )


def pick(*names):
    return {name: ORDER[name] for name in names}


def listing(name, mask=""):
    return {"name": HERE + name, "filemask": mask, "exclude_filemask": "", "file_required": True,
            "include_subfolders": False}  # fmt: skip


def read(file="orders.csv", columns=ORDER, name="read", **more):
    usual = {"separator": ",", "enclosure": '"', "header": True, "buffer_size": 500_000, "encoding": "UTF-8"}
    return step(name, "CsvInput", filename=HERE + file, fields=typed(columns), newline_possible=False, **usual, **more)


def write(columns=None, **more):
    usual = {"separator": ";", "enclosure": '"', "header": True, "format": "UNIX", "encoding": "UTF-8"}
    file = {"name": HERE + OUTPUT, "extention": ""}
    return step("write", "TextFileOutput", file=file, fields=typed(columns or {}), **(usual | more))


def generate(rows="${ROWS}", **constants):
    lines = ({"name": name, "type": "String", "nullif": value} for name, value in constants.items())
    return step("generate", "RowGenerator", limit=rows, fields=fields(*lines))


def greater(name, number):
    value = {"name": "constant", "type": "Integer", "text": number, "isnull": False, "mask": "#"}
    return {"condition": {"negated": False, "leftvalue": name, "function": ">", "value": value}}


def calculate(*lines):
    tags = ("field_name", "calc_type", "field_a", "field_b", "value_type")
    return step("calculate", "Calculator", calculation=[dict(zip(tags, line.split(), strict=True)) for line in lines])


def sort(*names):
    keys = fields(*({"name": name, "ascending": True, "case_sensitive": True} for name in names))
    return step("sort", "SortRows", directory="%%java.io.tmpdir%%", prefix="sort", sort_size=1_000_000, fields=keys)


def group(type, keys, *aggregates):
    """An aggregate is such as "SUM price"."""
    pairs = map(str.split, aggregates)
    lines = ({"aggregate": f"{kind}_{subject}", "subject": subject, "type": kind} for kind, subject in pairs)
    return step("group", type, group=named(*keys), fields=fields(*lines))


def javascript(source, results, compatible=False):
    script = {"jsScript": {"jsScript_type": 0, "jsScript_name": "Script 1", "jsScript_script": source}}
    lines = ({"name": name, "rename": name, "type": type, "replace": False} for name, type in results.items())
    return step(
        "script", "ScriptValueMod", compatible=compatible, optimizationLevel=9, jsScripts=script, fields=fields(*lines)
    )


def sql(*statements, connection="target"):
    return Pipeline(step("sql", "ExecSQL", connection=connection, sql=";\n".join(statements)))


def query(text, connection="source"):
    return step("query", "TableInput", connection=connection, sql=text, limit=0, variables_active=True)


def insert(table, connection="target"):
    return step("insert", "TableOutput", connection=connection, table=table, commit=1000, use_batch=True)


READ_CUSTOMERS = read("customers.csv", CUSTOMER, "customers")
