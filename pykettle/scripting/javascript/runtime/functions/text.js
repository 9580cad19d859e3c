// Kettle's functions on text, and its tests of a value.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { wrap, textOf } = require("javascript/runtime/wrapping");
const { counted, present, presentText, isDate } = require("javascript/runtime/functions/arguments");

const rounded = (value) => Math.round(value) | 0;
const viaConst = (method) => (text) => J.Const[method](textOf(text));
const isSpace = (unit) => unit === 32 || (unit >= 9 && unit <= 13);

// Whole fillers are added, so a long one overshoots.
function padding(text, filler, size) {
  const lacking = J.toInt(Number(size)) - text.length;
  if (lacking <= 0) return "";
  return filler ? filler.repeat(Math.ceil(lacking / filler.length)) : fail("Cannot pad with an empty text.");
}

function substr(value, start, length) {
  const text = textOf(value);
  const from = rounded(start);
  const to = length === undefined ? text.length : Math.min(from + Math.max(rounded(length), 0), text.length);
  if (from < 0 || from > to)
    fail(`The function call substr is not valid : begin ${from}, end ${to}, length ${text.length}`);
  return text.slice(from, to);
}

// Most patterns and replacements are plain text, which needs no Matcher.
const isPlain = J.cached((text) => text !== "" && !/[\\^$.|?*+()[\]{}]/.test(text));

function replace(value, ...pairs) {
  if (!pairs.length || pairs.length % 2) fail("The function call replace is not valid (wrong number of arguments)");
  if (value === null || pairs[0] === null) return null;
  let text = textOf(defined(value));
  for (let at = 0; at < pairs.length; at += 2) {
    const pattern = textOf(pairs[at]);
    const by = textOf(pairs[at + 1]);
    text =
      isPlain(pattern) && (by === "" || isPlain(by)) ? text.replaceAll(pattern, by) : text.$replaceAll(pattern, by);
  }
  return text;
}

// Keys are compared as Java's objects, so a field, which is an object of its own, matches none.
function decode(value, ...pairs) {
  if (!pairs.length) fail("The function call decode requires more than 1 argument.");
  if (value == null || pairs[0] == null) return value === null || pairs[0] === null ? null : undefined;
  for (let at = 0; at + 1 < pairs.length; at += 2) if (Object.is(pairs[at], value)) return pairs[at + 1];
  return pairs.length % 2 ? pairs.at(-1) : value;
}

function isRegExp(text, ...patterns) {
  if (patterns.length && (text == null || patterns[0] == null))
    return text === null || patterns[0] === null ? null : undefined;
  return patterns.findIndex((each) => textOf(text).$matches(`${each}`)) + 1 || -1;
}

function passesLuhn(text) {
  const digits = [...text].reverse().map((digit) => J.Character.$digit(digit.charCodeAt(0), 10));
  const sum = digits.reduce((total, digit, at) => total + (at % 2 ? (digit * 2) % 9 || digit : digit), 0);
  return !digits.includes(-1) && sum % 10 === 0;
}

const defined = (value) => (value === undefined ? fail("The argument is undefined.") : value);

Object.assign(
  exports,
  counted([1], {
    upper: presentText((text) => textOf(text).toUpperCase()),
    lower: presentText((text) => textOf(text).toLowerCase()),
    trim: presentText(viaConst("$trim")),
    ltrim: presentText((text) => J.trimmed(textOf(text), isSpace, true, false)),
    rtrim: presentText((text) => J.trimmed(textOf(text), isSpace, false, true)),
    removeCRLF: presentText(viaConst("$removeCRLF")),
    initCap: viaConst("$initCap"),
    getDigitsOnly: viaConst("$getDigitsOnly"),
    removeDigits: viaConst("$removeDigits"),
    escapeXml: viaConst("$escapeXML"),
    unEscapeXml: viaConst("$unEscapeXml"),
    escapeHtml: viaConst("$escapeHtml"),
    unEscapeHtml: viaConst("$unEscapeHtml"),
    escapeSQL: viaConst("$escapeSQL"),
    protectXMLCDATA: viaConst("$protectXMLCDATA"),
    isEmpty: (text) => `${defined(text) ?? ""}` === "",
    isMailValid: (text) => `${defined(text)}`.includes("@") && textOf(text).includes("."),
    isNum: present((value) => !Number.isNaN(Number(value))),
    isDate: present(isDate),
    LuhnCheck: (text) => text != null && passesLuhn(textOf(text)),
  }),
  counted([2], {
    fillString: presentText((filler, count) =>
      `${filler}`.length === 1
        ? `${filler}`.repeat(J.toInt(Number(count)))
        : fail("Please provide a valid Char to the fillString"),
    ),
    getOcuranceString: (text, sought) =>
      text === null || sought === null ? 0 : J.Const.$getOcuranceString(textOf(text), `${sought}`),
    isCodepage: present((text, charset) => host.call("is_codepage", textOf(text), `${charset}`)),
    str2RegExp: present((text, pattern) => {
      const matcher = J.Pattern.$compile(`${pattern}`).$matcher(textOf(text));
      const count = matcher.$matches() ? matcher.$groupCount() : 0;
      return count
        ? wrap(
            Array.from({ length: count }, (_, at) => matcher.$group(at + 1)),
            "String",
          )
        : null;
    }),
  }),
  counted([2, 3], {
    indexOf: (text, sought, from = 0) =>
      text == null || sought === null ? -1 : textOf(text).indexOf(`${sought}`, rounded(from)),
    substr: presentText(substr, 1),
  }),
  counted([0, 1, 2, 3], {
    lpad: presentText((text, filler, size) =>
      size === undefined ? null : padding((text = textOf(text)), textOf(filler), size) + text,
    ),
    rpad: presentText((text, filler, size) =>
      size === undefined ? null : (text = textOf(text)) + padding(text, textOf(filler), size),
    ),
  }),
  { replace, decode, isRegExp },
);
