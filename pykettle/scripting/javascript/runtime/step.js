// The step "Modified JavaScript value": runs its script for each row of a batch.
// Python's side is steps/scripts/javascript.py.
const { J } = require("java/library/core");
const { describe, fail } = require("javascript/runtime/errors");
const scope = require("javascript/runtime/scope");
const { wrap, asJavaArray } = require("javascript/runtime/wrapping");
const { toJava } = require("javascript/runtime/calling");
const { javaValue, wrappedValue, fieldValue, outputCell, isCell, rowCell } = require("javascript/runtime/cells");
const { Outbox } = require("javascript/runtime/outbox");

const FUNCTIONS = Object.assign(
  {},
  ...["text", "numbers", "dates", "world", "step"].map((part) => require(`javascript/runtime/functions/${part}`)),
);
const STATUSES = {
  SKIP_TRANSFORMATION: 1,
  ABORT_TRANSFORMATION: -1,
  ERROR_TRANSFORMATION: -2,
  CONTINUE_TRANSFORMATION: 0,
};
const { ABORT_TRANSFORMATION: ABORT, ERROR_TRANSFORMATION: ERROR } = STATUSES;
const SPARE_CELLS = J.RowDataUtil.$OVER_ALLOCATE_SIZE; // Kettle's rows are longer than their fields
const LONGEST_HOLD = 250; // milliseconds that a slow script's rows wait for more

// These write out a statement for each variable or cell, as V8 is quick only where a line always does the same thing.
const variable = (name) => `this[${JSON.stringify(name)}]`;

function generated(converters, parameters, body) {
  return host.compile(
    `(${converters.map((_, n) => `convert${n}`)}) => (${parameters}) => { ${body} }`,
    "generated",
  )(...converters);
}

function binder(fields, converters) {
  const statements = fields.map(({ name, at }, n) => `${variable(name)} = convert${n}(columns[${at}][row]);`);
  return generated(converters, "columns, row", statements.join(" "));
}

function rowMaker(converters) {
  const cells = converters.map((_, n) => `convert${n}(columns[${n}][row]), `);
  return generated(converters, "columns, row", `return [${cells.join("")}${"null, ".repeat(SPARE_CELLS)}];`);
}

function collector(outputs) {
  const statements = outputs.map(
    ({ name, type }, n) =>
      `value = ${variable(name)}; columns[${n}][row] = ${isCell(type)} ? value : convert${n}(value);`,
  );
  const converters = outputs.map(({ name, type }) => {
    const convert = outputCell(type, name);
    const unset = () => (type === "String" || type === "Boolean" ? null : fail(`The script has no variable ${name}.`));
    return (value) => (value !== undefined || name in globalThis ? convert(value) : unset());
  });
  return generated(converters, "columns, row, value", statements.join(" "));
}

class Runner {
  // `plan` is what `_plan` in Python gives.
  constructor(plan) {
    const { types, visible, outputs, compatible } = plan;
    Object.assign(this, plan, {
      at: 0,
      read: 0,
      status: 0,
      script: null,
      hasStatus: null,
      oldRow: null,
      shownRow: null,
    });
    this.outbox = new Outbox(
      [...outputs.map(({ type }) => type), ...(compatible ? visible.map(({ at }) => plan.outputFields[at].type) : [])],
      plan.batchRows,
    );
    host.state.beforeWaiting = () => this.outbox.send();
    this.step = host.state.scriptStep = new J.ScriptValuesMod(this);
    this.toJava = types.map(javaValue);
    this.fromJava = plan.outputFields.map(({ type, name }) => rowCell(type, name));
    this.makeRow = rowMaker(this.usesRow && !compatible ? types.map(wrappedValue) : this.toJava);
    this.outputToJava = outputs.map(({ type }) => javaValue(type));
    this.values = []; // in compatibility mode, each visible field's Value
    this.toValue =
      compatible &&
      this.step.inputMeta.values.map((meta, at) => {
        const [ofField, toJava] = [J.Value.ofField(meta), this.toJava[at]];
        return (cell) => ofField(toJava(cell));
      });
    const shown = ({ at, isObject }, n) =>
      compatible ? (cell) => wrap((this.values[n] = this.toValue[at](cell))) : fieldValue(types[at], isObject);
    this.bindFields = binder(visible, visible.map(shown));
    this.collect = collector(outputs);
    J.quickened(this);
  }

  bind(columns, at) {
    if (this.usesRow && this.compatible) {
      this.oldRow = J.Row.of(columns.map((cells, n) => this.toValue[n](cells[at])));
      globalThis.row = wrap(this.oldRow);
    } else if (this.usesRow) globalThis.row = this.shownRow = asJavaArray(this.makeRow(columns, at), [], "Object");
    this.bindFields(columns, at);
    if (this.usesRowMeta) globalThis.rowMeta = this.step.shownInputMeta;
  }

  // The start script sees the first row. If it or the compiling fails, so does every row.
  prepare(columns) {
    Object.assign(globalThis, { _step_: wrap(this.step), _TransformationName_: this.transformation });
    for (const [name, text] of this.tabs) globalThis[name] = new String(text);
    try {
      this.bind(columns, 0);
      scope.hidden(globalThis, FUNCTIONS);
      Object.assign(globalThis, STATUSES);
      if (this.start) scope.compile(this.start)();
      this.script = scope.compile(this.transform);
    } catch (error) {
      const message = describe(error);
      this.script = () => {
        throw Object.assign(new Error(), { stack: "", toString: () => message });
      };
    }
  }

  // Gives trans_Status, which counts only if the first row has set it.
  runRow(columns, at) {
    this.bind(columns, at);
    this.script();
    this.hasStatus ??= "trans_Status" in globalThis;
    const status = this.hasStatus ? J.toInt(Number(globalThis.trans_Status)) : 0;
    if (status === 0 && this.wholeRows) this.putWholeRow(columns, at);
    else if (status === 0) this.putChanges();
    return status;
  }

  putChanges() {
    const { outbox, values, outputs, visible } = this;
    outbox.holdChanges();
    const size = outbox.sources.length;
    this.collect(outbox.columns, size);
    for (let n = 0; n < values.length; n++) {
      const field = visible[n].at;
      outbox.columns[outputs.length + n][size] = this.fromJava[field](values[n].as(this.types[field]));
    }
    outbox.added(this.at);
  }

  putWholeRow(columns, at) {
    const { outputs, types } = this;
    const row = this.shownRow ? toJava(this.shownRow, "Object[]") : this.makeRow(columns, at);
    const cells = outputs.map(() => []);
    this.collect(cells, 0);
    outputs.forEach((output, n) => (row[output.at] = this.outputToJava[n](cells[n][0])));
    this.values.forEach((value, n) => (row[this.visible[n].at] = value.as(types[this.visible[n].at])));
    for (const [field, value] of this.oldRow?.used ?? []) row[field] = value.as(types[field]);
    this.outbox.put(this.step.outputMeta, row, this.at);
  }

  // Gives the status that ends the transformation, if any, and the number of rows that it has taken.
  // Python encodes the next part of the batch, and decodes the last one's results, while this one runs.
  runBatch(size) {
    const fetch = (start) => start < size && host.begin("part", start, host.PART_ROWS);
    let next = fetch(0);
    this.at = -1;
    this.status = 0;
    for (let start = 0; next && this.goesOn(); start += host.PART_ROWS) {
      const columns = next();
      next = fetch(start + host.PART_ROWS);
      this.runPart(columns, Math.min(size - start, host.PART_ROWS));
      this.outbox.send();
    }
    return [this.status, this.at + 1];
  }

  goesOn() {
    return !this.outbox.closed && this.status !== ABORT && this.status !== ERROR;
  }

  runPart(columns, size) {
    let due = Date.now() + LONGEST_HOLD;
    for (let at = 0; at < size && this.goesOn(); at++) {
      this.at++;
      this.read++;
      if (!this.script) this.prepare(columns);
      try {
        this.status = this.runRow(columns, at);
      } catch (error) {
        this.outbox.failed(this.at, describe(error));
      }
      if ((at < 64 || at % 64 === 0) && Date.now() > due) {
        this.outbox.send();
        due = Date.now() + LONGEST_HOLD;
      }
    }
  }
}

exports.start = (plan) => {
  scope.open();
  host.state.runner = new Runner(plan);
};

exports.run = (size) => host.state.runner.runBatch(size);

// Gives the end script's failure, if any, and what the scripts have added to the step's counters.
exports.finish = (script) => {
  let failure = null;
  try {
    if (script) scope.compile(script)();
  } catch (error) {
    failure = describe(error);
  }
  host.state.runner.outbox.send();
  return [failure, J.BaseStep.added()];
};
