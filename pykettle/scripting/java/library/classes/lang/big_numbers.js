// BigInteger and BigDecimal, over BigInt.
const { J, define, fail } = require("java/library/core");

const MODES = ["UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"];
const TENS = Array.from({ length: 64 }, (_, power) => 10n ** BigInt(power));
const ten = (power) => TENS[power] ?? 10n ** BigInt(power);
const abs = (value) => (value < 0n ? -value : value);
const digitCount = (value) => abs(value).toString().length;

// The quotient, rounded in a mode: a RoundingMode or its number.
function divided(a, b, mode) {
  const [quotient, rest] = [a / b, a % b];
  if (rest === 0n) return quotient;
  const negative = a < 0n !== b < 0n;
  const half = J.order(abs(rest) * 2n, abs(b));
  const up = [true, false, !negative, negative, half >= 0, half > 0, half > 0 || (half === 0 && quotient % 2n !== 0n)];
  if (!(up[mode.ordinal ?? mode] ?? fail("ArithmeticException", "Rounding necessary"))) return quotient;
  return negative ? quotient - 1n : quotient + 1n;
}

define("java.math.RoundingMode", class extends J.Enum {
  static "RoundingMode UP; RoundingMode DOWN; RoundingMode CEILING; RoundingMode FLOOR" = null;
  static "RoundingMode HALF_UP; RoundingMode HALF_DOWN; RoundingMode HALF_EVEN; RoundingMode UNNECESSARY" = null;
  static "RoundingMode valueOf(String|int)"(mode) { return this.constants[mode] ?? super.$valueOf(mode); }
}).list(...MODES);

define("java.math.MathContext; new(int, RoundingMode?)", class {
  constructor(precision, mode = J.RoundingMode.$HALF_UP) { Object.assign(this, { precision, mode }); }
  static "MathContext UNLIMITED" = new this(0);
  static "MathContext DECIMAL32" = new this(7, J.RoundingMode.$HALF_EVEN);
  static "MathContext DECIMAL64" = new this(16, J.RoundingMode.$HALF_EVEN);
  static "MathContext DECIMAL128" = new this(34, J.RoundingMode.$HALF_EVEN);
  "int getPrecision()"() { return this.precision; }
  "RoundingMode getRoundingMode()"() { return this.mode; }
});

const whole = (value) => new J.BigInteger(value);

define("java.math.BigInteger implements Comparable; new(String, int?); new(byte[]); new(int, byte[])", class extends J.Number {
  constructor(first, second) {
    super();
    const unsigned = (bytes) => BigInt(`0x0${J.Hex.$encodeHexString(bytes)}`);
    if (typeof first === "bigint") this.value = first;
    else if (typeof first === "number") this.value = BigInt(first) * unsigned(second);
    else if (first instanceof Int8Array) this.value = BigInt.asIntN(first.length * 8, unsigned(first));
    else this.value = J.parseWhole(J.present(first), second ?? 10);
  }
  static "BigInteger ZERO" = new this(0n);
  static "BigInteger ONE" = new this(1n);
  static "BigInteger TWO" = new this(2n);
  static "BigInteger TEN" = new this(10n);
  static "BigInteger valueOf(long)" = whole;
  "BigInteger add(BigInteger)"({ value }) { return whole(this.value + value); }
  "BigInteger subtract(BigInteger)"({ value }) { return whole(this.value - value); }
  "BigInteger multiply(BigInteger)"({ value }) { return whole(this.value * value); }
  "BigInteger divide(BigInteger)"({ value }) { return whole(this.value / value); }
  "BigInteger remainder(BigInteger)"({ value }) { return whole(this.value % value); }
  "BigInteger mod(BigInteger)"({ value }) { return whole(((this.value % value) + value) % value); }
  "BigInteger gcd(BigInteger)"(other) { return other.value ? other.$gcd(this.$remainder(other)) : this.$abs(); }
  "BigInteger pow(int)"(power) {
    return power < 0 ? fail("ArithmeticException", "Negative exponent") : whole(this.value ** BigInt(power));
  }
  "BigInteger and(BigInteger)"({ value }) { return whole(this.value & value); }
  "BigInteger or(BigInteger)"({ value }) { return whole(this.value | value); }
  "BigInteger xor(BigInteger)"({ value }) { return whole(this.value ^ value); }
  "BigInteger shiftLeft(int)"(count) { return whole(this.value << BigInt(count)); }
  "BigInteger shiftRight(int)"(count) { return whole(this.value >> BigInt(count)); }
  "BigInteger negate()"() { return whole(-this.value); }
  "BigInteger abs()"() { return whole(abs(this.value)); }
  "BigInteger max(BigInteger)"(other) { return this.value > other.value ? this : other; }
  "BigInteger min(BigInteger)"(other) { return this.value < other.value ? this : other; }
  "boolean testBit(int)"(bit) { return ((this.value >> BigInt(bit)) & 1n) === 1n; }
  "int bitLength()"() { return (this.value < 0n ? ~this.value : this.value).toString(2).replace(/^0/, "").length; }
  "int signum()"() { return J.order(this.value, 0n); }
  "long longValue()"() { return BigInt.asIntN(64, this.value); }
  "int intValue()"() { return this.value.$intValue(); }
  "double doubleValue()"() { return Number(this.value); }
  "byte[] toByteArray()"() {
    const size = (this.$bitLength() >> 3) + 1;
    return J.Hex.$decodeHex(
      BigInt.asUintN(size * 8, this.value)
        .toString(16)
        .padStart(size * 2, "0"),
    );
  }
  "int compareTo(Object)"(other) { return J.order(this.value, other.value); }
  "boolean equals(Object)"(other) { return other instanceof J.BigInteger && other.value === this.value; }
  "int hashCode()"() {
    const words = (value) => (value ? (Math.imul(words(value >> 32n), 31) + value.$intValue()) | 0 : 0);
    return Math.imul(words(abs(this.value)), this.$signum());
  }
  "String toString(int?)"(radix = 10) { return this.value.toString(radix); }
});

function decimal(unscaled, scale) {
  const made = Object.create(J.BigDecimal.prototype);
  made.unscaled = unscaled;
  made.scale = scale;
  return made;
}

// The value of a double to its last digit.
function exactly(x) {
  if (!Number.isFinite(x)) fail("NumberFormatException", "Infinite or NaN");
  let scale = 0;
  for (; !Number.isInteger(x); x *= 2) scale++;
  return decimal(BigInt(x) * 5n ** BigInt(scale), scale);
}

define("java.math.BigDecimal implements Comparable; new(String|double|long|BigInteger, MathContext?); new(BigInteger, int)", class extends J.Number {
  constructor(value, more) {
    super();
    if (typeof value === "string") value = J.BigDecimal.parse(value);
    else if (typeof value === "number") value = exactly(value);
    else value = decimal(value.value ?? value, typeof more === "number" ? more : 0);
    ({ unscaled: this.unscaled, scale: this.scale } = typeof more === "object" ? value.$round(more) : value);
  }
  static parse(text) {
    const [, sign, whole, fraction = "", exponent = 0] =
      /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,9}))?$/.exec(text) ?? [];
    if (!whole && !fraction) fail("NumberFormatException", `For input string: "${text}"`);
    return decimal(BigInt(sign + whole + fraction), fraction.length - exponent);
  }
  at(scale) { return scale === this.scale ? this.unscaled : this.unscaled * ten(scale - this.scale); }
  // Without trailing zeros, but with at least this scale.
  stripped(least) {
    let { unscaled, scale } = this;
    for (; scale > least && unscaled % 10n === 0n; scale--) unscaled /= 10n;
    return decimal(unscaled, scale);
  }
  quotient(other, scale, mode) {
    if (other.unscaled === 0n) fail("ArithmeticException", this.unscaled ? "Division by zero" : "Division undefined");
    const shift = scale - this.scale + other.scale;
    return decimal(
      divided(this.unscaled * ten(Math.max(shift, 0)), other.unscaled * ten(Math.max(-shift, 0)), mode),
      scale,
    );
  }
  static get "BigDecimal ZERO"() { return decimal(0n, 0); }
  static get "BigDecimal ONE"() { return decimal(1n, 0); }
  static get "BigDecimal TEN"() { return decimal(10n, 0); }
  static "int ROUND_UP" = 0;
  static "int ROUND_DOWN" = 1;
  static "int ROUND_CEILING" = 2;
  static "int ROUND_FLOOR" = 3;
  static "int ROUND_HALF_UP" = 4;
  static "int ROUND_HALF_DOWN" = 5;
  static "int ROUND_HALF_EVEN" = 6;
  static "int ROUND_UNNECESSARY" = 7;
  static "BigDecimal valueOf(double); BigDecimal valueOf(long, int?)"(value, scale = 0) {
    return typeof value === "bigint" ? decimal(value, scale) : J.BigDecimal.parse(value.$toString());
  }
  "BigDecimal add(BigDecimal, MathContext?)"(other, context) {
    const scale = Math.max(this.scale, other.scale);
    return decimal(this.at(scale) + other.at(scale), scale).$round(context);
  }
  "BigDecimal subtract(BigDecimal, MathContext?)"(other, context) { return this.$add(other.$negate(), context); }
  "BigDecimal multiply(BigDecimal, MathContext?)"(other, context) {
    return decimal(this.unscaled * other.unscaled, this.scale + other.scale).$round(context);
  }
  "BigDecimal divide(BigDecimal, MathContext|RoundingMode|int?); BigDecimal divide(BigDecimal, int, RoundingMode|int)"(
    other,
    how,
    mode,
  ) {
    if (mode !== undefined) return this.quotient(other, how, mode);
    if (how !== undefined && !(how instanceof J.MathContext)) return this.quotient(other, this.scale, how);
    // A quotient that ends does so within these digits. A final 1 stands for whatever lies beyond them.
    const preferred = this.scale - other.scale;
    const cut = this.quotient(other, preferred + 4 * other.$precision() + (how?.precision ?? 0) + 1, 1);
    if (cut.$multiply(other).$compareTo(this) === 0) return cut.stripped(preferred).$round(how).stripped(preferred);
    if (!how?.precision)
      fail("ArithmeticException", "Non-terminating decimal expansion; no exact representable decimal result.");
    return decimal(cut.unscaled * 10n + BigInt(cut.$signum()), cut.scale + 1).$round(how);
  }
  "BigDecimal divideToIntegralValue(BigDecimal)"(other) {
    const [result, preferred] = [this.quotient(other, 0, 1), this.scale - other.scale];
    return preferred > 0 ? result.$setScale(preferred) : result.stripped(preferred);
  }
  "BigDecimal remainder(BigDecimal)"(other) {
    return this.$subtract(this.$divideToIntegralValue(other).$multiply(other));
  }
  "BigDecimal[] divideAndRemainder(BigDecimal)"(other) {
    return [this.$divideToIntegralValue(other), this.$remainder(other)];
  }
  "BigDecimal pow(int)"(power) { return decimal(whole(this.unscaled).$pow(power).value, this.scale * power); }
  "BigDecimal round(MathContext)"(context) {
    const excess = context?.precision ? this.$precision() - context.precision : 0;
    return excess > 0 ? this.$setScale(this.scale - excess, context.mode).$round(context) : this;
  }
  "BigDecimal setScale(int, RoundingMode|int?)"(scale, mode = 7) {
    return decimal(scale >= this.scale ? this.at(scale) : divided(this.unscaled, ten(this.scale - scale), mode), scale);
  }
  "BigDecimal stripTrailingZeros()"() { return this.unscaled ? this.stripped(-Infinity) : J.BigDecimal.$ZERO; }
  "BigDecimal scaleByPowerOfTen(int)"(power) { return decimal(this.unscaled, this.scale - power); }
  "BigDecimal movePointRight(int)"(places) {
    return this.$scaleByPowerOfTen(places).$setScale(Math.max(this.scale - places, 0));
  }
  "BigDecimal movePointLeft(int)"(places) { return this.$movePointRight(-places); }
  "BigDecimal negate()"() { return decimal(-this.unscaled, this.scale); }
  "BigDecimal abs()"() { return decimal(abs(this.unscaled), this.scale); }
  "BigDecimal max(BigDecimal)"(other) { return this.$compareTo(other) >= 0 ? this : other; }
  "BigDecimal min(BigDecimal)"(other) { return this.$compareTo(other) <= 0 ? this : other; }
  "int signum()"() { return J.order(this.unscaled, 0n); }
  "int scale()"() { return this.scale; }
  "int precision()"() { return digitCount(this.unscaled); }
  "BigInteger unscaledValue()"() { return whole(this.unscaled); }
  "BigInteger toBigInteger()"() { return whole(this.$setScale(0, 1).unscaled); }
  "long longValue()"() { return this.$toBigInteger().$longValue(); }
  "int intValue()"() { return this.$toBigInteger().$intValue(); }
  "long longValueExact()"() {
    return this.$setScale(0).unscaled === this.$longValue()
      ? this.$longValue()
      : fail("ArithmeticException", "Overflow");
  }
  "int intValueExact()"() { return J.Math.$toIntExact(this.$longValueExact()); }
  "double doubleValue()"() { return Number(`${this.unscaled}e${-this.scale}`); }
  "int compareTo(Object)"(other) { return this.$subtract(J.cast(other, J.BigDecimal)).$signum(); }
  "boolean equals(Object)"(other) {
    return other instanceof J.BigDecimal && other.unscaled === this.unscaled && other.scale === this.scale;
  }
  "int hashCode()"() { return (Math.imul(whole(this.unscaled).$hashCode(), 31) + this.scale) | 0; }
  "String toPlainString()"() {
    if (this.scale <= 0) return String(this.at(0));
    const digits = String(abs(this.unscaled)).padStart(this.scale + 1, "0");
    return `${this.unscaled < 0n ? "-" : ""}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }
  "String toString()"() {
    const exponent = this.$precision() - 1 - this.scale;
    if (this.scale >= 0 && exponent >= -6) return this.$toPlainString();
    return `${decimal(this.unscaled, this.$precision() - 1).$toPlainString()}E${exponent > 0 ? "+" : ""}${exponent}`;
  }
});
