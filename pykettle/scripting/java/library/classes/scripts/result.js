// `previous_result`. Its rows and files come from Python when they are first asked for, and go back if they have changed.
const { J, define } = require("java/library/core");
const { rowCell } = require("javascript/runtime/cells");

const FILE_KINDS = ["GENERAL", "LOG", "ERRORLINE", "ERROR", "WARNING"];
const contents = (rows) =>
  Array.from(J.each(rows), (row) => [row.$getRowMeta(), row.$size(), ...row.$getData()]).flat();

// Rows that follow each other with the same RowMeta make a batch.
function batches(rows) {
  const groups = [];
  for (const row of J.each(rows)) {
    if (groups.at(-1)?.meta !== row.$getRowMeta()) groups.push({ meta: row.$getRowMeta(), data: [] });
    groups.at(-1).data.push(row.$getData());
  }
  return groups.map(({ meta, data }) => ({
    fields: meta.describe(),
    size: data.length,
    columns: meta.values.map((value, at) => {
      const convert = rowCell(value.$getTypeDesc(), value.$getName());
      return host.column(
        value.$getTypeDesc(),
        data.map((row) => convert(row[at] ?? null)),
      );
    }),
  }));
}

define("org.pentaho.di.core.Result", class {
  constructor(counts) {
    this.counts = {
      ok: false,
      stopped: false,
      errors: 0,
      exit_status: 0,
      files_retrieved: 0,
      entry_number: 0,
      ...counts,
    };
  }
  // One that is not the entry's own has no rows or files to fetch.
  emptied() { return Object.assign(this, { rows: new J.ArrayList(), files: new J.LinkedHashMap(), logText: null }); }
  changes() {
    const now = this.rows && contents(this.rows);
    const changed =
      now && (now.length !== this.before?.length || now.some((item, at) => !Object.is(item, this.before[at])));
    return {
      counts: this.counts,
      log: this.logText,
      rows: changed ? batches(this.rows) : null,
      files: this.files ? Array.from(J.each(this.files.$values()), (file) => file.facts) : null,
    };
  }

  "List getRows()"() {
    if (this.rows) return this.rows;
    this.rows = new J.ArrayList();
    for (const batch of host.call("result_rows")) {
      const meta = J.RowMeta.of(batch.fields);
      for (const data of J.RowMeta.rowsIn(batch)) this.rows.$add(J.create(J.RowMetaAndData, meta, data));
    }
    this.before = contents(this.rows);
    return this.rows;
  }
  "void setRows(List)"(rows) { this.rows = rows ?? this.rows; }
  "Map getResultFiles()"() {
    if (this.files) return this.files;
    this.files = new J.LinkedHashMap();
    for (const facts of host.call("result_files"))
      this.files.$put(facts.url, Object.assign(Object.create(J.ResultFile.prototype), { facts }));
    return this.files;
  }
  "void setResultFiles(Map)"(files) { this.files = files; }
  "List getResultFilesList()"() { return J.create(J.ArrayList, this.$getResultFiles().$values()); }

  "String getLogText()"() { return this.logText === undefined ? host.call("result_log") : this.logText; }
  "void setLogText(String)"(text) { this.logText = text; }
  "boolean getResult()"() { return this.counts.ok; }
  "void setResult(boolean)"(ok) { this.counts.ok = ok; }
  "boolean isStopped()"() { return this.counts.stopped; }
  "long getEntryNr()"() { return BigInt(this.counts.entry_number); }
  "int getExitStatus()"() { return this.counts.exit_status; }
  "void setExitStatus(int)"(status) { this.counts.exit_status = status; }
  "long getNrErrors()"() { return BigInt(this.counts.errors); }
  "void setNrErrors(long)"(count) { this.counts.errors = Number(count); }
  "long getNrFilesRetrieved()"() { return BigInt(this.counts.files_retrieved); }
  "void setNrFilesRetrieved(long)"(count) { this.counts.files_retrieved = Number(count); }
  "long getNrLinesInput()"() { return BigInt(this.counts.input); }
  "void setNrLinesInput(long)"(count) { this.counts.input = Number(count); }
  "long getNrLinesOutput()"() { return BigInt(this.counts.output); }
  "void setNrLinesOutput(long)"(count) { this.counts.output = Number(count); }
  "long getNrLinesRead()"() { return BigInt(this.counts.read); }
  "void setNrLinesRead(long)"(count) { this.counts.read = Number(count); }
  "long getNrLinesWritten()"() { return BigInt(this.counts.written); }
  "void setNrLinesWritten(long)"(count) { this.counts.written = Number(count); }
  "long getNrLinesUpdated()"() { return BigInt(this.counts.updated); }
  "void setNrLinesUpdated(long)"(count) { this.counts.updated = Number(count); }
  "long getNrLinesDeleted()"() { return BigInt(this.counts.deleted); }
  "void setNrLinesDeleted(long)"(count) { this.counts.deleted = Number(count); }
  "long getNrLinesRejected()"() { return BigInt(this.counts.rejected); }
  "void setNrLinesRejected(long)"(count) { this.counts.rejected = Number(count); }
  "void clear()"() {
    for (const name of [
      "input",
      "output",
      "read",
      "written",
      "updated",
      "deleted",
      "rejected",
      "errors",
      "files_retrieved",
    ])
      this.counts[name] = 0;
    this.logText = null;
  }
});

define("org.pentaho.di.core.ResultFile; new(int, FileObject, String, String)", class {
  constructor(kind, file, parent, origin) {
    this.facts = {
      url: file.$toString(),
      kind: FILE_KINDS[kind],
      origin: origin ?? "",
      origin_parent: parent ?? "",
      comment: "",
      timestamp: host.now(),
    };
  }
  static "int FILE_TYPE_GENERAL" = 0;
  static "int FILE_TYPE_LOG" = 1;
  static "int FILE_TYPE_ERRORLINE" = 2;
  static "int FILE_TYPE_ERROR" = 3;
  static "int FILE_TYPE_WARNING" = 4;
  "FileObject getFile()"() { return J.KettleVFS.$getFileObject(this.facts.url); }
  "int getType()"() { return FILE_KINDS.indexOf(this.facts.kind); }
  "String getTypeCode()"() { return this.facts.kind; }
  "String getOrigin()"() { return this.facts.origin; }
  "String getOriginParent()"() { return this.facts.origin_parent; }
  "String getComment()"() { return this.facts.comment || null; }
  "void setComment(String)"(comment) { this.facts.comment = comment ?? ""; }
  "Date getTimestamp()"() { return new J.Date(this.facts.timestamp); }
  "String toString()"() { return `${this.facts.url} - ${this.facts.kind}`; }
});
