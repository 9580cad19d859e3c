// The job entry "JavaScript". Python's side is entries/scripts/evaluate.py.
const { J } = require("java/library/core");
const { describe } = require("javascript/runtime/errors");
const scope = require("javascript/runtime/scope");
const { wrap } = require("javascript/runtime/wrapping");

// Gives whether the script's value counts as true, or its failure, and what it changed in the result.
exports.run = (script, counts, isWindows) => {
  scope.open();
  const result = new J.Result(counts);
  Object.assign(globalThis, {
    errors: counts.errors,
    lines_input: counts.input,
    lines_output: counts.output,
    lines_read: counts.read,
    lines_written: counts.written,
    lines_updated: counts.updated,
    lines_rejected: counts.rejected,
    files_retrieved: counts.files_retrieved,
    exit_status: counts.exit_status,
    nr: counts.entry_number,
    is_windows: isWindows,
    previous_result: wrap(result),
    parent_job: wrap(J.Job.above(0)),
    _entry_: wrap(new J.JobEntryEval()),
  });
  // Rows cross into V8 only if the script asks for them.
  const keep = (rows) => (scope.hidden(globalThis, { rows }), rows);
  Object.defineProperty(globalThis, "rows", {
    get: () => keep(wrap(result.$getRows().$toArray())),
    set: keep,
    configurable: true,
  });
  try {
    return { ok: Boolean(scope.compile(script)()), ...result.changes() };
  } catch (error) {
    return { failure: describe(error), ...result.changes() };
  }
};
