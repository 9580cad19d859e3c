// Starts a translated program, and gives it the helpers that its code calls.
const { J, fail } = require("java/library/core");

const prepared = new WeakSet();
const byZero = () => fail("ArithmeticException", "/ by zero");

const helpers = {
  ...{ J, BigInt, Math, Number, Reflect, String, newArray: J.newArray, present: J.present },
  ARRAYS: J.ARRAYS,
  divide: (a, b) => (b === 0 ? byZero() : (a / b) | 0),
  remainder: (a, b) => (b === 0 ? byZero() : (a % b) | 0),
  bothNull: (a, b) => a === null && b === null,
  // Java shares only the small Longs.
  sameLong: (a, b) => a === b && (a === null || (a >= -128n && a <= 127n)),
  castNative: (value, kind, cls) => (typeof value === kind ? value : J.cast(value, cls)),
  castArray(value, Kind) {
    if (value === null || value instanceof Kind) return value;
    return fail("ClassCastException", `class ${J.className(value)} cannot be cast to this kind of array`);
  },
  inside(array, at) {
    if (at >= 0 && at < array.length) return at;
    return fail("ArrayIndexOutOfBoundsException", `Index ${at} out of bounds for length ${array.length}`);
  },
  // A user's class, once its static fields have their first values.
  ready(cls) {
    if (!prepared.has(cls)) {
      prepared.add(cls);
      cls.prepareClass();
    }
    return cls;
  },
};

exports.start = (source) => host.compile(source, "java-program")(helpers);

// An error that the user's code did not catch, as [text, stack] for Python.
exports.uncaught = (error) => {
  const thrown = J.Throwable.caught(error);
  const hint = thrown === error || !(thrown instanceof J.NullPointerException) ? "" : ": a value was null";
  return [
    thrown
      .$toString()
      .trim()
      .replace(/:\s*\n/g, ": ")
      .replace(/\s*\n/g, "; ") + hint,
    thrown.stack,
  ];
};
