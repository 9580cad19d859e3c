// JDBC, over the connections of Kettle's Database. Python's side is services/databases.py.
const { J, define, fail } = require("java/library/core");

const METAS = J.cached((type) => J.ValueMeta.of({ name: "parameter", type }));
const IS_QUERY = /^[\s(]*(select|show|values|explain|with(?![^]*\b(insert|update|delete|merge)\b))\b/i;

define("java.sql.Connection", class {
  constructor(number) { Object.assign(this, { number, autocommit: true }); }
  ask(service, ...values) {
    return J.ask(
      `databases.${service}`,
      [this.number || fail("SQLException", "The connection is closed"), ...values],
      "SQLException",
    );
  }
  "Statement createStatement(); Statement createStatement(int, int)"() { return new J.Statement(this); }
  "PreparedStatement prepareStatement(String); PreparedStatement prepareStatement(String, int, int)"(sql) {
    return new J.PreparedStatement(this, sql);
  }
  "void setAutoCommit(boolean)"(is) { this.ask("set_autocommit", (this.autocommit = is)); }
  "boolean getAutoCommit()"() { return this.autocommit; }
  "void commit()"() { this.ask("commit"); }
  "void rollback()"() { this.ask("rollback"); }
  "boolean isClosed()"() { return !this.number; }
  "void close()"() {
    if (this.number) this.ask("disconnect");
    this.number = 0;
  }
});

define("java.sql.Statement", class {
  constructor(connection) {
    Object.assign(this, { connection, limit: 0, batch: [], result: null, count: -1, isClosed: false });
  }
  // The values for its marks.
  given() { return null; }
  query(sql, limit) {
    this.result?.$close();
    this.count = -1;
    return (this.result = new J.ResultSet(this.connection, this.connection.ask("query", sql, this.given(), limit)));
  }
  runBatch() { return this.batch.splice(0).map((sql) => this.$executeUpdate(sql)); }
  "ResultSet executeQuery(String?)"(sql = this.sql) { return this.query(sql, this.limit); }
  "int executeUpdate(String?)"(sql = this.sql) {
    this.result?.$close();
    this.result = null;
    return (this.count = this.connection.ask("update", sql, this.given())[0] ?? 0);
  }
  "boolean execute(String?)"(sql = this.sql) {
    IS_QUERY.test(sql) ? this.$executeQuery(sql) : this.$executeUpdate(sql);
    return this.result !== null;
  }
  "ResultSet getResultSet()"() { return this.result; }
  "int getUpdateCount()"() { return this.count; }
  "void addBatch(String)"(sql) { this.batch.push(sql); }
  "void clearBatch()"() { this.batch = []; }
  "int[] executeBatch()"() { return Int32Array.from(this.runBatch()); }
  "void setMaxRows(int)"(limit) { this.limit = limit; }
  "void setFetchSize(int); void setFetchDirection(int)"() {}
  "Connection getConnection()"() { return this.connection; }
  "boolean isClosed()"() { return this.isClosed; }
  "void close()"() {
    this.result?.$close();
    this.isClosed = true;
  }
});

// Rows of parameters, all of the same types, as Python takes them.
function crossing(rows) {
  const fields = Array.from(
    rows[0],
    (_, at) =>
      (rows.find((row) => row[at]?.cell != null) ?? rows[0])[at]?.meta.field ??
      fail("SQLException", `No value specified for parameter ${at + 1}`),
  );
  const columns = fields.map(({ type }, at) =>
    host.column(
      type,
      rows.map((row) => row[at].cell),
    ),
  );
  return fields.length
    ? { fields, columns, size: rows.length, by_kettle: rows[0].some((each) => each.byKettle) }
    : null;
}

// A batch goes in runs of rows whose values, nulls aside, have the same types.
function runsOf(rows) {
  const runs = [];
  let types = null;
  for (const row of rows) {
    const differs = (each, at) => each.cell !== null && (types[at] ??= each.meta.field.type) !== each.meta.field.type;
    if (!row.length || row.length !== types?.length || row.some(differs)) {
      types = row.map((each) => (each.cell === null ? null : each.meta.field.type));
      runs.push([]);
    }
    runs.at(-1).push(row);
  }
  return runs;
}

define("java.sql.PreparedStatement", class extends J.Statement {
  constructor(connection, sql) { Object.assign(super(connection), { sql: J.present(sql), values: [] }); }
  set(position, meta, value, byKettle = false) {
    if (position < 1) fail("SQLException", `The parameter index is out of range: ${position}`);
    this.values[position - 1] = { meta, cell: meta.toCell(value), byKettle };
  }
  given() { return crossing([this.values]); }
  runBatch() {
    return runsOf(this.batch.splice(0)).flatMap((rows) =>
      this.connection.ask("update", this.sql, crossing(rows)),
    );
  }
  "void addBatch()"() { this.batch.push(this.values.slice()); }
  "void clearParameters()"() { this.values = []; }
  "void setNull(int, int)"(position) { this.set(position, METAS("String"), null); }
  "void setString(int, String); void setNString(int, String)"(position, text) {
    this.set(position, METAS("String"), text);
  }
  "void setLong(int, long); void setInt(int, int); void setShort(int, short)"(position, whole) {
    this.set(position, METAS("Integer"), BigInt(whole));
  }
  "void setDouble(int, double); void setFloat(int, float)"(position, number) {
    this.set(position, METAS("Number"), number);
  }
  "void setBigDecimal(int, BigDecimal)"(position, number) { this.set(position, METAS("BigNumber"), number); }
  "void setBoolean(int, boolean)"(position, is) { this.set(position, METAS("Boolean"), is); }
  "void setBytes(int, byte[])"(position, bytes) { this.set(position, METAS("Binary"), bytes); }
  "void setTimestamp(int, Timestamp)"(position, time) { this.set(position, METAS("Timestamp"), time); }
  "void setDate(int, SqlDate)"(position, date) {
    this.set(position, METAS("Date"), date && J.SqlDate.$valueOf(date.$toString()));
  }
  "void setObject(int, Object)"(position, value) {
    if (value instanceof J.SqlDate) return this.$setDate(position, value);
    if (value instanceof J.Box && !(value instanceof J.Character))
      value = value.constructor === J.Float ? value.value : BigInt(value.value);
    const type = value instanceof Int8Array ? "Binary" : value === null ? "String" : J.ValueMeta.typeOf(value);
    this.set(
      position,
      METAS(type ?? fail("SQLException", `Cannot infer the SQL type of a ${J.className(value)}`)),
      value,
    );
  }
});

define("java.sql.Types", class {
  static "int NULL" = 0;
  static "int CHAR" = 1;
  static "int NUMERIC" = 2;
  static "int DECIMAL" = 3;
  static "int INTEGER" = 4;
  static "int DOUBLE" = 8;
  static "int VARCHAR" = 12;
  static "int BOOLEAN" = 16;
  static "int DATE" = 91;
  static "int TIMESTAMP" = 93;
  static "int BIGINT" = -5;
});

define("java.sql.ResultSetMetaData", class {
  constructor(meta) { this.meta = meta; }
  "int getColumnCount()"() { return this.meta.$size(); }
  "String getColumnName(int); String getColumnLabel(int)"(column) {
    return (this.meta.$getValueMeta(column - 1) ?? fail("SQLException", `There is no column ${column}`)).$getName();
  }
});

// Its values are those of Kettle's fields, so every whole number is a Long. Python holds the rows beyond `rows`.
define("java.sql.ResultSet", class {
  constructor(connection, batch) {
    Object.assign(this, { connection, result: batch.result, wasNull: false, count: 0 });
    this.hold(batch);
  }
  static "int FETCH_FORWARD" = 1000;
  static "int TYPE_FORWARD_ONLY" = 1003;
  static "int CONCUR_READ_ONLY" = 1007;
  hold(batch) { Object.assign(this, { meta: J.RowMeta.of(batch.fields), rows: J.RowMeta.rowsIn(batch), at: -1 }); }
  row() { return this.rows[this.at] ?? fail("SQLException", "The result set is not on a row"); }
  read(column, getter) {
    const at = typeof column === "number" ? column - 1 : this.meta.$indexOfValue(column);
    const meta = this.meta.$getValueMeta(at) ?? fail("SQLException", `There is no column ${column}`);
    const value = this.row()[at];
    this.wasNull = value === null;
    return getter && !this.wasNull ? meta[getter](value) : value;
  }
  "boolean next()"() {
    if (this.at + 1 >= this.rows.length && this.result) {
      const batch = this.connection.ask("more_rows", this.result);
      batch ? this.hold(batch) : this.$close();
    }
    this.count++;
    return ++this.at < this.rows.length;
  }
  "void close()"() {
    if (this.result && !this.connection.$isClosed()) this.connection.ask("close_result", this.result);
    this.rows = [];
    this.result = null;
  }
  "int getRow()"() { return this.rows[this.at] ? this.count : 0; }
  "ResultSetMetaData getMetaData()"() { return new J.ResultSetMetaData(this.meta); }
  "void setFetchSize(int); void setFetchDirection(int)"() {}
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
  "SqlDate getDate(int|String)"(column) {
    const date = this.read(column, "$getDate");
    return date && J.SqlDate.$valueOf(new J.SqlDate(date.time).$toString());
  }
});
