// Kettle 2's Row, which is what `row` is in a script's compatibility mode.
const { J, define, fail } = require("java/library/core");

define("org.pentaho.di.compatibility.Row = be.ibridge.kettle.core.Row; new()", class {
  values = [];
  used = new Map(); // by position, the Values that a script has looked at; they go back into the row
  static of(values) { return Object.assign(new this(), { values }); }
  read(name, fallback, getter) { return (this.$searchValue(name) ?? { [getter]: () => fallback })[getter](); }

  "Row Clone()"() { return J.Row.of(this.values.map((value) => value.$Clone())); }
  "int size()"() { return this.values.length; }
  "boolean isEmpty()"() { return this.values.every((value) => value.isNull); }
  "Value getValue(int); Object get(int)"(at) {
    const value =
      this.values[at] ??
      fail("IndexOutOfBoundsException", `Index ${at} out of bounds for length ${this.values.length}`);
    this.used.set(at, value);
    return value;
  }
  "int searchValueIndex(String)"(name) {
    return this.values.findIndex((_, at) => this.$getValue(at).name?.$equalsIgnoreCase(name));
  }
  "Value searchValue(String)"(name) { return this.values[this.$searchValueIndex(name)] ?? null; }
  "String[] getFieldNames()"() { return this.values.map((value) => value.name); }
  "void addValue(Value); void addValue(int, Value); void add(Value)"(...given) {
    this.values.splice(given.length > 1 ? given[0] : Infinity, 0, given.at(-1));
  }
  "void addRow(Row)"(other) { this.values.push(...(other?.values ?? [])); }
  "void setValue(int, Value)"(at, value) { this.values[at] = value; }
  "boolean removeValue(int|String); void remove(int)"(which) {
    const at = typeof which === "string" ? this.$searchValueIndex(which) : which;
    return at >= 0 && this.values.splice(at, 1).length > 0;
  }
  "void clear()"() { this.values = []; }
  "String getString(String, String)"(name, fallback) { return this.read(name, fallback, "$getString"); }
  "double getNumber(String, double)"(name, fallback) { return this.read(name, fallback, "$getNumber"); }
  "long getInteger(String, long)"(name, fallback) { return this.read(name, fallback, "$getInteger"); }
  "boolean getBoolean(String, boolean)"(name, fallback) { return this.read(name, fallback, "$getBoolean"); }
  "Date getDate(String, Date)"(name, fallback) { return this.read(name, fallback, "$getDate"); }
  "String toString()"() {
    return `[${this.values.map((value) => `${value.name}=${value.$toString(false)}`).join(", ")}]`;
  }
});
