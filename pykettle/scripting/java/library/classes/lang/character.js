// A char is its UTF-16 unit, as a number.
const { J, define } = require("java/library/core");

const having = (pattern) => (point) => pattern.test(String.fromCodePoint(point));
const isDigit = having(/\p{Nd}/u);

function recased(point, text) {
  return [...text].length === 1 ? text.codePointAt(0) : point;
}

define("java.lang.Character implements Comparable, Serializable; new(char)", class {
  constructor(value) { this.value = value; }
  static shared = new Array(128);
  static box(value) { return value > 127 ? new this(value) : (this.shared[value] ??= new this(value)); }
  static "Class TYPE" = J.Class.named("char");
  static "char MIN_VALUE" = 0;
  static "char MAX_VALUE" = 65535;
  static "int MAX_RADIX" = 36;
  static "Character valueOf(char)" = this.box;
  static "String toString(int)" = String.fromCodePoint;
  static "boolean isDigit(int)"(point) { return point < 128 ? point >= 48 && point <= 57 : isDigit(point); }
  static "boolean isLetter(int)" = having(/\p{L}/u);
  static "boolean isAlphabetic(int)" = having(/\p{Alphabetic}/u);
  static "boolean isIdeographic(int)" = having(/\p{Ideographic}/u);
  static "boolean isLetterOrDigit(int)" = having(/[\p{L}\p{Nd}]/u);
  static "boolean isUpperCase(int)" = having(/\p{Uppercase}/u);
  static "boolean isLowerCase(int)" = having(/\p{Lowercase}/u);
  static "boolean isSpaceChar(int)" = having(/\p{Z}/u);
  static "boolean isISOControl(int)" = having(/\p{Cc}/u);
  static "boolean isWhitespace(int)" = having(/[\t-\r\x1c-\x1f]|(?![\u00a0\u2007\u202f])\p{Z}/u);
  static "boolean isHighSurrogate(char)"(unit) { return unit >> 10 === 0x36; }
  static "boolean isLowSurrogate(char)"(unit) { return unit >> 10 === 0x37; }
  static "boolean isSurrogate(char)"(unit) { return unit >> 11 === 0x1b; }
  static "char toUpperCase(char); int toUpperCase(int)"(point) {
    return recased(point, String.fromCodePoint(point).toUpperCase());
  }
  static "char toLowerCase(char); int toLowerCase(int)"(point) {
    return recased(point, String.fromCodePoint(point).toLowerCase());
  }
  static "char[] toChars(int)"(point) { return String.fromCodePoint(point).$toCharArray(); }
  static "int charCount(int)"(point) { return point > 0xffff ? 2 : 1; }
  static "int digit(int, int); int getNumericValue(int)"(point, radix = 36) {
    let value = parseInt(String.fromCodePoint(point >= 0xff10 && point <= 0xff5a ? point - 0xfee0 : point), 36);
    if (value !== value && isDigit(point)) for (value = 0; value < 9 && isDigit(point - value - 1);) value++;
    return value < radix ? value : -1;
  }
  static "char forDigit(int, int)"(digit, radix) {
    return digit >= 0 && digit < radix ? digit.toString(36).charCodeAt(0) : 0;
  }
  static "int compare(char, char)"(a, b) { return a - b; }
  "char charValue(); int hashCode()"() { return this.value; }
  "boolean equals(Object)"(other) { return other instanceof J.Character && other.value === this.value; }
  "int compareTo(Object)"(other) { return this.value - other.value; }
  "String toString()"() { return String.fromCharCode(this.value); }
});
