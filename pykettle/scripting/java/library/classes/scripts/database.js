// Kettle's Database, for scripts and classes that run SQL themselves. It stands on jdbc.js.
const { J, define, fail } = require("java/library/core");

const ask = (service, ...values) => J.ask(`databases.${service}`, values, "KettleDatabaseException");
const GETTERS = {
  Integer: "$getLong",
  Number: "$getDouble",
  BigNumber: "$getBigDecimal",
  Boolean: "$getBoolean",
  Binary: "$getBytes",
  Date: "$getTimestamp",
  Timestamp: "$getTimestamp",
};

// Kettle wraps JDBC's exceptions in its own.
function wrapped(work) {
  try {
    return work();
  } catch (error) {
    throw error instanceof J.SQLException ? new J.KettleDatabaseException(error.$getMessage(), error) : error;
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
  "String getQuotedSchemaTableCombination(String, String)"(schema, table) {
    return ask("quoted", this.name, schema ?? "", table);
  }
  "Object getValueFromResultSet(ResultSet, ValueMeta, int)"(rows, meta, at) {
    const value = wrapped(() => rows[GETTERS[meta.field.type] ?? "$getString"](at + 1));
    return rows.$wasNull() ? null : value;
  }
  "void shareVariablesWith(VariableSpace)"() {} // it always uses those of the step or entry
});

define("org.pentaho.di.core.database.Database; new(DatabaseMeta); new(Object, DatabaseMeta)", class {
  constructor(...given) {
    Object.assign(this, {
      meta: J.present(given.at(-1)),
      open: null,
      limit: 0,
      commitSize: 0,
      written: 0,
      last: null,
      insert: null,
    });
  }
  get connection() { return this.open ?? fail("KettleDatabaseException", "The database is not connected"); }
  ask(service, ...values) { return ask(service, this.connection.number, ...values); }
  prepared(sql, meta, row) {
    const statement = this.$prepareSQL(sql);
    if (meta) this.$setValues(meta, row, statement);
    return statement;
  }
  query(statement, limit) {
    const rows = wrapped(() => statement.query(statement.sql, Math.max(limit, 0)));
    this.last = rows.meta;
    return rows;
  }
  execute(sql, split, meta, row) {
    return new J.Result(this.ask("execute", sql, this.prepared(sql, meta, row).given(), split)).emptied();
  }

  "DatabaseMeta getDatabaseMeta()"() { return this.meta; }
  "Connection getConnection()"() { return this.open; }
  "void shareVariablesWith(VariableSpace); void initializeVariablesFrom(VariableSpace)"() {}
  "void connect(String?)"() {
    if (!this.open || this.open.$isClosed()) this.open = new J.Connection(ask("connect", this.meta.name));
  }
  "void disconnect(); void close(); void closeConnectionOnly()"() {
    wrapped(() => this.open?.$close());
    this.open = null;
  }
  "void setCommit(int)"(size) {
    this.commitSize = size;
    if (this.open) this.$setAutoCommit(size <= 0);
  }
  "void setAutoCommit(boolean)"(is) { wrapped(() => this.connection.$setAutoCommit(is)); }
  "boolean isAutoCommit()"() { return this.commitSize <= 0; }
  "void commit(boolean?)"() { this.ask("commit"); }
  "void rollback(boolean?)"() { this.ask("rollback"); }

  "Result execStatement(String); Result execStatement(String, RowMeta, Object[])"(sql, meta, row) {
    return this.execute(sql, false, meta, row);
  }
  "Result execStatements(String); Result execStatements(String, RowMeta, Object[])"(sql, meta, row) {
    return this.execute(sql, true, meta, row);
  }
  "boolean checkTableExists(String)"(table) { return this.ask("has_table", table); }
  "RowMeta getQueryFields(String, boolean)"(sql) { return J.RowMeta.of(this.ask("query_fields", sql)); }
  "RowMeta getTableFields(String)"(table) { return this.$getQueryFields(`SELECT * FROM ${table}`); }
  "RowMeta getMetaFromRow(Object[], ResultSetMetaData)"(_, columns) { return columns.meta.$clone(); }

  "void setQueryLimit(int)"(limit) { this.limit = limit; }
  "ResultSet openQuery(String); ResultSet openQuery(String, RowMeta, Object[])"(sql, meta, row) {
    return this.query(this.prepared(sql, meta, row), this.limit);
  }
  "ResultSet openQuery$prepared(PreparedStatement, RowMeta, Object[])"(statement, meta, row) {
    return this.query(this.prepared(statement.sql, meta, row), this.limit);
  }
  "void closeQuery(ResultSet); void closePreparedStatement(PreparedStatement)"(closable) {
    wrapped(() => closable?.$close());
  }
  "Object[] getRow(ResultSet)"(rows) {
    return wrapped(() => (rows.$next() ? J.RowDataUtil.$createResizedCopy(rows.row(), rows.meta.$size()) : null));
  }
  "List getRows(String, int)"(sql, limit) {
    const [result, rows] = [this.query(this.prepared(sql), limit), []];
    for (let row; (row = this.$getRow(result));) rows.push(row);
    return J.ArrayList.over(rows);
  }
  "RowMetaAndData getOneRow(String); RowMetaAndData getOneRow(String, RowMeta, Object[])"(sql, meta, row) {
    const result = this.query(this.prepared(sql, meta, row), 1);
    return new J.RowMetaAndData(result.meta, this.$getRow(result));
  }
  "Object[] getLookup(PreparedStatement, boolean?)"(statement, mustBeUnique = false) {
    const result = this.query(statement, mustBeUnique ? 2 : 1);
    const row = this.$getRow(result);
    if (mustBeUnique && this.$getRow(result))
      fail("KettleDatabaseException", "Only 1 row was expected as a result of a lookup, and at least 2 were found!");
    return row;
  }
  "RowMeta getReturnRowMeta()"() { return this.last; }

  "PreparedStatement prepareSQL(String)"(sql) { return new J.PreparedStatement(this.connection, sql); }
  "void setValue(PreparedStatement, ValueMeta, Object, int)"(statement, meta, value, position) {
    wrapped(() => statement.set(position, meta, value, true));
  }
  "void setValues(RowMeta, Object[], PreparedStatement)"(meta, row, statement) {
    meta.values.forEach((each, at) => this.$setValue(statement, each, J.RowMeta.valueAt(row, at), at + 1));
  }
  "String getInsertStatement(String, RowMeta); String getInsertStatement(String, String, RowMeta)"(...given) {
    const [meta, table, schema = null] = given.reverse();
    const names = meta.$getFieldNames().map((name) => this.meta.$quoteField(name));
    return `INSERT INTO ${this.meta.$getQuotedSchemaTableCombination(schema, table)} (${names.join(", ")}) VALUES (${names.map(() => " ?").join(", ")})`;
  }
  "void prepareInsert(RowMeta, String, String?)"(meta, ...table) {
    this.insert = this.$prepareSQL(this.$getInsertStatement(...table, meta));
  }
  "PreparedStatement getPrepStatementInsert()"() { return this.insert; }
  "void setValuesInsert(RowMeta, Object[])"(meta, row) { this.$setValues(meta, row, this.insert); }
  "void closeInsert()"() { this.insert = null; }
  // Tells whether it has committed.
  "boolean insertRow(boolean?); boolean insertRow(PreparedStatement, boolean?, boolean?)"(...given) {
    const [statement, inBatches = false, commits = true] =
      given[0] instanceof J.Statement ? given : [this.insert, ...given];
    wrapped(() => (inBatches && !this.$isAutoCommit() ? statement.$addBatch() : statement.$executeUpdate()));
    if (++this.written % this.commitSize || !commits || this.$isAutoCommit()) return false;
    this.$emptyAndCommit(statement, inBatches);
    return true;
  }
  "void emptyAndCommit(PreparedStatement, boolean, int?); void insertFinished(PreparedStatement, boolean)"(
    statement,
    inBatches,
  ) {
    if (!statement || this.$isAutoCommit()) return;
    if (inBatches) wrapped(() => statement.runBatch());
    this.$commit();
    this.written = 0;
  }
});
