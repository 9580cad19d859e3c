// Java classes that plugins supply in Python: see plugins.py.
const { J, define } = require("java/library/core");

const FROM_PYTHON = {
  long: BigInt,
  double: Number,
  bigdecimal: (text) => J.BigDecimal.parse(text),
  date: (time) => new J.Date(time),
};

function toPython(value) {
  if (typeof value === "number") return value.$toString(); // JSON has no NaN
  return value instanceof J.Date ? value.time : value instanceof J.BigDecimal ? value.$toString() : value;
}

function call(name, handle, method, given, returns = "") {
  const result = J.askFor("java.library.plugins.call", [name, handle, method, given.map(toPython)], "RuntimeException");
  return result === null ? null : (FROM_PYTHON[returns.toLowerCase()]?.(result) ?? result);
}

exports.find = J.cached((name) => {
  const source = host.call("java.library.plugins.source", name);
  return source && host.compile(`(define, call) => ${source}`, "java/plugin")(define, call);
});
