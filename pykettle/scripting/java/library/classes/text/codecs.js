// URL encoding, hexadecimal, Base64, digests and UUIDs, under the JDK's names and those of Commons Codec.
const { J, define, fail } = require("java/library/core");
require("java/library/classes/text/charset");

const PAIRS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const ascii = (data) => (typeof data === "string" ? data : J.fromUnits(new Uint8Array(data)));

function hex(bytes) {
  let text = "";
  for (const byte of bytes) text += PAIRS[byte & 255];
  return text;
}

function unhex(text) {
  if (text.length % 2 || /[^0-9a-f]/i.test(text))
    fail("IllegalArgumentException", `not pairs of hexadecimal digits: ${text}`);
  return new Int8Array(text.length / 2).map((_, at) => parseInt(text.substr(2 * at, 2), 16));
}

function base64(bytes, { forUrls = false, padded = true, width = 0, lineEnd = "\r\n" } = {}) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 3) {
    const bits = ((bytes[at] & 255) << 16) | ((bytes[at + 1] & 255) << 8) | (bytes[at + 2] & 255);
    text += ALPHABET[bits >> 18] + ALPHABET[(bits >> 12) & 63] + ALPHABET[(bits >> 6) & 63] + ALPHABET[bits & 63];
  }
  text = text.slice(0, Math.ceil((bytes.length * 4) / 3)).padEnd(padded ? text.length : 0, "=");
  if (forUrls) text = text.replaceAll("+", "-").replaceAll("/", "_");
  return width ? (text.match(new RegExp(`.{1,${width}}`, "g")) ?? []).join(lineEnd) : text;
}

// Skips whatever is not of either alphabet.
function unbase64(data) {
  const text = ascii(data)
    .split("=")[0]
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^A-Za-z0-9+/]/g, "");
  return new Int8Array((text.length * 3) >> 2).map((_, at) => {
    const [first, shift] = [Math.floor((at * 4) / 3), 4 - 2 * (at % 3)];
    return ((ALPHABET.indexOf(text[first]) << 6) | ALPHABET.indexOf(text[first + 1])) >> shift;
  });
}

define("java.net.URLEncoder", class {
  static "String encode(String, String|Charset?)"(text, name) {
    const charset = J.Charset.of(name);
    return text
      .replace(/[^\w.* -]+/g, (run) => hex(charset.encode(run)).toUpperCase().replace(/../g, "%$&"))
      .replaceAll(" ", "+");
  }
});

define("java.net.URLDecoder", class {
  static "String decode(String, String|Charset?)"(text, name) {
    const charset = J.Charset.of(name);
    if (/%(?![0-9a-f]{2})/i.test(text))
      fail("IllegalArgumentException", "URLDecoder: Illegal hex characters in escape (%) pattern");
    return text.replaceAll("+", " ").replace(/(%..)+/g, (run) => charset.decode(unhex(run.replaceAll("%", ""))));
  }
});

define("org.apache.commons.codec.binary.Hex", class {
  static "String encodeHexString(byte[])" = hex;
  static "char[] encodeHex(byte[], boolean?)"(bytes, lower = true) {
    return (lower ? hex(bytes) : hex(bytes).toUpperCase()).$toCharArray();
  }
  static "byte[] decodeHex(String|char[])"(text) { return unhex(J.String.$valueOf(text)); }
});

define("java.util.Base64", class {
  static "Encoder getEncoder()"() { return new J.Encoder({}); }
  static "Encoder getUrlEncoder()"() { return new J.Encoder({ forUrls: true }); }
  static "Encoder getMimeEncoder()"() { return new J.Encoder({ width: 76 }); }
  static "Decoder getDecoder()"() { return new J.Decoder(/[^A-Za-z0-9+/=]/); }
  static "Decoder getUrlDecoder()"() { return new J.Decoder(/[^\w=-]/); }
  static "Decoder getMimeDecoder()"() { return new J.Decoder(null); }
});

define("java.util.Base64.Encoder", class {
  constructor(style) { this.style = style; }
  "String encodeToString(byte[])"(bytes) { return base64(bytes, this.style); }
  "byte[] encode(byte[])"(bytes) { return J.bytesOf(base64(bytes, this.style)); }
  "Encoder withoutPadding()"() { return new J.Encoder({ ...this.style, padded: false }); }
});

define("java.util.Base64.Decoder", class {
  constructor(illegal) { this.illegal = illegal; }
  "byte[] decode(String|byte[])"(data) {
    const found = this.illegal?.exec(ascii(data));
    return found
      ? fail("IllegalArgumentException", `Illegal base64 character ${found[0].charCodeAt(0).toString(16)}`)
      : unbase64(data);
  }
});

define("org.apache.commons.codec.binary.Base64 as CommonsBase64; new()", class {
  static "String encodeBase64String(byte[])"(bytes) { return bytes && base64(bytes); }
  static "String encodeBase64URLSafeString(byte[])"(bytes) {
    return bytes && base64(bytes, { forUrls: true, padded: false });
  }
  static "byte[] encodeBase64(byte[], boolean?)"(bytes, inLines = false) {
    return bytes && J.bytesOf(inLines && bytes.length ? `${base64(bytes, { width: 76 })}\r\n` : base64(bytes));
  }
  static "byte[] decodeBase64(String|byte[])"(data) { return data === null ? null : unbase64(data); }
  "String encodeToString(byte[]); String encodeAsString(byte[])"(bytes) { return base64(bytes); }
  "byte[] encode(byte[])"(bytes) { return J.bytesOf(base64(bytes)); }
  "byte[] decode(String|byte[])"(data) { return unbase64(data); }
});

define("javax.xml.bind.DatatypeConverter", class {
  static "String printBase64Binary(byte[])"(bytes) { return base64(bytes); }
  static "byte[] parseBase64Binary(String)" = unbase64;
  static "String printHexBinary(byte[])"(bytes) { return hex(bytes).toUpperCase(); }
  static "byte[] parseHexBinary(String)" = unhex;
  static "Calendar parseDateTime(String); Calendar parseDate(String)"(text) {
    const found = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?(Z|[+-]\d\d:\d\d)?$/.exec(text.trim());
    const [, year, month, day, hour = 0, minute = 0, second = 0, fraction = "", zone] =
      found ?? fail("IllegalArgumentException", text);
    const calendar = new J.GregorianCalendar(+year, month - 1, +day, +hour, +minute, +second);
    calendar.$set(J.Calendar.$MILLISECOND, Number(fraction.padEnd(3, "0").slice(0, 3)));
    if (zone) calendar.$setTimeZone(J.TimeZone.$getTimeZone(`GMT${zone === "Z" ? "+0" : zone}`));
    return calendar;
  }
});

function digest(algorithm, data, key = null) {
  const ours = key === null && require("java/library/digests")[algorithm.toUpperCase().replace(/^SHA(?=\d)/, "SHA-")];
  return ours
    ? ours(J.bytesOf(data))
    : J.ask("text.digest", [algorithm, J.bytesOf(data), key], "NoSuchAlgorithmException");
}

const checked = J.cached((algorithm) => (digest(algorithm, ""), algorithm));

// Gathers bytes until their digest is asked for.
define("pykettle.Digester", class {
  constructor(algorithm) { Object.assign(this, { algorithm, parts: [] }); }
  take(last) {
    return J.joinBytes(last === undefined ? this.parts.splice(0) : [...this.parts.splice(0), J.present(last)]);
  }
  "void update(byte[]|byte); void update(byte[], int, int)"(data, start = 0, count = data.length) {
    this.parts.push(typeof data === "number" ? Int8Array.of(data) : data.slice(start, start + count));
  }
  "void reset()"() { this.parts = []; }
  "String getAlgorithm()"() { return this.algorithm; }
});

define("java.security.MessageDigest", class extends J.Digester {
  static "MessageDigest getInstance(String)"(algorithm) { return new this(checked(algorithm)); }
  static "boolean isEqual(byte[], byte[])"(a, b) { return hex(a) === hex(b); }
  "byte[] digest(byte[]?)"(last) { return digest(this.algorithm, this.take(last)); }
});

define("javax.crypto.spec.SecretKeySpec = javax.crypto.SecretKey = java.security.Key; new(byte[], String)", class {
  constructor(bytes, algorithm) { Object.assign(this, { bytes, algorithm }); }
  "String getAlgorithm()"() { return this.algorithm; }
});

define("javax.crypto.Mac", class extends J.Digester {
  static "Mac getInstance(String)"(algorithm) {
    checked(algorithm.slice(4));
    return new this(algorithm);
  }
  "void init(SecretKeySpec)"(key) { this.key = key.bytes; }
  "byte[] doFinal(byte[]?)"(last) {
    return digest(
      this.algorithm.slice(4),
      this.take(last),
      this.key ?? fail("IllegalStateException", "MAC not initialized"),
    );
  }
});

define("org.apache.commons.codec.digest.DigestUtils", class {
  static "byte[] md5(String|byte[]|InputStream)"(data) { return digest("MD5", data); }
  static "byte[] sha1(String|byte[]|InputStream); byte[] sha(String|byte[])"(data) { return digest("SHA-1", data); }
  static "byte[] sha256(String|byte[]|InputStream)"(data) { return digest("SHA-256", data); }
  static "String md5Hex(String|byte[]|InputStream)"(data) { return hex(digest("MD5", data)); }
  static "String sha1Hex(String|byte[]|InputStream); String shaHex(String|byte[])"(data) {
    return hex(digest("SHA-1", data));
  }
  static "String sha256Hex(String|byte[]|InputStream)"(data) { return hex(digest("SHA-256", data)); }
  static "String sha384Hex(String|byte[]|InputStream)"(data) { return hex(digest("SHA-384", data)); }
  static "String sha512Hex(String|byte[]|InputStream)"(data) { return hex(digest("SHA-512", data)); }
});

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

define("java.util.zip.CRC32 = java.util.zip.Checksum; new()", class {
  crc = -1;
  "void update(byte[]|int); void update(byte[], int, int)"(data, start = 0, count = data.length) {
    for (const byte of typeof data === "number" ? [data] : data.subarray(start, start + count))
      this.crc = CRC_TABLE[(this.crc ^ byte) & 255] ^ (this.crc >>> 8);
  }
  "long getValue()"() { return BigInt(~this.crc >>> 0); }
  "void reset()"() { this.crc = -1; }
});

define("java.util.UUID implements Comparable", class {
  constructor(bytes, version) {
    if (version) [bytes[6], bytes[8]] = [(bytes[6] & 15) | (version << 4), (bytes[8] & 63) | 128];
    this.digits = hex(bytes);
  }
  static "UUID randomUUID()"() {
    return new J.UUID(
      new Int8Array(16).map(() => host.random() * 256),
      4,
    );
  }
  static "UUID nameUUIDFromBytes(byte[])"(bytes) { return new J.UUID(digest("MD5", bytes), 3); }
  static "UUID fromString(String)"(text) {
    const parts = text.split("-");
    if (parts.length !== 5) fail("IllegalArgumentException", `Invalid UUID string: ${text}`);
    return new J.UUID(unhex(parts.map((part, at) => part.padStart([8, 4, 4, 4, 12][at], "0")).join("")));
  }
  "long getMostSignificantBits()"() { return BigInt.asIntN(64, BigInt(`0x${this.digits.slice(0, 16)}`)); }
  "long getLeastSignificantBits()"() { return BigInt.asIntN(64, BigInt(`0x${this.digits.slice(16)}`)); }
  "int compareTo(Object)"(other) {
    return (
      J.order(this.$getMostSignificantBits(), other.$getMostSignificantBits()) ||
      J.order(this.$getLeastSignificantBits(), other.$getLeastSignificantBits())
    );
  }
  "boolean equals(Object)"(other) { return other?.digits === this.digits; }
  "int hashCode()"() { return (this.$getMostSignificantBits() ^ this.$getLeastSignificantBits()).$hashCode(); }
  "String toString()"() { return this.digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"); }
});
