import struct

from tests.kit import fields, grid, step

KEY_AND_VALUE = fields({"name": "k", "column": "key"}, {"name": "v", "column": "value"})


def test_properties_come_back_as_they_were_written(lab):
    pairs = [("a key", " x=y:z#"), ("城市", "北京😀"), ("path", "c:\\data\n"), ("a key", "again")]
    out = step(
        "out", "PropertyOutput", keyfield="k", valuefield="v", comment="one\ntwo", file={"name": lab.folder / "p"}
    )
    assert lab.rows(grid("in", "k String, v String", *pairs), out) == pairs[:3]
    assert (lab.folder / "p").read_text("ascii").startswith("#one\n#two\n#")
    found = lab.rows(step("in", "PropertyInput", file={"name": lab.folder / "p"}, fields=KEY_AND_VALUE))
    assert sorted(found) == sorted(pairs[:3])


def test_ini_files(lab):
    (file := lab.folder / "a.ini").write_text("; note\n[db]\nhost = 北京\n[app]\nurl=${db/host}\\x\nflag\n", "gbk")
    source = step("in", "PropertyInput", file={"name": file}, fields=KEY_AND_VALUE, file_type="ini", encoding="GBK")
    source |= {"ini_section": True, "ini_section_field": "s"}
    assert lab.rows(source) == [("host", "北京", "db"), ("url", "北京\\x", "app"), ("flag", None, "app")]
    assert lab.rows(source | {"section": "db"}) == [("host", "北京", "db")]
    assert "no section [web]" in lab.failure(source | {"section": "web"})


def test_yaml(lab):
    types = {"n": "Integer", "d": "Date", "m": "String", "l": "String"}
    lines = fields(*({"name": key, "path": key, "type": type} for key, type in types.items()))
    source = step("y", "YamlInput", IsInFields=True, YamlField="t", fields=lines)

    def texts(text):
        return grid("in", "t String", text)

    found = lab.rows(texts("n: 0x10\nd: 2024-02-29\nm: {a: 1.0, b: [x]}\nl: [1, 王]\n---\n- 1\n- 2"), source)
    first = (16, "2024-02-29 00:00:00", "{a:  1.0,b:  [x]}", "[1, 王]\n")
    assert [row[1:] for row in found] == [first, (1, None, None, None), (2, None, None, None)]
    assert "'x' is no Integer" in lab.failure(texts("n: x"), source)
    assert "nested too deeply" in lab.failure(texts("- " * 900 + "x"), source)
    assert "not valid YAML" in lab.failure(texts("n: !!python/name:os.getcwd ''"), source)


def test_dbase(lab):
    columns = [(b"NAME", b"C", 6), (b"N", b"N", 6), (b"DAY", b"D", 8), (b"OK", b"L", 1)]
    records = [b" " + "王芳  ".encode("gbk") + b" -1.5020240229T", b"*gone  " + b" " * 15, b" a" + b" " * 19 + b"?"]
    header = struct.pack("<B3xIHH20x", 3, len(records), 33 + 32 * len(columns), 22)
    header += b"".join(struct.pack("<11sc4xB15x", *column) for column in columns) + b"\r"
    (file := lab.folder / "a.dbf").write_bytes(header + b"".join(records) + b"\x1a")
    source = step("in", "XBaseInput", file_dbf=file, charset_name="GBK", add_rownr=True, field_rownr="nr")
    assert lab.rows(source) == [("王芳", -1.5, "2024-02-29 00:00:00", True, 1), ("a", None, None, False, 2)]
    file.write_bytes(header + records[0])
    assert "cut short after 1 of its 3 records" in lab.failure(source)
    file.write_bytes(b"id,name\n1,a\n")
    assert "not a dBase file" in lab.failure(source)


def test_sql_text_stays_inside_its_literal(lab):
    connection = {"name": "db", "type": "MYSQL", "server": "127.0.0.1", "database": "d", "port": 1, "access": "Native"}
    file = {"name": lab.folder / "out", "extention": "sql", "splitevery": 2}
    out = step("out", "SQLFileOutput", connection="db", table="t", truncate=True, StartNewLine=True, file=file)
    lab.rows(grid("in", "s String", "a\\'b", [None], "c"), out, connection=connection)
    assert (lab.folder / "out_0.sql").read_text() == "TRUNCATE TABLE t;\n\nINSERT INTO t(s) VALUES ('a\\\\\\'b');\n"
    assert (lab.folder / "out_1.sql").read_text() == "INSERT INTO t(s) VALUES (null);\nINSERT INTO t(s) VALUES ('c');\n"
