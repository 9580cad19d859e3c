// Text as bytes. UTF-8 is converted here, since a call into Python for each row would be slow.
const { J, define } = require("java/library/core");

const charsets = J.cached((name) => new J.Charset(name));

define("java.nio.charset.Charset", class {
  constructor(name) {
    this.name = name;
    this.codec = J.ask("text.codec", [name], "UnsupportedEncodingException");
    this.keepsAscii = /^(utf-8|ascii|iso8859|latin|gb|cp125|big5|euc_)/.test(this.codec);
  }
  // From a Charset, a name, or nothing for the run's.
  static of(given = host.conventions.encoding) {
    return given instanceof J.Charset ? given : charsets(J.present(given));
  }
  encode(text) {
    const isAscii = this.keepsAscii && /^[\0-\x7f]*$/.test(text);
    if (!isAscii && !(this.codec === "utf-8" && text.isWellFormed()))
      return J.ask("text.encode", [text, this.name], "CharacterCodingException");
    const units = isAscii ? text : unescape(encodeURIComponent(text));
    const bytes = new Int8Array(units.length);
    for (let at = 0; at < units.length; at++) bytes[at] = units.charCodeAt(at);
    return bytes;
  }
  decode(bytes) {
    const units = J.fromUnits(new Uint8Array(bytes));
    if (this.codec === "iso8859-1" || (this.keepsAscii && /^[\0-\x7f]*$/.test(units))) return units;
    try {
      if (this.codec === "utf-8") return decodeURIComponent(escape(units));
    } catch {
      // Python names the bytes that are wrong, or replaces them if the run asks for that.
    }
    return J.ask("text.decode", [bytes, this.name], "CharacterCodingException");
  }
  static "Charset forName(String); Charset defaultCharset()" = this.of;
  "String name(); String displayName(); String toString()"() {
    return this.name.toUpperCase().replace(/^UTF8$/, "UTF-8");
  }
});

define("java.nio.charset.StandardCharsets", class {
  static get "Charset UTF_8"() { return charsets("UTF-8"); }
  static get "Charset UTF_16"() { return charsets("UTF-16"); }
  static get "Charset UTF_16BE"() { return charsets("UTF-16BE"); }
  static get "Charset UTF_16LE"() { return charsets("UTF-16LE"); }
  static get "Charset US_ASCII"() { return charsets("US-ASCII"); }
  static get "Charset ISO_8859_1"() { return charsets("ISO-8859-1"); }
});

J.bytesOf = (data) =>
  typeof data === "string" ? data.$getBytes("UTF-8") : data instanceof Int8Array ? data : data.$readAllBytes();

J.joinBytes = (parts) => {
  const bytes = new Int8Array(parts.reduce((size, part) => size + part.length, 0));
  parts.reduce((at, part) => (bytes.set(part, at), at + part.length), 0);
  return bytes;
};
