// Kettle's static helpers.
const { J, define } = require("java/library/core");

const isSpace = (unit) => unit === 32 || (unit > 8 && J.Character.$isWhitespace(unit));
const isEmpty = (value) =>
  value === null || (J.isArray(value) ? value.length : (value.$size ?? value.$length).call(value)) === 0;
const escaping = (name) => (text) => text && J.StringEscapeUtils[name](text);

const parsing = (parse) => (text, fallback) => {
  try {
    return parse(text);
  } catch (error) {
    J.Throwable.caught(error);
    return fallback;
  }
};

define("org.pentaho.di.core.Const", class {
  static get "String CR"() { return J.System.$lineSeparator(); }
  static get "String FILE_SEPARATOR"() { return J.File.$separator; }
  static "String DOSCR" = "\n\r";
  static "String EMPTY_STRING" = "";
  static "String XML_ENCODING" = "UTF-8";
  static "int ROUND_HALF_CEILING" = -1;
  static "String NVL(String, String)"(text, fallback) { return text || fallback; }
  static "String nullToEmpty(String)"(text) { return text ?? ""; }
  static "boolean isEmpty(CharSequence|Object[]|List)" = isEmpty;
  static "boolean isSpace(char)" = isSpace;
  static "boolean onlySpaces(String)"(text) { return J.trimmed(text, isSpace) === ""; }
  static "String trim(String)"(text) { return text && J.trimmed(text, isSpace); }
  static "String ltrim(String)"(text) { return text && J.trimmed(text, isSpace, true, false); }
  static "String rtrim(String)"(text) { return text && J.trimmed(text, isSpace, false, true); }
  static "String rightPad(String, int)"(text, size) { return (text ?? "").padEnd(size).slice(0, size); }
  static "String Lpad(String, String, int)"(text, filler, size) {
    return filler && text?.length < size ? (filler.repeat(size) + text).slice(-size) : text;
  }
  static "String Rpad(String, String, int)"(text, filler, size) {
    return filler && text !== null ? text.padEnd(size, filler) : text;
  }
  static "int toInt(String, int)" = parsing((text) => J.Integer.$parseInt(text));
  static "long toLong(String, long)" = parsing((text) => J.Long.$parseLong(text));
  static "double toDouble(String, double)" = parsing((text) => J.Double.$parseDouble(text));
  static "double round(double, int, int?); BigDecimal round(BigDecimal, int, int)"(value, places, mode = 6) {
    if (typeof value === "number")
      return Number.isFinite(value) ? this.$round(J.BigDecimal.$valueOf(value), places, mode).$doubleValue() : value;
    return value.$setScale(places, mode >= 0 ? mode : value.$signum() < 0 ? 5 : 4);
  }
  static "String replace(String, String, String)"(text, old, by) {
    return [text, old, by].includes(null) ? null : text.$replace(old, by);
  }
  static "String[] splitString(String, String|char)"(text, separator) {
    const sign = typeof separator === "number" ? String.fromCharCode(separator) : separator;
    const parts = text
      ? J.Pattern.$compile(sign, J.Pattern.$LITERAL | (sign === separator ? J.Pattern.$CASE_INSENSITIVE : 0)).$split(
          text,
          -1,
        )
      : [""];
    return parts.at(-1).length < sign.length ? parts.slice(0, -1) : parts;
  }
  static "int indexOfString(String, String[]|List)"(text, among) {
    return (among?.items?.() ?? among ?? []).findIndex((each) => text?.$equalsIgnoreCase(each));
  }
  static "String initCap(String)"(text) {
    return text.replace(
      /[\p{L}\p{Nd}_]+/gu,
      (word) => word[0].toUpperCase()[0] + word.slice(1).replace(/./g, (unit) => unit.toLowerCase()[0]),
    );
  }
  static "String removeDigits(String)"(text) { return text ? text.replace(/\p{Nd}/gu, "") : null; }
  static "String getDigitsOnly(String)"(text) { return text ? text.replace(/\P{Nd}/gu, "") : null; }
  static "String removeCRLF(String)"(text) { return (text ?? "").replace(/[\r\n]/g, ""); }
  static "String removeCR(String)"(text) { return (text ?? "").replaceAll("\r", ""); }
  static "String removeLF(String)"(text) { return (text ?? "").replaceAll("\n", ""); }
  static "String removeTAB(String)"(text) { return (text ?? "").replaceAll("\t", ""); }
  static "int getOcuranceString(String, String)"(text, regex) {
    let count = 0;
    for (const matcher = text && J.Pattern.$compile(regex).$matcher(text); text && matcher.$find();) count++;
    return count;
  }
  static "byte[] createByteArray(int)"(size) { return new Int8Array(size); }
  static "String filenameOnly(String)"(path) { return path && path.slice(path.lastIndexOf("/") + 1); }
  static "String escapeXML(String); String escapeXml(String)" = escaping("$escapeXml");
  static "String unEscapeXml(String)" = escaping("$unescapeXml");
  static "String escapeHtml(String)" = escaping("$escapeHtml");
  static "String unEscapeHtml(String)" = escaping("$unescapeHtml");
  static "String escapeSQL(String)" = escaping("$escapeSql");
  static "String protectXMLCDATA(String)"(text) { return text && `<![CDATA[${text}]]>`; }
  static "String getStackTracker(Throwable); String getClassicStackTrace(Throwable)"(error) {
    return error.$toString() + this.$CR;
  }
  static "String getEnvironmentVariable(String, String)"(name, fallback) {
    return J.System.$getProperty(name, fallback);
  }
  static "String getOS()"() { return J.System.$getProperty("os.name"); }
  static "boolean isWindows()"() { return this.$getOS().startsWith("Windows"); }
  static "boolean isLinux()"() { return this.$getOS().startsWith("Linux"); }
  static "String getHostname(); String getHostnameReal()"() { return J.recall("system.host_name", []); }
  static "Date removeTimeFromDate(Date)"(date) {
    return date && new J.Date(date.$getYear(), date.$getMonth(), date.$getDate());
  }
});

define("org.pentaho.di.core.util.Utils", class {
  static "boolean isEmpty(CharSequence|Object[]|List)" = isEmpty;
});

define("org.pentaho.di.core.util.StringUtil", class {
  static "String EMPTY_STRING" = "";
  static "boolean isEmpty(CharSequence)" = isEmpty;
  static "String generateRandomString(int, String, String, boolean)"(size, prefix, suffix, upper) {
    const text = (prefix ?? "") + J.RandomStringUtils.$random(size, "abcdefghijklmnopqrstuvwxyz") + (suffix ?? "");
    return upper ? text.toUpperCase() : text;
  }
  static "String initCap(String)"(text) {
    return text?.$trim() ? text.replace(/(?<=^| )./gs, (unit) => unit.toUpperCase()) : "";
  }
});

define("org.pentaho.di.core.encryption.Encr; new()", class {
  static "String PASSWORD_ENCRYPTED_PREFIX" = "Encrypted ";
  static "String encryptPassword(String)"(password) { return J.ask("kettle.encrypted", [password ?? ""]); }
  static "String decryptPassword(String)"(digits) {
    return digits ? this.$decryptPasswordOptionallyEncrypted(`Encrypted ${digits}`) : "";
  }
  static "String decryptPasswordOptionallyEncrypted(String)"(stored) {
    return stored && J.ask("kettle.decrypted", [stored]);
  }
  static "String encryptPasswordIfNotUsingVariables(String)"(password) {
    return /\$\{.*\}|%%.*%%/.test(password) ? password : `Encrypted ${this.$encryptPassword(password)}`;
  }
});
