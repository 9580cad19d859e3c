"""Java steps for tests."""

from tests.kit import fields, grid, step

ONE_ROW = grid("in", "a String", "x")


def java_class(source, new="", name="java", helpers=None, **settings):
    """`new` lists its fields, as in "total Integer, label String"."""
    classes = [{"class_type": "TRANSFORM_CLASS", "class_name": "Processor", "class_source": source}]
    classes += [
        {"class_type": "NORMAL_CLASS", "class_name": key, "class_source": body} for key, body in (helpers or {}).items()
    ]
    added = [dict(zip(("field_name", "field_type"), each.split(), strict=True)) for each in new.split(",") if each]
    settings = {"clear_result_fields": False, **settings}
    return step(name, "UserDefinedJavaClass", definitions={"definition": classes}, fields=fields(*added), **settings)


def process(body, members=""):
    """The body starts on line 2."""
    return f"{members} public boolean processRow(StepMetaInterface m, StepDataInterface d) {{\n{body}\n}}"


def each_row(body, members=""):
    """The body starts on line 3, with the output row in `r`."""
    start = "Object[] r = getRow(); if (r == null) return false; r = createOutputRow(r, data.outputRowMeta.size());"
    return process(f"{start}\n{body}\nputRow(data.outputRowMeta, r); return true;", members)


def expressions(*formulas):
    """Each is a field's name, its type, the Java and perhaps the field to replace."""
    tags = ("field_name", "value_type", "formula_string", "replace_field")
    return step("java", "Janino", formula=[dict(zip(tags, each, strict=False)) for each in formulas])
