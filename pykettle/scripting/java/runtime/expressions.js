// Evaluates Java expressions over the columns of a batch. Its other side is expressions.py.
const { J, fail } = require("java/library/core");
const { start, uncaught } = require("java/runtime/program");

const { CLASSES } = J.ValueMeta;
const metaOf = (type, name = null) => J.ValueMeta.of({ name, type });

// Kettle converts no result but an int.
function checker({ type, title, required }) {
  const cls = J[CLASSES[type]];
  const native = { String: "string", Integer: "bigint", Number: "number", Boolean: "boolean" }[type];
  return (value) => {
    if (
      typeof value === native ||
      (value === null ? !required : cls ? J.isInstance(value, cls) : value instanceof Int8Array)
    )
      return value;
    if (type === "Integer" && value instanceof J.Integer) return BigInt(value.value);
    return fail(
      "KettleValueException",
      `${title} must give a ${CLASSES[type] ?? type}, but it gave ${value === null ? "null" : `a ${J.className(value)}`}`,
    );
  };
}

// A row is an array with a slot for each field. Each expression reads some slots and fills one.
exports.prepare = (formulas) => {
  host.state.formulas = formulas.map((formula) => {
    const given = formula.reads.map((slot) => `row[${slot}]`);
    const filler = `(compute, check) => (row) => { row[${formula.fills}] = check(compute(${given})); }`;
    return host.compile(filler, "generated")(start(formula.source), checker(formula));
  });
};

exports.evaluate = (inputs, outputs, width, size, stopsAtFailure) => {
  const { formulas } = host.state;
  const readers = inputs.map(([slot, type, cells]) => ({ slot, cells, fromCell: metaOf(type).fromCell }));
  const writers = outputs.map(([slot, type, name]) => ({
    slot,
    type,
    meta: metaOf(type, name),
    cells: new Array(size).fill(null),
  }));
  const [row, failures] = [new Array(width).fill(null), []];
  for (let at = 0; at < size; at++) {
    let current = 0;
    try {
      for (let n = 0; n < writers.length; n++) row[writers[n].slot] = null;
      for (let n = 0; n < readers.length; n++) {
        const { slot, cells, fromCell } = readers[n];
        row[slot] = cells[at] === null ? null : fromCell(cells[at]);
      }
      for (; current < formulas.length; current++) formulas[current](row);
      current--;
      for (let n = 0; n < writers.length; n++) writers[n].cells[at] = writers[n].meta.toCell(row[writers[n].slot]);
    } catch (error) {
      failures.push([at, current, ...uncaught(error)]);
      if (stopsAtFailure) break;
    }
  }
  return [writers.map(({ type, cells }) => host.column(type, cells)), failures];
};
