import random
from typing import Literal

import pytest

import pykettle
from pykettle import LoadError
from pykettle.engine.variables import Variables
from pykettle.model.passwords import decrypt, encrypt
from pykettle.model.properties import parse_properties
from pykettle.model.settings import Settings, setting
from pykettle.model.xml import parse_xml
from pykettle.values import Type
from tests.kit import grid, rows


class Line(Settings):
    size: int = setting("size", default=-1, variables=True)
    type: Type = setting("type")


class Sample(Settings):
    label: str = setting("new/label", "OldLabel")
    on: bool = setting("on", default=True)
    mode: Literal["fast", "Safe"] = setting("mode")
    lines: list[Line] = setting("lines/line")


def test_settings_are_read_by_their_annotations_in_any_case():
    text = "<s><OLDLABEL> a </OLDLABEL><on/><mode>safe</mode>"
    text += "<lines><line><size>${N}</size><type>date</type></line><line><size>x</size></line></lines></s>"
    sample = Sample.from_xml(parse_xml(text.encode(), "")).resolved(lambda text, _: Variables(N="5").substitute(text))
    assert (sample.label, sample.on, sample.mode) == (" a ", True, "Safe")
    assert [(line.size, line.type) for line in sample.lines] == [(5, Type.DATE), (-1, Type.NONE)]


@pytest.mark.parametrize(
    ("declared", "codec", "newline"),
    [("UTF-8", "utf-8-sig", "\r\n"), ("GBK", "gbk", "\n"), ("UTF-16", "utf-16", "\r\n")],
)
def test_a_file_reads_the_same_however_it_was_saved(plain_lab, declared, codec, newline):
    path = plain_lab.transformation(grid("表", "a", "北\n京"))
    path.write_text(path.read_text("utf-8").replace("UTF-8", declared), codec, newline=newline)
    assert rows(plain_lab.run(path), "表") == [("北\n京",)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not well-formed XML"),
        ("<job><name>a", "not well-formed XML"),
        ("<html/>", "not a Kettle job or transformation"),
        ('<!DOCTYPE job [<!ENTITY e SYSTEM "main.kjb">]><job><name>&e;</name></job>', "declares XML entities"),
        ("<job>" + "<a>" * 1000, "not well-formed XML"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "main.kjb").write_text(text)
    with pytest.raises(LoadError, match=f"main.kjb .*{cause}"):
        pykettle.load(path)


def test_java_properties():
    text = "# no\r\n a = 1\nb:2\nc 3\nd\\ e=\\u5317\\t\\\\\nlong=x\\\n    y\n!no\\\nempty"
    assert parse_properties(text) == {"a": "1", "b": "2", "c": "3", "d e": "北\t\\", "long": "xy", "empty": ""}


def test_passwords():
    assert decrypt("Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde") == "password"
    chance = random.Random(1)
    for _ in range(200):
        password = "".join(chance.choices("aZ9 密é!", k=chance.randrange(1, 30)))
        assert decrypt(f"Encrypted {encrypt(password)}") == password


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("${A}%%A%%", "11"),
        ("${NONE} $[41,42]", "${NONE} AB"),
        ("${B}", "<1>"),
        ("${X%%A%%}", "x"),
        ("${X${A}}", "${X${A}}"),
    ],
)
def test_variables(text, result):
    assert Variables(A="1", B="<${A}>", X1="x").substitute(text) == result


def test_variables_defined_through_each_other_are_an_error():
    with pytest.raises(pykettle.KettleError, match="defined through itself"):
        Variables(A="a${B}", B="b${A}").substitute("${A}")
