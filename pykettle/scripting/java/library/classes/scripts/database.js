// Kettle's Database, for scripts that run SQL themselves. A query's rows are all read at once.
const { J, define, fail } = require("java/library/core");
const { javaRows } = require("javascript/runtime/cells");

function ask(service, ...values) {
  try {
    return host.call(`javascript.databases.${service}`, ...values);
  } catch (error) {
    throw error instanceof host.HostError ? new J.KettleDatabaseException(error.message) : error;
  }
}

define("org.pentaho.di.core.database.DatabaseMeta", class {
  static find(name) {
    const facts = ask("facts", name ?? "");
    return facts && Object.assign(new this(), facts, { name });
  }
  "String getName(); String toString()"() { return this.name; }
  "String getHostname()"() { return this.host; }
  "String getDatabasePortNumberString()"() { return `${this.port ?? -1}`; }
  "String getDatabaseName()"() { return this.database; }
  "String getUsername()"() { return this.user; }
  "String getPluginId(); String getDatabaseTypeDesc()"() { return this.type; }
  "String quoteField(String)"(name) { return name ? ask("quoted", this.name, null, name) : null; }
  "String getQuotedSchemaTableCombination(String, String)"(schema, table) { return ask("quoted", this.name, schema ?? "", table); }
  "void shareVariablesWith(VariableSpace)"() {} // it always uses those of the step or entry
});

define("org.pentaho.di.core.database.Database; new(DatabaseMeta); new(Object, DatabaseMeta)", class {
  constructor(...given) { Object.assign(this, { meta: J.present(given.at(-1)), number: 0, limit: 0, last: null }); }
  ask(service, ...values) { return this.number ? ask(service, this.number, ...values) : fail("KettleDatabaseException", "The database is not connected"); }
  query(sql, limit) {
    const batch = this.ask("query", sql, limit);
    return (this.last = new J.ResultSet(J.RowMeta.of(batch.fields), javaRows(batch)));
  }
  "DatabaseMeta getDatabaseMeta()"() { return this.meta; }
  "void shareVariablesWith(VariableSpace)"() {}
  "void connect()"() { this.number ||= ask("connect", this.meta.name); }
  "void disconnect(); void close()"() {
    if (this.number) this.ask("disconnect");
    this.number = 0;
  }
  "Result execStatement(String)"(sql) { return new J.Result(this.ask("execute", sql, false)).emptied(); }
  "Result execStatements(String)"(sql) { return new J.Result(this.ask("execute", sql, true)).emptied(); }
  "boolean checkTableExists(String)"(table) { return this.ask("has_table", table); }
  "void setQueryLimit(int)"(limit) { this.limit = limit; }
  "ResultSet openQuery(String)"(sql) { return this.query(sql, this.limit); }
  "void closeQuery(ResultSet)"(rows) { rows?.$close(); }
  "Object[] getRow(ResultSet)"(rows) { return rows.$next() ? rows.row() : null; }
  "List getRows(String, int)"(sql, limit) { return J.ArrayList.over(this.query(sql, Math.max(limit, 0)).rows); }
  "RowMetaAndData getOneRow(String)"(sql) {
    const { meta, rows } = this.query(sql, 1);
    return new J.RowMetaAndData(meta, rows[0] ?? null);
  }
  "RowMeta getReturnRowMeta()"() { return this.last?.meta ?? null; }
});

// Its values are those of Kettle's fields, so every whole number is a Long.
define("java.sql.ResultSet", class {
  constructor(meta, rows) { Object.assign(this, { meta, rows, at: -1, wasNull: false }); }
  row() { return this.rows[this.at] ?? fail("SQLException", "The result set is not on a row"); }
  read(column, getter) {
    const at = typeof column === "number" ? column - 1 : this.meta.$indexOfValue(column);
    const meta = this.meta.$getValueMeta(at) ?? fail("SQLException", `There is no column ${column}`);
    const value = this.row()[at];
    this.wasNull = value === null;
    return getter && !this.wasNull ? meta[getter](value) : value;
  }
  "boolean next()"() { return ++this.at < this.rows.length; }
  "void close()"() { this.rows = []; }
  "boolean wasNull()"() { return this.wasNull; }
  "Object getObject(int|String)"(column) { return this.read(column); }
  "String getString(int|String)"(column) {
    const value = this.read(column);
    return (value instanceof J.Date ? this.$getTimestamp(column) : value)?.$toString() ?? null;
  }
  "long getLong(int|String)"(column) { return this.read(column, "$getBigNumber")?.$longValue() ?? 0n; }
  "int getInt(int|String)"(column) { return this.$getLong(column).$intValue(); }
  "double getDouble(int|String)"(column) { return this.read(column, "$getNumber") ?? 0; }
  "boolean getBoolean(int|String)"(column) { return this.read(column, "$getBoolean") ?? false; }
  "BigDecimal getBigDecimal(int|String)"(column) { return this.read(column, "$getBigNumber"); }
  "byte[] getBytes(int|String)"(column) { return this.read(column, "$getBinary"); }
  "Timestamp getTimestamp(int|String)"(column) {
    const date = this.read(column, "$getDate");
    return date && J.Timestamp.ofNanos(date.epochNanos ?? BigInt(date.time) * 1000000n);
  }
});
