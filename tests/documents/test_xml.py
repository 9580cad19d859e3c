import zipfile

import pytest

from pykettle.steps.documents import xml_input_stream, xml_streaming
from tests.kit import entry, error_hop, fields, grid, rows, step

ORDERS = """<?xml version="1.0" encoding="GBK"?>
<orders xmlns:p="urn:p" day="1"><user id="7">王</user>
  <order id="1" by="7"><n> 2 </n><p:note>a&amp;b<![CDATA[<c>]]></p:note></order>
  <order id="2" by="8"><n>x</n></order>
</orders>"""


def reader(loop, *paths, **settings):
    lines = [each if isinstance(each, dict) else {"xpath": each} for each in paths]
    lines = [{"name": f"f{at}", "repeat": False, **line} for at, line in enumerate(lines)]
    source = {} if "file" in settings else {"IsInFields": True, "XmlField": "x"}
    return step("xml", "getXMLData", loopxpath=loop, fields=fields(*lines), **source | settings)


def read(lab, text, loop, *paths, **settings):
    return [row[1:] for row in lab.rows(grid("in", "x String", text), reader(loop, *paths, **settings))]


def test_paths(lab):
    paths = [
        ({"xpath": "id", "element_type": "attribute", "type": "Integer"}, 1, 2),
        ({"xpath": "n", "trim_type": "both"}, "2", "x"),
        ({"xpath": "p:note", "repeat": True}, "a&b<c>", "a&b<c>"),
        ({"xpath": "n", "result_type": "singlenode"}, "<n> 2 </n>", "<n>x</n>"),
        ("../@day", "1", "1"),
        ("@id div 3", "0.3333333333333333", "0.6666666666666666"),
        ("@id = 1", "true", "false"),
        ("@by", "7", "8"),
        ("../user[@id=@_f7-]", "王", ""),
    ]
    found = read(lab, ORDERS, "orders/order", *(each[0] for each in paths), usetoken=True)
    assert found == list(zip(*(each[1:] for each in paths), strict=True))


def test_the_loop_may_be_the_document_or_an_attribute(lab):
    assert read(lab, ORDERS, "/", "orders/@day") == [("1",)]
    assert read(lab, ORDERS, "//order/@id", ".") == [("1",), ("2",)]


def test_a_missing_tag_is_null_only_on_request(lab):
    steps = grid("in", "x String", "<a><b/></a>"), reader("/a", "b", "c")
    assert lab.rows(*steps)[0][1:] == ("", "")
    switch = {"variables": {"KETTLE_XML_MISSING_TAG_YIELDS_NULL_VALUE": "Y"}}
    assert lab.rows(*steps, options=switch)[0][1:] == ("", None)


def test_a_bad_value_takes_the_error_hop_with_the_fields_before_it(lab):
    source = reader("/orders/order", "@id", {"xpath": "n", "type": "Integer", "trim_type": "both"}, "@by")
    path = lab.transformation(
        *(grid("in", "x String", ORDERS), source, step("good", "Dummy"), step("bad", "Dummy")),
        hops=[("in", "xml"), ("xml", "good"), ("xml", "bad")],
        step_error_handling=error_hop("xml", "bad"),
    )
    outcome = lab.run(path).check()
    assert [row[1:] for row in rows(outcome, "good")] == [("1", 2, "7")]
    assert [row[1:] for row in rows(outcome, "bad")] == [("2", None, None)]


@pytest.mark.parametrize(
    ("prune", "path", "expected"),
    [("", "../@n", "{group}"), ("/r/g/i", "../@n", "{group}"), ("", "../z", "z"), ("/r/g/i", "../z", ""),
     ("/r/g", "../z", "z"), ("/r/g/i", "count(../i)", "1")],
)  # fmt: skip
def test_large_files_stream(lab, monkeypatch, prune, path, expected):
    monkeypatch.setattr(xml_streaming, "BLOCK_BYTES", 97)
    groups = (
        "".join(f"<i><v>王{at}</v></i>\n" for at in range(9)).join([f'<g n="{n}">', "<z>z</z></g>"]) for n in "123"
    )
    (file := lab.folder / "big.xml").write_text(f"<r>{''.join(groups)}</r>", "utf-8")
    found = lab.rows(reader("/r/g/i", "v", path, file={"name": file}, prunePath=prune))
    assert found == [(f"王{at}", expected.format(group=group)) for group in "123" for at in range(9)]


def test_a_malformed_file_gives_no_rows(lab, monkeypatch):
    monkeypatch.setattr(xml_streaming, "BLOCK_BYTES", 50)
    (file := lab.folder / "cut.xml").write_text("<r>" + "<i>1</i>\n" * 50 + "<i>&</i></r>")
    outcome = lab.run(lab.transformation(reader("/r/i", ".", file={"name": file})))
    assert "cut.xml is not well-formed XML" in outcome.errors[0] and "line 51" in outcome.errors[0]
    assert not rows(outcome, "xml")


def test_a_dtd_inside_the_document_counts(lab):
    text = '<!DOCTYPE a SYSTEM "absent.dtd" [<!ENTITY e "x"><!ATTLIST a b CDATA "y">]><a>&e;</a>'
    assert read(lab, text, "/a", ".", "@b") == [("x", "y")]
    invalid = grid("in", "x String", "<!DOCTYPE a [<!ELEMENT a EMPTY>]><a><b/></a>")
    assert "is not valid" in lab.failure(invalid, reader("/a", ".", validating=True))


def stylesheet(body, version="1.0", top=""):
    return (
        f'<xsl:stylesheet version="{version}" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{top}'
        f'<xsl:param name="p"/><xsl:template match="/">{body}</xsl:template></xsl:stylesheet>'
    )


def xslt(**settings):
    return step("xml", "XSLT", fieldname="x", resultfieldname="o", xslfilefield="s", xslfieldisafile=False, **settings)


@pytest.mark.parametrize(
    "text",
    [
        '<!DOCTYPE a [<!ENTITY e SYSTEM "{folder}/private.txt">]><a>&e;</a>',
        '<!DOCTYPE a SYSTEM "{folder}/private.dtd"><a>&e;</a>',
        '<!DOCTYPE a SYSTEM "{folder}/private.dtd"><a/>',
        '<!DOCTYPE a [<!ENTITY % d SYSTEM "{folder}/private.dtd">%d;]><a>&e;</a>',
        '<a><i:include xmlns:i="http://www.w3.org/2001/XInclude" parse="text" href="{folder}/private.txt"/></a>',
    ],
)
def test_data_reads_no_other_file(lab, text):
    (lab.folder / "private.txt").write_text("hidden")
    (lab.folder / "private.dtd").write_text('<!ENTITY e "hidden"><!ATTLIST a b CDATA "hidden">')
    (file := lab.folder / "data.xml").write_text(text := text.format(folder=lab.folder.as_uri()))
    source = grid("in", "x String, s String", (text, stylesheet('<xsl:copy-of select="/"/>')))
    for steps in (
        [source, reader("/a", ".", "@b")],
        [reader("/a/*", ".", "../@b", file={"name": file}, prunePath="/a/b")],
        [step("xml", "XMLInputStream", filename=file, includeXmlDataValueField=True)],
        [source, xslt(xslfilefielduse=True)],
    ):
        outcome = lab.run(lab.transformation(*steps))
        assert "hidden" not in f"{rows(outcome, 'xml')}{outcome.errors}"


def test_a_stylesheet_in_data_reads_and_writes_no_file(lab):
    (other := lab.folder / "other.xsl").write_text(stylesheet("hidden"))
    writes = f'<e:document xmlns:e="http://exslt.org/common" xsl:extension-element-prefixes="e" href="{other}.new"/>'
    for text in (
        stylesheet(f"<xsl:copy-of select=\"document('{other}')\"/>"),
        stylesheet("<xsl:apply-imports/>", top=f'<xsl:import href="{other}"/>'),
        stylesheet(writes),
    ):
        outcome = lab.run(
            lab.transformation(grid("in", "x String, s String", ("<a/>", text)), xslt(xslfilefielduse=True))
        )
        assert not any("hidden" in (row[2] or "") for row in rows(outcome, "xml"))
    assert not (lab.folder / "other.xsl.new").exists()


def test_entities_that_multiply_are_refused(lab):
    entities = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(9))
    source = grid("in", "x String", f'<!DOCTYPE a [<!ENTITY e0 "0123456789">{entities}]><a>&e9;</a>')
    assert "amplification" in lab.failure(source, reader("/a", "."))


def test_stream_events(lab):
    wanted = ["DataTypeNumeric", "XmlLocationColumn", "XmlParentElementID", "XmlPath", "XmlDataName", "XmlDataValue"]
    flags = {f"include{name}Field": True for name in wanted}
    stream = step("s", "XMLInputStream", sourceFromInput=True, sourceFieldName="x", enableNamespaces=True, **flags)
    text = '<r xmlns:p="v" p:a="1">a&amp;b<![CDATA[<]]><p:e/></r>'
    events = [
        (7, 1, None, "", None, None),
        (1, 1, 0, "/r", "r", None),
        (13, 1, 0, "/r", "p", "v"),
        (10, 1, 0, "/r", "p:a", "1"),
        (4, 24, 0, "/r", "r", "a&b"),
        (12, 31, 0, "/r", "r", "<"),
        (1, 44, 1, "/r/p:e", "p:e", None),
        (2, 44, 1, "/r/p:e", "p:e", None),
        (2, 50, 0, "/r", "r", None),
        (8, 54, None, "", None, None),
    ]
    assert lab.rows(grid("in", "x String", text, text), stream) == [(text, *event) for event in events * 2]
    some = lab.rows(grid("in", "x String", text, text), stream | {"nrRowsToSkip": 2, "rowLimit": 4})
    assert some == [(text, *event) for event in events[2:4]]


@pytest.mark.parametrize("block", [1, 7, 40])
def test_stream_events_do_not_depend_on_the_blocks(lab, monkeypatch, block):
    (file := lab.folder / "a.xml").write_text(ORDERS.replace("<n>x", '<e a=""/><!-- c --><n>x'), "gbk")
    wanted = ["RowNumber", "XmlLocationLine", "XmlLocationColumn", "XmlElementID", "XmlParentElementID", "XmlPath"]
    flags = {f"include{name}Field": True for name in [*wanted, "XmlDataName", "XmlDataValue"]}
    stream = step("s", "XMLInputStream", filename=file, encoding="GBK", enableTrim=True, **flags)
    whole = lab.rows(stream)
    assert whole[5] == (6, 2, 46, 2, 1, "/orders/user", "user", "王")
    monkeypatch.setattr(xml_input_stream, "_BLOCK", block)
    assert lab.rows(stream) == whole


ROWS = grid("in", "s String, n Number", ('>q>a<>&"\n]]>王', 1234.5), (None, None))


def test_add_xml(lab):
    parts = fields({"name": "s"}, {"name": "n", "attribute": True, "attributeParentName": "s"}, {"name": "n"})
    add = step("add", "AddXML", valueName="x", xml_repeat_element="r", encoding="ISO-8859-1", fields=parts)
    full = '<r><s n="1,234.5">&gt;q&gt;a&lt;&gt;&amp;"\n]]&gt;&#x738b;</s><n>1,234.5</n></r>'
    head = '<?xml version="1.0" encoding="ISO-8859-1"?>'
    assert [row[2] for row in lab.rows(ROWS, add)] == [head + full, head + '<r><s n=""></s><n></n></r>']
    bare = add | {"file": {"omitXMLheader": True, "omitNullValues": True}}
    assert [row[2] for row in lab.rows(ROWS, bare)] == [full, "<r/>"]


def test_xml_output_splits_and_zips(lab):
    file = {"name": lab.folder / "out", "extention": "xml", "splitevery": 1, "zipped": True}
    columns = fields({"name": "n", "content_type": "Attribute", "format": "0.00"}, {"name": "s"})
    lab.rows(ROWS, step("out", "XMLOutput", xml_main_element="m", xml_repeat_element="r", file=file, fields=columns))
    lines = ['<r n="1234.50"> <s>&gt;q>a&lt;&gt;&amp;"\n]]&gt;王</s></r>', "<r> <s/></r>"]
    for number, line in enumerate(lines, 1):
        with zipfile.ZipFile(lab.folder / f"out_0000{number}.zip") as archive:
            text = archive.read(f"out_0000{number}.xml").decode()
        assert text == f"<?xml version='1.0' encoding='UTF-8'?>\n<m>\n{line}\n</m>\n"


def test_join_pays_no_heed_to_namespaces(lab):
    target = grid("t", "x String", '<a xmlns="urn:a" xmlns:p="urn:p"><p:b k="1"/><p:b k="2"/><e><e/></e></a>')
    source = grid("s", "k Integer, y String", (2, '<p:c z="1" a="&quot;">12:30</p:c>'))
    join = step(
        "join", "XMLJoin", targetXMLstep="t", targetXMLfield="x", sourceXMLstep="s", sourceXMLfield="y",
        targetXPath="//b[@k='?']", complexJoin=True, joinCompareField="k", valueXMLfield="o", omitXMLHeader=True,
        omitNullValues=True,
    )  # fmt: skip
    [(_, found)] = lab.rows(target, source, join, hops=[("t", "join"), ("s", "join")])
    assert found == '<a xmlns="urn:a" xmlns:p="urn:p"><p:b k="1"/><p:b k="2"><p:c a="&#34;" z="1">12:30</p:c></p:b></a>'


def test_schemas(lab):
    schema = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{}</xs:schema>'
    (lab.folder / "part.xsd").write_text(schema.format('<xs:element name="a" type="xs:int"/>'))
    (xsd := lab.folder / "main.xsd").write_text(schema.format('<xs:include schemaLocation="part.xsd"/>'))
    texts = ["<a>1</a>", "<a>x</a>", "<a>", "<!DOCTYPE a><a>1</a>"]
    check = step("v", "XSDValidator", xmlstream="x", xdsfilename=xsd, resultfieldname="ok", addvalidationmsg=True)
    found = lab.rows(grid("in", "x String", *texts), check | {"validationmsgfield": "why"})
    assert [row[1] for row in found] == [True, False, False, False]
    assert found[0][2] is None and "'x' is not a valid value" in found[1][2]
    for text, ok in zip(texts[:2], (True, False), strict=True):
        (file := lab.folder / "a.xml").write_text(text)
        assert lab.run(lab.job(entry("v", "XSD_VALIDATOR", xmlfilename=file, xsdfilename=xsd))).ok is ok


def test_xslt(lab):
    (sheet := lab.folder / "s.xsl").write_text(stylesheet('<o p="{$p}"><xsl:value-of select="a"/></o>'))
    parameters = {"parameter": {"name": "p", "field": "n"}}
    source = grid("in", "x String, n String", ("<a>王</a>", "it's"))
    head = '<?xml version="1.0" encoding="UTF-8"?>'
    assert lab.rows(source, xslt(xslfilename=sheet, parameters=parameters))[0][2] == f'{head}<o p="it\'s">王</o>'
    (file := lab.folder / "a.xml").write_text("<a>王</a>", "utf-8")
    names = {"xmlfilename": file, "xslfilename": sheet, "outputfilename": lab.folder / "o.xml", "iffileexists": 2}
    properties = {"outputproperty": {"name": "omit-xml-declaration", "value": "yes"}}
    job = lab.job(entry("x", "XSLT", parameters=parameters, outputproperties=properties, **names))
    assert lab.run(job).ok and not lab.run(job).ok
    assert (lab.folder / "o.xml").read_text("utf-8") == '<o p="n">王</o>'
    sheet.write_text(stylesheet("", version="2.0"))
    assert "does not support XSLT 2.0" in lab.failure(source, xslt(xslfilename=sheet))
