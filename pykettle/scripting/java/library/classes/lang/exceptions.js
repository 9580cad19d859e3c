const { J, define } = require("java/library/core");

define("java.lang.Throwable implements Serializable; new(String|Throwable?); new(String, Throwable)", class extends Error {
  constructor(detail = null, cause = null) {
    super();
    [this.detail, this.cause] = detail instanceof J.Throwable ? [detail.$toString(), detail] : [detail, cause];
  }
  get name() { return this.constructor.javaName; }
  get message() { return this.$getMessage() ?? ""; }

  // What a `catch` sees of an error: V8's own stand for Java's. Any other is not the user's to catch, and goes on.
  static caught(error) {
    if (error instanceof J.Throwable) return error;
    const [, key, message] = V8_ERRORS.find(([pattern]) => pattern.test(error)) ?? [];
    if (!key) throw error;
    return Object.assign(new J[key](message), { stack: error.stack });
  }

  "String getMessage()"() { return this.detail ?? null; }
  "String getLocalizedMessage()"() { return this.$getMessage(); }
  "Throwable getCause()"() { return this.cause; }
  "Throwable initCause(Throwable)"(cause) { return Object.assign(this, { cause }); }
  "Object[] getStackTrace()"() { return []; }
  "void printStackTrace(PrintWriter?)"(out = J.System.$err) { out.$println(this.$toString()); }
  "String toString()"() {
    const message = this.$getLocalizedMessage();
    return message === null ? this.name : `${this.name}: ${message}`;
  }
});

const V8_ERRORS = [
  [/^TypeError: .*\b(null|is not iterable)\b/, "NullPointerException", null],
  [/^RangeError: Division by zero/, "ArithmeticException", "/ by zero"],
  [/^RangeError: Maximum call stack/, "StackOverflowError", null],
  [/^RangeError: (Invalid (string|array) length|Array buffer allocation)/, "OutOfMemoryError", "Java heap space"],
];

define("java.lang.Exception", class extends J.Throwable {});
define("java.lang.Error", class extends J.Throwable {});
define("java.lang.AssertionError", class extends J.Error {});
define("java.lang.StackOverflowError", class extends J.Error {});
define("java.lang.OutOfMemoryError", class extends J.Error {});
define("java.lang.RuntimeException", class extends J.Exception {});
define("java.lang.InterruptedException", class extends J.Exception {});
define("java.lang.CloneNotSupportedException", class extends J.Exception {});
define("java.lang.ClassNotFoundException", class extends J.Exception {});
define("java.lang.ArithmeticException", class extends J.RuntimeException {});
define("java.lang.ClassCastException", class extends J.RuntimeException {});
define("java.lang.NullPointerException", class extends J.RuntimeException {});
define("java.lang.NegativeArraySizeException", class extends J.RuntimeException {});
define("java.lang.SecurityException", class extends J.RuntimeException {});
define("java.lang.IllegalStateException", class extends J.RuntimeException {});
define("java.lang.UnsupportedOperationException", class extends J.RuntimeException {});
define("java.lang.IllegalArgumentException", class extends J.RuntimeException {});
define("java.lang.NumberFormatException", class extends J.IllegalArgumentException {});
define("java.lang.IndexOutOfBoundsException", class extends J.RuntimeException {});
define("java.lang.ArrayIndexOutOfBoundsException", class extends J.IndexOutOfBoundsException {});
define("java.lang.StringIndexOutOfBoundsException", class extends J.IndexOutOfBoundsException {});
define("java.util.NoSuchElementException", class extends J.RuntimeException {});
define("java.util.EmptyStackException", class extends J.RuntimeException {});
define("java.util.ConcurrentModificationException", class extends J.RuntimeException {});
define("java.util.IllegalFormatException", class extends J.IllegalArgumentException {});
define("java.util.regex.PatternSyntaxException", class extends J.IllegalArgumentException {});
define("java.io.IOException", class extends J.Exception {});
define("java.io.FileNotFoundException", class extends J.IOException {});
define("java.io.UnsupportedEncodingException", class extends J.IOException {});
define("java.nio.charset.CharacterCodingException", class extends J.IOException {});
define("java.security.NoSuchAlgorithmException", class extends J.Exception {});
define("java.security.InvalidKeyException", class extends J.Exception {});
define("java.sql.SQLException", class extends J.Exception {});
define("java.time.DateTimeException", class extends J.RuntimeException {});
define("java.time.format.DateTimeParseException", class extends J.DateTimeException {});

define("java.text.ParseException; new(String, int)", class extends J.Exception {
  constructor(detail, offset = 0) { Object.assign(super(detail), { offset }); }
  "int getErrorOffset()"() { return this.offset; }
});

define("org.pentaho.di.core.exception.KettleException", class extends J.Exception {
  "String getSuperMessage()"() { return this.detail; }
  "String getMessage()"() { return `\n${this.detail}\n${this.cause ? `${this.cause.$getMessage()}\n` : ""}`; }
});
define("org.pentaho.di.core.exception.KettleStepException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettleValueException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettleDatabaseException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettleFileException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettlePluginException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettleRowException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettleXMLException", class extends J.KettleException {});
define("org.pentaho.di.core.exception.KettleJobException", class extends J.KettleException {});
