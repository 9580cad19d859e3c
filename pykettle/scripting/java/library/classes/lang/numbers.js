// The wrappers of primitives. A Long is a BigInt, a Double a number and a Boolean a boolean; the others are objects.
const { J, define, fail } = require("java/library/core");

const bits = new DataView(new ArrayBuffer(8));
const DECIMAL = /^[+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[dDfF]?)$/;
const [LEAST, GREATEST] = [-(2n ** 63n), 2n ** 63n - 1n];

// Java's casts from double, which clamp where JavaScript's wrap.
J.toInt = (x) => (x >= 2147483647 ? 2147483647 : x <= -2147483648 ? -2147483648 : x | 0);
J.toLong = (x) => (x >= 2 ** 63 ? GREATEST : x <= -(2 ** 63) ? LEAST : x === x ? BigInt(Math.trunc(x)) : 0n);

const badNumber = (text) => fail("NumberFormatException", text === null ? "null" : `For input string: "${text}"`);

J.parseWhole = (text, radix) => {
  if (radix === 10 && /^[+-]?[0-9]+$/.test(text)) return BigInt(text);
  let value = 0n;
  for (const unit of text?.replace(/^[+-]/, "") || badNumber(text)) {
    const digit = J.Character.$digit(unit.charCodeAt(0), radix);
    value = digit < 0 ? badNumber(text) : value * BigInt(radix) + BigInt(digit);
  }
  return text[0] === "-" ? -value : value;
};

function parseSized(text, radix, size) {
  const value = J.parseWhole(text, radix);
  return BigInt.asIntN(size, value) === value ? value : badNumber(text);
}

function decode(text, size) {
  const [, sign, prefix, digits] = /^([+-]?)(0[xX]|#|0(?=.)|)(.*)$/s.exec(J.present(text));
  return parseSized(sign + digits, prefix === "" ? 10 : prefix === "0" ? 8 : 16, size);
}

function doubleText(x) {
  if (!Number.isFinite(x)) return String(x);
  if (x === 0) return Object.is(x, -0) ? "-0.0" : "0.0";
  if (Math.abs(x) >= 1e-3 && Math.abs(x) < 1e7) return Number.isInteger(x) ? `${x}.0` : String(x);
  const [digits, exponent] = x.toExponential().split("e");
  return `${digits.includes(".") ? digits : `${digits}.0`}E${Number(exponent)}`;
}

function floatText(x) {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(x.toPrecision(digits))) !== x) digits++;
  return doubleText(x === 0 ? x : Number(x.toPrecision(digits)));
}

function compareDoubles(a, b) {
  const rank = (x) => (x !== x ? 2 : Object.is(x, -0) ? 0 : 1);
  return J.order(a, b) || J.order(rank(a), rank(b));
}

define("java.lang.Number implements Serializable", class {
  "double doubleValue()"() { return this.value; }
  "float floatValue()"() { return Math.fround(this.$doubleValue()); }
  "long longValue()"() { return J.toLong(this.$doubleValue()); }
  "int intValue()"() { return J.toInt(this.$doubleValue()); }
  "short shortValue()"() { return (this.$intValue() << 16) >> 16; }
  "byte byteValue()"() { return (this.$intValue() << 24) >> 24; }
});

define("java.lang.Long implements Comparable", class extends J.Number {
  static "Class TYPE" = J.Class.named("long");
  static "long MIN_VALUE" = LEAST;
  static "long MAX_VALUE" = GREATEST;
  static "Long new(long|String); Long valueOf(long|String); Long valueOf(String, int); long parseLong(String, int?)"(
    value,
    radix = 10,
  ) {
    return typeof value === "bigint" ? value : parseSized(value, radix, 64);
  }
  static "Long decode(String)"(text) { return decode(text, 64); }
  static "String toString(long, int?)"(value, radix = 10) { return value.toString(radix); }
  static "String toHexString(long)"(value) { return BigInt.asUintN(64, value).toString(16); }
  static "String toOctalString(long)"(value) { return BigInt.asUintN(64, value).toString(8); }
  static "String toBinaryString(long)"(value) { return BigInt.asUintN(64, value).toString(2); }
  static "int compare(long, long)"(a, b) { return J.order(a, b); }
  static "int signum(long)"(value) { return J.order(value, 0n); }
  static "long max(long, long)"(a, b) { return a > b ? a : b; }
  static "long min(long, long)"(a, b) { return a < b ? a : b; }
  "long longValue()"() { return this; }
  "int intValue()"() { return Number(BigInt.asIntN(32, this)); }
  "double doubleValue()"() { return Number(this); }
  "boolean equals(Object)"(other) { return this === other; }
  "int hashCode()"() { return Number(BigInt.asIntN(32, this ^ (this >> 32n))); }
  "int compareTo(Object)"(other) { return J.order(this, J.cast(J.present(other), J.Long)); }
  "String toString()"() { return String(this); }
}, BigInt.prototype);

define("java.lang.Double implements Comparable", class extends J.Number {
  static "Class TYPE" = J.Class.named("double");
  static "double MIN_VALUE" = Number.MIN_VALUE;
  static "double MAX_VALUE" = Number.MAX_VALUE;
  static "double NaN" = NaN;
  static "double POSITIVE_INFINITY" = Infinity;
  static "double NEGATIVE_INFINITY" = -Infinity;
  static "Double new(double|String); Double valueOf(double|String); double parseDouble(String)"(value) {
    if (typeof value === "number") return value;
    const text = value.$trim();
    return DECIMAL.test(text)
      ? parseFloat(text)
      : text
        ? badNumber(text)
        : fail("NumberFormatException", "empty String");
  }
  static "String toString(double)"(value) { return doubleText(value); }
  static "boolean isNaN(double)"(value) { return value !== value; }
  static "boolean isInfinite(double)"(value) { return Math.abs(value) === Infinity; }
  static "boolean isFinite(double)"(value) { return Number.isFinite(value); }
  static "int compare(double, double)"(a, b) { return compareDoubles(a, b); }
  static "double max(double, double)"(a, b) { return Math.max(a, b); }
  static "double min(double, double)"(a, b) { return Math.min(a, b); }
  static "long doubleToLongBits(double)"(value) {
    bits.setFloat64(0, value);
    return bits.getBigInt64(0);
  }
  static "double longBitsToDouble(long)"(value) {
    bits.setBigInt64(0, value);
    return bits.getFloat64(0);
  }
  "double doubleValue()"() { return this; }
  "boolean isNaN()"() { return this !== this; }
  "boolean isInfinite()"() { return Math.abs(this) === Infinity; }
  "boolean equals(Object)"(other) { return Object.is(this, other); }
  "int hashCode()"() { return J.Double.$doubleToLongBits(this).$hashCode(); }
  "int compareTo(Object)"(other) { return compareDoubles(this, J.cast(J.present(other), J.Double)); }
  "String toString()"() { return doubleText(this); }
}, Number.prototype);

define("java.lang.Boolean implements Comparable, Serializable", class {
  static "Boolean TRUE" = true;
  static "Boolean FALSE" = false;
  static "Boolean new(boolean|String); Boolean valueOf(boolean|String); boolean parseBoolean(String)"(value) {
    return typeof value === "boolean" ? value : value?.toLowerCase() === "true";
  }
  static "String toString(boolean)"(value) { return String(value); }
  static "int compare(boolean, boolean)"(a, b) { return a - b; }
  "boolean booleanValue()"() { return this; }
  "boolean equals(Object)"(other) { return this === other; }
  "int hashCode()"() { return this ? 1231 : 1237; }
  "int compareTo(Object)"(other) { return this - J.present(other); }
  "String toString()"() { return String(this); }
}, Boolean.prototype);

define("pykettle.Box implements Comparable", class extends J.Number {
  constructor(value) {
    super();
    this.value = typeof value === "number" ? value : new.target.parse(value, 10);
  }
  static parse(text, radix = 10) { return Number(parseSized(text, radix, this.$SIZE)); }
  // Small values are shared, as in Java, where == can tell.
  static box(value) {
    return value < -128 || value > 127 ? new this(value) : (this.shared[value + 128] ??= new this(value));
  }
  static $valueOf(value, radix) { return this.box(typeof value === "number" ? value : this.parse(value, radix)); }
  "boolean equals(Object)"(other) {
    return other?.constructor === this.constructor && Object.is(this.value, other.value);
  }
  "int hashCode()"() { return this.value; }
  "int compareTo(Object)"(other) { return compareDoubles(this.value, J.cast(other, this.constructor).value); }
  "String toString()"() { return String(this.value); }
});

define("java.lang.Integer; new(int|String)", class extends J.Box {
  static "Class TYPE" = J.Class.named("int");
  static shared = new Array(256);
  static "int SIZE" = 32;
  static "int MIN_VALUE" = -2147483648;
  static "int MAX_VALUE" = 2147483647;
  static "Integer valueOf(int|String); Integer valueOf(String, int)" = super.$valueOf;
  static "int parseInt(String, int?)"(text, radix = 10) {
    return radix === 10 && /^-?[0-9]{1,9}$/.test(text) ? text | 0 : this.parse(text, radix);
  }
  static "Integer decode(String)"(text) { return this.box(Number(decode(text, 32))); }
  static "String toString(int, int?)"(value, radix = 10) { return value.toString(radix); }
  static "String toHexString(int)"(value) { return (value >>> 0).toString(16); }
  static "String toOctalString(int)"(value) { return (value >>> 0).toString(8); }
  static "String toBinaryString(int)"(value) { return (value >>> 0).toString(2); }
  static "int bitCount(int)"(value) { return (value >>> 0).toString(2).replaceAll("0", "").length; }
  static "int compare(int, int)"(a, b) { return J.order(a, b); }
  static "int signum(int)"(value) { return Math.sign(value); }
  static "int max(int, int)"(a, b) { return Math.max(a, b); }
  static "int min(int, int)"(a, b) { return Math.min(a, b); }
});

define("java.lang.Short; new(short|String)", class extends J.Box {
  static shared = new Array(256);
  static "int SIZE" = 16;
  static "short MIN_VALUE" = -32768;
  static "short MAX_VALUE" = 32767;
  static "Short valueOf(short|String)" = super.$valueOf;
  static "short parseShort(String, int?)" = super.parse;
  static "String toString(short)" = String;
});

define("java.lang.Byte; new(byte|String)", class extends J.Box {
  static "Class TYPE" = J.Class.named("byte");
  static shared = new Array(256);
  static "int SIZE" = 8;
  static "byte MIN_VALUE" = -128;
  static "byte MAX_VALUE" = 127;
  static "Byte valueOf(byte|String)" = super.$valueOf;
  static "byte parseByte(String, int?)" = super.parse;
  static "String toString(byte)" = String;
  static "int toUnsignedInt(byte)"(value) { return value & 255; }
});

define("java.lang.Float; new(double|String)", class extends J.Box {
  constructor(value) { super(Math.fround(J.Double.$valueOf(value))); }
  static box(value) { return new this(value); }
  static "float MIN_VALUE" = 2 ** -149;
  static "float MAX_VALUE" = Math.fround(3.4028235e38);
  static "float NaN" = NaN;
  static "Float valueOf(float|String)"(value) { return new this(value); }
  static "float parseFloat(String)"(text) { return new this(text).value; }
  static "String toString(float)"(value) { return floatText(value); }
  static "boolean isNaN(float)"(value) { return value !== value; }
  static "int compare(float, float)"(a, b) { return compareDoubles(a, b); }
  "int hashCode()"() {
    bits.setFloat32(0, this.value);
    return bits.getInt32(0);
  }
  "String toString()"() { return floatText(this.value); }
});
