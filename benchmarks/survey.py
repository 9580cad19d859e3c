"""Each step by itself, between CSV file input and Text file output. "Dummy" shows what those two cost.

A step that starts a process, a job or a statement for each row gets a share of the rows. Left out are steps
that need a server, and those that handle one row or a few in a run, such as Set variables and Get table names.
"""

from benchmarks import tables
from benchmarks.case import (
    HERE,
    READ_CUSTOMERS,
    Case,
    Job,
    Pipeline,
    calculate,
    calling,
    fields,
    generate,
    greater,
    group,
    javascript,
    listing,
    named,
    pick,
    read,
    sort,
    step,
    typed,
    write,
)
from benchmarks.data import FIXED_WIDTH, MASKED, ORDER, WIDE
from benchmarks.workloads import FILTER, JAVA_CLASS, LOOKUP, MAP, SHEET, TIDY, TO_SHEET, from_sheet

_BIG = read(columns=ORDER | {"price": ("BigNumber", "0.00"), "quantity": ("BigNumber", "#")})
_WIDE = read("wide.csv", WIDE)
_DIRTY = read("dirty.csv")
_DIRTY_TEXT = read("dirty.csv", ORDER | {"price": ("String", "")})
_OTHER = read(name="other")


def s(type, /, **settings):
    return step("it", type, **settings)


def through(*steps, source=None, beside=None, rejects=None, **more):
    """`beside` is a second source for the last of the steps."""
    hops = [(beside, steps[-1])] if beside else []
    return Case(Pipeline(source or read(), *steps, write(), beside=hops, rejects=rejects), **more)


def _text_input(type="TextFileInput", file="orders.csv", columns=ORDER, fixed=False):
    def place(at, _):
        return {"position": at * FIXED_WIDTH, "length": FIXED_WIDTH, "trim_type": "both"} if fixed else {}

    source = listing(file) | {"type": "Fixed" if fixed else "CSV", "compression": "None"}
    lines = {"format": "Unix", "header": not fixed, "nr_headerlines": 1, "noempty": True, "limit": 0}
    cells = {"separator": ",", "enclosure": '"', "encoding": "UTF-8", "length": "Characters"}
    return s(type, file=source, fields=typed(columns, place), **lines, **cells)


def _formula(text, type, step_type="Formula"):
    return s(step_type, formula={"field_name": "result", "formula_string": text, "value_type": type})


def _text_step(type, **line):
    return s(type, fields=fields({"in_stream_name": "code", "out_stream_name": "result", **line}))


def _for_each_file(type, **settings):
    names = generate(file="${FOLDER}/main.ktr", copy="${FOLDER}/copy.txt")
    return through(s(type, **settings), source=names, share=0.01)


def _elements(columns):
    return typed(columns, lambda _, name: {"element": name})


def _mapping(type):
    ends = {"mapping": {"main_path": True}}
    made = s(type, **calling("child.ktr"), mappings={"input": ends, "output": ends, "parameters": {}})
    child = Pipeline(
        step("in", "MappingInput", fields={"select_unspecified": True}), TIDY, step("out", "MappingOutput")
    )
    return through(made, children={"child": child})


def _executor(type, file, child):
    return Case(Pipeline(read(), s(type, **calling(file), group_size=1)), 0.001, children={"child": child})


_CHILD = Pipeline(step("in", "RowsFromResult", fields=typed(ORDER)), write())
_OUTPUT_FILE = {"name": HERE + "output", "extention": "txt"}
_TO_CUBE = Pipeline(read(), s("CubeOutput", file={"name": HERE + "orders.cube"}))
_FROM_CUBE = Pipeline(s("CubeInput", file={"name": HERE + "orders.cube"}, limit=0), write())
_XSL = """<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><output method="text"/></stylesheet>"""
_ROUTE = step("it", "SwitchCase", fieldname="quantity", case_value_type="Integer", default_target_step="write",
              cases={"case": {"value": 7, "target_step": "seven"}})  # fmt: skip
_VALIDATOR = s("Validator", validator_field={"name": "price", "null_allowed": True, "regular_expression": "[0-9.]+"})
_TO_NUMBER = s("SelectValues", fields={"meta": {"name": "price", "type": "Number", "conversion_mask": "0.00"}})
_THROWING = javascript('if (id % 100 == 0) throw "bad"; var total = price * 2;', {"total": "Number"})
_OLD_SHEET = s("ExcelOutput", header=True, fields=typed(SHEET),
               file={"name": HERE + "book", "extention": "xls", "sheetname": "S"})  # fmt: skip

# fmt: off
_FILES = {
    "CsvInput/lazy": through(source=read(lazy_conversion=True)),
    "TextFileInput": through(source=_text_input()),
    "TextFileInput/fixed": through(source=_text_input(file="fixed.txt", fixed=True)),
    "OldTextFileInput": through(source=_text_input("OldTextFileInput")),
    "FixedInput": through(source=s(
        "FixedInput", filename=HERE + "fixed.txt", line_width=FIXED_WIDTH * len(ORDER), line_feed=True, header=False,
        file_type="UNIX", buffer_size=500_000,
        fields=typed(ORDER, lambda *_: {"width": FIXED_WIDTH, "trim_type": "both"}),
    )),
    "ExcelInput": Case(from_sheet(), before=[TO_SHEET], share=0.5),
    "TypeExitExcelWriterStep": Case(TO_SHEET, after=from_sheet(), share=0.5),
    "ExcelOutput": Case(Pipeline(read(), _OLD_SHEET), after=from_sheet("book.xls", "JXL"), share=0.05),
    "TextFileOutput/GBK": Case(Pipeline(read(), write(encoding="GBK", separator="||"))),
    "RowGenerator": through(source=generate(a="x", b="y")),
    "TextFileOutputLegacy": Case(Pipeline(read(), write() | {"type": "TextFileOutputLegacy"})),
    "CubeOutput": Case(_TO_CUBE, after=_FROM_CUBE),
    "CubeInput": Case(_FROM_CUBE, before=[_TO_CUBE]),
    "GetFilesRowsCount": through(source=s(
        "GetFilesRowsCount", file=listing("orders.csv"), rows_count_fieldname="count", rowseparator_format="LINEFEED",
    )),
    "FileExists": _for_each_file("FileExists", filenamefield="file", resultfieldname="found"),
    "FileLocked": _for_each_file("FileLocked", filenamefield="file", resultfieldname="locked"),
    "FilesToResult": _for_each_file("FilesToResult", filename_field="file", file_type="GENERAL"),
    "GetFileNames": _for_each_file("GetFileNames", filefield=True, filename_Field="file", limit=0),
    "LoadFileInput": _for_each_file(
        "LoadFileInput", IsInFields=True, DynamicFilenameField="file", limit=0,
        fields=fields({"name": "size", "type": "Integer", "element_type": "size"}),
    ),
    "ProcessFiles": _for_each_file(
        "ProcessFiles", sourcefilenamefield="file", targetfilenamefield="copy", operation_type="copy",
        overwritetargetfile=True,
    ),
    "ChangeFileEncoding": _for_each_file(
        "ChangeFileEncoding", filenamefield="file", targetfilenamefield="copy", sourceencoding="UTF-8",
        targetencoding="GBK",
    ),
    "ExecProcess": through(
        s("ExecProcess", processfield="command", resultfieldname="result"), source=generate(command="true"),
        share=0.001,
    ),
}
_DOCUMENTS = {
    "JsonInput": through(source=s(
        "JsonInput", file=listing("orders.json"), ignoreMissingPath=True, defaultPathLeafToNull=True, limit=0,
        fields=typed(ORDER, lambda _, name: {"path": f"$[*].{name}"}),
    )),
    "JsonOutput": through(s(
        "JsonOutput", operation_type="outputvalue", jsonBloc="data", outputValue="json", nrRowsInBloc=1,
        fields=_elements(pick("id", "product", "price")),
    )),
    "getXMLData": through(source=s(
        "getXMLData", file=listing("orders.xml"), loopxpath="/orders/order", prunePath="/orders/order", limit=0,
        encoding="UTF-8", fields=typed(ORDER, lambda _, name: {"xpath": name, "element_type": "node"}),
    )),
    "XMLInputStream": through(source=s(
        "XMLInputStream", filename=HERE + "orders.xml", encoding="UTF-8", nrRowsToSkip=0, rowLimit=0, enableTrim=True,
        defaultStringLen=20, includeXmlDataNameField=True, xmlDataNameField="xml_data_name",
        includeXmlDataValueField=True, xmlDataValueField="xml_data_value",
    ), share=0.1),
    "AddXML": through(s(
        "AddXML", valueName="xml", xml_repeat_element="row", encoding="UTF-8", fields=_elements(ORDER),
    )),
    "XMLOutput": Case(Pipeline(read(), s(
        "XMLOutput", file=_OUTPUT_FILE, encoding="UTF-8", xml_main_element="rows", xml_repeat_element="row",
        fields=_elements(ORDER),
    ))),
    "XSLT": through(s(
        "XSLT", fieldname="xml", resultfieldname="result", xslfilefielduse=True, xslfilefield="xsl",
        xslfieldisafile=False, xslfactory="JAXP",
    ), source=generate(xml="<a>1</a>", xsl=_XSL), share=0.05),
    "YamlInput": through(s(
        "YamlInput", IsInFields=True, YamlField="yaml", limit=0,
        fields=fields({"name": "a", "path": "a", "type": "String"}),
    ), source=generate(yaml="a: b"), share=0.05),
    "PropertyOutput": Case(Pipeline(
        read(), s("PropertyOutput", file=_OUTPUT_FILE, keyfield="code", valuefield="product"),
    ), comparable=False),
    "PropertyInput": through(source=s(
        "PropertyInput", file=listing("orders.properties"), file_type="property", encoding="UTF-8", limit=0,
        fields=fields(*({"name": column, "column": column, "type": "String"} for column in ("key", "value"))),
    ), comparable=False),
    "SQLFileOutput": Case(Pipeline(read(), s(
        "SQLFileOutput", file=_OUTPUT_FILE, connection="target", table="orders", encoding="UTF-8", StartNewLine=True,
    ))),
}
_FIELDS = {
    "SelectValues": through(s("SelectValues", fields={"meta": {"name": "day", "type": "String"}})),
    "Calculator": through(calculate("total MULTIPLY price quantity Number", "due ADD_DAYS day quantity Date")),
    "Calculator/BigNumber": through(calculate("total MULTIPLY price quantity BigNumber"), source=_BIG),
    "Calculator/BigNumber-divide": through(calculate("share DIVIDE quantity price BigNumber"), source=_BIG),
    "Formula": through(_formula('IF([quantity] > 10; [price] * [quantity] * 0.75; [price])', "Number")),
    "Formula/divide": through(_formula("[quantity] / [price] * 100", "Number")),
    "Formula/text": through(_formula('UPPER(LEFT([code]; 4)) & "-" & YEAR([day])', "String")),
    "Constant": through(s("Constant", fields=fields({"name": "c", "type": "String", "nullif": "x"}))),
    "GetVariable": through(s("GetVariable", fields=fields({"name": "v", "type": "String", "variable": "x"}))),
    "SystemInfo": through(
        s("SystemInfo", fields=fields({"name": "now", "type": "system date (variable)"})), comparable=False,
    ),
    "RandomValue": through(s("RandomValue", fields=fields({"name": "r", "type": "random uuid4"})), comparable=False),
    "Sequence": through(s("Sequence", valuename="n", use_counter=True, start_at=1, increment_by=1, max_value=10**9)),
    "IfNull": through(s("IfNull", selectFields=True, fields=fields({"name": "note", "value": "none"}))),
    "NullIf": through(s("NullIf", fields=fields({"name": "product", "value": "small pan"}))),
    "SetValueConstant": through(s("SetValueConstant", fields=fields({"name": "note", "value": "x"}))),
    "SetValueField": through(s("SetValueField", fields=fields({"name": "note", "replaceby": "code"}))),
    "GetPreviousRowField": through(_text_step("GetPreviousRowField")),
    "ValueMapper": through(MAP),
    "NumberRange": through(s(
        "NumberRange", inputField="price", outputField="band", fallBackValue="high",
        rules={"rule": {"lower_bound": 0, "upper_bound": 500, "value": "low"}},
    )),
    "CheckSum": through(s(
        "CheckSum", checksumtype="MD5", resultfieldName="sum", resultType="hexadecimal",
        fields=named("code", "product"),
    )),
    "Validator": through(_VALIDATOR, source=read(columns=ORDER | {"price": ("String", "")})),
    "MailValidator": through(s("MailValidator", emailfield="code", resultfieldname="valid")),
    "StringOperations": through(TIDY),
    "StringCut": through(_text_step("StringCut", cut_from=1, cut_to=5)),
    "ReplaceString": through(
        _text_step("ReplaceString", use_regex="yes", replace_string="(\\d)@", replace_by_string="$1#"),
    ),
    "RegexEval": through(s(
        "RegexEval", matcher="code", script="(.*)@(.*)", resultfieldname="found", allowcapturegroups=True,
        fields=typed({"user": ("String", ""), "host": ("String", "")}),
    )),
    "FieldSplitter": through(s(
        "FieldSplitter", splitfield="code", delimiter="@",
        fields=typed({"user": ("String", ""), "host": ("String", "")}),
    )),
    "SplitFieldToRows3": through(s("SplitFieldToRows3", splitfield="code", delimiter="@", newfield="part")),
    "ConcatFields": through(s(
        "ConcatFields", separator="/", fields=typed(pick("id", "code")), ConcatFields={"targetFieldName": "both"},
    )),
}
_SCRIPTS = {
    "ScriptValueMod": through(
        javascript("var total = price * quantity, s = code.substr(1, 3);", {"total": "Number", "s": "String"}),
    ),
    "ScriptValueMod/compatible": through(javascript(
        "var total = price.getNumber() * quantity.getInteger(), s = code.Clone().substr(1, 3).getString();",
        {"total": "Number", "s": "String"}, compatible=True,
    )),
    "UserDefinedJavaClass": through(JAVA_CLASS),
    "Janino": through(_formula("code.substring(1, 4) + quantity * 2", "String", "Janino")),
    "JavaFilter": through(s("JavaFilter", condition='quantity > 1 && code.endsWith("org")')),
}
_FLOW = {
    "Dummy": through(s("Dummy")),
    "FilterRows": through(FILTER),
    "SwitchCase": Case(Pipeline(read(), _ROUTE, write(), beside=[(_ROUTE, step("seven", "Dummy"))])),
    "CloneRow": through(s("CloneRow", nrclones=1)),
    "Append": through(s("Append", head_name="read", tail_name="other"), beside=_OTHER),
    "PrioritizeStreams": through(
        s("PrioritizeStreams", steps={"step": [{"name": "read"}, {"name": "other"}]}), beside=_OTHER,
    ),
    "BlockingStep": through(
        s("BlockingStep", pass_all_rows=True, directory="%%java.io.tmpdir%%", prefix="block", cache_size=10**6),
    ),
    "BlockUntilStepsFinish": Case(Pipeline(
        read(), s("BlockUntilStepsFinish", steps={"step": {"name": "customers", "CopyNr": 0}}), write(),
        beside=[(READ_CUSTOMERS, step("done", "Dummy"))],
    )),
    "Delay": through(s("Delay", timeout=0, scaletime="milliseconds")),
    "DetectLastRow": through(s("DetectLastRow", resultfieldname="last")),
    "DetectEmptyStream": through(s("DetectEmptyStream")),
    "SampleRows": through(s("SampleRows", linesrange="10..5000")),
    "ReservoirSampling": through(s("ReservoirSampling", reservoir_sampling={"sample_size": 1000, "seed": 1})),
    "WriteToLog": through(s("WriteToLog", loglevel="log_level_basic", fields=named("id", "code")), share=0.1),
    "Abort": through(s("Abort", row_threshold=10**9)),
    "StepMetastructure": through(s("StepMetastructure", outputRowcount=True, rowcountField="rows")),
    "RowsToResult": Case(Job(Pipeline(read(), s("RowsToResult")), _CHILD)),
    "Mapping": _mapping("Mapping"),
    "SimpleMapping": _mapping("SimpleMapping"),
    "TransExecutor": _executor("TransExecutor", "child.ktr", _CHILD),
    "JobExecutor": _executor("JobExecutor", "child.kjb", Job(_CHILD)),
}
_ROWS = {
    "SortRows": through(sort("code", "id")),
    "SortRows/BigNumber": through(sort("price", "id"), source=_BIG),
    "SortedMerge": through(s("SortedMerge", fields=fields({"name": "id", "ascending": True})), beside=_OTHER),
    "GroupBy": through(group("GroupBy", ["quantity"], "SUM price", "MAX code", "COUNT_ALL note")),
    "GroupBy/deviation": through(group("GroupBy", [], "STD_DEV price")),
    "GroupBy/BigNumber": through(group("GroupBy", ["quantity"], "SUM price", "AVERAGE price"), source=_BIG),
    "MemoryGroupBy": through(
        group("MemoryGroupBy", ["customer"], "SUM price", "COUNT_DISTINCT product"), sort("customer"),
    ),
    "UnivariateStats": through(s(
        "UnivariateStats", univariate_stats={"source_field_name": "price", "percentile": -1}
        | dict.fromkeys(("N", "mean", "stdDev", "min", "max", "median", "interpolate"), True),
    )),
    "Unique": through(s("Unique", fields=named("quantity"))),
    "UniqueRowsByHashSet": through(s("UniqueRowsByHashSet", store_values=True, fields=named("code"))),
    "FieldsChangeSequence": through(
        s("FieldsChangeSequence", fields=named("quantity"), resultfieldName="n", start=1, increment=1),
    ),
    "AnalyticQuery": through(
        s("AnalyticQuery", fields=fields({"aggregate": "before", "subject": "price", "type": "LAG", "valuefield": 1})),
    ),
    "Denormaliser": through(s("Denormaliser", key_field="product", group=named("quantity"), fields=fields(*(
        {"field_name": "price", "key_value": f"small {thing}", "target_name": thing, "target_type": "Number"}
        for thing in ("pan", "spoon")
    )))),
    "Normaliser": through(s("Normaliser", typefield="kind", fields=fields(*(
        {"name": name, "value": name, "norm": "text"} for name in ("note", "code")
    )))),
    "Flattener": through(s("Flattener", field_name="code", fields=named("first", "second"))),
    "ClosureGenerator": through(
        s("Constant", fields=fields({"name": "ten", "type": "Integer", "nullif": 10})) | {"name": "ten"},
        calculate("parent DIVIDE id ten Integer"),
        s("ClosureGenerator", parent_id_field="parent", child_id_field="id", distance_field="distance",
        is_root_zero=True),
        share=0.2,
    ),
    "StreamLookup": through(LOOKUP, beside=READ_CUSTOMERS),
    "MergeJoin": through(s(
        "MergeJoin", join_type="LEFT OUTER", step1="read", step2="other", keys_1={"key": "id"}, keys_2={"key": "id"},
    ), beside=_OTHER),
    "MultiwayMergeJoin": through(s(
        "MultiwayMergeJoin", join_type="INNER", step0="read", step1="other", number_input=2, keys={"key": ["id", "id"]},
    ), beside=_OTHER),
    "MergeRows": through(s(
        "MergeRows", reference="read", compare="other", keys={"key": "id"}, values={"value": ["price", "code"]},
        flag_field="flag",
    ), beside=_OTHER),
    "JoinRows": through(
        s("JoinRows", main="read", directory="%%java.io.tmpdir%%", prefix="join", cache_size=500,
        compare=greater("quantity", 9)),
        beside=generate(2, a="x"),
    ),
    "FuzzyMatch": through(s(
        "FuzzyMatch", from_="customers", lookupfield="region", mainstreamfield="code", algorithm="levenshtein",
        closervalue=True, minimalValue=0, maximalValue=20, outputmatchfield="match", outputvaluefield="distance",
    ), beside=READ_CUSTOMERS, share=0.003, comparable=False),
}
_VARIANTS = {
    "CsvInput/wide": through(source=_WIDE, share=0.1),
    "TextFileInput/wide": through(source=_text_input(file="wide.csv", columns=WIDE), share=0.1),
    "FilterRows/wide": through(FILTER, TIDY, MAP, source=_WIDE, share=0.1),
    "SortRows/wide": through(sort("code", "id"), source=_WIDE, share=0.1),
    "StreamLookup/wide": through(LOOKUP, source=_WIDE, beside=READ_CUSTOMERS, share=0.1),
    "ScriptValueMod/wide": through(javascript("var total = price * 2;", {"total": "Number"}), source=_WIDE, share=0.1),
    "UserDefinedJavaClass/wide": through(JAVA_CLASS, source=_WIDE, share=0.1),
    "CsvInput/masks": through(source=read("masked.csv", MASKED)),
    "TextFileOutput/masks": Case(Pipeline(read(), write({
        "id": ("Integer", "#,###.00"), "quantity": ("Integer", "0%"), "price": ("Number", "##0.###E0"),
        "day": ("Date", "EEEE d MMMM yyyy G, 'week' w, h:mm a z"),
    }))),
    "CsvInput/errors": through(source=_DIRTY, rejects=_DIRTY),
    "SelectValues/errors": through(_TO_NUMBER, source=_DIRTY_TEXT, rejects=_TO_NUMBER),
    "Validator/errors": through(_VALIDATOR, source=_DIRTY_TEXT, rejects=_VALIDATOR),
    "ScriptValueMod/errors": through(_THROWING, rejects=_THROWING),
}
# fmt: on
STEPS = _FILES | _DOCUMENTS | _FIELDS | _SCRIPTS | _FLOW | _ROWS | tables.STEPS | _VARIANTS
