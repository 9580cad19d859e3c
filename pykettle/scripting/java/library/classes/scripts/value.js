// Kettle 2's Value, which is what a field is in a script's compatibility mode. Its methods change it in place.
const { J, define, fail } = require("java/library/core");

const TYPES = ["-", "Number", "String", "Date", "Boolean", "Integer", "BigNumber", "Serializable", "Binary"];
const empty = (type) => (type === "Number" ? 0 : type === "Integer" ? 0n : type === "Boolean" ? false : null);
const DATE_MASK = "yyyy/MM/dd HH:mm:ss.SSS";

const dateFormat = J.cached((mask) => J.create(J.SimpleDateFormat, ...(mask ? [mask] : [])));
const numberFormat = J.cached((key, mask, decimal, grouping, currency) => {
  const symbols = J.create(J.DecimalFormatSymbols);
  if (decimal) symbols.$setDecimalSeparator(decimal.charCodeAt(0));
  if (grouping) symbols.$setGroupingSeparator(grouping.charCodeAt(0));
  if (currency) symbols.$setCurrencySymbol(currency);
  const format = J.create(J.DecimalFormat, ...(mask ? [mask] : []));
  format.$setDecimalFormatSymbols(symbols);
  return format;
});
const formatFor = (...given) => numberFormat(given.join("\0"), ...given);
const problem = (message) => fail("KettleValueException", message);

function orElse(read, fallback) {
  try {
    return read();
  } catch (error) {
    if (error instanceof J.Throwable) return fallback;
    throw error;
  }
}

const dateOf = (text) => orElse(() => dateFormat(DATE_MASK).$parse(text), null);

// READS[from][to]. Text that is no number reads as 0, and one that is no date as null.
const READS = {
  String: {
    Number: (text) => orElse(() => J.Double.$parseDouble(text), 0),
    Integer: (text) => orElse(() => J.Long.$parseLong(J.Const.$ltrim(text)), 0n),
    BigNumber: (text) => (text ? J.BigDecimal.parse(text) : null),
    Boolean: (text) => /^(y|yes|true|1)$/i.test(text),
    Date: dateOf,
    Binary: (text) => text.$getBytes(),
  },
  Number: {
    String: J.text,
    Integer: (number) => J.toLong(Math.round(number)),
    BigNumber: (number) => J.BigDecimal.$valueOf(number),
    Boolean: (number) => number !== 0,
    Date: (number) => new J.Date(Math.trunc(number) || 0),
  },
  Integer: { String, Number, Boolean, BigNumber: (whole) => J.BigDecimal.$valueOf(whole), Date: (whole) => new J.Date(Number(whole)) },
  BigNumber: {
    String: J.text,
    Number: (big) => big.$doubleValue(),
    Integer: (big) => big.$longValue(),
    Boolean: (big) => big.$longValue() !== 0n,
    Date: (big) => new J.Date(Number(big.$longValue())),
  },
  Boolean: { String: (yes) => (yes ? "Y" : "N"), Number, Integer: BigInt, BigNumber: (yes) => J.BigDecimal.$valueOf(BigInt(yes)) },
  Date: {
    String: (date) => dateFormat(DATE_MASK).$format(date),
    Number: (date) => date.time,
    Integer: (date) => BigInt(date.time),
    BigNumber: (date) => J.BigDecimal.$valueOf(BigInt(date.time)),
  },
  Binary: { String: (bytes) => J.create(J.String, bytes) },
};

function typeOf(datum) {
  if (typeof datum === "string" || datum === null) return "String";
  if (typeof datum !== "object") return typeof datum === "number" ? "Number" : typeof datum === "bigint" ? "Integer" : "Boolean";
  return datum instanceof J.Date ? "Date" : datum instanceof Int8Array ? "Binary" : "BigNumber";
}

const valueOf = (given) => (given instanceof J.Value ? given : new J.Value("tmp").put(given));
const intOf = (given) => (given instanceof J.Value ? J.toInt(given.$getNumber()) : given);
const textOf = (given) => (given instanceof J.Value ? given.$getString() : given);
const hex = (text, digits) => text.replace(/[^]/g, (unit) => unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0").slice(-digits));

function unhex(text, digits) {
  if (/[^0-9a-f]/i.test(text)) problem(`invalid hex digit in '${text}'.`);
  const whole = text.padStart(Math.ceil(text.length / digits) * digits, "0");
  return whole.replace(new RegExp(`.{${digits}}`, "g"), (code) => String.fromCharCode(parseInt(code, 16)));
}

// As toString pads a Number to its length and precision.
function paddedMask(length, precision, isNegative) {
  const sign = isNegative ? "" : " ";
  if (precision < 0) return `${sign}${"0".repeat(length)}.00`;
  return sign + Array.from({ length: length + 1 }, (_, at) => (at === length - precision ? "." : "0")).join("");
}

define("org.pentaho.di.compatibility.Value = be.ibridge.kettle.core.value.Value implements Cloneable", class {
  constructor(name = null, type = "-") {
    this.name = name;
    this.origin = null;
    this.isNull = false;
    this.become(type, empty(type));
  }
  static dateOf = dateOf;
  // A function that makes a Value of each of a field's values.
  static ofField(meta) {
    const [name, type, length, precision] = [meta.$getName(), meta.$getTypeDesc(), meta.$getLength(), meta.$getPrecision()];
    const isKnown = type in READS;
    return (datum) => {
      const value = new J.Value(name, type);
      value.length = length;
      value.precision = precision;
      if (meta.$isNull(datum)) value.isNull = true;
      else if (isKnown) value.datum = type === "String" ? meta.$getString(datum) : datum;
      else problem(`${name} : We can't convert data type ${type} to an original (V2) Value`);
      return value;
    };
  }
  // A new type forgets the length and the precision.
  become(type, datum) {
    this.type = type;
    this.datum = datum;
    this.length = this.precision = -1;
    return this;
  }
  put(datum, type = typeOf(datum)) {
    if (type === this.type) this.datum = datum;
    else this.become(type, datum);
    this.isNull = datum === null;
    return this;
  }
  // What it holds as another type, or null.
  as(type) { return this.isNull || this.type === "-" ? null : this.read(type); }
  read(type) { return type === this.type ? this.datum : (this.datum === null ? null : READS[this.type]?.[type]?.(this.datum)) ?? empty(type); }

  // The shapes of its functions. A null stays null.
  require(holds, what) { return holds || problem(`This function only works on ${what}, and ${this.name} is of type ${this.type}`); }
  numeric(compute) { return this.isNull ? this : this.require(this.$isNumeric(), "a number") && this.put(compute(this.$getNumber())); }
  textual(compute, nullType = "String") { return this.isNull ? (this.$setType(TYPES.indexOf(nullType)), this) : this.put(compute(this.$getString())); }
  dated(change) {
    if (this.require(this.$isDate(), "a date") && this.isNull) return this;
    const calendar = J.Calendar.$getInstance();
    calendar.$setTime(this.datum);
    change(calendar, J.Calendar);
    return this.put(calendar.$getTime());
  }
  // In this value's type, or the one given.
  reckon(other, big, plain, type = this.type) {
    this.require(["Number", "Integer", "BigNumber"].includes(type), "numbers");
    const [a, b] = [this, other].map((value) => value.as(type) ?? empty(type) ?? J.present(null));
    return this.put(type === "BigNumber" ? big(a, b) : type === "Integer" ? BigInt.asIntN(64, plain(a, b)) : plain(a, b));
  }
  padded(size, filler, onLeft) {
    this.textual((text) => {
      const more = filler.repeat(Math.max(Math.trunc((size - text.length) / filler.length) + 1, 0));
      return size <= 0 ? text : onLeft ? (more + text).slice(-size) : (text + more).slice(0, size);
    });
    this.length = size;
    return this;
  }

  static "int VALUE_TYPE_NONE" = 0;
  static "int VALUE_TYPE_NUMBER" = 1;
  static "int VALUE_TYPE_STRING" = 2;
  static "int VALUE_TYPE_DATE" = 3;
  static "int VALUE_TYPE_BOOLEAN" = 4;
  static "int VALUE_TYPE_INTEGER" = 5;
  static "int VALUE_TYPE_BIGNUMBER" = 6;
  static "int VALUE_TYPE_BINARY" = 8;
  static "Value getInstance()"() { return new J.Value(); }
  static "Value new(String|Value?); Value new(String, String|double|long|boolean|Date|BigDecimal|byte[]|Value); Value new(String, int, int, int)"(name, ...given) {
    const value = name instanceof J.Value ? name.$Clone() : new J.Value(name, given.length === 3 ? TYPES[given[0]] : "-");
    if (given.length) given.length === 3 ? value.$setLength(given[1], given[2]) : value.$setValue(given[0]);
    return value;
  }
  "Value Clone(); Object clone()"() {
    const copy = new J.Value(this.name).become(this.type, this.datum);
    copy.$setLength(this.length, this.precision);
    copy.isNull = this.isNull;
    copy.origin = this.origin;
    return copy;
  }
  "String getName()"() { return this.name; }
  "void setName(String)"(name) { this.name = name; }
  "String getOrigin()"() { return this.origin; }
  "void setOrigin(String)"(origin) { this.origin = origin; }
  "int getLength()"() { return ["Date", "Boolean"].includes(this.type) ? -1 : this.length; }
  "int getPrecision()"() { return { Integer: 0, Binary: 0, String: -1, Boolean: -1 }[this.type] ?? this.precision; }
  "void setLength(int, int?)"(length, precision = this.precision) { this.length = length; this.precision = precision; }
  "void setPrecision(int)"(precision) { this.precision = precision; }
  "int getType()"() { return TYPES.indexOf(this.type); }
  "String getTypeDesc()"() { return this.type === "-" ? "Unknown" : this.type; }
  "void setType(int)"(code) { this.become(TYPES[code], this.read(TYPES[code])); }
  "void convertString(int)"(code) { this.put(this.as(TYPES[code]) ?? empty(TYPES[code]), TYPES[code]); }
  "void clearValue()"() { Object.assign(this, new J.Value()); }
  "void setValue(String|double|long|boolean|Date|BigDecimal|byte[]|Value)"(given) {
    if (given instanceof J.Value) Object.assign(this, given, { name: this.name });
    else this.put(given);
  }
  "void setNull(boolean?)"(isNull = true) { this.isNull = isNull; }
  "boolean isNull()"() { return this.isNull; }
  "boolean isEmpty()"() { return this.type === "-"; }
  "boolean isString()"() { return this.type === "String"; }
  "boolean isNumber()"() { return this.type === "Number"; }
  "boolean isInteger()"() { return this.type === "Integer"; }
  "boolean isBigNumber()"() { return this.type === "BigNumber"; }
  "boolean isDate()"() { return this.type === "Date"; }
  "boolean isBoolean()"() { return this.type === "Boolean"; }
  "boolean isBinary()"() { return this.type === "Binary"; }
  "boolean isNumeric()"() { return this.$isNumber() || this.$isInteger() || this.$isBigNumber(); }
  "String getString()"() { return this.as("String"); }
  "double getNumber()"() { return this.as("Number") ?? 0; }
  "long getInteger()"() { return this.as("Integer") ?? 0n; }
  "boolean getBoolean()"() { return this.as("Boolean") ?? false; }
  "Date getDate()"() { return this.as("Date"); }
  "BigDecimal getBigNumber()"() { return this.as("BigNumber"); }
  "byte[] getBytes()"() { return this.as("Binary"); }
  "int getStringLength()"() { return this.$getString()?.length ?? 0; }

  "String toString(boolean?)"(pads = true) {
    const { type, datum, length } = this;
    const fixed = pads && length > 0 && ["String", "Number", "Integer"].includes(type);
    if (this.isNull || type === "String") return fixed ? (this.$getString() ?? "").padEnd(length).slice(0, Math.min(length, 16384)) : (this.$getString() ?? "");
    if (type === "Integer" && length < 1) return formatFor(" ###############0;-###############0").$format(datum);
    if (type === "Integer" && pads) return formatFor((datum < 0 ? "" : " ") + "0".repeat(length)).$format(datum);
    if (type === "Number" && pads) return formatFor(fixed ? paddedMask(length, this.precision, datum < 0) : " ##########0.0########;-#########0.0########").$format(datum);
    return type === "Boolean" ? `${datum}` : (this.$getString() ?? "");
  }
  "String toStringMeta()"() {
    const [length, precision] = [this.$getLength(), this.$getPrecision()];
    return this.$getTypeDesc() + (length > 0 ? `(${length}${precision > 0 ? `, ${precision}` : ""})` : "");
  }

  "int compare(Value, boolean?)"(other, ignoresCase = true) {
    const [a, b] = [this, other].map((value) => value.isNull || value.datum === null || value.datum === "");
    if (a || b) return b - a;
    if (this.$isBigNumber()) return this.datum.$compareTo(other.$getBigNumber());
    if (!this.$isString()) return this.$getNumber().$compareTo(this.$isBoolean() ? Number(other.$getBoolean()) : other.$getNumber());
    const [one, two] = [this, other].map((value) => J.Const.$rtrim(value.$getString()));
    return ignoresCase ? one.$compareToIgnoreCase(two) : one.$compareTo(two);
  }
  "boolean equals(Object)"(other) { return this.$compare(J.cast(other, J.Value)) === 0; }
  "int hashCode()"() { return this.isNull ? 0 : J.hash(this.datum); }
  "boolean isEqualTo(String|double|BigDecimal|Date)"(given) {
    return typeof given === "string" ? J.present(this.$getString()).$equalsIgnoreCase(given) : J.equal(this[`$get${typeOf(given)}`](), given);
  }
  "Value equal(Value)"(other) { return this.put(this.$compare(other) === 0); }
  "Value different(Value)"(other) { return this.put(this.$compare(other) !== 0); }
  "Value greater(Value)"(other) { return this.put(this.$compare(other) > 0); }
  "Value greater_equal(Value)"(other) { return this.put(this.$compare(other) >= 0); }
  "Value smaller(Value)"(other) { return this.put(this.$compare(other) < 0); }
  "Value smaller_equal(Value)"(other) { return this.put(this.$compare(other) <= 0); }
  "Value like(Value)"(other) { return this.put(J.present(this.$getString()).includes(other.$getString())); }
  "Value and(Value)"(other) { return this.put(this.$getInteger() & other.$getInteger()); }
  "Value or(Value)"(other) { return this.put(this.$getInteger() | other.$getInteger()); }
  "Value xor(Value)"(other) { return this.put(this.$getInteger() ^ other.$getInteger()); }
  "Value bool_and(Value)"(other) { return this.put(this.$getBoolean() && other.$getBoolean()); }
  "Value bool_or(Value)"(other) { return this.put(this.$getBoolean() || other.$getBoolean()); }
  "Value bool_xor(Value)"(other) { return this.put(this.$getBoolean() !== other.$getBoolean()); }
  "Value bool_not()"() { return Object.assign(this, { datum: valueOf(!this.$getBoolean()).read(this.type) }); }
  "Value nvl(Value)"(other) { return this.isNull && this.$setValue(other), this; }
  "Value v_if(Value[])"([yes, no]) { return this.$getBoolean() ? this.$setValue(yes) : no ? this.$setValue(no) : this.$setNull(), this; }
  "Value v_decode(Value[])"(pairs) {
    const found = pairs.findIndex((key, at) => at % 2 === 0 && at < pairs.length - 1 && this.$equals(key));
    return this.$setValue(found < 0 ? pairs.at(-1) : pairs[found + 1]), this;
  }

  "Value plus(double|BigDecimal|Value)"(given) {
    const other = valueOf(given);
    if (this.$isNumeric()) return this.reckon(other, (a, b) => a.$add(b), (a, b) => a + b);
    if (this.$isBoolean()) return this.$bool_or(other);
    return this.$isString() ? this.put(`${this.$getString()}${other.$getString()}`) : this;
  }
  "Value minus(double|BigDecimal|Value)"(given) {
    const { isNull } = this;
    return Object.assign(this.reckon(valueOf(given), (a, b) => a.$subtract(b), (a, b) => a - b), { isNull });
  }
  "Value multiply(double|BigDecimal|Value)"(given) {
    const other = valueOf(given);
    if (this.isNull || other.isNull) return this.$setNull(), this;
    const [text, count] = this.$isString() ? [this, other] : [other, this];
    if (text.$isString() && count.$isNumeric()) return this.put(text.datum.repeat(count.$getInteger() < 0 ? 1 : Number(count.$getInteger())));
    const widest = ["BigNumber", "Number", "Integer"].find((type) => type === this.type || type === other.type);
    return this.reckon(other, (a, b) => a.$multiply(b), (a, b) => a * b, widest);
  }
  "Value divide(double|BigDecimal|Value)"(given) {
    if (this.isNull || valueOf(given).isNull) return this.$setNull(), this;
    return this.reckon(valueOf(given), (a, b) => a.$divide(b, J.RoundingMode.$HALF_UP), (a, b) => a / b);
  }
  "Value abs()"() { return this.isNull ? this : this.reckon(this, (a) => a.$abs(), (a) => (a < 0 ? -a : a)); }
  "Value sign()"() { return this.isNull ? this : this.reckon(this, () => this.require(false, "a Number or an Integer"), (a) => a.constructor(Math.sign(Number(a)))); }
  "Value mod(double|BigDecimal|Value)"(given) { return this.numeric((a) => a - valueOf(given).$getNumber() * Math.floor(a / valueOf(given).$getNumber())); }
  "Value power(double|BigDecimal|Value)"(given) { return this.numeric((a) => a ** valueOf(given).$getNumber()); }
  "Value atan2(double|Value)"(given) { return this.numeric((a) => Math.atan2(a, valueOf(given).$getNumber())); }
  "Value acos()"() { return this.numeric(Math.acos); }
  "Value asin()"() { return this.numeric(Math.asin); }
  "Value atan()"() { return this.numeric(Math.atan); }
  "Value cos()"() { return this.numeric(Math.cos); }
  "Value sin()"() { return this.numeric(Math.sin); }
  "Value tan()"() { return this.numeric(Math.tan); }
  "Value exp()"() { return this.numeric(Math.exp); }
  "Value log()"() { return this.numeric(Math.log); }
  "Value sqrt()"() { return this.numeric(Math.sqrt); }
  "Value ceil()"() { return this.numeric(Math.ceil); }
  "Value floor()"() { return this.numeric(Math.floor); }
  "Value e()"() { return this.put(Math.E); }
  "Value pi()"() { return this.put(Math.PI); }
  "Value round(int?)"(places) {
    if (places === undefined) return this.numeric((a) => Math.round(a) + 0);
    const rounded = (big) => big.$setScale(places, J.RoundingMode.$HALF_EVEN);
    return this.numeric((a) => (this.$isBigNumber() ? rounded(this.datum) : Number.isFinite(a) ? rounded(J.BigDecimal.$valueOf(a)).$doubleValue() : a));
  }
  "Value trunc(int?)"(level) {
    if (this.isNull || this.$isInteger() || this.$isBigNumber()) return this;
    if (!this.$isDate()) return this.numeric((a) => Math.floor(a * 10 ** (level ?? 0)) / 10 ** (level ?? 0));
    if (level < 0 || level > 5) problem("Argument of TRUNC of date has to be between 0 and 5");
    if (level !== undefined) return this; // Kettle works the date out, and drops it
    return this.dated((calendar, C) => [C.$MILLISECOND, C.$SECOND, C.$MINUTE, C.$HOUR_OF_DAY].forEach((field) => calendar.$set(field, 0)));
  }

  "Value upper()"() { return this.textual((text) => text.toUpperCase()); }
  "Value lower()"() { return this.textual((text) => text.toLowerCase()); }
  "Value initcap()"() { return this.isNull ? this : this.textual((text) => J.Const.$initCap(text)); }
  "Value trim()"() { return this.textual((text) => J.Const.$trim(text)); }
  "Value ltrim()"() { return this.textual((text) => J.Const.$ltrim(this.$isString() ? text : this.$toString())); }
  "Value rtrim()"() { return this.textual((text) => J.Const.$rtrim(this.$isString() ? text : this.$toString())); }
  "Value length()"() { return this.isNull ? this.put(0n) : this.require(this.$isString(), "a string") && this.put(this.datum.length); }
  "Value lpad(int|Value, String|Value?)"(size, filler = " ") { return this.padded(intOf(size), textOf(filler), true); }
  "Value rpad(int|Value, String|Value?)"(size, filler = " ") { return this.padded(intOf(size), textOf(filler), false); }
  "Value replace(String|Value, String|Value)"(old, by) { return this.isNull ? this : this.textual((text) => text.$replace(textOf(old), textOf(by))); }
  "Value substr(int|Value, int|Value?)"(from, to = -1) {
    return this.textual((text) => (intOf(from) < 0 ? text : text.$substring(intOf(from), intOf(to) < 0 ? text.length : intOf(to))));
  }
  "Value leftstr(int|Value)"(size) { return this.textual((text) => (text ? text.$substring(0, Math.min(intOf(size), text.length)) : null)); }
  "Value rightstr(int|Value)"(size) { return this.textual((text) => (text ? text.$substring(Math.max(text.length - intOf(size), 0)) : null)); }
  "Value startsWith(String|Value)"(start) { return this.textual((text) => (textOf(start) === null ? null : text.startsWith(textOf(start))), "Boolean"); }
  "Value byteToHexEncode()"() { return this.textual((text) => hex(text, 2)); }
  "Value charToHexEncode()"() { return this.textual((text) => hex(text, 4)); }
  "Value hexToByteDecode()"() { return this.textual((text) => unhex(text, 2)); }
  "Value hexToCharDecode()"() { return this.textual((text) => unhex(text, 4)); }

  "Value num2str(String?, String?, String?, String?)"(...mask) {
    return this.textual(() => this.require(this.$isNumber() || this.$isInteger(), "Numbers and Integers") && formatFor(...mask).$format(this.$getNumber()));
  }
  "Value str2num(String?, String?, String?, String?)"(...mask) {
    return this.textual((text) => this.require(this.$isString(), "a string") && formatFor(...mask).$parse(text).$doubleValue());
  }
  "Value dat2str(String?, String?)"(mask) { return this.textual(() => this.require(this.$isDate(), "a date") && dateFormat(mask ?? "").$format(this.datum)); }
  "Value str2dat(String, String?)"(mask) { return this.textual((text) => dateFormat(mask ?? "").$parse(text), "Date"); }
  "Value num2dat()"() { return this.textual(() => this.require(this.$isNumeric(), "a number") && new J.Date(Number(this.$getInteger())), "Date"); }
  "Value dat2num()"() { return this.textual(() => this.require(this.$isDate(), "a date") && this.$getInteger(), "Integer"); }
  "Value sysdate()"() { return this.put(new J.Date(host.now())); }
  "Value add_days(int)"(days) { return this.dated((calendar, C) => calendar.$add(C.$DATE, days)); }
  "Value add_months(int)"(months) { return this.dated((calendar, C) => calendar.$add(C.$MONTH, months)); }
  "Value first_day()"() { return this.dated((calendar, C) => calendar.$set(C.$DATE, 1)); }
  "Value last_day()"() { return this.dated((calendar, C) => calendar.$set(C.$DATE, calendar.$getActualMaximum(C.$DATE))); }
});
