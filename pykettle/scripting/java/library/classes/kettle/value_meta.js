// A field's description, and its conversions. The common ones are made here; values/convert.py makes the others.
const { J, define, fail } = require("java/library/core");

const TYPES = [
  "None",
  "Number",
  "String",
  "Date",
  "Boolean",
  "Integer",
  "BigNumber",
  "Serializable",
  "Binary",
  "Timestamp",
  "Internet Address",
];
const TRIMS = ["none", "left", "right", "both"];
const CLASSES = {
  String: "String",
  Integer: "Long",
  Number: "Double",
  Boolean: "Boolean",
  BigNumber: "BigDecimal",
  Timestamp: "Timestamp",
  Date: "Date",
};
const same = (value) => value;

// By type: the Java object for a cell of a column, and the cell for an object, or undefined if it is of another class.
const CELLS = {
  String: [same, J.text],
  Integer: [
    BigInt,
    (value) =>
      typeof value === "bigint" ? value : value instanceof J.Box && value.constructor.$SIZE ? value.value : undefined,
  ],
  Number: [same, (value) => (typeof value === "number" ? value : undefined)],
  Boolean: [same, (value) => (typeof value === "boolean" ? value : undefined)],
  BigNumber: [
    (cell) => J.BigDecimal.parse(cell),
    (value) => (value instanceof J.BigDecimal ? value.$toPlainString() : undefined),
  ],
  Date: [(cell) => new J.Date(cell), (value) => (value instanceof J.Date ? value.time : undefined)],
  Timestamp: [(cell) => J.Timestamp.ofNanos(BigInt(cell)), (value) => value.epochNanos],
  Binary: [same, (value) => (value instanceof Int8Array ? value : undefined)],
};
const cellsOf = (type) => CELLS[type] ?? CELLS.String;

// Conversions that need no mask, by source and target type. Undefined leaves a value to Python.
const DIRECT = {
  "Integer Number": Number,
  "Integer BigNumber": (value) => new J.BigDecimal(value),
  "Number Integer": (value) => (Math.abs(value) < 2 ** 53 ? J.Math.$round(value) : undefined),
  "Number BigNumber": (value) => (Number.isFinite(value) ? J.BigDecimal.$valueOf(value) : undefined),
  "String Boolean": (text) => ({ Y: true, N: false, true: true, false: false })[text.length < 6 && text],
  "BigNumber Number": (value) => value.$doubleValue(),
  "BigNumber Integer": (value) => value.$longValue(),
  "Date Integer": (value) => value.$getTime(),
  "Timestamp Date": same,
};

function maskedConversion(field, target) {
  const how = J.ask("rows.mask", [field, target]);
  if (!how) return () => undefined;
  if (target === "Integer") return (text) => (/^-?\d{1,18}$/.test(text) ? BigInt(text) : undefined);
  if (target === "Number") return (text) => (/^-?\d+(\.\d+)?$/.test(text) ? Number(text) : undefined);
  if (target === "String" && field.type === "Integer" && how.pattern === "####0;-####0" && how.zero === "0")
    return String;
  if (typeof how === "object") {
    const format = Object.assign(new J.DecimalFormat(), { mask: how });
    return (value) => format.$format(value);
  }
  const format = new J.SimpleDateFormat(how);
  return target === "String"
    ? (date) => format.$format(date)
    : (text) => {
        const time = format.readPlain(text);
        return time === null ? undefined : new J.Date(time);
      };
}

define("org.pentaho.di.core.row.ValueMeta = org.pentaho.di.core.row.ValueMetaInterface = org.pentaho.di.core.row.value.ValueMetaBase; new(String?, int?); new(String, int, int, int)", class {
  // `field` is a Field of values/layout.py, less what it has by default.
  constructor(name = null, ...more) {
    const type = new.target.type ?? TYPES[more.length % 2 ? more.shift() : 0];
    this.describe({ name, type, ...(more.length && { length: more[0], precision: more[1] }) });
  }
  static of(field) { return new (J[`ValueMeta${field.type}`] ?? J.ValueMeta)().describe(field); }
  static CLASSES = CLASSES; // that each type's values have
  static typeOf(value) { return Object.keys(CLASSES).find((type) => J.isInstance(value, J[CLASSES[type]])); }
  describe(changes) {
    this.field = { ...this.field, ...changes };
    [this.fromCell, this.cellOf] = cellsOf(this.field.type);
    this.conversions = {};
    this.isPlainText = this.field.type === "String" && !this.field.trim && !this.field.padded;
    return this;
  }
  toCell(value) {
    if (value == null) return null;
    return (
      this.cellOf(value) ??
      fail(
        "KettleValueException",
        `field '${this.field.name}' is of type ${this.field.type}, but it holds a ${J.className(value)}: ${J.text(value)}`,
      )
    );
  }
  convert(value, target) {
    const { field } = this;
    if (value === null)
      return field.padded && field.length > 0 && target === "String" ? " ".repeat(field.length) : null;
    if (field.type === target && target !== "String") return value;
    if (field.type === "String") value = J.text(value);
    if (target === "String" && this.isPlainText) return value;
    const known = (this.conversions[target] ??= DIRECT[`${field.type} ${target}`] ?? maskedConversion(field, target))(
      value,
    );
    if (known !== undefined) return known;
    const cell = this.toCell(value);
    const [converted] = J.ask(
      "rows.convert_cell",
      [host.column(field.type, [cell]), field, target],
      "KettleValueException",
    );
    return converted === null ? null : cellsOf(target)[0](converted);
  }

  static "int TYPE_NONE; int TRIM_TYPE_NONE; int STORAGE_TYPE_NORMAL" = 0;
  static "int TYPE_NUMBER; int TRIM_TYPE_LEFT; int STORAGE_TYPE_BINARY_STRING" = 1;
  static "int TYPE_STRING; int TRIM_TYPE_RIGHT; int STORAGE_TYPE_INDEXED" = 2;
  static "int TYPE_DATE; int TRIM_TYPE_BOTH" = 3;
  static "int TYPE_BOOLEAN" = 4;
  static "int TYPE_INTEGER" = 5;
  static "int TYPE_BIGNUMBER" = 6;
  static "int TYPE_SERIALIZABLE" = 7;
  static "int TYPE_BINARY" = 8;
  static "int TYPE_TIMESTAMP" = 9;
  static "int TYPE_INET" = 10;
  static "String[] typeCodes" = ["-", ...TYPES.slice(1)];
  static "int getType(String)"(name) {
    return Math.max(
      TYPES.findIndex((type) => type.$equalsIgnoreCase(name)),
      0,
    );
  }
  static "String getTypeDesc(int)"(code) { return J.ValueMeta.$typeCodes[code] ?? "-"; }

  "String getString(Object)"(value) {
    return typeof value === "string" && this.isPlainText ? value : this.convert(value, "String");
  }
  "Long getInteger(Object)"(value) {
    return this.convert(value instanceof J.Integer ? value.$longValue() : value, "Integer");
  }
  "Double getNumber(Object)"(value) { return this.convert(value, "Number"); }
  "BigDecimal getBigNumber(Object)"(value) { return this.convert(value, "BigNumber"); }
  "Date getDate(Object)"(value) { return this.convert(value, "Date"); }
  "Timestamp getTimestamp(Object)"(value) { return this.convert(value, "Timestamp"); }
  "Boolean getBoolean(Object)"(value) { return this.convert(value, "Boolean"); }
  "byte[] getBinary(Object)"(value) { return this.convert(value, "Binary"); }
  "byte[] getBinaryString(Object)"(value) {
    return this.$getString(value)?.$getBytes(this.field.encoding || undefined) ?? null;
  }
  "void setPreparedStatementValue(DatabaseMeta, PreparedStatement, int, Object)"(_, statement, position, value) {
    statement.set(position, this, value, true);
  }
  "Object convertData(ValueMeta, Object)"(source, value) { return source.convert(value, this.field.type); }
  "Object convertToNormalStorageType(Object); Object getNativeDataType(Object)"(value) { return value; }
  "Object cloneValueData(Object)"(value) {
    return value instanceof J.Date || value instanceof Int8Array ? value.$clone() : value;
  }
  "boolean isNull(Object)"(value) {
    return value === null || (value === "" && !(host.state.keepsEmpty ??= J.ask("rows.empty_differs_from_null")));
  }
  "int compare(Object, Object); int compare(Object, ValueMeta, Object)"(a, ...other) {
    const b = other.length > 1 ? this.$convertData(...other) : other[0];
    const nulls = this.$isNull(b) - this.$isNull(a);
    const order =
      nulls || this.$isNull(a)
        ? nulls
        : this.field.case_insensitive && this.$isString()
          ? a.$compareToIgnoreCase(b)
          : a.$compareTo(b);
    return this.field.descending ? 0 - order : order;
  }

  "String getName()"() { return this.field.name; }
  "void setName(String)"(name) { this.describe({ name }); }
  "int getType()"() { return TYPES.indexOf(this.field.type); }
  "void setType(int)"(code) { this.describe({ type: TYPES[code] }); }
  "String getTypeDesc()"() { return J.ValueMeta.$getTypeDesc(this.$getType()); }
  "int getLength()"() { return this.field.length ?? -1; }
  "void setLength(int, int?)"(length, precision = this.field.precision ?? -1) { this.describe({ length, precision }); }
  "int getPrecision()"() {
    return { Integer: 0, Binary: 0, String: -1, Boolean: -1 }[this.field.type] ?? this.field.precision ?? -1;
  }
  "void setPrecision(int)"(precision) { this.describe({ precision }); }
  "String getConversionMask()"() {
    return (this.field.mask ?? (this.$isNumeric() && J.ask("rows.format_mask", [this.field]))) || null;
  }
  "String getFormatMask()"() { return J.ask("rows.format_mask", [this.field]) || null; }
  "void setConversionMask(String)"(mask) { this.describe({ mask: mask ?? "" }); }
  "String getDecimalSymbol()"() { return this.field.decimal || J.Locale.$getDefault().facts.decimal; }
  "void setDecimalSymbol(String)"(sign) { this.describe({ decimal: sign ?? "" }); }
  "String getGroupingSymbol()"() { return this.field.grouping || J.Locale.$getDefault().facts.grouping; }
  "void setGroupingSymbol(String)"(sign) { this.describe({ grouping: sign ?? "" }); }
  "String getCurrencySymbol()"() { return this.field.currency || null; }
  "void setCurrencySymbol(String)"(sign) { this.describe({ currency: sign ?? "" }); }
  "String getOrigin()"() { return this.field.origin || null; }
  "void setOrigin(String)"(origin) { this.describe({ origin: origin ?? "" }); }
  "String getComments()"() { return this.field.comment || null; }
  "void setComments(String)"(comment) { this.describe({ comment: comment ?? "" }); }
  "String getStringEncoding()"() { return this.field.encoding || null; }
  "void setStringEncoding(String)"(encoding) { this.describe({ encoding: encoding ?? "" }); }
  "int getTrimType()"() { return TRIMS.indexOf(this.field.trim ?? "none"); }
  "void setTrimType(int)"(code) { this.describe({ trim: TRIMS[code] }); }
  "boolean isCaseInsensitive()"() { return this.field.case_insensitive ?? false; }
  "void setCaseInsensitive(boolean)"(is) { this.describe({ case_insensitive: is }); }
  "void setDateFormatLenient(boolean)"(is) { this.describe({ lenient_date: is }); }
  "int getStorageType()"() { return 0; }
  "boolean isStorageNormal()"() { return true; }
  "boolean isStorageBinaryString(); boolean isStorageIndexed()"() { return false; }
  "boolean isString()"() { return this.field.type === "String"; }
  "boolean isInteger()"() { return this.field.type === "Integer"; }
  "boolean isNumber()"() { return this.field.type === "Number"; }
  "boolean isBigNumber()"() { return this.field.type === "BigNumber"; }
  "boolean isNumeric()"() { return this.$isInteger() || this.$isNumber() || this.$isBigNumber(); }
  "boolean isDate()"() { return this.field.type === "Date" || this.field.type === "Timestamp"; }
  "boolean isBoolean()"() { return this.field.type === "Boolean"; }
  "boolean isBinary()"() { return this.field.type === "Binary"; }
  "ValueMeta clone()"() { return J.ValueMeta.of(this.field); }
  "String toStringMeta()"() {
    const [length, precision] = [this.$getLength(), this.$isInteger() || !this.$isNumeric() ? 0 : this.$getPrecision()];
    return (
      this.$getTypeDesc() +
      (length > 0 && (this.$isString() || this.$isNumeric())
        ? `(${length}${precision > 0 ? `, ${precision}` : ""})`
        : "")
    );
  }
  "String toString()"() { return `${this.field.name} ${this.$toStringMeta()}`; }
});

define("org.pentaho.di.core.row.value.ValueMetaString; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "String";
});
define("org.pentaho.di.core.row.value.ValueMetaInteger; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "Integer";
});
define("org.pentaho.di.core.row.value.ValueMetaNumber; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "Number";
});
define("org.pentaho.di.core.row.value.ValueMetaBigNumber; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "BigNumber";
});
define("org.pentaho.di.core.row.value.ValueMetaDate; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "Date";
});
define("org.pentaho.di.core.row.value.ValueMetaTimestamp; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "Timestamp";
});
define("org.pentaho.di.core.row.value.ValueMetaBoolean; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "Boolean";
});
define("org.pentaho.di.core.row.value.ValueMetaBinary; new(String?); new(String, int, int)", class extends J.ValueMeta {
  static type = "Binary";
});

define("org.pentaho.di.core.row.value.ValueMetaFactory", class {
  static "ValueMeta createValueMeta(int); ValueMeta createValueMeta(String, int); ValueMeta createValueMeta(String, int, int, int)"(
    ...given
  ) {
    return given.length > 1 ? new J.ValueMeta(...given) : new J.ValueMeta(null, ...given);
  }
  static "ValueMeta cloneValueMeta(ValueMeta, int?)"(meta, type = meta.$getType()) {
    return meta.$clone().describe({ type: TYPES[type] });
  }
  static "int getIdForValueMeta(String)" = J.ValueMeta.$getType;
  static "String getValueMetaName(int)" = J.ValueMeta.$getTypeDesc;
});
