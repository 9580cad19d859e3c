// What Kettle's functions share: how they count and read their arguments.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { JAVA } = require("javascript/runtime/wrapping");

// `counts` are the numbers of arguments that each function takes. It gets them as they came.
exports.counted = (counts, functions) => {
  const requirement = `${counts.join(" or ")} argument${counts.at(-1) === 1 ? "" : "s"}`;
  const allowed = counts.reduce((bits, count) => bits | (1 << count), 0);
  const checked = (name, body) => (...values) =>
    allowed & (1 << values.length) ? body(...values) : fail(`The function call ${name} requires ${requirement}.`);
  return Object.fromEntries(Object.entries(functions).map(([name, body]) => [name, checked(name, body)]));
};

// Gives `ifNull` when one of the first `count` arguments is null, and undefined when one is that.
exports.present = (body, ifNull = null, count = Infinity) => (...values) => {
  for (let at = 0; at < values.length && at < count; at++) if (values[at] == null) return values[at] === null ? ifNull : undefined;
  return body(...values);
};

// The same for a function that must give text, and so cannot give undefined.
exports.presentText = (body, count = Infinity) => (...values) => {
  for (let at = 0; at < values.length && at < count; at++) {
    if (values[at] == null) return values[at] === null ? null : fail(`Argument ${at + 1} of the function is undefined.`);
  }
  return body(...values);
};

const isDate = (value) => value instanceof Date || value?.[JAVA] instanceof J.Date;

exports.isDate = isDate;

exports.javaDate = (value) => {
  if (!isDate(value)) fail(`Cannot convert ${String(value)} to java.util.Date`);
  return value[JAVA] ?? new J.Date(value.getTime() || 0);
};

exports.locale = (code) => (code.length === 2 ? J.create(J.Locale, code.toLowerCase()) : fail(`Locale ${code} is not 2 characters long.`));
