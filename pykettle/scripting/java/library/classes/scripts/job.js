// A running job as scripts see it. Python's side is javascript/services.py.
const { J, define } = require("java/library/core");

define("org.pentaho.di.job.Job", class {
  // Level 0 is the nearest job. There may be none.
  static above(level) {
    const facts = host.call("javascript.services.job_facts", level);
    return facts && Object.assign(new this(), facts, { level });
  }
  ask(action, ...texts) { return host.call("javascript.services.job_do", this.level, action, ...texts); }

  "String getJobname(); String getName(); String toString()"() { return this.name; }
  "String getFilename()"() { return this.file; }
  "Job getParentJob()"() { return J.Job.above(this.level + 1); }
  "JobMeta getJobMeta()"() { return Object.assign(new J.JobMeta(), this); }
  "String getVariable(String, String?)"(name, fallback = null) { return this.ask("get", name) ?? fallback; }
  "void setVariable(String, String)"(name, value) { this.ask("set", name, value); }
  "boolean getBooleanValueOfVariable(String, boolean)"(name, fallback) {
    const value = this.ask("substitute", name ?? "");
    return value ? /^(y|yes|true|1)$/i.test(value) : fallback;
  }
  "String[] listVariables()"() { return this.ask("list"); }
  "String environmentSubstitute(String)"(text) { return text && this.ask("substitute", text); }
  "String[] listParameters()"() { return Object.keys(this.parameters); }
  "String getParameterValue(String)"(name) { return J.Job.above(this.level).parameters[name] ?? null; }
  "void setParameterValue(String, String)"(name, value) { if (Object.hasOwn(this.parameters, name)) this.ask("set_parameter", name, value ?? ""); }
  "void activateParameters()"() { for (const name of this.$listParameters()) this.$setVariable(name, this.$getParameterValue(name)); }
  "int getErrors()"() { return this.ask("errors"); }
  "void stopAll()"() { this.ask("stop"); }
});

// It shares the job's variables, where Kettle's has a copy of them.
define("org.pentaho.di.job.JobMeta", class extends J.Job {});
