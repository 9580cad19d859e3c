// Runs a User Defined Java Class. The class pulls and puts single rows; they cross to Python in batches.
const { J, fail } = require("java/library/core");
const { start, uncaught } = require("java/runtime/program");

const SPARE = J.RowDataUtil.$OVER_ALLOCATE_SIZE;

// The rows of the main input, or of one step.
class Source {
  constructor(run, stepName) {
    Object.assign(this, { run, stepName, rowMeta: null, columns: [], size: 0, at: 0, isExhausted: false });
  }

  layout() {
    return (this.rowMeta ??= J.RowMeta.of(host.call("layout", this.stepName)));
  }

  refill() {
    if (this.isExhausted) return false;
    this.run.flush();
    const batch = host.call("pull", this.stepName);
    this.isExhausted = batch === null;
    if (this.isExhausted) return false;
    if (batch.fields) {
      this.rowMeta = J.RowMeta.of(batch.fields);
      this.readers = this.rowMeta.values.map((value) => value.fromCell);
    }
    [this.columns, this.size, this.at] = [batch.columns, batch.size, 0];
    return true;
  }

  next() {
    if (host.state.stopped || (this.at === this.size && !this.refill())) return null;
    const { columns, readers } = this;
    const at = this.at++;
    const row = new Array(columns.length + SPARE);
    for (let field = 0; field < columns.length; field++) {
      const cell = columns[field][at];
      row[field] = cell === null ? null : readers[field](cell);
    }
    for (let field = columns.length; field < row.length; field++) row[field] = null;
    this.run.read++;
    return row;
  }
}

// Rows on their way out. As in Kettle, the first one's RowMeta describes them all.
class Sink {
  constructor(run, send) {
    Object.assign(this, { run, send, metas: null, columns: [], size: 0 });
  }

  put(rowMeta, row) {
    if (host.state.stopped) return;
    if (!this.metas) {
      this.metas = rowMeta.$clone().values;
      this.columns = this.metas.map(() => []);
    }
    const { metas, columns, size } = this;
    for (let field = 0; field < metas.length; field++) columns[field][size] = metas[field].toCell(row[field]);
    this.run.held++;
    if (++this.size >= this.run.settings.batch_rows || this.size * metas.length >= 1e6) this.flush();
  }

  flush() {
    const { metas, columns, size } = this;
    if (!size) return;
    this.run.held -= size;
    [this.columns, this.size] = [metas.map(() => []), 0];
    for (const cells of columns) cells.length = size; // a row that failed may have left some
    this.send(metas.map((meta) => meta.field), columns.map((cells, field) => host.column(metas[field].field.type, cells)), size);
  }
}

class Run {
  sources = new Map();
  sinks = new Map();
  problems = [];
  read = 0;
  held = 0; // rows that wait in the sinks
  isDone = false;
  hasPulled = false;

  constructor(settings) {
    this.settings = settings;
    this.input = this.source(null);
    this.output = this.sink(null);
    this.rejected = new Sink(this, (...rows) => host.call("reject", ...rows, this.problems.splice(0), this.read));
    this.data = new J.UserDefinedJavaClassData();
  }

  source(stepName) {
    if (!this.sources.has(stepName)) this.sources.set(stepName, new Source(this, stepName));
    return this.sources.get(stepName);
  }

  sink(stepName) {
    if (!this.sinks.has(stepName)) this.sinks.set(stepName, new Sink(this, (...rows) => host.call("push", ...rows, stepName)));
    return this.sinks.get(stepName);
  }

  // The layouts were foretold until now. The first row shows them.
  nextRow() {
    const row = this.input.next();
    if (!this.hasPulled && row !== null) this.data.$inputRowMeta = this.data.$outputRowMeta = null;
    this.hasPulled = true;
    return row;
  }

  reject(rowMeta, row, problem) {
    if (host.state.stopped) return;
    if (this.settings.may_fail_on_errors) this.flush();
    this.problems.push(problem);
    this.rejected.put(rowMeta, row);
    if (this.settings.may_fail_on_errors) this.flush();
  }

  flush() {
    for (const sink of [...this.sinks.values(), this.rejected]) sink.flush();
  }

  counted(name) {
    if (name === "read") return this.read;
    const waiting = { written: this.held - this.rejected.size, rejected: this.rejected.size }[name] ?? 0;
    return waiting + (name === "written" || name === "rejected" ? J.ask("kettle.counter", [name]) : 0);
  }

  withOwnFields(rowMeta) {
    const { step } = this;
    const cls = step?.constructor ?? J.TransformClassBase;
    cls.$getFields(this.settings.clears, rowMeta, step?.$getStepname() ?? null, null, null, step ?? null, new J.ArrayList());
    return rowMeta;
  }

  infoLayout(field) {
    const layouts = this.settings.info_steps.map(([, name]) => this.source(name).layout());
    return layouts.find((layout) => layout.$indexOfValue(field) >= 0) ?? layouts[0] ?? fail("KettleStepException", "the step has no info step");
  }
}

// Gives what went wrong in the user's code, if anything did. The rows that were put before that are not lost.
function guarded(work) {
  const run = host.state.userClass;
  let failure = null;
  try {
    work(run, run.step);
  } catch (error) {
    failure = uncaught(error);
  }
  run.flush();
  const { errors = 0, stopped = false } = host.state;
  return { failure, errors, stopped, read: run.read, counted: J.BaseStep.added() };
}

exports.init = (source, settings) => {
  const run = new Run(settings);
  Object.assign(host.state, { userClass: run, stopsItself: true, beforeWaiting: () => run.flush() });
  return guarded(() => {
    run.step = start(source)();
    if (!run.step.$init(run.step.$meta, run.data)) fail("KettleException", "the class's init gave false");
  });
};

// Kettle would go on for ever with a class that has read and written everything and still returns true.
exports.process = () =>
  guarded((run, step) => {
    step.$initBeforeStart();
    while (step.$processRow(step.$meta, run.data) && !host.state.stopped && !(run.isDone && run.input.isExhausted));
  });

exports.dispose = () => guarded((run, step) => step?.$dispose(step.$meta, run.data));
