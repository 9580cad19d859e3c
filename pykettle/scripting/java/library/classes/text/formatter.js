// String.format and MessageFormat.
const { J, define, fail } = require("java/library/core");
require("java/library/classes/text/number_format");

const SPECIFIER = /%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?([tT]?[a-zA-Z%]|)/g;
const HALF_UP = 4;
const TIMES = {
  ...{
    H: "HH",
    I: "hh",
    k: "H",
    l: "h",
    M: "mm",
    S: "ss",
    L: "SSS",
    p: "a",
    z: "Z",
    Z: "z",
    B: "MMMM",
    b: "MMM",
    h: "MMM",
  },
  ...{ A: "EEEE", a: "EEE", Y: "yyyy", y: "yy", j: "DDD", m: "MM", d: "dd", e: "d", R: "HH:mm", T: "HH:mm:ss" },
  ...{ r: "hh:mm:ss a", D: "MM/dd/yy", F: "yyyy-MM-dd", c: "EEE MMM dd HH:mm:ss z yyyy" },
};
const mismatch = (kind, value) => fail("IllegalFormatException", `${kind} != ${J.className(value)}`);

function whole(kind, value) {
  if (typeof value === "bigint" || value instanceof J.BigInteger)
    return [value.value ?? value, value.value === undefined ? 64 : 0];
  return value instanceof J.Box && value.constructor.$SIZE
    ? [BigInt(value.value), value.constructor.$SIZE]
    : mismatch(kind, value);
}

function scientific(size, places) {
  const number = size.$round(new J.MathContext(places + 1));
  const exponent = number.unscaled ? number.$precision() - 1 - number.scale : 0;
  const mantissa = number.$scaleByPowerOfTen(-exponent).$setScale(places).$toPlainString();
  return `${mantissa}e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(2, "0")}`;
}

// Whether a number is negative, and its digits.
function digitsOf(kind, value, places) {
  if ("dxo".includes(kind)) {
    const [number, size] = whole(kind, value);
    if (kind !== "d" && size) return [false, BigInt.asUintN(size, number).toString(kind === "x" ? 16 : 8)];
    return [number < 0n, (number < 0n ? -number : number).toString({ d: 10, x: 16, o: 8 }[kind])];
  }
  const x = value instanceof J.Float ? value.value : value;
  if (typeof x !== "number" && !(x instanceof J.BigDecimal)) mismatch(kind, value);
  if (typeof x === "number" && !Number.isFinite(x)) return [x < 0, `${Math.abs(x)}`];
  const [isNegative, size] =
    typeof x === "number"
      ? [x < 0 || Object.is(x, -0), J.BigDecimal.parse(`${Math.abs(x)}`)]
      : [x.unscaled < 0n, x.$abs()];
  if (kind === "g") {
    const number = size.$round(new J.MathContext((places ||= 1)));
    const magnitude = number.$precision() - number.scale;
    [kind, places] = magnitude < -3 || magnitude > places ? ["e", places - 1] : ["f", places - magnitude];
  }
  return [isNegative, kind === "e" ? scientific(size, places) : size.$setScale(places, HALF_UP).$toPlainString()];
}

function numberText(kind, value, flags, width, places, { facts }) {
  const [isNegative, plain] = digitsOf(kind, value, places);
  const [head, fraction] = plain.split(".");
  const digits =
    (flags.includes(",") ? J.grouped(head, 3, facts.grouping) : head) + (fraction ? facts.decimal + fraction : "");
  const closing = isNegative && flags.includes("(") ? ")" : "";
  const sign = closing ? "(" : isNegative ? "-" : (/[+ ]/.exec(flags)?.[0] ?? "");
  const opening = sign + (flags.includes("#") ? ({ x: "0x", o: "0" }[kind] ?? "") : "");
  return (
    opening +
    digits.padStart(flags.includes("0") && /^[\da-f]/.test(plain) ? width - opening.length - closing.length : 0, "0") +
    closing
  );
}

function timeText(letter, value, locale) {
  const date = value instanceof J.Calendar ? value.$getTime() : typeof value === "bigint" ? new J.Date(value) : value;
  if (!(date instanceof J.Date)) mismatch(letter, value);
  if (letter === "s" || letter === "Q") return `${letter === "Q" ? date.time : Math.floor(date.time / 1000)}`;
  const format = new J.SimpleDateFormat(TIMES[letter] ?? host.refuse(`%t${letter} in String.format`), locale);
  if (value instanceof J.Calendar) format.$setTimeZone(value.zone);
  return letter === "p" ? format.$format(date).toLowerCase() : format.$format(date);
}

// The common case, a whole number with no sign or grouping to show. Null for any other.
function simplyWhole(kind, value) {
  const size = typeof value === "bigint" ? 64 : value instanceof J.Box && value.constructor.$SIZE;
  if (!size) return null;
  const number = size === 64 ? value : value.value;
  if (kind === "d") return number < 0 ? null : `${number}`;
  return (size === 64 ? BigInt.asUintN(64, number) : (number << (32 - size)) >>> (32 - size)).toString(16);
}

function converted({ specifier, conversion, kind, flags, width, places, isSimple }, value, locale) {
  if (value === undefined) fail("IllegalFormatException", `Format specifier '${specifier}'`);
  const simple = isSimple && simplyWhole(kind, value);
  if (simple) return flags === "0" ? simple.padStart(width, "0") : simple;
  locale ??= J.Locale.$getDefault();
  if (kind === "b") return `${value !== null && value !== false}`;
  if (value === null || kind === "s") return J.text(value).slice(0, places);
  if (kind === "t") return timeText(conversion[1], value, locale);
  if (kind === "h") return J.Integer.$toHexString(value.$hashCode());
  if (kind === "c") return String.fromCodePoint(value.value ?? mismatch(kind, value));
  return numberText(kind, value, flags, width, places ?? 6, locale);
}

// Each specifier of a format with the text before it and the position of its value, and the text after the last.
const parsed = J.cached((format) => {
  let [next, at, done] = [0, -1, 0];
  const specifiers = Array.from(format.matchAll(SPECIFIER), (found) => {
    const [specifier, position, flags, width = 0, places, conversion] = found;
    if (!/^([bBhHsScCdoxXeEfgG%n]|[tT].)$/.test(conversion))
      fail("IllegalFormatException", `Conversion = '${conversion || "%"}'`);
    if (!"%n".includes(conversion)) at = flags.includes("<") ? at : position ? position - 1 : next++;
    const before = format.slice(done, found.index);
    done = found.index + specifier.length;
    const kind = conversion[0].toLowerCase();
    const isSimple = "dx".includes(kind) && /^[-0]?$/.test(flags);
    return { before, specifier, at, conversion, kind, flags, width: +width, places: places && +places, isSimple };
  });
  return { specifiers, after: format.slice(done) };
});

define("pykettle.Formatter", class {
  static format(locale, format, values) {
    const { specifiers, after } = parsed(J.present(format));
    let result = "";
    for (const each of specifiers) {
      const { kind, width } = each;
      let text =
        kind === "n" ? J.System.$lineSeparator() : kind === "%" ? kind : converted(each, values[each.at], locale);
      if (each.conversion[0] !== kind) text = text.toUpperCase();
      if (text.length < width) text = each.flags.includes("-") ? text.padEnd(width) : text.padStart(width);
      result += each.before + text;
    }
    return result + after;
  }
});

define("java.text.MessageFormat", class {
  static "String format(String, Object...)"(pattern, values) {
    return pattern.replace(
      /''|'((?:[^']|'')*)'?|\{(\d+)(?:,\s*(\w+)\s*(?:,([^}]*))?)?\}/g,
      (text, quoted, position, kind, mask) => {
        if (position === undefined) return quoted?.replaceAll("''", "'") ?? "'";
        const value = values[position];
        if (value === undefined) return `{${position}}`;
        if (
          kind === "choice" ||
          /^\s*(short|medium|long|full|currency)\s*$/.test(mask) ||
          (value instanceof J.Date && kind && !mask)
        ) {
          host.refuse(`${text} in MessageFormat`);
        }
        if (value instanceof J.Date) return new J.SimpleDateFormat(mask).$format(value);
        if (!J.isInstance(value, J.Number)) return J.text(value);
        return new J.DecimalFormat({ integer: "#,##0", percent: "#,##0%" }[mask?.trim()] ?? mask).$format(value);
      },
    );
  }
});
