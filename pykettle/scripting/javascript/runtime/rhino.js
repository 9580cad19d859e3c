// `$rhino`: what rewritten scripts call where V8 alone would differ from Rhino. See rewriting.py.
const { J } = require("java/library/core");
const { caught, thrown } = require("javascript/runtime/errors");
const { JAVA, isWrapped, wrap } = require("javascript/runtime/wrapping");
const { note, literal, inOrder } = require("javascript/runtime/key_order");

const bothWrapped = (a, b) => isWrapped(a) && isWrapped(b);
const equal = (a, b) => a == b || (bothWrapped(a, b) && (a[JAVA] === b[JAVA] || sameNumber(a[JAVA], b[JAVA])));
const sameNumber = (a, b) =>
  J.isInstance(a, J.Number) && J.isInstance(b, J.Number) && a.$doubleValue() === b.$doubleValue();
const same = (a, b) => a === b || (bothWrapped(a, b) && typeof a[JAVA] === "object" && a[JAVA] === b[JAVA]);
const isCollection = (value) => isWrapped(value) && J.isInstance(value[JAVA], J.Iterable);

// What `for each` visits.
function* values(owner) {
  if (isCollection(owner)) for (const item of J.each(owner[JAVA])) yield wrap(item);
  else if (typeof owner === "object") for (const key in inOrder(owner)) yield owner[key];
}

exports.helpers = {
  caught,
  thrown,
  equal,
  same,
  unequal: (a, b) => !equal(a, b),
  unsame: (a, b) => !same(a, b),
  // What `"text" + value` does first, but many times quicker for a wrapper.
  primitive: (value) =>
    typeof value === "object" && value?.[Symbol.toPrimitive] ? value[Symbol.toPrimitive]("default") : value,
  values,
  keyed: (owner) => (isCollection(owner) ? [...values(owner)] : inOrder(owner)),
  literal,
  lastKey: "",
  storing(owner, key) {
    this.lastKey = note(owner, key);
    return owner;
  },
  evaluate: eval,
  // The pattern of `text.replace(pattern, replacement, "gi")`.
  flagged: (pattern, flags) =>
    pattern instanceof RegExp ? pattern : new RegExp(`${pattern}`.replace(/\W/g, "\\$&"), flags),
};
