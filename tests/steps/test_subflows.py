import pytest

from pykettle.errors import Status
from tests.job_kit import HERE, call, give_rows, said, say
from tests.kit import entry, fields, grid, layout, rows, step

IN, OUT = step("in", "MappingInput"), step("out", "MappingOutput")
PEOPLE = grid("people", "id Integer, team", (1, "a"), (2, "a"), (3, "b"), (4, "c"), (5, "c"))
ALL = [(1, "a"), (2, "a"), (3, "b"), (4, "c"), (5, "c")]
END = step("end", "Dummy")


def link(source=None, target=None, renames=(), **more):
    connectors = [{"parent": old, "child": new} for old, new in renames]
    return {"input_step": source, "output_step": target, "connector": connectors, **more}


def mapping(ways_in=({},), ways_out=({},), type="Mapping", file="child.ktr"):
    mappings = {"input": {"mapping": list(ways_in)}, "output": {"mapping": list(ways_out)}}
    return step("map", type, filename=HERE + file, mappings=mappings)


def many(count):
    return step("many", "RowGenerator", limit=count, fields=fields({"name": "n", "type": "Integer", "nullif": "1"}))


@pytest.mark.parametrize("type", ["Mapping", "SimpleMapping"])
@pytest.mark.parametrize(("back", "names"), [(False, "key Integer, club String"), (True, "id Integer, club String")])
def test_a_mapping_renames(lab, type, back, names):
    lab.transformation(IN, OUT, name="child")
    way_in, way_out = link(renames=[("id", "key")], rename_on_output=back), link(renames=[("team", "club")])
    outcome = lab.run(lab.transformation(PEOPLE, mapping([way_in], [way_out], type), END)).check()
    assert (rows(outcome, "end"), layout(outcome, "end")) == (ALL, names)


def test_a_mapping_tells_its_layout_without_rows(lab):
    declared = {"field": [{"name": "z"}], "select_unspecified": True}
    lab.transformation(step("in", "MappingInput", fields=declared), OUT, name="child")
    outcome = lab.run(lab.transformation(grid("none", "c, b, z"), mapping(), END)).check()
    assert layout(outcome, "end") == "z String, b String, c String"


def test_a_mapping_with_two_ways_in_and_out_inside_another(lab):
    lab.transformation(IN, OUT, name="inner")
    ends = [step("in2", "MappingInput"), step("out2", "MappingOutput")]
    hops = [("in", "map"), ("map", "out"), ("in2", "out2")]
    lab.transformation(IN, mapping(file="inner.ktr"), OUT, *ends, hops=hops, name="child")
    both = mapping([link("people", "in"), link("other", "in2")], [link("out", "end"), link("out2", "end2")])
    hops = [("people", "map"), ("other", "map"), ("map", "end"), ("map", "end2")]
    path = lab.transformation(PEOPLE, grid("other", "x", "y"), both, END, step("end2", "Dummy"), hops=hops)
    outcome = lab.run(path).check()
    assert (rows(outcome, "end"), rows(outcome, "end2")) == (ALL, [("y",)])


def test_a_deadlock_across_a_mapping_is_relieved(plain_lab):
    plain_lab.transformation(IN, step("hold", "BlockingStep", pass_all_rows=True), OUT, name="child")
    append = step("append", "Append", head_name="map", tail_name="many")
    hops = [("many", "map"), ("many", "append"), ("map", "append")]
    path = plain_lab.transformation(many(150_000) | {"distribute": False}, mapping(), append, hops=hops)
    assert plain_lab.run(path, capture=False).check().counters["main", "append"].read == 300_000


def test_a_failure_in_a_mapping_fails_the_caller_and_ends_its_source(plain_lab):
    plain_lab.transformation(IN, step("set", "SetVariable"), OUT, name="child")
    assert "child.ktr, step [set]" in plain_lab.failure(many(10**10), mapping(), END)


def test_a_failure_before_a_mapping_does_not_let_its_steps_finish(lab):
    lab.transformation(IN, step("hold", "BlockingStep", pass_all_rows=True), OUT, name="child")
    outcome = lab.run(lab.transformation(PEOPLE, step("set", "SetVariable"), mapping(), END))
    assert (len(outcome.errors), rows(outcome, "end")) == (1, [])


@pytest.mark.parametrize(
    ("child", "after", "message"),
    [
        ([IN], END, "has 0 MappingOutput steps"),
        ([IN, mapping(), OUT], END, "levels deep"),
        ([IN, OUT], mapping(file="none.ktr") | {"name": "later"}, "there is no transformation"),
    ],
)
def test_a_mapping_that_cannot_start(plain_lab, child, after, message):
    plain_lab.transformation(*child, name="child")
    assert message in plain_lab.failure(PEOPLE, mapping(), after)


def executor(lab, type, **settings):
    """Its child gives back the rows of the group, and says the parameter ID."""
    lab.job(say("say", "${ID}"), name="job", parameters={"ID": ""})
    talk = step("talk", "JobExecutor", filename=HERE + "job.kjb", group_size=0, parameters={"inherit_all_vars": True})
    copy = step("from", "RowsFromResult", distribute=False)
    lab.transformation(copy, step("to", "RowsToResult"), talk, hops=[("from", "to"), ("from", "talk")], name="child")
    file = "child.ktr" if type == "TransExecutor" else "job.kjb"
    passed = {"variablemapping": {"variable": "ID", "field": "id"}}
    return step("run", type, filename=HERE + file, parameters=passed, **settings)


@pytest.mark.parametrize(
    ("type", "grouping", "ids"),
    [
        ("TransExecutor", {"group_size": 2}, "245"),
        ("TransExecutor", {"group_field": "team"}, "235"),
        ("TransExecutor", {}, "5"),
        ("JobExecutor", {"group_size": 1}, "12345"),
        ("JobExecutor", {"group_field": "team"}, "134"),
        ("JobExecutor", {"group_size": 0, "group_field": "team"}, "1"),
    ],
)
def test_executors_group_their_rows(lab, type, grouping, ids):
    declared = [{"name": "id", "type": "Integer"}, {"name": "team", "type": "String"}]
    run = executor(lab, type, result_rows_target_step="end", result_rows_field=declared, **grouping)
    assert lab.rows(PEOPLE, run, END) == ALL
    assert "".join(said(lab)).replace(" ", "") == ids


def test_a_failed_run_is_a_row(lab):
    lab.job(entry("abort", "ABORT", message="gave up"), name="job")
    told = {"execution_result_field": "ok", "execution_errors_field": "errors", "execution_log_text_field": "log"}
    run = step("run", "JobExecutor", filename=HERE + "job.kjb", execution_result_target_step="end", **told)
    [(ok, errors, log)] = lab.rows(PEOPLE, run, END)
    assert (ok, errors, "gave up" in log) == (False, 1, True)


def test_files_go_to_the_result_and_come_back(lab):
    to_result = step("to", "FilesToResult", filename_field="name", file_type="ERRORLINE")
    lab.transformation(grid("names", "name", "/data/a b.txt", "/data/a b.txt"), to_result, name="put")
    lab.transformation(step("from", "FilesFromResult"), END, name="get")
    outcome = lab.run(lab.job(call("put.ktr"), call("get.ktr"))).check()
    assert [row[:3] for row in rows(outcome, "end")] == [("Error line", "a b.txt", "file:///data/a b.txt")]


def inject(*lines, **more):
    keys = ("target_step_name", "target_attribute_key", "source_step", "source_field")
    mappings = {"mapping": [dict(zip(keys, line, strict=True)) for line in lines]}
    return step("inject", "MetaInject", filename=HERE + "template.ktr", mappings=mappings, **more)


def test_injection_fills_a_grid_streams_rows_and_saves_the_file(lab):
    select = step("select", "SelectValues", fields=fields({"name": "id", "rename": "kept"}))
    lab.transformation(step("entrance", "Dummy"), select, name="template")
    names = grid("names", "old, new", ("team", None), ("id", "key"))
    lines = [("select", "FIELD_NAME", "names", "old"), ("select", "FIELD_RENAME", "names", "new")]
    streams = {"stream_source_step": "people", "stream_target_step": "entrance", "source_step": "select"}
    injector = inject(*lines, target_file=HERE + "saved.ktr", **streams)
    hops = [("people", "inject"), ("names", "inject"), ("inject", "end")]
    outcome = lab.run(lab.transformation(PEOPLE, names, injector, END, hops=hops)).check()
    assert (rows(outcome, "end"), layout(outcome, "end")) == ([row[::-1] for row in ALL], "kept String, key Integer")
    saved = "<field><name>team</name><rename>kept</rename></field><field><name>id</name><rename>key</rename></field>"
    assert saved in (lab.folder / "saved.ktr").read_text()


def test_injection_into_a_data_grid(lab):
    lab.transformation(grid("grid", "old, older, oldest", ("x", "y", "z")), END, name="template")
    lines = [
        ("grid", "NAME", "names", "name"),
        ("grid", "DATA_VALUE", "cells", "cell"),
        ("grid", "TYPE", None, "Integer"),
    ]
    sources = grid("names", "name", "a", "b"), grid("cells", "cell", "1", "2", "3", None)
    hops = [("names", "inject"), ("cells", "inject")]
    assert lab.rows(*sources, inject(*lines, source_step="end"), hops=hops) == [(1, 2), (3, None)]


def test_a_key_that_a_step_does_not_declare_is_refused(plain_lab):
    give_rows(plain_lab, "a", name="template")
    outcome = plain_lab.run(plain_lab.transformation(PEOPLE, inject(("out", "COLOUR", None, "red"))))
    assert outcome.status is Status.UNSUPPORTED
    assert "injecting COLOUR into the step RowsToResult" in outcome.errors[0]
