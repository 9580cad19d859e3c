// The running step and its transformation, as scripts see them.
const { J, define } = require("java/library/core");

const LEVELS = ["Nothing", "Error", "Minimal", "Basic", "Detailed", "Debug", "Rowlevel"];
const facts = () => (host.state.facts ??= J.ask("kettle.facts"));
const shows = (level) => LEVELS.indexOf(level) <= LEVELS.indexOf(facts().level);

function log(level, message, values) {
  if (!shows(level)) return;
  const text =
    values instanceof J.Throwable
      ? `${J.text(message)}\n${values.$toString()}`
      : values?.length
        ? J.MessageFormat.$format(message, values)
        : J.text(message);
  J.ask("system.log", [level, text]);
}

define("interface org.pentaho.di.core.logging.LogChannelInterface", class {
  "void logError(String, Throwable); void logError(String, Object...)"(message, values) {
    log("Error", message, values);
  }
  "void logMinimal(String, Object...)"(message, values) { log("Minimal", message, values); }
  "void logBasic(String, Object...)"(message, values) { log("Basic", message, values); }
  "void logDetailed(String, Object...)"(message, values) { log("Detailed", message, values); }
  "void logDebug(String, Object...)"(message, values) { log("Debug", message, values); }
  "void logRowlevel(String, Object...)"(message, values) { log("Rowlevel", message, values); }
  "boolean isBasic()"() { return shows("Basic"); }
  "boolean isDetailed()"() { return shows("Detailed"); }
  "boolean isDebug()"() { return shows("Debug"); }
  "boolean isRowLevel()"() { return shows("Rowlevel"); }
  "LogChannelInterface getLogChannel()"() { return this; }
});

// `owner` says whose variables these are: the step's, its transformation's, or a job's.
define("interface org.pentaho.di.core.variables.VariableSpace", class {
  // Only a script's own step changes a step's variables, so they are fetched once. Clear the cache to fetch them anew.
  variables() {
    return this.owner === "step"
      ? (host.state.variables ??= new Map(J.ask("kettle.variables", ["step"])))
      : new Map(J.ask("kettle.variables", [this.owner]));
  }
  "String getVariable(String, String?)"(name, fallback = null) {
    return (
      (this.owner === "step" ? this.variables().get(name) : J.ask("kettle.get_variable", [this.owner, name])) ??
      fallback
    );
  }
  "void setVariable(String, String)"(name, value) {
    J.ask("kettle.set_variable", [this.owner, name, value]);
    if (this.owner === "step") host.state.variables = null;
  }
  "boolean getBooleanValueOfVariable(String, boolean)"(name, fallback) {
    const value = this.$environmentSubstitute(name); // so the name must be written as ${NAME}
    return value ? /^(y|yes|true|1)$/i.test(value) : fallback;
  }
  "String[] listVariables()"() { return [...this.variables().keys()]; }
  "String environmentSubstitute(String)"(text) {
    if (text === null || !/[$%]/.test(text)) return text;
    const substitute = (each) => J.ask("kettle.substitute", [this.owner, each]);
    return this.owner === "step" ? (this.variables().substituted ??= J.cached(substitute))(text) : substitute(text);
  }
});

define("org.pentaho.di.trans.TransMeta implements VariableSpace", class {
  owner = "scope";
  "String getName(); String toString()"() { return facts().transformation; }
  "String getFilename()"() { return facts().file; }
  "String[] listParameters()"() { return Object.keys(facts().parameters); }
  "String getParameterValue(String)"(name) { return facts().parameters[name] ?? null; }
  "DatabaseMeta findDatabase(String)"(name) { return J.DatabaseMeta.find(name); }
  "String[] getStepNames()"() { return [...facts().steps]; }
  "int nrSteps()"() { return facts().steps.length; }
  "RowMeta getStepFields(String|StepMeta)"(step) {
    return J.RowMeta.of(J.ask("kettle.step_fields", [J.text(step), false], "KettleStepException"));
  }
  "RowMeta getPrevStepFields(String|StepMeta)"(step) {
    return J.RowMeta.of(J.ask("kettle.step_fields", [J.text(step), true], "KettleStepException"));
  }
});

define("org.pentaho.di.trans.Trans implements VariableSpace, LogChannelInterface", class {
  owner = "scope";
  "String getName(); String toString()"() { return facts().transformation; }
  "String getFilename()"() { return facts().file; }
  "String[] listParameters()"() { return Object.keys(facts().parameters); }
  "String getParameterValue(String)"(name) { return facts().parameters[name] ?? null; }
  "TransMeta getTransMeta()"() { return new J.TransMeta(); }
  "Job getParentJob()"() { return J.Job.above(0); }
  "Date getCurrentDate()"() { return new J.Date(facts().started); }
  "boolean isPreview(); boolean isStopped(); boolean isSafeModeEnabled()"() { return false; }
  "void stopAll()"() { new J.BaseStep().$stopAll(); }
});

define("org.pentaho.di.trans.step.StepMeta", class {
  "String getName(); String toString()"() { return facts().name; }
  "String getStepID(); String getTypeId()"() { return facts().type; }
  "int getCopies()"() { return facts().copies; }
  "boolean isDoingErrorHandling()"() { return facts().has_error_hop; }
});

define("org.pentaho.di.trans.step.BaseStep = org.pentaho.di.trans.step.StepInterface implements VariableSpace, LogChannelInterface", class {
  owner = "step";
  // What the script has added to Kettle's counters, until Python collects it.
  static added() {
    return (host.state.counted ??= { read: 0, written: 0, input: 0, output: 0, updated: 0, rejected: 0, skipped: 0 });
  }
  count(name, step = 0) {
    J.BaseStep.added()[name] += step;
    return BigInt(J.BaseStep.added()[name] + this.counted(name));
  }
  counted(name) { return name === "skipped" ? 0 : J.ask("kettle.counter", [name]); }
  setCount(name, value) { this.count(name, Number(value - this.count(name))); }
  "String getStepname()"() { return facts().name; }
  "String getStepID(); String getTypeId()"() { return facts().type; }
  "String toString()"() { return `${facts().name}.${facts().copy}`; }
  "int getCopy(); int getUniqueStepNrAcrossSlaves()"() { return facts().copy; }
  "int getUniqueStepCountAcrossSlaves()"() { return facts().copies; }
  "StepMeta getStepMeta()"() { return new J.StepMeta(); }
  "Trans getTrans()"() { return new J.Trans(); }
  "TransMeta getTransMeta()"() { return new J.TransMeta(); }
  "long getRuntime()"() { return BigInt(host.now() - facts().started); }
  "boolean checkFeedback(long)"(lines) { return lines > 0n && lines % 50000n === 0n; }
  // A Java class's runtime acts on these itself, once it has sent the rows that were put.
  "long getErrors()"() { return BigInt(host.state.errors ?? 0); }
  "void setErrors(long)"(count) {
    host.state.errors = Number(count);
    if (!host.state.userClass) J.ask("kettle.set_errors", [count]);
  }
  "boolean isStopped()"() { return host.state.stopped ?? false; }
  "void stopAll()"() {
    host.state.stopped = true;
    if (!host.state.userClass) J.ask("kettle.stop_all");
  }
  "long getLinesRead()"() { return this.count("read"); }
  "long incrementLinesRead()"() { return this.count("read", 1); }
  "void setLinesRead(long)"(value) { this.setCount("read", value); }
  "long getLinesWritten()"() { return this.count("written"); }
  "long incrementLinesWritten()"() { return this.count("written", 1); }
  "void setLinesWritten(long)"(value) { this.setCount("written", value); }
  "long getLinesInput()"() { return this.count("input"); }
  "long incrementLinesInput()"() { return this.count("input", 1); }
  "void setLinesInput(long)"(value) { this.setCount("input", value); }
  "long getLinesOutput()"() { return this.count("output"); }
  "long incrementLinesOutput()"() { return this.count("output", 1); }
  "void setLinesOutput(long)"(value) { this.setCount("output", value); }
  "long getLinesUpdated()"() { return this.count("updated"); }
  "long incrementLinesUpdated()"() { return this.count("updated", 1); }
  "void setLinesUpdated(long)"(value) { this.setCount("updated", value); }
  "long getLinesRejected()"() { return this.count("rejected"); }
  "long incrementLinesRejected()"() { return this.count("rejected", 1); }
  "void setLinesRejected(long)"(value) { this.setCount("rejected", value); }
  "long getLinesSkipped()"() { return this.count("skipped"); }
  "long incrementLinesSkipped()"() { return this.count("skipped", 1); }
  "void setLinesSkipped(long)"(value) { this.setCount("skipped", value); }
});
