// Runs a User Defined Java Class. The class pulls and puts single rows; they cross to Python in batches.
const { J, fail } = require("java/library/core");
const { start, uncaught } = require("java/runtime/program");

const SPARE = J.RowDataUtil.$OVER_ALLOCATE_SIZE;
const { UNREAD } = J.RowMeta;

// The rows of the main input, or of one step. Python holds a batch, and the columns that the class reads cross in parts.
class Source {
  rowMeta = null;
  isExhausted = false;
  size = 0; // of the batch
  start = 0; // of the part
  end = 0;
  at = -1;
  columns = []; // of the part, or null
  arriving = []; // those that the part before needed too, so that Python has been asked already
  coming = []; // the same for the next part

  constructor(run, stepName) {
    this.run = run;
    this.stepName = stepName;
    this.onDemand = stepName === null && run.settings.reads_on_demand;
  }

  layout() { return (this.rowMeta ??= J.RowMeta.of(host.call("layout", this.stepName))); }

  pull() {
    const batch = this.isExhausted ? null : host.call("pull", this.stepName);
    this.isExhausted = batch === null;
    if (this.isExhausted) return false;
    if (batch.fields) {
      this.rowMeta = J.RowMeta.of(batch.fields);
      this.metas = this.rowMeta.$clone().values;
      this.blank = [...this.metas.map(() => UNREAD), ...new Array(SPARE).fill(null)];
    }
    [this.size, this.end, this.at, this.coming] = [batch.size, 0, -1, []];
    return true;
  }

  refill() {
    if (this.isExhausted) return false;
    this.run.flush();
    if (this.end === this.size && !this.pull()) return false;
    [this.start, this.end] = [this.end, Math.min(this.end + host.PART_ROWS, this.size)];
    this.columns = this.metas.map(() => null);
    this.arriving = this.coming;
    this.coming = [];
    return true;
  }

  fetch(field) {
    const part = (start) => host.begin("column", this.stepName, field, start, host.PART_ROWS);
    const cells = (this.arriving[field] ?? part(this.start))();
    if (this.end < this.size) this.coming[field] = part(this.end);
    return cells;
  }

  value(field, at = this.at) {
    const cell = (this.columns[field] ??= this.fetch(field))[at - this.start];
    return cell === null ? null : this.metas[field].fromCell(cell);
  }

  next() {
    if (host.state.stopped || (this.at + 1 === this.end && !this.refill())) return null;
    this.at++;
    this.run.read++;
    const row = this.blank.slice();
    if (!this.onDemand) for (let field = 0; field < this.metas.length; field++) row[field] = this.value(field);
    return row;
  }
}

// Rows of one layout on their way out, each with a note: its target step, or what is wrong with it.
class Sink {
  constructor(run, service, rowMeta) {
    Object.assign(this, { run, service, metas: rowMeta.$clone().values });
    this.most = Math.min(run.settings.batch_rows, 1e6 / this.metas.length);
    this.empty();
  }

  // A column stays null for as long as all its values are unread. `origins` are their rows in the input batch.
  empty() { [this.columns, this.notes, this.origins] = [this.metas.map(() => null), [], []]; }

  cell(field, value, origin) {
    return this.metas[field].toCell(value === UNREAD ? this.run.input.value(field, origin) : value);
  }

  put(row, note) {
    const {
      metas,
      columns,
      origins,
      run: { input },
    } = this;
    for (let field = 0; field < metas.length; field++) {
      if (columns[field] === null) {
        if (row[field] === UNREAD && (origins.length || metas[field].field.type === input.metas[field].field.type))
          continue;
        columns[field] = origins.map((origin) => this.cell(field, UNREAD, origin));
      }
      columns[field][origins.length] = this.cell(field, row[field], input.at);
    }
    origins.push(input.at);
    if (this.notes.push(note) >= this.most) this.flush();
  }

  flush() {
    const { metas, columns, notes, origins } = this;
    if (!notes.length) return;
    this.empty();
    // A row that failed may have left some cells.
    const typed = columns.map(
      (cells, at) => cells && host.column(metas[at].field.type, Object.assign(cells, { length: notes.length })),
    );
    const rows = { fields: metas.map((meta) => meta.field), columns: typed, origins: host.column("Integer", origins) };
    if (this.service === "reject") host.call("reject", rows, notes, this.run.read);
    else host.post("push", rows, notes.every((note) => note === notes[0]) ? notes[0] : host.column("String", notes));
  }
}

class Run {
  sources = new Map();
  sinks = new Map(); // by target step
  rejected = null;
  read = 0;
  isDone = false;
  hasPulled = false;

  constructor(settings) {
    this.settings = settings;
    this.input = this.source(null);
    this.data = new J.UserDefinedJavaClassData();
  }

  source(stepName) {
    if (!this.sources.has(stepName)) this.sources.set(stepName, new Source(this, stepName));
    return this.sources.get(stepName);
  }

  // As in Kettle, the RowMeta of a target's first row describes all its rows. Targets of one layout share a sink, so
  // that their rows stay in order.
  put(rowMeta, row, target) {
    if (host.state.stopped) return;
    if (!this.sinks.has(target)) {
      const text = (metas) => JSON.stringify(metas.map((meta) => meta.field));
      const alike = [...this.sinks.values()].find((sink) => text(sink.metas) === text(rowMeta.values));
      this.sinks.set(target, alike ?? new Sink(this, "push", rowMeta));
    }
    this.sinks.get(target).put(row, target);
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
    (this.rejected ??= new Sink(this, "reject", rowMeta)).put(row, problem);
    if (this.settings.may_fail_on_errors) this.flush();
  }

  flush() { for (const sink of [...this.sinks.values(), this.rejected]) sink?.flush(); }

  counted(name) {
    if (name === "read") return this.read;
    const sinks = { written: [...new Set(this.sinks.values())], rejected: [this.rejected] }[name];
    return sinks?.reduce((sum, sink) => sum + (sink?.notes.length ?? 0), J.ask("kettle.counter", [name])) ?? 0;
  }

  withOwnFields(rowMeta) {
    const { step } = this;
    const cls = step?.constructor ?? J.TransformClassBase;
    cls.$getFields(
      this.settings.clears,
      rowMeta,
      step?.$getStepname() ?? null,
      null,
      null,
      step ?? null,
      new J.ArrayList(),
    );
    return rowMeta;
  }

  infoLayout(field) {
    const layouts = this.settings.info_steps.map(([, name]) => this.source(name).layout());
    return (
      layouts.find((layout) => layout.$indexOfValue(field) >= 0) ??
      layouts[0] ??
      fail("KettleStepException", "the step has no info step")
    );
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
  Object.assign(host.state, { userClass: run, beforeWaiting: () => run.flush() });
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

exports.dispose = (wasCutShort) => {
  const run = host.state.userClass;
  if (!run) return { failure: null };
  if (wasCutShort) {
    host.state.stopped = true;
    run.sinks.clear();
    run.rejected = null;
  }
  return guarded((_, step) => step?.$dispose(step.$meta, run.data));
};
