// Kettle 2's Value, which is what a field is in a script's compatibility mode. This is its state;
// value.js adds its functions.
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
  Integer: {
    String,
    Number,
    Boolean,
    BigNumber: (whole) => J.BigDecimal.$valueOf(whole),
    Date: (whole) => new J.Date(Number(whole)),
  },
  BigNumber: {
    String: J.text,
    Number: (big) => big.$doubleValue(),
    Integer: (big) => big.$longValue(),
    Boolean: (big) => big.$longValue() !== 0n,
    Date: (big) => new J.Date(Number(big.$longValue())),
  },
  Boolean: {
    String: (yes) => (yes ? "Y" : "N"),
    Number,
    Integer: BigInt,
    BigNumber: (yes) => J.BigDecimal.$valueOf(BigInt(yes)),
  },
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
  if (typeof datum !== "object")
    return typeof datum === "number" ? "Number" : typeof datum === "bigint" ? "Integer" : "Boolean";
  return datum instanceof J.Date ? "Date" : datum instanceof Int8Array ? "Binary" : "BigNumber";
}

// As toString pads a Number to its length and precision.
function paddedMask(length, precision, isNegative) {
  const sign = isNegative ? "" : " ";
  if (precision < 0) return `${sign}${"0".repeat(length)}.00`;
  return sign + Array.from({ length: length + 1 }, (_, at) => (at === length - precision ? "." : "0")).join("");
}

define("pykettle.ValueState", class {
  constructor(name = null, type = "-") {
    this.name = name;
    this.origin = null;
    this.isNull = false;
    this.become(type, empty(type));
  }
  static dateOf = dateOf;
  // A function that makes a Value of each of a field's values.
  static ofField(meta) {
    const [name, type, length, precision] = [
      meta.$getName(),
      meta.$getTypeDesc(),
      meta.$getLength(),
      meta.$getPrecision(),
    ];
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
  read(type) {
    return type === this.type
      ? this.datum
      : ((this.datum === null ? null : READS[this.type]?.[type]?.(this.datum)) ?? empty(type));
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
  static "Value new(String|Value?); Value new(String, String|double|long|boolean|Date|BigDecimal|byte[]|Value); Value new(String, int, int, int)"(
    name,
    ...given
  ) {
    const value =
      name instanceof J.Value ? name.$Clone() : new J.Value(name, given.length === 3 ? TYPES[given[0]] : "-");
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
  "void setLength(int, int?)"(length, precision = this.precision) {
    this.length = length;
    this.precision = precision;
  }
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
    if (this.isNull || type === "String")
      return fixed
        ? (this.$getString() ?? "").padEnd(length).slice(0, Math.min(length, 16384))
        : (this.$getString() ?? "");
    if (type === "Integer" && length < 1) return formatFor(" ###############0;-###############0").$format(datum);
    if (type === "Integer" && pads) return formatFor((datum < 0 ? "" : " ") + "0".repeat(length)).$format(datum);
    if (type === "Number" && pads)
      return formatFor(
        fixed ? paddedMask(length, this.precision, datum < 0) : " ##########0.0########;-#########0.0########",
      ).$format(datum);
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
    if (!this.$isString())
      return this.$getNumber().$compareTo(this.$isBoolean() ? Number(other.$getBoolean()) : other.$getNumber());
    const [one, two] = [this, other].map((value) => J.Const.$rtrim(value.$getString()));
    return ignoresCase ? one.$compareToIgnoreCase(two) : one.$compareTo(two);
  }
  "boolean equals(Object)"(other) { return this.$compare(J.cast(other, J.Value)) === 0; }
  "int hashCode()"() { return this.isNull ? 0 : J.hash(this.datum); }
  "boolean isEqualTo(String|double|BigDecimal|Date)"(given) {
    return typeof given === "string"
      ? J.present(this.$getString()).$equalsIgnoreCase(given)
      : J.equal(this[`$get${typeOf(given)}`](), given);
  }
});

Object.assign(exports, { TYPES, dateFormat, formatFor, empty, problem });
