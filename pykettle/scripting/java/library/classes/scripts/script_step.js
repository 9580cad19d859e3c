// `_step_` and `_entry_`.
const { J, define } = require("java/library/core");
const { wrap } = require("javascript/runtime/wrapping");

// `runner` is the one in javascript/runtime/step.js. Python counts rows by the batch, so these counts are its own.
define("org.pentaho.di.trans.steps.scriptvalues_mod.ScriptValuesMod", class extends J.BaseStep {
  constructor(runner) {
    super();
    this.runner = runner;
  }
  get inputMeta() { return (this.input ??= J.RowMeta.of(this.runner.inputFields)); }
  get outputMeta() { return (this.output ??= J.RowMeta.of(this.runner.outputFields)); }
  get shownInputMeta() { return (this.shownInput ??= wrap(this.inputMeta)); }
  get shownOutputMeta() { return (this.shownOutput ??= wrap(this.outputMeta)); }
  counted(name) {
    return (
      { read: this.runner.read, written: this.runner.outbox.written, rejected: this.runner.outbox.rejected }[name] ?? 0
    );
  }

  "RowMeta getInputRowMeta()"() { return this.inputMeta; }
  "RowMeta getOutputRowMeta()"() { return this.outputMeta; }
  "void putRow(RowMeta, Object[])"(meta, row) { this.runner.outbox.put(meta, row, this.runner.at); }
});

define("org.pentaho.di.job.entries.eval.JobEntryEval implements VariableSpace, LogChannelInterface", class {
  owner = "step";
  "String getName(); String toString()"() { return new J.BaseStep().$getStepname(); }
  "Job getParentJob()"() { return J.Job.above(0); }
});
