"""Whole jobs, as users have them."""

from benchmarks import tables
from benchmarks.case import (
    HERE,
    READ_CUSTOMERS,
    Case,
    Job,
    Pipeline,
    calculate,
    fields,
    generate,
    greater,
    group,
    javascript,
    listing,
    pick,
    read,
    sort,
    step,
    typed,
    write,
)

_SCRIPT = """
var record = {}, names = getInputRowMeta().getFieldNames();
for (var i = 0; i < 4; i++) { if (row[i] != null) record["" + names[i]] = "" + row[i]; }
var label = upper(replace(product, " ", "-")) + "/" + lpad("" + customer, "0", 6) + Object.keys(record).length;
var month = date2str(day, "yyyy-MM");
var total = quantity > 10 ? price * quantity * 0.75 : price * quantity;
"""
_JAVA = """
long seen;
public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
  Object[] r = getRow();
  if (r == null) { setOutputDone(); return false; }
  r = createOutputRow(r, data.outputRowMeta.size());
  String product = get(Fields.In, "product").getString(r);
  seen += get(Fields.In, "quantity").getInteger(r).longValue();
  get(Fields.Out, "label").setValue(r, product.substring(product.indexOf(' ') + 1).toUpperCase() + seen % 7);
  putRow(data.outputRowMeta, r);
  return true;
}
"""
_LABELLED, _TOTAL = pick("id") | {"label": ("String", "")}, {"total": ("Number", "#,##0.00")}
SHEET = pick("id", "customer", "product", "quantity", "price")

# fmt: off
FILTER = step("filter", "FilterRows", compare=greater("quantity", 1))
TIDY = step("tidy", "StringOperations", fields=fields(
    {"in_stream_name": "note", "trim_type": "both", "lower_upper": "upper"},
))
MAP = step("map", "ValueMapper", field_to_use="product", target_field="label", non_match_default="other", fields=fields(
    {"source_value": "small pan", "target_value": "SP"}, {"source_value": "绿色 kettle", "target_value": "GK"},
))
LOOKUP = step("lookup", "StreamLookup", from_="customers", lookup={
    "key": {"name": "customer", "field": "number"}, "value": {"name": "region", "rename": "region", "type": "String"},
})
JAVA_CLASS = step(
    "class", "UserDefinedJavaClass", clear_result_fields=False,
    definitions={"definition": {"class_type": "TRANSFORM_CLASS", "class_name": "Processor", "class_source": _JAVA}},
    fields=fields({"field_name": "label", "field_type": "String", "field_length": -1, "field_precision": -1}),
)
TO_SHEET = Pipeline(read(), step(
    "sheet", "TypeExitExcelWriterStep", header=True, startingCell="A1", rowWritingMethod="overwrite",
    file={"name": HERE + "book", "extention": "xlsx", "sheetname": "S", "stream_data": True, "splitevery": 0,
          "if_file_exists": "new", "if_sheet_exists": "new"},
    fields=fields(*({"name": name, "type": type, "title": name} for name, (type, _) in SHEET.items())),
))
TINY = Pipeline(generate(1, a="x"), write())


def from_sheet(file="book.xlsx", kind="SAX_POI"):
    return Pipeline(step(
        "read", "ExcelInput", header=True, noempty=True, spreadsheet_type=kind, fields=typed(SHEET), file=listing(file),
        sheets={"sheet": {"name": "S", "startrow": 0, "startcol": 0}},
    ), write())


WORKLOADS = {
    "start-up": Case(Job(TINY), share=0),
    "csv-clean": Case(Pipeline(
        read(), FILTER, calculate("total MULTIPLY price quantity Number"), TIDY, MAP,
        write(_LABELLED | {"day": ("Date", "dd/MM/yyyy")} | pick("note") | _TOTAL),
    ), share=3),
    "sort-group": Case(Pipeline(
        read(), LOOKUP, sort("region", "day"), group("GroupBy", ["region", "day"], "SUM quantity", "MAX price"),
        write(), beside=[(READ_CUSTOMERS, LOOKUP)],
    ), share=3),
    "javascript": Case(Pipeline(
        read(), javascript(_SCRIPT, {"label": "String", "month": "String", "total": "Number"}),
        write(_LABELLED | {"month": ("String", "")} | _TOTAL),
    )),
    "java-class": Case(Pipeline(read(), JAVA_CLASS, write(_LABELLED))),
    "excel": Case(Job(TO_SHEET, from_sheet()), share=0.1),
    **tables.WORKLOADS,
}
# fmt: on
