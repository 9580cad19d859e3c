import hashlib
import zlib

import pytest

from tests.kit import grid, step

DAY = "Date yyyy-MM-dd HH:mm"
# The calculation, its operands' types and values, the result's type if not the default, and the result.
CASES = [
    ("ADD", [("Integer", 10), ("Number", 2.5)], None, 13.0),
    ("ADD", [("String", "a"), ("Number", 2.5)], "String", "a2.5"),
    ("ADD3", [("BigNumber", "0.10"), ("Integer", 2), ("Number", 0.2)], "BigNumber", "2.30"),
    ("SUBTRACT", [(DAY, "2024-01-01 00:01"), (DAY, "2024-01-01 00:00")], "Integer", 60_000),
    ("MULTIPLY", [("String", "ab"), ("Integer", 2)], "String", "abab"),
    ("MULTIPLY", [("Number", 2), ("Number", None)], None, None),
    ("DIVIDE", [("Integer", -7), ("Integer", 2)], None, -3.0),
    ("REMAINDER", [("BigNumber", 7.5), ("Integer", 2)], "BigNumber", "1.5"),
    ("PERCENT_1", [("Number", 1), ("Number", 8)], None, 12.5),
    ("PERCENT_2", [("BigNumber", 80), ("Integer", 15)], "BigNumber", "68"),
    ("COMBINATION_1", [("Integer", 1), ("Integer", 2), ("Integer", 3)], "Integer", 7),
    ("COMBINATION_2", [("Number", 3), ("Number", 4)], None, 5.0),
    ("SQUARE_ROOT", [("Integer", 8)], "Integer", 3),
    ("ROUND_1", [("Number", -2.5)], None, -2),
    ("ROUND_2", [("Number", 1.005), ("Integer", 2)], None, 1.01),
    ("ROUND_STD_1", [("Number", -2.5)], None, -3),
    ("ROUND_CUSTOM_2", [("BigNumber", 1.21), ("Integer", 1), ("Integer", 0)], "BigNumber", "1.3"),
    ("FLOOR", [("BigNumber", -1.5)], "BigNumber", "-2"),
    ("NVL", [("Integer", None), ("String", "7")], "Integer", 7),
    ("ADD_MONTHS", [(DAY, "2024-01-31 10:00"), ("Integer", 1)], None, "2024-02-29 10:00:00"),
    ("ADD_DAYS", [(DAY, "2024-03-30 10:00"), ("Integer", 1)], None, "2024-03-31 10:00:00"),
    ("ADD_HOURS", [(DAY, "2024-03-30 10:00"), ("Integer", 24)], None, "2024-03-31 11:00:00"),
    (
        "ADD_TIME_TO_DATE",
        [(DAY, "2024-01-01 00:00"), ("String", "9h05"), ("String", "H'h'mm")],
        None,
        "2024-01-01 09:05:00",
    ),
    ("DATE_DIFF", [(DAY, "2024-01-01 12:00"), (DAY, "2024-01-03 00:00")], None, -1),
    ("DATE_WORKING_DIFF", [(DAY, "2024-01-08 00:00"), (DAY, "2024-01-01 00:00")], None, 6),
    ("YEAR_OF_DATE_ISO8601", [(DAY, "2021-01-03 00:00")], None, 2020),
    ("WEEK_OF_YEAR", [(DAY, "2021-01-03 00:00")], None, 2),
    ("REMOVE_TIME_FROM_DATE", [(DAY, "2024-03-31 23:00")], None, "2024-03-31 00:00:00"),
    ("UPPER_CASE", [("Number", 1e7)], None, "1.0E7"),
    ("STRING_LEN", [("String", "a😀")], None, 3),
    ("BYTE_TO_HEX_ENCODE", [("String", "aé")], None, "61E9"),
    ("HEX_TO_CHAR_DECODE", [("String", "614E2D")], None, "a中"),
    ("SUBSTITUTE_VARIABLE", [("String", "${user.timezone}")], None, "Europe/Berlin"),
    ("NEEDLEMAN_WUNSH", [("String", "Kitten"), ("String", "kitting")], None, -2),
    ("JARO_WINKLER", [("String", "martha"), ("String", "marhta")], None, pytest.approx(0.9611111)),
    ("CHECK_XML_WELL_FORMED", [("String", "<a><b></a>")], None, False),
    ("CHECK_XML_WELL_FORMED", [("String", "<a>中</a>")], None, True),
]


def line(name, calculation, *operands, type=None, **more):
    named = dict(zip(("field_a", "field_b", "field_c"), operands, strict=False))
    return {"field_name": name, "calc_type": calculation, **named, "value_type": type, "conversion_mask": None, **more}


def calculator(*lines, **settings):
    return step("calculate", "Calculator", calculation=list(lines), **settings)


@pytest.mark.parametrize("count", [1, 100])
def test_calculations(plain_lab, count):
    columns, values, lines = [], [], []
    for number, (calculation, operands, type, _) in enumerate(CASES):
        names = [f"v{number}_{at}" for at in range(len(operands))]
        columns += [f"{name} {operand[0]}" for name, operand in zip(names, operands, strict=True)]
        values += [operand[1] for operand in operands]
        lines.append(line(f"r{number}", calculation, *names, type=type))
    source = grid("in", ",".join(columns), *[[f"{v:.0f}" if v == 1e7 else v for v in values]] * count)
    found = plain_lab.rows(source, calculator(*lines), options={"timezone": "Europe/Berlin"})
    assert [list(row[len(values) :]) for row in found] == [[case[-1] for case in CASES]] * count


def test_lines_use_those_above_and_may_be_removed(lab):
    lines = calculator(
        line("rate", "CONSTANT", "1,5", type="Number", decimal_symbol=",", remove=True),
        line("n", "MULTIPLY", "rate", "n", type="String", conversion_mask="0.00"),
    )
    assert lab.rows(grid("in", "n Integer", 1, 2, None, 4), lines) == [
        (1, "1.50"),
        (2, "3.00"),
        (None, None),
        (4, "6.00"),
    ]


def test_switches(plain_lab):
    source = grid("in", "a BigNumber, b Integer, none Integer", (2.5, 3, 0))
    lines = calculator(line("q", "DIVIDE", "a", "b", type="BigNumber"), line("r", "ROUND_2", "a", "none"))
    switches = {"KETTLE_BIGDECIMAL_DIVISION_PRECISION": "3", "ROUND_2_MODE": "ROUND_HALF_EVEN"}
    assert plain_lab.rows(source, lines, variables=switches)[0][3:] == ("0.833", 2.0)


def test_files(plain_lab):
    (path := plain_lab.folder / "a.xml").write_bytes(data := "<é/>".encode())
    names = ("MD5", "CRC32", "GET_FILE_ENCODING", "CHECK_XML_FILE_WELL_FORMED", "LOAD_FILE_CONTENT_BINARY")
    source, lines = grid("in", "file", path, path.with_name("gone")), [line(name, name, "file") for name in names]
    assert [row[1:] for row in plain_lab.rows(source, calculator(*lines))] == [
        (hashlib.md5(data).hexdigest(), zlib.crc32(data), "UTF-8", True, data),
        (None, 0, None, False, None),
    ]
    assert "gone does not exist" in plain_lab.failure(source, calculator(*lines, failIfNoFile=True))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (line("r", "DIVIDE", "n", "zero"), "calculating 'r': 1 cannot be divided by zero"),
        (line("r", "DIVIDE", "n"), "needs field B"),
        (line("r", "COPY_FIELD", "n"), "needs a value type"),
        (line("r", "SQUARE", "word"), "field 'word' is a String"),
        (line("r", "CUBE", "n"), "does not support the calculation 'CUBE'"),
    ],
)
def test_mistakes(plain_lab, mistake, message):
    assert message in plain_lab.failure(grid("in", "n Integer, zero Integer, word", (1, 0, "a")), calculator(mistake))
