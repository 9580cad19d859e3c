// What Kettle's functions share: how they count and read their arguments.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { JAVA } = require("javascript/runtime/wrapping");

// A function that gives `ifNull` when one of its first `count` arguments is null, and undefined when one is that.
exports.present = (body, ifNull = null, count = Infinity) => ({ body, ifNull, count });

// The same for one that must give text, and so cannot give undefined.
exports.presentText = (body, count = Infinity) => ({ body, ifNull: null, count, isText: true });

// Functions that take one of these numbers of arguments, of which there are at most five.
exports.counted = (counts, functions) => {
  const allowed = counts.reduce((bits, count) => bits | (1 << count), 0);
  const checked = (name, { body, ifNull, count = 0, isText }) =>
    function (a, b, c, d, e) {
      const given = arguments.length;
      if (!(allowed & (1 << given)))
        fail(`The function call ${name} requires ${counts.join(" or ")} argument${allowed === 2 ? "" : "s"}.`);
      for (let at = 0; at < given && at < count; at++) {
        const value = at === 0 ? a : at === 1 ? b : at === 2 ? c : d;
        if (value === null) return ifNull;
        if (value === undefined)
          return isText ? fail(`Argument ${at + 1} of the function ${name} is undefined.`) : undefined;
      }
      return body(a, b, c, d, e);
    };
  return Object.fromEntries(
    Object.entries(functions).map(([name, body]) => [name, checked(name, body.body ? body : { body })]),
  );
};

const isDate = (value) => value instanceof Date || value?.[JAVA] instanceof J.Date;

exports.isDate = isDate;

exports.javaDate = (value) => {
  if (value[JAVA] instanceof J.Date) return value[JAVA];
  return value instanceof Date
    ? new J.Date(value.getTime() || 0)
    : fail(`Cannot convert ${String(value)} to java.util.Date`);
};

// Whether the script has left Java's default locale and zone alone, so that a format can be known by its mask.
exports.hasRunsDefaults = () => {
  const { locale, zone } = host.state;
  return (!locale || locale.name === host.conventions.locale) && (!zone || zone.id === host.conventions.zone);
};

exports.locale = (code) =>
  code.length === 2 ? J.create(J.Locale, code.toLowerCase()) : fail(`Locale ${code} is not 2 characters long.`);
