// The rows that a script step has made and failed, on their way to Python in batches.
const { rowCell } = require("javascript/runtime/cells");

// It holds either whole rows, all of one RowMeta, or only the cells that the step changes in the rows that came in.
exports.Outbox = class {
  constructor(changedTypes, batchRows) {
    Object.assign(this, { changedTypes, batchRows, meta: null, written: 0, rejected: 0, closed: false });
    this.empty();
  }

  empty() {
    this.types = this.meta ? this.types : this.changedTypes;
    this.columns = this.types.map(() => []);
    this.sources = []; // for each row, the position of the incoming row that led to it
    this.problems = [];
  }

  // The caller has stored the cells in `columns`, at `sources.length`.
  added(source) {
    this.written++;
    if (this.sources.push(source) >= this.batchRows) this.send();
  }

  holdChanges() {
    if (!this.meta) return;
    this.send();
    this.meta = null;
    this.empty();
  }

  put(meta, row, source) {
    if (meta !== this.meta || meta.$size() !== this.types.length) {
      this.send();
      this.meta = meta;
      this.fields = meta.describe();
      this.types = meta.values.map((value) => value.$getTypeDesc());
      this.converters = meta.values.map((value, at) => rowCell(this.types[at], value.$getName()));
      this.empty();
    }
    const { columns, converters } = this;
    for (let at = 0, size = this.sources.length; at < columns.length; at++)
      columns[at][size] = converters[at](row[at] ?? null);
    this.added(source);
  }

  // Python decides whether the step goes on. It is asked after 1, 2, 4, 8 ... failures, so that many cost little.
  failed(source, message) {
    this.problems.push([source, message]);
    this.rejected++;
    if (!(this.rejected & (this.rejected - 1))) this.send();
  }

  send() {
    const { sources, problems, types } = this;
    if (!sources.length && !problems.length) return;
    const columns = this.columns.map((cells, at) => ((cells.length = sources.length), host.column(types[at], cells)));
    this.empty();
    if (problems.length) this.closed ||= host.call("fail_rows", problems);
    if (sources.length) host.post("deliver", host.column("Integer", sources), columns, this.meta && this.fields);
  }
};
