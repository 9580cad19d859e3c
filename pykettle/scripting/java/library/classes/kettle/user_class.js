// What a User Defined Java Class extends and is handed. Its rows come and go through runtime/user_class.js.
const { J, define, fail } = require("java/library/core");

const { valueAt } = J.RowMeta;
const { $createResizedCopy } = J.RowDataUtil;
const running = () => host.state.userClass;

define("interface org.pentaho.di.trans.step.StepMetaInterface", class {});
define("interface org.pentaho.di.trans.step.StepDataInterface", class {});

define("org.pentaho.di.core.RowSet = org.pentaho.di.core.BlockingRowSet", class {
  constructor(stepName, isInput) { Object.assign(this, { stepName, isInput }); }
  "RowMeta getRowMeta()"() { return running().source(this.stepName).layout(); }
  "Object[] getRow(); Object[] getRowWait(long, TimeUnit)"() { return running().source(this.stepName).next(); }
  "boolean putRow(RowMeta, Object[])"(rowMeta, row) {
    running().put(rowMeta, row, this.stepName);
    return true;
  }
  "boolean isDone()"() { return running().source(this.stepName).isExhausted; }
  "String getOriginStepName()"() { return this.isInput ? this.stepName : running().step.$getStepname(); }
  "String getDestinationStepName()"() { return this.isInput ? running().step.$getStepname() : this.stepName; }
});

define("org.pentaho.di.trans.steps.userdefinedjavaclass.FieldHelper; new(RowMeta, String)", class {
  constructor(rowMeta, name) {
    this.index = rowMeta.$indexOfValue(name);
    this.meta =
      rowMeta.values[this.index] ??
      fail(
        "IllegalArgumentException",
        `there is no field '${name}'; the fields are: ${rowMeta.$getFieldNames().join(", ")}`,
      );
  }
  inside(row) {
    return this.index < row.length
      ? this.index
      : fail("ArrayIndexOutOfBoundsException", `Index ${this.index} out of bounds for length ${row.length}`);
  }
  "int indexOfValue()"() { return this.index; }
  "Object getObject(Object[]); Serializable getSerializable(Object[])"(row) { return valueAt(row, this.inside(row)); }
  "String getString(Object[])"(row) { return this.meta.$getString(this.$getObject(row)); }
  "Long getInteger(Object[]); Long getLong(Object[])"(row) { return this.meta.$getInteger(this.$getObject(row)); }
  "Double getNumber(Object[]); Double getDouble(Object[])"(row) { return this.meta.$getNumber(this.$getObject(row)); }
  "BigDecimal getBigNumber(Object[]); BigDecimal getBigDecimal(Object[])"(row) {
    return this.meta.$getBigNumber(this.$getObject(row));
  }
  "Boolean getBoolean(Object[])"(row) { return this.meta.$getBoolean(this.$getObject(row)); }
  "Date getDate(Object[])"(row) { return this.meta.$getDate(this.$getObject(row)); }
  "Timestamp getTimestamp(Object[])"(row) { return this.meta.$getTimestamp(this.$getObject(row)); }
  "byte[] getBinary(Object[])"(row) { return this.meta.$getBinary(this.$getObject(row)); }
  "void setValue(Object[], Object)"(row, value) { row[this.inside(row)] = value; }
});

define("org.pentaho.di.trans.steps.userdefinedjavaclass.TransformClassBase.Fields", class extends J.Enum {
  static "Fields In; Fields Out; Fields Info" = null;
}).list("In", "Out", "Info");

define("org.pentaho.di.trans.steps.userdefinedjavaclass.UserDefinedJavaClassData implements StepDataInterface", class {
  get "RowMeta inputRowMeta"() { return (this.incoming ??= running().source(null).layout()); }
  set "RowMeta inputRowMeta"(rowMeta) { this.incoming = rowMeta; }
  get "RowMeta outputRowMeta"() { return (this.outgoing ??= running().withOwnFields(this.$inputRowMeta.$clone())); }
  set "RowMeta outputRowMeta"(rowMeta) { this.outgoing = rowMeta; }
  get "Map parameterMap"() {
    if (!this.parameters) {
      this.parameters = new J.LinkedHashMap();
      for (const [tag, value] of running().settings.parameters) this.parameters.$put(tag, value);
    }
    return this.parameters;
  }
});

define("org.pentaho.di.trans.steps.userdefinedjavaclass.UserDefinedJavaClassMeta implements StepMetaInterface", class {
  "boolean isClearingResultFields()"() { return running().settings.clears; }
  "void getFields(RowMeta, String, Object, Object, Object); void getFields(RowMeta, String, Object, Object, Object, Object, Object)"(
    rowMeta,
  ) {
    running().withOwnFields(rowMeta);
  }
});

// Kettle's step and the user's class offer the same methods; the step has each under a second name that ends in Impl.
define("org.pentaho.di.trans.steps.userdefinedjavaclass.UserDefinedJavaClass", class extends J.BaseStep {
  counted(name) { return running().counted(name); }
  "boolean init(StepMetaInterface, StepDataInterface); boolean initImpl(StepMetaInterface, StepDataInterface)"() {
    return true;
  }
  "void dispose(StepMetaInterface, StepDataInterface); void disposeImpl(StepMetaInterface, StepDataInterface)"() {}
  "void stopRunning(StepMetaInterface, StepDataInterface); void stopRunningImpl(StepMetaInterface, StepDataInterface)"() {}
  "void initBeforeStart(); void initBeforeStartImpl(); void cleanup(); void cleanupImpl()"() {}
  "Object[] getRow(); Object[] getRowImpl()"() { return running().nextRow(); }
  "Object[] getRowFrom(RowSet); Object[] getRowFromImpl(RowSet)"(rows) { return rows.$getRow(); }
  "RowMeta getInputRowMeta(); RowMeta getInputRowMetaImpl()"() { return running().source(null).layout(); }
  "void setInputRowMeta(RowMeta)"(rowMeta) { running().source(null).rowMeta = rowMeta; }
  "void putRow(RowMeta, Object[]); void putRowImpl(RowMeta, Object[])"(rowMeta, row) {
    running().put(rowMeta, row, null);
  }
  "void putRowTo(RowMeta, Object[], RowSet); void putRowToImpl(RowMeta, Object[], RowSet)"(rowMeta, row, rows) {
    rows.$putRow(rowMeta, row);
  }
  "void putError(RowMeta, Object[], long, String, String, String)"(rowMeta, row, count, message, fields, codes) {
    running().reject(rowMeta, row, [message, fields, codes, count]);
  }
  "void setOutputDone(); void setOutputDoneImpl()"() { running().isDone = true; }
  "boolean outputIsDone()"() { return running().isDone; }
  "RowSet findInputRowSet(String)"(name) {
    return (
      this.$getInputRowSets()
        .items()
        .find((rows) => rows.stepName.$equalsIgnoreCase(name)) ?? null
    );
  }
  "RowSet findOutputRowSet(String)"(name) {
    return (
      this.$getOutputRowSets()
        .items()
        .find((rows) => rows.stepName.$equalsIgnoreCase(name)) ?? null
    );
  }
  "List getInputRowSets()"() {
    return J.ArrayList.over(running().settings.sources.map((name) => new J.RowSet(name, true)));
  }
  "List getOutputRowSets()"() {
    return J.ArrayList.over(running().settings.targets.map((name) => new J.RowSet(name, false)));
  }
  "void logBasicImpl(String)"(message) { this.$logBasic(message); }
  "void logErrorImpl(String)"(message) { this.$logError(message); }
  "String getVariableImpl(String, String?)"(name, fallback) { return this.$getVariable(name, fallback); }
  "void setVariableImpl(String, String)"(name, value) { this.$setVariable(name, value); }
});

function tagged(kind, tag, find) {
  const [, name] =
    running().settings[`${kind}_steps`].findLast(([each]) => each === tag) ??
    fail("KettleException", `no ${kind} step has the tag '${tag}'`);
  return find(name) ?? fail("KettleException", `no enabled hop joins this step to its ${kind} step [${name}]`);
}

define("org.pentaho.di.trans.steps.userdefinedjavaclass.TransformClassBase; new()", class extends J.UserDefinedJavaClass {
  // These two lines only declare the fields that follow.
  get "boolean first; boolean updateRowMeta"() {}
  get "UserDefinedJavaClass parent; UserDefinedJavaClassMeta meta; UserDefinedJavaClassData data"() {}
  $first = true;
  $updateRowMeta = true;
  $parent = new J.UserDefinedJavaClass();
  $meta = new J.UserDefinedJavaClassMeta();
  $data = running().data;
  helpers = [new Map(), new Map(), new Map()];

  static "void getFields(boolean, RowMeta, String, RowMeta[], StepMeta, VariableSpace, List)"(clears, rowMeta) {
    if (clears) rowMeta.$clear();
    rowMeta.$addRowMeta(J.RowMeta.of(running().settings.fields));
  }
  "boolean processRow(StepMetaInterface, StepDataInterface)"() {}
  "String getParameter(String)"(tag) { return this.$environmentSubstitute(this.$data.$parameterMap.$get(tag)); }
  "RowSet findInfoRowSet(String)"(tag) {
    return tag === null ? null : tagged("info", tag, (name) => this.$findInputRowSet(name));
  }
  "RowSet findTargetRowSet(String)"(tag) {
    return tag === null ? null : tagged("target", tag, (name) => this.$findOutputRowSet(name));
  }
  "Object[] createOutputRow(Object[], int)"(row, size) {
    return $createResizedCopy(running().settings.clears ? null : row, size);
  }
  "FieldHelper get(Fields, String)"(kind, name) {
    return this.helpers[kind.ordinal].get(name) ?? this.newHelper(kind, name);
  }
  newHelper(kind, name) {
    const rowMeta =
      kind.name === "Info"
        ? running().infoLayout(name)
        : kind.name === "In"
          ? this.$data.$inputRowMeta
          : this.$data.$outputRowMeta;
    if (rowMeta.$indexOfValue(name) < 0) {
      fail(
        "KettleStepException",
        `Unable to find '${kind.name}' field helper for field name '${name}'; the fields are: ${rowMeta.$getFieldNames().join(", ")}`,
      );
    }
    return this.helpers[kind.ordinal].set(name, new J.FieldHelper(rowMeta, name)).get(name);
  }
});
