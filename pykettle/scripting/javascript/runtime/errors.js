// Errors as a script catches them, and as its user reads them.
const { J } = require("java/library/core");

// What Rhino throws for a fault in a built-in function or in a call to Java.
class InternalError extends Error {}
class JavaException extends Error {}
InternalError.prototype.name = "InternalError";
JavaException.prototype.name = "JavaException";

const RHINO_WORDS = [
  [/^Cannot read properties of (\w+) \(reading '(.*)'\)$/, 'Cannot read property "$2" from $1'],
  [/^(\S+) is not defined$/, '"$1" is not defined.'],
  [/replaceAll\$/, "replaceAll"],
];
let lastThrow, lastMissing;

// The script and the line that a stack was in last.
function placeIn(stack) {
  const [, name, line] = /\bscript:([0-9a-f]*):(\d+)/.exec(stack) ?? [];
  return line ? { name: decodeURIComponent(name.replace(/../g, "%$&")), line: Number(line) } : null;
}

// Notes where a script throws, since a thrown string has no stack.
exports.thrown = (value) => {
  lastThrow = { value, marker: new Error() };
  return value;
};

// Notes that a script asked for a member that the library lacks. That is no fault unless it goes on to call it.
exports.missed = (cls, name) => {
  lastMissing = { cls, name };
};

exports.caught = (error) => {
  if (!(error instanceof Error) || error === lastThrow?.value) return error;
  if (error instanceof TypeError && lastMissing && error.message.endsWith(`.${lastMissing.name} is not a function`)) {
    host.refuse(`the Java method ${lastMissing.cls.javaName}.${lastMissing.name}`);
  }
  let seen = error;
  if (error instanceof J.Throwable) {
    const { wrap } = require("javascript/runtime/wrapping");
    seen = Object.assign(new JavaException(error.$toString()), { javaException: wrap(error), stack: error.stack });
  } else if (error instanceof host.HostError) {
    seen = Object.assign(new InternalError(error.message), { stack: error.stack });
  }
  seen.message = RHINO_WORDS.reduce((text, [pattern, words]) => text.replace(pattern, words), seen.message);
  const place = placeIn(seen.stack);
  return Object.defineProperties(seen, {
    fileName: { value: place?.name, writable: true, configurable: true },
    lineNumber: { value: place?.line, writable: true, configurable: true },
  });
};

// An error that no script caught, for the log or the error hop.
exports.describe = (error) => {
  const own = error === lastThrow?.value;
  const place = error?.place ?? placeIn(own ? lastThrow.marker.stack : error?.stack);
  const seen = exports.caught(error);
  const text = seen instanceof InternalError || seen instanceof JavaException ? seen.message : String(seen);
  return place ? `script "${place.name}", line ${place.line}: ${text}` : text;
};

exports.fail = (message) => {
  throw new InternalError(message);
};

Object.assign(exports, { InternalError, JavaException });
