"""Each table's values are those that Kettle 9.3 gives."""

# ruff: noqa: E501

import pytest

from tests.kit import Lab, grid
from tests.scripting.javascript.scripts import evaluating, table

ROW = grid(
    "in",
    "txt, same, whole Integer, real Number, big BigNumber, flag Boolean, day Date yyyy-MM-dd HH:mm:ss, none, class",
    ["ab", "ab", 5, "2.5", "1.50", "N", "2024-02-29 13:45:10", None, "c"],
)

FIELDS = """
[typeof txt, typeof whole, typeof flag, typeof day, none] => object,object,object,object,
[txt == same, txt == "ab", txt === "ab", txt.equals(same), !flag] => false,true,false,true,false
[whole + 1, real * 2, big + 1, txt + 1, txt.length, class] => 6,5,2.5,ab1,2,c
[day.getTime(), day.time, day.year] => 1709185510000,1709185510000,124
day.getFullYear() => !TypeError
[row[0].length(), row[0].charAt(0), row[0].substr(1), row[2] + 1, row[0] == row[1]] => 2,97,b,6,true
[row[0] instanceof String, row[0] instanceof java.lang.String, row[0] === "ab"] => true,true,false
[String(row[3]), row[4], row[4] + 1, rowMeta.getValueMeta(2).getTypeDesc()] => 2.5,1.50,2.5,Integer
JSON.stringify([txt, whole, row[0], row[2], row[5], day]) => ["ab",5,"ab",5,false,"Thu Feb 29 13:45:10 CST 2024"]
"""

LANGUAGE = """
[parseInt("08"), parseInt("010"), parseInt("0x1f"), parseInt("09", 10), parseInt(7.9)] => NaN,8,31,9,7
(function () { var r = []; for each (var x in {a: 1, b: 2}) r.push(x); return r; })() => 1,2
"for each (x in y) class" => for each (x in y) class
"abab".replaceAll("a", "x") => !TypeError
"a.a.".replace(".", "x", "g") => axax
[10, 9, 1].sort(function (a, b) { return a > b; }) => 1,9,10
[(1234.5).toLocaleString(), "a".equalsIgnoreCase("A")] => 1234.5,true
(function () { try { null.x; } catch (e) { return e.message; } })() => Cannot read property "x" from null
(function () { try { java.lang.Integer.parseInt("x"); } catch (e) { return e.javaException.getMessage(); } })() => For input string: "x"
[Object.keys({b: 1, 2: 1, a: 1, 1: 1}), Array.join([1, 2], "-")] => b,2,a,1,1-2
(function (o, r) { o.b = 1; o[10] = 2; o[whole] = 3; for (var k in o) r.push(k); for each (k in o) r.push(k); return r; })({}, []) => b,10,5,1,2,3
JSON.stringify(JSON.parse('{"b": {"10": "\\\\"1\\\\":", "9": [1]}, "1": null}')) => {"b":{"10":"\\"1\\":","9":[1]},"1":null}
eval("var made = 4; made * 2") + made => 12
"""

DATES = """
new Date(0) => Thu Jan 01 1970 08:00:00 GMT+0800 (CST)
new Date(2020, 0, 31, 1, 2, 3).toISOString() => 2020-01-30T17:02:03.000Z
new Date(1988, 6, 1).getTimezoneOffset() => -540
new Date(0).toLocaleString() => January 1, 1970 8:00:00 AM CST
(function (d) { d.setMonth(1); d.setHours(25); return [d.getMonth(), d.getDate(), d.getDay()]; })(new Date(2021, 0, 31)) => 2,4,4
new Date("2020-01-02 10:11:12") => Invalid Date
new Date("2020-01-02T10:11:12").toISOString() => 2020-01-02T10:11:12.000Z
new Date("2020/01/02 10:11").toISOString() => 2020-01-02T02:11:00.000Z
new Date("Jan 2, 2020 10:00 PM").toISOString() => 2020-01-02T14:00:00.000Z
new Date("1/2/2020 10:11:12 GMT-0330").toISOString() => 2020-01-02T13:41:12.000Z
[Date.parse("2020-1-2"), Date.parse("2020-02-30"), Date.parse("2020.01.02")] => NaN,NaN,NaN
[str2date("2020", "yyyy") > str2date("2019", "yyyy"), new Date(dateAdd(day, "d", 1)).getTime(), day.compareTo(new Date(0))] => false,NaN,1
new Date(day).getTime() - day.getTime() => 50400000
"""

JAVA = """
[java.lang.String.valueOf(3), java.lang.Math.max(1, 2), java.math.BigDecimal.valueOf(3), new java.lang.Long(5) + 1] => 3.0,2,3.0,6
new java.lang.StringBuilder().append(3).append("x").append(true).append(whole) => 3.0xtrue5
new Packages.java.text.SimpleDateFormat("yyyy").format(new Date(5)) => 1970
java.lang.Integer.toHexString(1e10) => !InternalError
(function (l) { l.add(1); l.add("q"); var r = []; for each (var x in l) r.push(x); return [r, l[1], l.length, JSON.stringify(l)]; })(new java.util.ArrayList()) => 1.0,q,q,2,[1,"q"]
(function (m) { m.put("k", {a: [1]}); return m.get("k").a[0]; })(new java.util.HashMap()) => 1
(function () { with (new JavaImporter(java.util)) return new ArrayList().size(); })() => 0
[new java.lang.StringBuffer(txt).reverse(), java.lang.Character.isDigit("1")] => ba,true
java.lang.String.format("%s-%s", "a", "b") => a-b
new java.lang.String("a,b").split(",")[1].toUpperCase() => B
new java.lang.String("é").getBytes("UTF-8")[0] => -61
"""

FUNCTIONS = """
[upper(txt), upper(none), lpad("7", "ab", 4), rpad(whole, "0", 3), fillString("x", 2)] => AB,,abab7,500,xx
[substr("abcdef", 2), substr("abcdef", 4, 9), indexOf("abab", "b", 2), getOcuranceString("abab", "ab")] => cdef,ef,3,2
substr("abc", 4) => !InternalError
upper("a", "b") => !InternalError
[replace("a.b", "\\\\.", "-", "(b)", "$1$1"), isRegExp("12", "a", "\\\\d+"), str2RegExp("a1", "(.)(.)")[1]] => a-bb,2,1
[decode("b", "a", 1, "b", 2), decode(txt, "ab", 1, 0), LuhnCheck("79927398713"), isNum("1x"), isDate(day)] => 2,0,true,false,true
[num2str(1234.5678), num2str(2.5, "0"), num2str(1234.5, "#,##0.00", "de"), str2num("1,234x")] => 1,234.568,2,1.234,50,1234
[abs(-1), ceil(real), floor(none), trunc(-1.5)] => 1,3,NaN,-2
[year(day), month(day), quarter(day), week(day), getDayNumber(day, "w"), isWorkingDay(day)] => 2024,1,1,9,5,true
[date2str(dateAdd(day, "y", 1), "yyyy-MM-dd"), date2str(dateAdd(day, "wd", 2), "EEE"), date2str(truncDate(day, 4), "MMddHH")] => 2025-02-28,Mon,020100
["y", "m", "w", "d", "wd", "hh"].map(function (u) { return dateDiff(str2date("2023-12-31", "yyyy-MM-dd"), day, u); }) => 1,2,8,60,44,1453
[date2str(day, "HH", "en", "UTC"), date2str(getFiscalDate(day, "01.07."), "yyyy-MM-dd")] => 05,2024-09-01
[escapeXml("<é>"), initCap("ab cd"), trim(" a "), getDigitsOnly("a1b2"), isEmpty("")] => &lt;&#233;&gt;,Ab Cd,a,12,true
[getVariable("NOPE", null), getProcessCount("r"), getTransformationName(), _step_.getStepname()] => null,1,main,script
"""

COMPATIBLE = """
[txt.getString() == same.getString(), txt.getString().length(), none.getString(), none.getInteger(), none.isNull()] => true,2,,0,true
["[" + whole + "]", "[" + real + "]", real.getString(), real.getInteger(), flag.getString()] => [ 5],[ 2.5],2.5,3,N
[day.getString(), day.Clone().last_day().add_months(12).dat2str("yyyy-MM-dd").getString()] => 2024/02/29 13:45:10.000,2025-02-28
[whole.Clone().plus(1.6).getString(), whole.Clone().multiply(real).getString(), whole.Clone().divide(2).getString()] => 7,12.5,2
[txt.Clone().lpad(5, "xy").getString(), txt.Clone().upper().rightstr(1).getString(), txt.Clone().byteToHexEncode().getString()] => yxyab,B,6162
[real.Clone().round(0).getNumber(), real.Clone().num2str("0.00", ",").getString(), whole.compare(real)] => 2,2,50,1
[row.size(), row.getValue(2).getName(), row.getString("TXT", ""), whole.getTypeDesc()] => 9,whole,ab,Integer
txt.Clone().sqrt() => !JavaException
txt.toFixed(1) => !TypeError
"""

TABLES = {
    "fields": FIELDS,
    "language": LANGUAGE,
    "dates": DATES,
    "java": JAVA,
    "functions": FUNCTIONS,
    "compatible": COMPATIBLE,
}


@pytest.mark.parametrize("name", TABLES)
def test_expressions_have_kettles_values(name, tmp_path):
    expected = table(TABLES[name])
    step = evaluating(expected, compatible=name == "compatible")
    [row] = Lab(tmp_path).rows(ROW, step, options={"timezone": "Asia/Shanghai"})
    assert dict(zip(expected, row[-len(expected) :], strict=True)) == expected
