// A row is an array of Java objects, and a RowMeta describes it.
const { J, define, fail } = require("java/library/core");

const SPARE = 10; // Kettle's rows have room for this many more values, and scripts count on it
const UNREAD = Symbol("unread");

function resized(row, size) {
  const copy = new Array(size + SPARE);
  const kept = row === null ? 0 : Math.min(row.length, size);
  for (let at = 0; at < kept; at++) copy[at] = row[at];
  for (let at = kept; at < copy.length; at++) copy[at] = null;
  return copy;
}

define("org.pentaho.di.core.row.RowMeta = org.pentaho.di.core.row.RowMetaInterface; new()", class {
  values = [];
  // In a Java class's input row, a value that is still only in Python: see translator/row_use.py.
  static UNREAD = UNREAD;
  static valueAt(row, at) {
    if (row[at] !== UNREAD) return row[at] ?? null;
    const value = host.state.userClass.input.value(at);
    if (typeof value === "object" && value !== null) row[at] = value; // the class may go on to change it
    return value;
  }
  // From and to JSON, which library.describe and library.layout_of match in Python.
  static of(fields) { return Object.assign(new J.RowMeta(), { values: fields.map(J.ValueMeta.of) }); }
  describe() { return this.values.map((value) => value.field); }
  // Rows of Java's values from a batch that Python sent.
  static rowsIn({ fields, columns, size }) {
    const metas = fields.map(J.ValueMeta.of);
    const cell = (meta, value) => (value === null ? null : meta.fromCell(value));
    return Array.from({ length: size }, (_, row) => metas.map((meta, at) => cell(meta, columns[at][row])));
  }
  // A name that is taken becomes name_1, name_2 and so on.
  unique(value) {
    let name = value.field.name;
    for (let number = 1; this.$indexOfValue(name) >= 0; number++) name = `${value.field.name}_${number}`;
    return name === value.field.name ? value : value.$clone().describe({ name });
  }
  // Kettle's getters by position, or by name with a value for null.
  read(getter, row, field, fallback = null) {
    if (row === null) return null;
    const at = typeof field === "number" ? field : this.$indexOfValue(field);
    if (at < 0 && typeof field !== "number") return fallback;
    return this.$getValueMeta(at)[getter](J.RowMeta.valueAt(row, at)) ?? fallback;
  }
  "int size()"() { return this.values.length; }
  "boolean isEmpty()"() { return this.values.length === 0; }
  "int indexOfValue(String)"(name) {
    const { values } = this;
    for (let at = 0; at < values.length; at++) if (values[at].field.name?.$equalsIgnoreCase(name)) return at;
    return -1;
  }
  "ValueMeta getValueMeta(int)"(at) { return this.values[at] ?? null; }
  "ValueMeta searchValueMeta(String)"(name) { return this.$getValueMeta(this.$indexOfValue(name)); }
  "List getValueMetaList()"() { return J.ArrayList.over([...this.values]); }
  "boolean exists(ValueMeta)"(value) { return this.$indexOfValue(value.field.name) >= 0; }
  "String[] getFieldNames()"() { return this.values.map(({ field }) => field.name); }
  "String[] getFieldNamesAndTypes(int)"(width) {
    return this.values.map((value) => `${J.Const.$rightPad(value.field.name, width)}   (${value.$getTypeDesc()})`);
  }
  "void addValueMeta(ValueMeta); void addValueMeta(int, ValueMeta)"(...given) {
    const value = this.unique(given.pop());
    this.values.splice(given[0] ?? this.values.length, 0, value);
  }
  "void setValueMeta(int, ValueMeta)"(at, value) { this.values[at] = value; }
  "void addRowMeta(RowMeta); void mergeRowMeta(RowMeta, String?)"(other) {
    for (const value of other.values) this.$addValueMeta(value);
  }
  "void removeValueMeta(String|int)"(field) {
    const at = typeof field === "number" ? field : this.$indexOfValue(field);
    if (!this.values[at])
      fail("KettleValueException", `Unable to find value metadata with name '${field}', so I can't delete it.`);
    this.values.splice(at, 1);
  }
  "void clear()"() { this.values = []; }
  "RowMeta clone()"() { return J.RowMeta.of(this.describe()); }
  "Object[] cloneRow(Object[])"(row) {
    return row.map((value, at) => this.values[at]?.$cloneValueData(value) ?? value);
  }
  "String getString(Object[], int?); String getString(Object[], String, String)"(row, field, fallback) {
    if (field !== undefined) return this.read("$getString", row, field, fallback);
    return this.values.map((_, at) => `[${this.$getString(row, at)}]`).join(", ");
  }
  "Long getInteger(Object[], int); Long getInteger(Object[], String, Long)"(row, field, fallback) {
    return this.read("$getInteger", row, field, fallback);
  }
  "Date getDate(Object[], int); Date getDate(Object[], String, Date)"(row, field, fallback) {
    return this.read("$getDate", row, field, fallback);
  }
  "Double getNumber(Object[], int)"(row, at) { return this.read("$getNumber", row, at); }
  "BigDecimal getBigNumber(Object[], int)"(row, at) { return this.read("$getBigNumber", row, at); }
  "Boolean getBoolean(Object[], int)"(row, at) { return this.read("$getBoolean", row, at); }
  "byte[] getBinary(Object[], int)"(row, at) { return this.read("$getBinary", row, at); }
  "boolean isNull(Object[], int)"(row, at) { return this.read("$isNull", row, at, true); }
  "int compare(Object[], Object[], int[]?)"(a, b, fields = this.values.keys()) {
    return Array.from(fields, (at) => this.values[at].$compare(a[at], b[at])).find(Boolean) ?? 0;
  }
  "String toStringMeta()"() { return this.values.map((value) => `[${value.$toStringMeta()}]`).join(", "); }
  "String toString()"() { return this.values.map((value) => `[${value.$toString()}]`).join(", "); }
});

define("org.pentaho.di.core.row.RowDataUtil", class {
  static "int OVER_ALLOCATE_SIZE" = SPARE;
  static "Object[] allocateRowData(int)"(size) { return resized(null, size); }
  static "Object[] resizeArray(Object[], int)"(row, size) {
    return row !== null && row.length >= size ? row : resized(row, size);
  }
  static "Object[] createResizedCopy(Object[], int)" = resized;
  static "Object[] addValueData(Object[], int, Object)"(row, size, value) {
    return this.$addRowData(row, size, [value]);
  }
  static "Object[] addRowData(Object[], int, Object[])"(row, size, more) {
    const longer = this.$resizeArray(row, size + more.length);
    more.forEach((value, at) => (longer[size + at] = value));
    return longer;
  }
  static "Object[] removeItem(Object[], int)"(row, at) { return row.toSpliced(at, 1); }
  static "Object[] removeItems(Object[], int[])"(row, positions) {
    return row.filter((_, at) => !positions.includes(at));
  }
});

define("org.pentaho.di.core.row.ValueMetaAndData; new(); new(ValueMeta|String, Object)", class {
  constructor(meta = null, data = null) {
    this.meta =
      typeof meta === "string" ? J.ValueMeta.of({ name: meta, type: J.ValueMeta.typeOf(data) ?? "Binary" }) : meta;
    this.data = data;
  }
  "ValueMeta getValueMeta()"() { return this.meta; }
  "Object getValueData()"() { return this.data; }
  "void setValueMeta(ValueMeta)"(meta) { this.meta = meta; }
  "void setValueData(Object)"(data) { this.data = data; }
  "String toString()"() { return this.meta.$getString(this.data); }
});

define("org.pentaho.di.core.RowMetaAndData; new(); new(RowMeta, Object...)", class {
  constructor(meta = new J.RowMeta(), data = []) { Object.assign(this, { meta, data }); }
  position(field) {
    const at = typeof field === "number" ? field : this.meta.$indexOfValue(field);
    return at >= 0 ? at : fail("KettleValueException", `Unknown column '${field}'`);
  }
  read(getter, field, fallback) { return this.meta.read(getter, this.data, this.position(field), fallback); }
  "RowMeta getRowMeta()"() { return this.meta; }
  "void setRowMeta(RowMeta)"(meta) { this.meta = meta; }
  "Object[] getData()"() { return this.data; }
  "void setData(Object[])"(data) { this.data = data; }
  "int size()"() { return this.meta.$size(); }
  "ValueMeta getValueMeta(int)"(at) { return this.meta.$getValueMeta(at); }
  "void addValue(ValueMeta, Object); void addValue(String, int, Object)"(...given) {
    this.data = [...this.data.slice(0, this.$size()), given.pop()];
    this.meta.$addValueMeta(given.length > 1 ? new J.ValueMeta(...given) : given[0]);
  }
  "void removeValue(String|int)"(field) {
    this.data = this.data.toSpliced(this.position(field), 1);
    this.meta.$removeValueMeta(field);
  }
  "void clear()"() { [this.meta, this.data] = [new J.RowMeta(), []]; }
  "String getString(String|int, String)"(field, fallback) { return this.read("$getString", field, fallback); }
  "long getInteger(String|int, long); Long getInteger(String|int)"(field, fallback) {
    return this.read("$getInteger", field, fallback);
  }
  "double getNumber(String|int, double)"(field, fallback) { return this.read("$getNumber", field, fallback); }
  "BigDecimal getBigNumber(String|int, BigDecimal)"(field, fallback) {
    return this.read("$getBigNumber", field, fallback);
  }
  "Date getDate(String|int, Date)"(field, fallback) { return this.read("$getDate", field, fallback); }
  "boolean getBoolean(String|int, boolean)"(field, fallback) { return this.read("$getBoolean", field, fallback); }
  "byte[] getBinary(String|int, byte[])"(field, fallback) { return this.read("$getBinary", field, fallback); }
  "boolean isEmptyValue(String)"(field) { return this.read("$isNull", field); }
  "RowMetaAndData clone()"() { return new J.RowMetaAndData(this.meta.$clone(), this.meta.$cloneRow(this.data)); }
  "String toString()"() { return this.meta.$getString(this.data); }
});
