// A String is a JavaScript string. Both count in UTF-16 units.
const { J, define, fail } = require("java/library/core");

const asText = (part) => (typeof part === "number" ? String.fromCodePoint(part) : J.present(part));
const foldBeyondAscii = J.cached((unit) => String.fromCharCode(unit).toUpperCase()[0].toLowerCase().charCodeAt(0));
const fold = (unit) => (unit > 127 ? foldBeyondAscii(unit) : unit >= 65 && unit <= 90 ? unit + 32 : unit);
const isTurkish = (locale) => locale?.language === "tr" || locale?.language === "az";

J.fromUnits = (units) => {
  let text = "";
  for (let at = 0; at < units.length; at += 8192)
    text += String.fromCharCode.apply(null, units.subarray(at, at + 8192));
  return text;
};

function compare(a, b) {
  for (let at = 0; at < a.length && at < b.length; at++)
    if (a[at] !== b[at]) return a.charCodeAt(at) - b.charCodeAt(at);
  return a.length - b.length;
}

define("interface java.lang.CharSequence", class {
  "int length()"() { return this.$toString().length; }
  "char charAt(int)"(at) { return this.$toString().$charAt(at); }
  "CharSequence subSequence(int, int)"(begin, end) { return this.$toString().$substring(begin, end); }
});

define("java.lang.String implements CharSequence, Comparable, Serializable", class {
  static "String new(CharSequence|char[]?); String new(char[], int, int); String new(byte[], String|Charset?); String new(byte[], int, int, String|Charset?)"(
    value = "",
    ...more
  ) {
    if (value instanceof Uint16Array) return J.String.$valueOf(value, ...more);
    if (!(value instanceof Int8Array)) return value.$toString();
    const bytes = more.length < 2 ? value : value.subarray(more[0], more[0] + more[1]);
    return J.Charset.of(more.length % 2 ? more.at(-1) : undefined).decode(bytes);
  }
  static "String valueOf(Object); String valueOf(char[]); String valueOf(char[], int, int)"(value, start = 0, count) {
    if (!(value instanceof Uint16Array)) return J.text(value);
    return J.fromUnits(value.subarray(start, start + (count ?? value.length)));
  }
  static "String format(String, Object...); String format(Locale, String, Object...)"(...given) {
    return J.Formatter.format(given.length > 2 ? given[0] : null, given.at(-2), given.at(-1) ?? [null]);
  }
  static "String join(CharSequence, Iterable); String join(CharSequence, CharSequence...)"(separator, items) {
    return Array.from(J.isArray(items) ? items : J.each(items), J.text).join(separator.$toString());
  }
  static get "Comparator CASE_INSENSITIVE_ORDER"() { return J.Comparator.of((a, b) => a.$compareToIgnoreCase(b)); }

  "int length()"() { return this.length; }
  "boolean isEmpty()"() { return this === ""; }
  "boolean isBlank()"() { return this.$strip() === ""; }
  "char charAt(int)"(at) {
    if (at < 0 || at >= this.length) fail("StringIndexOutOfBoundsException", `String index out of range: ${at}`);
    return this.charCodeAt(at);
  }
  "int codePointAt(int)"(at) { return this.codePointAt(at) ?? this.$charAt(at); }
  "int codePointCount(int, int)"(begin, end) { return [...this.$substring(begin, end)].length; }
  "String substring(int, int?)"(begin, end = this.length) {
    if (begin < 0 || begin > end || end > this.length) {
      fail("StringIndexOutOfBoundsException", `begin ${begin}, end ${end}, length ${this.length}`);
    }
    return this.slice(begin, end);
  }
  "int indexOf(String|int, int?)"(part, from = 0) { return this.indexOf(asText(part), from); }
  "int lastIndexOf(String|int, int?)"(part, from = Infinity) {
    return from < 0 ? -1 : this.lastIndexOf(asText(part), from);
  }
  "boolean contains(CharSequence)"(part) { return this.includes(part.$toString()); }
  "boolean startsWith(String, int?)"(part, at = 0) { return at >= 0 && this.startsWith(J.present(part), at); }
  "boolean endsWith(String)"(part) { return this.endsWith(J.present(part)); }
  "boolean equals(Object)"(other) { return this === other; }
  "boolean contentEquals(CharSequence)"(other) { return this === other.$toString(); }
  "boolean equalsIgnoreCase(String)"(other) {
    return this === other || (other?.length === this.length && this.$compareToIgnoreCase(other) === 0);
  }
  "boolean regionMatches(int, String, int, int); boolean regionMatches(boolean, int, String, int, int)"(...given) {
    const [at, other, otherAt, count] = given.slice(-4);
    if (at < 0 || otherAt < 0 || at + count > this.length || otherAt + count > other.length) return false;
    const [a, b] = [this.substr(at, count), other.substr(otherAt, count)];
    return given[0] === true ? a.$equalsIgnoreCase(b) : a === b;
  }
  "int compareTo(Object)"(other) { return compare(this, J.cast(other, J.String)); }
  "int compareToIgnoreCase(String)"(other) {
    for (let at = 0; at < this.length && at < other.length; at++) {
      const difference = fold(this.charCodeAt(at)) - fold(other.charCodeAt(at));
      if (difference) return difference;
    }
    return this.length - other.length;
  }
  "int hashCode()"() {
    let hash = 0;
    for (let at = 0; at < this.length; at++) hash = (Math.imul(hash, 31) + this.charCodeAt(at)) | 0;
    return hash;
  }
  "String toString(); String intern()"() { return this; }
  "String concat(String)"(other) { return this + J.present(other); }
  "String repeat(int)"(count) {
    return count < 0 ? fail("IllegalArgumentException", `count is negative: ${count}`) : this.repeat(count);
  }
  "String toUpperCase(Locale?)"(locale) { return (isTurkish(locale) ? this.replaceAll("i", "İ") : this).toUpperCase(); }
  "String toLowerCase(Locale?)"(locale) {
    return (isTurkish(locale) ? this.replaceAll("I", "ı").replaceAll("İ", "i") : this).toLowerCase();
  }
  "String trim()"() { return J.trimmed(this, (unit) => unit <= 32); }
  "String strip()"() { return J.trimmed(this, J.Character.$isWhitespace); }
  "String stripLeading()"() { return J.trimmed(this, J.Character.$isWhitespace, true, false); }
  "String stripTrailing()"() { return J.trimmed(this, J.Character.$isWhitespace, false, true); }
  "String replace(char, char); String replace(CharSequence, CharSequence)"(old, replacement) {
    const text = asText(replacement).$toString();
    return this.replaceAll(asText(old).$toString(), text.includes("$") ? () => text : text);
  }
  "boolean matches(String)"(regex) {
    const engine = J.Pattern.$compile(regex).engine("whole");
    engine.lastIndex = 0;
    return engine.test(this);
  }
  "String replaceAll(String, String)"(regex, by) { return J.Pattern.$compile(regex).$matcher(this).$replaceAll(by); }
  "String replaceFirst(String, String)"(regex, by) {
    return J.Pattern.$compile(regex).$matcher(this).$replaceFirst(by);
  }
  "String[] split(String, int?)"(regex, limit = 0) { return J.Pattern.$compile(regex).$split(this, limit); }
  "char[] toCharArray()"() { return new Uint16Array(this.length).map((_, at) => this.charCodeAt(at)); }
  "void getChars(int, int, char[], int)"(begin, end, into, at) {
    into.set(this.$substring(begin, end).$toCharArray(), at);
  }
  "byte[] getBytes(String|Charset?)"(charset) { return J.Charset.of(charset).encode(this); }
}, String.prototype);

J.trimmed = (text, isBlank, left = true, right = true) => {
  let begin = 0;
  let end = text.length;
  while (left && begin < end && isBlank(text.charCodeAt(begin))) begin++;
  while (right && end > begin && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(begin, end);
};
