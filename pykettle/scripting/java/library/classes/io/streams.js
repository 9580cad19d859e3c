// Streams, readers and writers. Each source has more(), which gives its next piece or null; each sink has put(piece).
const { J, define, fail } = require("java/library/core");
require("java/library/classes/text/charset");
require("java/library/classes/io/file");

const PIECE = 1 << 20;
const HELD = 8192; // what a writer gathers before it writes, as in Java
const NO_BYTES = new Int8Array(0);
const pathOf = (file) => file.path ?? file;

// What byte streams and readers share. `held` is the part of the last piece that is still unread.
define("pykettle.Source implements AutoCloseable", class {
  take(count = Infinity) {
    while (this.held?.length === 0) this.held = this.more();
    if (this.held === null) return null;
    const [taken, rest] =
      typeof this.held === "string"
        ? [this.held.slice(0, count), this.held.slice(count)]
        : [this.held.subarray(0, count), this.held.subarray(count)];
    this.held = rest;
    return taken;
  }
  *pieces() { for (let piece; (piece = this.take()) !== null;) yield piece; }
  more() { return this.source?.take() ?? null; }
  read(into, start = 0, count = into?.length - start) {
    const piece = this.take(into ? count : 1);
    if (piece === null) return -1;
    if (!into) return typeof piece === "string" ? piece.charCodeAt(0) : piece[0] & 255;
    into.set(typeof piece === "string" ? piece.$toCharArray() : piece, start);
    return piece.length;
  }
  "long skip(long)"(count) { return BigInt(this.take(Number(count))?.length ?? 0); }
  "void close()"() { this.held = null; }
});

define("java.io.InputStream", class extends J.Source {
  held = NO_BYTES;
  "int read(byte[]?); int read(byte[], int, int)"(...given) { return this.read(...given); }
  "byte[] readAllBytes()"() { return J.joinBytes([...this.pieces()]); }
  "int available()"() { return (this.held = this.$readAllBytes()).length; }
});

define("java.io.ByteArrayInputStream; new(byte[])", class extends J.InputStream {
  constructor(bytes) { Object.assign(super(), { held: bytes }); }
});

define("java.io.BufferedInputStream; new(InputStream, int?)", class extends J.InputStream {
  constructor(source) { Object.assign(super(), { source }); }
});

define("java.io.FileInputStream; new(String|File)", class extends J.InputStream {
  constructor(file) {
    Object.assign(super(), { path: pathOf(file), done: 0 });
    this.held = this.more();
  }
  more() {
    const piece = J.onFile("read", this.path, this.done, Math.max(PIECE, Math.min(this.done, 16 * PIECE)));
    this.done += piece.length;
    return piece.length ? piece : null;
  }
});

define("java.io.Reader", class extends J.Source {
  held = "";
  rest() { return [...this.pieces()].join(""); }
  "int read(char[]?); int read(char[], int, int)"(...given) { return this.read(...given); }
  "boolean ready()"() { return this.take(0) !== null; }
});

define("java.io.StringReader; new(String)", class extends J.Reader {
  constructor(text) { Object.assign(super(), { held: J.present(text) }); }
});

define("java.io.InputStreamReader; new(InputStream, String|Charset?)", class extends J.Reader {
  constructor(bytes, charset) { Object.assign(super(), { bytes, charset: J.Charset.of(charset) }); }
  // Up to the end of a line, so that no character is cut in two.
  more() {
    const parts = [];
    for (const piece of this.bytes.pieces()) {
      const end = this.charset.keepsAscii ? piece.lastIndexOf(10) + 1 : 0;
      parts.push(end ? piece.subarray(0, end) : piece);
      if (end) {
        this.bytes.held = piece.subarray(end);
        return this.charset.decode(J.joinBytes(parts));
      }
    }
    return parts.length ? this.charset.decode(J.joinBytes(parts)) : null;
  }
});

define("java.io.FileReader; new(String|File, Charset?)", class extends J.InputStreamReader {
  constructor(file, charset) { super(new J.FileInputStream(file), charset); }
});

define("java.io.BufferedReader; new(Reader, int?)", class extends J.Reader {
  constructor(source) { Object.assign(super(), { source }); }
  "String readLine()"() {
    if (!this.$ready()) return null;
    const end = /\r\n?|\n/.exec(this.held); // a piece ends only where a line does
    return end ? this.take(end.index + end[0].length).slice(0, end.index) : this.take();
  }
  "Stream lines()"() {
    const lines = [];
    while (this.$ready()) lines.push(this.$readLine());
    return new J.Stream(lines);
  }
});

define("java.util.Scanner implements Iterator, AutoCloseable; new(String|Reader); new(File|InputStream, String?)", class {
  constructor(source, charset) {
    const reader =
      source instanceof J.File
        ? new J.FileReader(source, charset)
        : source instanceof J.InputStream
          ? new J.InputStreamReader(source, charset)
          : source;
    Object.assign(this, { text: reader.rest?.() ?? reader, at: 0 }).$useDelimiter("\\s+");
  }
  // The next token's start and end, or null.
  token() {
    const start = this.delimiter.run("start", this.at) ? this.delimiter.end : this.at;
    if (start >= this.text.length) return null;
    const found = this.delimiter.$find(start) && (this.delimiter.end > start || this.delimiter.$find());
    return [start, found ? this.delimiter.$start() : this.text.length];
  }
  "Scanner useDelimiter(String|Pattern)"(pattern) {
    return Object.assign(this, {
      delimiter: (pattern instanceof J.Pattern ? pattern : J.Pattern.$compile(pattern)).$matcher(this.text),
    });
  }
  "boolean hasNext()"() { return this.token() !== null; }
  "String next()"() {
    const [start, end] = this.token() ?? fail("NoSuchElementException");
    return this.text.slice(start, (this.at = end));
  }
  "boolean hasNextInt(); boolean hasNextLong()"() {
    return this.$hasNext() && /^[+-]?\d+$/.test(this.text.slice(...this.token()));
  }
  "int nextInt()"() { return J.Integer.$parseInt(this.$next()); }
  "long nextLong()"() { return J.Long.$parseLong(this.$next()); }
  "double nextDouble()"() { return J.Double.$parseDouble(this.$next()); }
  "boolean hasNextLine()"() { return this.at < this.text.length; }
  "String nextLine()"() {
    if (!this.$hasNextLine()) fail("NoSuchElementException", "No line found");
    const [whole, line] = Object.assign(/(.*)(?:\r\n|[^])?/y, { lastIndex: this.at }).exec(this.text);
    this.at += whole.length;
    return line;
  }
  "void close()"() {}
});

define("java.io.OutputStream implements AutoCloseable", class {
  "void write(byte[]|int); void write(byte[], int, int)"(data, start = 0, count = data.length) {
    this.put(typeof data === "number" ? Int8Array.of(data) : data.slice(start, start + count));
  }
  "void flush()"() {}
  "void close()"() { this.$flush(); }
});

define("java.io.FileOutputStream; new(String|File, boolean?)", class extends J.OutputStream {
  constructor(file, append = false) {
    Object.assign(super(), { path: pathOf(file) });
    J.onFile("write", this.path, NO_BYTES, append);
  }
  put(bytes) { J.onFile("write", this.path, bytes, true); }
});

define("java.io.ByteArrayOutputStream; new(int?)", class extends J.OutputStream {
  parts = [];
  count = 0;
  put(bytes) {
    this.parts.push(bytes);
    this.count += bytes.length;
  }
  "int size()"() { return this.count; }
  "void reset()"() { [this.parts, this.count] = [[], 0]; }
  "byte[] toByteArray()"() { return J.joinBytes(this.parts); }
  "String toString(String|Charset?)"(charset) { return J.Charset.of(charset).decode(this.$toByteArray()); }
});

define("java.io.BufferedOutputStream; new(OutputStream, int?)", class extends J.ByteArrayOutputStream {
  constructor(sink) { Object.assign(super(), { sink }); }
  put(bytes) {
    super.put(bytes);
    if (this.count >= HELD) this.$flush();
  }
  $flush() {
    this.sink.put(this.$toByteArray());
    this.$reset();
    this.sink.$flush();
  }
});

define("java.io.Writer implements AutoCloseable", class {
  put(text) { this.sink.put(text); }
  "void write(String|char[]|int); void write(String|char[], int, int)"(data, start = 0, count = data.length) {
    this.put(typeof data === "number" ? String.fromCharCode(data) : J.String.$valueOf(data).substr(start, count));
  }
  "Writer append(CharSequence|char)"(text) {
    this.$write(typeof text === "number" ? text : J.text(text));
    return this;
  }
  "void flush()"() { this.sink?.$flush(); }
  "void close()"() { this.$flush(); }
});

define("java.io.StringWriter; new(int?)", class extends J.Writer {
  builder = new J.StringBuilder();
  put(text) { this.builder.$append(text); }
  "StringBuilder getBuffer()"() { return this.builder; }
  "String toString()"() { return this.builder.text; }
});

define("java.io.OutputStreamWriter; new(OutputStream, String|Charset?)", class extends J.Writer {
  constructor(sink, charset) { Object.assign(super(), { sink, charset: J.Charset.of(charset), held: "" }); }
  put(text) { if ((this.held += text).length >= HELD && text.isWellFormed()) this.$flush(); }
  $flush() {
    if (!this.held) return;
    const mark = this.hasWritten && this.charset.codec === "utf-16" ? 2 : 0;
    this.sink.put(this.charset.encode(this.held).subarray(mark));
    [this.held, this.hasWritten] = ["", true];
    this.sink.$flush();
  }
});

define("java.io.FileWriter; new(String|File, boolean?); new(String|File, Charset, boolean?)", class extends J.OutputStreamWriter {
  constructor(file, ...more) {
    super(
      new J.FileOutputStream(file, more.includes(true)),
      more.find((each) => each instanceof J.Charset),
    );
  }
});

define("java.io.BufferedWriter; new(Writer, int?)", class extends J.Writer {
  constructor(sink) { Object.assign(super(), { sink }); }
  "void newLine()"() { this.put(J.System.$lineSeparator()); }
});

define("java.io.PrintWriter = java.io.PrintStream; new(Writer|OutputStream, boolean?); new(String|File, String?)", class extends J.Writer {
  constructor(sink, more) {
    if (!(sink instanceof J.Writer)) {
      sink =
        sink instanceof J.OutputStream
          ? new J.OutputStreamWriter(sink)
          : new J.OutputStreamWriter(new J.FileOutputStream(sink), more);
    }
    Object.assign(super(), { sink, flushesLines: more === true });
  }
  "void print(Object|char[])"(value) { this.put(J.String.$valueOf(value)); }
  "void println(Object|char[]?)"(value = "") {
    this.put(J.String.$valueOf(value) + J.System.$lineSeparator());
    if (this.flushesLines) this.$flush();
  }
  "PrintWriter printf(String, Object...); PrintWriter format(String, Object...)"(format, values) {
    this.put(J.String.$format(format, values));
    return this;
  }
});

// System.out and System.err, whose lines go to the log.
define("pykettle.Console", class extends J.Writer {
  held = "";
  put(text) {
    const lines = (this.held + text).split(/\r?\n/);
    this.held = lines.pop();
    for (const line of lines) J.ask("system.log", ["Basic", line]);
  }
});
