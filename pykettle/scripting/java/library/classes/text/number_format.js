// DecimalFormat, from the mask as values/number_mask.py parses it. Python also reads whatever is not plain digits.
const { J, define, fail } = require("java/library/core");

const [HALF_UP, HALF_EVEN] = [4, 6];

J.grouped = (digits, size, sign) => {
  let text = digits.slice(0, digits.length % size || size);
  for (let at = text.length; at < digits.length; at += size) text += sign + digits.slice(at, at + size);
  return text;
};

// Java rounds a double's shortest digits, and looks at its exact value only where they end in a tie.
function rounded(number, scale, mode, double) {
  if (number.scale <= scale) return number;
  const isTie =
    double !== undefined &&
    number.scale === scale + 1 &&
    (mode.ordinal ?? mode) >= HALF_UP &&
    `${number.unscaled}`.endsWith("5");
  return (isTie ? new J.BigDecimal(double) : number).$setScale(scale, mode);
}

// A double's size rounded to the nearest, as plain text. Null for a tie, or if it is very large or small.
function nearest(size, scale) {
  const text = `${size}`;
  const places = text.length - (text.indexOf(".") + 1 || text.length);
  if (size >= 1e15 || (size < 1e-6 && size !== 0) || (places === scale + 1 && text.endsWith("5"))) return null;
  return places > scale ? size.toFixed(scale) : text;
}

define("java.text.DecimalFormatSymbols; new(Locale?)", class {
  constructor(locale = J.Locale.$getDefault()) {
    const { decimal, grouping, currency } = locale.facts;
    Object.assign(this, { locale, decimal, grouping, currency });
  }
  static "DecimalFormatSymbols getInstance(Locale?)"(locale) { return new this(locale); }
  "char getDecimalSeparator()"() { return this.decimal.charCodeAt(0); }
  "void setDecimalSeparator(char)"(sign) { this.decimal = String.fromCharCode(sign); }
  "char getGroupingSeparator()"() { return this.grouping.charCodeAt(0); }
  "void setGroupingSeparator(char)"(sign) { this.grouping = String.fromCharCode(sign); }
  "String getCurrencySymbol()"() { return this.currency; }
  "void setCurrencySymbol(String)"(sign) { this.currency = sign; }
});

const inLocale = (locale = J.Locale.$getDefault(), mask = locale.facts.number_mask) =>
  new J.DecimalFormat(mask, new J.DecimalFormatSymbols(locale));

define("java.text.NumberFormat", class extends J.Format {
  static "NumberFormat getInstance(Locale?); NumberFormat getNumberInstance(Locale?)"(locale) {
    return inLocale(locale);
  }
  static "NumberFormat getIntegerInstance(Locale?)"(locale) {
    return Object.assign(inLocale(locale, "#,##0"), { wholeOnly: true });
  }
  static "NumberFormat getPercentInstance(Locale?)"(locale) {
    return inLocale(locale, /^(fr|sv)/.test(locale?.name ?? host.conventions.locale) ? "#,##0 %" : "#,##0%");
  }
  // The parsed mask is shared, so a change makes a copy.
  change(changes) { this.mask = { ...this.mask, ...changes }; }
  "String format(double|long|Object)"(value) {
    if (typeof value === "bigint" || value instanceof J.BigInteger) value = new J.BigDecimal(value);
    else if (typeof value !== "number" && !J.isInstance(value, J.Number))
      fail("IllegalArgumentException", "Cannot format given Object as a Number");
    const { mask } = this;
    if (value instanceof J.BigDecimal) {
      return this.signed(
        value.unscaled < 0n,
        this.digits(mask.multiplier === 1 ? value.$abs() : value.$abs().$multiply(new J.BigDecimal(mask.multiplier))),
      );
    }
    const x = value.$doubleValue();
    const size = Math.abs(x) * mask.multiplier;
    if (x !== x) return mask.nan;
    const isNegative = x < 0 || Object.is(x, -0);
    if (size === Infinity) return this.signed(isNegative, mask.infinity);
    const near =
      !mask.exponent_digits && this.mode >= HALF_UP && this.mode <= HALF_EVEN && nearest(size, mask.max_fraction);
    return this.signed(
      isNegative,
      near ? this.plain(near, mask.min_whole) : this.digits(J.BigDecimal.parse(`${size}`), size, x < 0),
    );
  }
  "Number parse(String)"(text) {
    const { pattern, symbols, mask } = this;
    const isPlain =
      mask.decimal === "." &&
      mask.multiplier === 1 &&
      !mask.positive[0] &&
      !mask.positive[1] &&
      mask.negative[0] === "-" &&
      !mask.negative[1] &&
      /^-?\d+(\.\d+)?$/.test(text);
    const given = this.wholeOnly ? text.split(mask.decimal)[0] : text;
    const digits = isPlain
      ? given
      : J.ask("text.parse_number", [
          J.present(given),
          pattern,
          mask.decimal,
          mask.grouping,
          symbols.currency,
          symbols.locale.name,
        ]);
    if (digits === null) fail("ParseException", `Unparseable number: "${text}"`);
    if (!/\d$/.test(digits) || (/^-[0.]*$/.test(digits) && !this.exact)) return Number(digits);
    if (isPlain && digits.length < 16 && !this.exact) return +digits % 1 ? +digits : BigInt(+digits);
    const number = J.BigDecimal.parse(digits);
    if (this.exact) return number;
    const whole = number.$longValue();
    return number.$compareTo(new J.BigDecimal(whole)) === 0 ? whole : number.$doubleValue();
  }
  "void setMaximumFractionDigits(int)"(most) {
    this.change({ max_fraction: most, min_fraction: Math.min(most, this.mask.min_fraction) });
  }
  "void setMinimumFractionDigits(int)"(least) {
    this.change({ min_fraction: least, max_fraction: Math.max(least, this.mask.max_fraction) });
  }
  "void setMaximumIntegerDigits(int)"(most) {
    this.change({ max_whole: (this.mostWhole = most), min_whole: Math.min(most, this.mask.min_whole) });
  }
  "void setMinimumIntegerDigits(int)"(least) {
    this.change({ min_whole: least, max_whole: Math.max(least, this.mask.max_whole) });
  }
  "int getMaximumFractionDigits()"() { return this.mask.max_fraction; }
  "int getMinimumFractionDigits()"() { return this.mask.min_fraction; }
  "void setGroupingUsed(boolean)"(used) { this.ungrouped = !used; }
  "void setParseIntegerOnly(boolean)"(only) { this.wholeOnly = only; }
  "void setRoundingMode(RoundingMode)"(mode) { this.mode = mode.ordinal; }
});

define("java.text.DecimalFormat; new(String?, DecimalFormatSymbols?)", class extends J.NumberFormat {
  constructor(pattern, symbols = new J.DecimalFormatSymbols()) {
    Object.assign(super(), { symbols, mode: HALF_EVEN });
    this.$applyPattern(pattern === undefined ? symbols.locale.facts.number_mask : pattern);
  }
  "void applyPattern(String)"(pattern) {
    const { decimal, grouping, currency, locale } = this.symbols;
    this.pattern = J.present(pattern);
    this.mask = J.recall(
      "text.number_mask",
      [pattern, decimal, grouping, currency, locale.name],
      "IllegalArgumentException",
    );
  }
  "String toPattern()"() { return this.pattern; }
  "DecimalFormatSymbols getDecimalFormatSymbols()"() { return this.symbols.$clone(); }
  "void setDecimalFormatSymbols(DecimalFormatSymbols)"(symbols) {
    const before = this.mask;
    this.symbols = symbols.$clone();
    this.$applyPattern(this.pattern);
    const { positive, negative, decimal, grouping, zero } = this.mask;
    this.mask = { ...before, positive, negative, decimal, grouping, zero };
  }
  "void setGroupingSize(int)"(size) { this.change({ group_size: size }); }
  "void setDecimalSeparatorAlwaysShown(boolean)"(always) { this.change({ always_point: always }); }
  "void setParseBigDecimal(boolean)"(exact) { this.exact = exact; }

  signed(isNegative, digits) {
    const around = isNegative ? this.mask.negative : this.mask.positive;
    return around[0] + digits + around[1];
  }
  // Of a number's size. `double` is that size if it came as one.
  digits(size, double, isNegative) {
    const { mask } = this;
    const mode = isNegative && this.mode >> 1 === 1 ? this.mode ^ 1 : this.mode; // below zero, ceiling and floor swap
    if (!mask.exponent_digits)
      return this.plain(rounded(size, mask.max_fraction, mode, double).$toPlainString(), mask.min_whole);
    size = rounded(size, size.scale - size.$precision() + mask.max_whole + mask.max_fraction, mode, double);
    const magnitude = size.$precision() - size.scale;
    const inSteps = mask.max_whole > 1 && mask.max_whole > mask.min_whole;
    const exponent = !size.unscaled
      ? 0
      : inSteps
        ? Math.floor((magnitude - 1) / mask.max_whole) * mask.max_whole
        : magnitude - mask.min_whole;
    const mantissa = this.plain(size.$scaleByPowerOfTen(-exponent).$toPlainString(), inSteps ? 1 : mask.min_whole);
    return `${mantissa}E${exponent < 0 ? mask.minus : ""}${J.localised(`${Math.abs(exponent)}`.padStart(mask.exponent_digits, "0"), mask.zero)}`;
  }
  plain(digits, leastWhole) {
    const { mask } = this;
    const point = digits.indexOf(".");
    let whole = point < 0 ? digits : digits.slice(0, point);
    if (whole === "0") whole = "";
    if (whole.length > this.mostWhole) whole = whole.slice(whole.length - this.mostWhole);
    whole = whole.padStart(leastWhole, "0");
    let end = digits.length;
    while (digits[end - 1] === "0") end--;
    const fraction = (point < 0 ? "" : digits.slice(point + 1, end)).padEnd(mask.min_fraction, "0");
    if (mask.group_size && !this.ungrouped) whole = J.grouped(whole, mask.group_size, mask.grouping);
    return J.localised(
      (whole || (fraction ? "" : "0")) + (fraction || mask.always_point ? mask.decimal : "") + fraction,
      mask.zero,
    );
  }
});
