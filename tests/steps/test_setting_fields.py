import socketserver
import threading
from types import SimpleNamespace

import pytest

from pykettle.steps.fields.mail_validator import MailValidator
from tests.kit import error_hop, fields, grid, rows, step

MIXED = grid("in", "s, n Integer, d Date yyyy-MM-dd", ("a", 1, "2020-01-02"), (None, None, None))
DAY = "2020-01-02 00:00:00"


def with_error_hop(lab, *steps, hops=None):
    names = {"nr_valuename": "count", "descriptions_valuename": "why", "codes_valuename": "code"}
    path = lab.transformation(
        *steps, step("bad", "Dummy"), hops=hops, step_error_handling=error_hop("it", "bad", **names)
    )
    outcome = lab.run(path).check()
    return rows(outcome, "it"), rows(outcome, "bad")


def mapper(*pairs, **settings):
    return step(
        "it", "ValueMapper", fields=fields(*({"source_value": a, "target_value": b} for a, b in pairs)), **settings
    )


def test_value_mapper(lab):
    source = grid("in", "n Integer", 1, 2, 3, None)
    assert lab.rows(source, mapper(("1", "10"), ("2", None), field_to_use="n")) == [(10,), (None,), (3,), (None,)]
    to_text = mapper(("1", "one"), (None, "none"), field_to_use="n", target_field="t", non_match_default="?")
    assert [row[1] for row in lab.rows(source, to_text)] == ["one", "?", "?", "none"]


def test_number_range(lab):
    ranges = [{"lower_bound": a, "upper_bound": b, "value": label} for a, b, label in ((0, 5, "low"), (3, 9, "mid"))]
    it = step("it", "NumberRange", inputField="s", outputField="r", fallBackValue="?", rules={"rule": ranges})
    good, bad = with_error_hop(lab, grid("in", "s", "0", "4", "5", "9", None, "x"), it)
    assert [row[1] for row in good] == ["low", "low,mid", "mid", "?", "?"]
    assert [(row[0], row[-1]) for row in bad] == [("x", "NumberRange001")]


@pytest.mark.parametrize(
    ("settings", "filled"),
    [
        ({"replaceAllByValue": "2021", "replaceAllMask": "yyyy"}, ("2021", 2021, "2021-01-01 00:00:00")),
        ({"selectValuesType": True, "valuetypes": {"valuetype": {"name": "Integer", "value": "5"}}}, (None, 5, None)),
        (
            {
                "selectFields": True,
                "fields": fields({"name": "S", "set_empty_string": True}, {"name": "d", "value": "2020-01-02"}),
            },
            ("", None, DAY),
        ),
    ],
)
def test_if_null(lab, settings, filled):
    assert lab.rows(MIXED, step("it", "IfNull", **settings)) == [("a", 1, DAY), filled]


def test_a_bad_default_fails_only_the_rows_that_need_it(lab):
    good, bad = with_error_hop(lab, MIXED, step("it", "IfNull", replaceAllByValue="x"))
    assert (good, [row[-1] for row in bad]) == ([("a", 1, DAY)], ["IFNULL001"])


def test_null_if(lab):
    lines = fields({"name": "s", "value": "A"}, {"name": "n", "value": "01"}, {"name": "d", "value": "2020-01-02"})
    assert lab.rows(MIXED, step("it", "NullIf", fields=lines))[0] == ("a", None, None)


def test_set_constant(lab):
    lines = fields({"name": "s", "value": "${V}"}, {"name": "d", "value": "02.01.2020", "mask": "dd.MM.yyyy"})
    found = lab.rows(MIXED, step("it", "SetValueConstant", usevar=True, fields=lines), variables={"V": "v"})
    assert found == [("v", 1, DAY), ("v", None, DAY)]


def test_set_field_works_in_order_and_needs_one_type(lab):
    lines = fields({"name": "a", "replaceby": "b"}, {"name": "c", "replaceby": "a"})
    assert lab.rows(grid("in", "a, b, c", (1, 2, 3)), step("it", "SetValueField", fields=lines)) == [("2", "2", "2")]
    mismatch = step("it", "SetValueField", fields=fields({"name": "s", "replaceby": "n"}))
    assert "String field 's' cannot be set to Integer field 'n'" in lab.failure(MIXED, mismatch)


@pytest.mark.parametrize(
    ("algorithm", "result", "expected"),
    [
        ("CRC32", "string", 0x352441C2),
        ("ADLER32", "string", 0x024D0127),
        ("MD5", "hexadecimal", "900150983cd24fb0d6963f7d28e17f72"),
        ("MD5", "string", "144-1-80-152-60-210-79-176-214-150-63-125-40-225-127-114"),
        ("SHA-1", "binary", bytes.fromhex("a9993e364706816aba3e25717850c26c9cd0d89d")),
    ],
)
def test_checksum(lab, algorithm, result, expected):
    settings = {
        "checksumtype": algorithm,
        "resultType": result,
        "compatibilityMode": False,
        "fieldSeparatorString": "b",
    }
    good, bad = with_error_hop(
        lab, grid("in", "x, y", "ac", ("a", "c")), step("it", "CheckSum", resultfieldName="sum", **settings)
    )
    assert good == [("a", "c", expected)]
    assert "'y' is null" in bad[0][3]


def validator(*lines, **settings):
    return step(
        "it", "Validator", validator_field=[{"name": "s", "null_allowed": True, **line} for line in lines], **settings
    )


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ({"null_allowed": False}, [(None, "KVD001")]),
        ({"min_length": 2, "max_length": 2}, [("7", "KVD003"), ("abc", "KVD002")]),
        ({"data_type": "String", "min_value": "2", "max_value": "8"}, [("12", "KVD005"), ("abc", "KVD006")]),
        ({"data_type": "String", "allowed_value": {"value": ["7", "12"]}}, [("abc", "KVD007")]),
        ({"only_numeric_allowed": True, "error_code": "mine"}, [("abc", "mine")]),
        ({"start_string_not_allowed": "1", "end_string": "2"}, [("7", "KVD010"), ("12", "KVD011"), ("abc", "KVD010")]),
        ({"regular_expression": r"\d+", "regular_expression_not_allowed": "."}, [("7", "KVD014"), ("abc", "KVD013")]),
    ],
)
def test_validator(lab, line, codes):
    good, bad = with_error_hop(lab, grid("in", "s", "7", "12", "abc", None), validator(line))
    assert [(row[0], row[-1]) for row in bad] == codes
    assert len(good) + len(bad) == 4


def test_validator_reports_all_problems_apart_or_joined(lab):
    source, lines = (
        grid("in", "s", "1", "ab", "2"),
        ({"max_length": 1}, {"only_numeric_allowed": True, "error_description": "no"}),
    )
    long = "During validation of field 's' we found that value [ab] has a longer (2) string length than allowed (1)."
    good, bad = with_error_hop(lab, source, validator(*lines, validate_all=True))
    assert (good, bad) == ([("1",), ("2",)], [("ab", 1, long, "KVD002"), ("ab", 1, "no", "KVD008")])
    joined = validator(*lines, validate_all=True, concat_errors=True, concat_separator="|")
    assert with_error_hop(lab, source, joined)[1] == [("ab", 2, f"{long}|no", "KVD002|KVD008")]
    assert long in lab.failure(source, validator(*lines))


def test_validator_takes_allowed_values_from_a_step(lab):
    it = validator({"is_sourcing_values": True, "sourcing_step": "list", "sourcing_field": "n"})
    steps = grid("in", "s", "1", "3"), grid("list", "n Integer", 1, 2), it
    good, bad = with_error_hop(lab, *steps, hops=[("in", "it"), ("list", "it"), ("it", "bad")])
    assert (good, [row[0] for row in bad]) == ([("1",)], ["3"])


def mail_errors(lab, *addresses, **settings):
    it = step("it", "MailValidator", emailfield="s", resultfieldname="ok", errorsFieldName="why", **settings)
    return [row[1:] for row in lab.rows(grid("in", "s", *addresses), it)]


def test_mail_addresses_by_form(lab):
    assert mail_errors(lab, "o'neil.a@b-c.example", "a@b", "a..b@c.example", None) == [
        (True, None),
        (False, "Malformed address a@b!"),
        (False, "Malformed address a..b@c.example!"),
        (False, "Email address is empty!"),
    ]


class KnowsOnlyAnn(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            code = b"221" if line.upper().startswith(b"QUIT") else b"550" if b"bob@" in line else b"250"
            self.wfile.write(code + b" so\r\n")


@pytest.mark.parametrize("server", ["127.0.0.1", None])
def test_mail_addresses_by_asking_a_server(lab, monkeypatch, server):
    if not server:
        resolver = pytest.importorskip("dns.resolver")
        monkeypatch.setattr(resolver, "resolve", lambda *_, **__: [SimpleNamespace(exchange="127.0.0.1.")])
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), KnowsOnlyAnn) as smtp:
        threading.Thread(target=smtp.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(MailValidator, "smtp_port", smtp.server_address[1])
        found = mail_errors(
            lab, "ann@a.example", "bob@a.example", smtpCheck=True, defaultSMTP=server, emailSender="x@a.example"
        )
        smtp.shutdown()
    assert found == [(True, None), (False, "Address  : bob@a.example is not valid!")]
