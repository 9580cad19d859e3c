// A running job as scripts see it.
const { J, define } = require("java/library/core");

define("org.pentaho.di.job.Job implements VariableSpace", class {
  // Level 0 is the nearest job. There may be none.
  static above(level) {
    const facts = J.ask("kettle.job_facts", [level]);
    return facts && Object.assign(new this(), facts, { owner: level });
  }

  "String getJobname(); String getName(); String toString()"() { return this.name; }
  "String getFilename()"() { return this.file; }
  "Job getParentJob()"() { return J.Job.above(this.owner + 1); }
  "JobMeta getJobMeta()"() { return Object.assign(new J.JobMeta(), this); }
  "String[] listParameters()"() { return Object.keys(this.parameters); }
  "String getParameterValue(String)"(name) { return J.Job.above(this.owner).parameters[name] ?? null; }
  "void setParameterValue(String, String)"(name, value) {
    if (Object.hasOwn(this.parameters, name)) J.ask("kettle.set_job_parameter", [this.owner, name, value ?? ""]);
  }
  "void activateParameters()"() {
    for (const name of this.$listParameters()) this.$setVariable(name, this.$getParameterValue(name));
  }
  "int getErrors()"() { return J.Job.above(this.owner).errors; }
  "void stopAll()"() { J.ask("kettle.stop_job", [this.owner]); }
});

// It shares the job's variables, where Kettle's has a copy of them.
define("org.pentaho.di.job.JobMeta", class extends J.Job {});
