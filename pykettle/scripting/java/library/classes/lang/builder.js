const { J, define, fail } = require("java/library/core");

define("java.lang.StringBuilder = java.lang.StringBuffer implements CharSequence; new(CharSequence|int?)", class {
  constructor(start = "") { this.text = typeof start === "number" ? "" : start.$toString(); }
  splice(begin, end, insert) {
    this.text = this.text.$substring(0, begin) + insert + this.text.slice(Math.max(begin, end));
    return this;
  }
  "StringBuilder append(Object|char[]); StringBuilder append(CharSequence|char[], int, int)"(value, start, end) {
    if (value instanceof Uint16Array) this.text += J.String.$valueOf(value, start, end);
    else this.text += start === undefined ? J.text(value) : J.text(value).$substring(start, end);
    return this;
  }
  "StringBuilder appendCodePoint(int)"(point) { return this.$append(String.fromCodePoint(point)); }
  "StringBuilder insert(int, Object|char[])"(at, value) { return this.splice(at, at, J.String.$valueOf(value)); }
  "StringBuilder replace(int, int, String); StringBuilder delete(int, int)"(begin, end, text = "") {
    if (end < begin) this.text.$substring(begin, end);
    return this.splice(begin, end, text);
  }
  "StringBuilder deleteCharAt(int)"(at) {
    this.$charAt(at);
    return this.splice(at, at + 1, "");
  }
  "void setCharAt(int, char)"(at, unit) { this.$deleteCharAt(at).splice(at, at, String.fromCharCode(unit)); }
  "void setLength(int)"(length) { this.text = this.text.padEnd(length, "\0").$substring(0, length); }
  "StringBuilder reverse()"() { return this.splice(0, Infinity, [...this.text].reverse().join("")); }
  "int indexOf(String, int?)"(part, from) { return this.text.$indexOf(part, from); }
  "int lastIndexOf(String, int?)"(part, from) { return this.text.$lastIndexOf(part, from); }
  "String substring(int, int?)"(begin, end) { return this.text.$substring(begin, end); }
  "void ensureCapacity(int); void trimToSize()"() {}
  "String toString()"() { return this.text; }
});

define("java.util.StringJoiner; new(CharSequence); new(CharSequence, CharSequence, CharSequence)", class {
  constructor(separator, prefix = "", suffix = "") { Object.assign(this, { separator, prefix, suffix, parts: [] }); }
  "StringJoiner add(CharSequence)"(part) {
    this.parts.push(J.text(part));
    return this;
  }
  "int length()"() { return this.$toString().length; }
  "String toString()"() { return J.text(this.prefix) + this.parts.join(J.text(this.separator)) + J.text(this.suffix); }
});

define("java.util.StringTokenizer; new(String, String?, boolean?)", class {
  constructor(text, delimiters = " \t\n\r\f", withDelimiters = false) {
    const tokens = [""];
    for (const character of text) {
      if (delimiters.includes(character)) tokens.push(withDelimiters ? character : "", "");
      else tokens[tokens.length - 1] += character;
    }
    this.left = tokens.filter(Boolean).reverse();
  }
  "boolean hasMoreTokens(); boolean hasMoreElements()"() { return this.left.length > 0; }
  "String nextToken(); Object nextElement()"() { return this.left.pop() ?? fail("NoSuchElementException"); }
  "int countTokens()"() { return this.left.length; }
});
