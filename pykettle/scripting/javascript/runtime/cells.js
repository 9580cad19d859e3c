// From the cells of a column to what a script sees, and from a script's values back to cells.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { JAVA, JavaLong, isWrapped, textOf, wrap } = require("javascript/runtime/wrapping");
const { toJava } = require("javascript/runtime/calling");

const orNull = (convert) => (value) => (value === null ? null : convert(value));

// A cell as the Java object that Kettle holds in a row.
const javaValue = (type) => orNull(J.ValueMeta.of({ type }).fromCell);

// The same as a script sees it in `row`.
const WRAPPED = {
  String: wrap,
  Number: wrap,
  Integer: (cell) => (cell === null ? null : new JavaLong(cell)),
  Date: (cell) => (cell === null ? null : wrap(new J.Date(cell))),
};

function wrappedValue(type) {
  const java = javaValue(type);
  return WRAPPED[type] ?? ((cell) => wrap(java(cell)));
}

// A cell as the variable of its field: always an object, so that even false and 0 count as true.
const FIELDS = {
  String: (cell) => (cell === null ? null : new String(cell)),
  Number: (cell) => (cell === null ? null : new Number(cell)),
  Boolean: (cell) => (cell === null ? null : new Boolean(cell)),
};
FIELDS.Integer = FIELDS.BigNumber = FIELDS.Number;

// The same for a script that cannot tell an object from its value.
const asNumber = (cell) => (typeof cell === "number" || cell === null ? cell : Number(cell));
const VALUES = { String: (cell) => cell, Number: (cell) => cell, Integer: asNumber, BigNumber: asNumber };

const fieldValue = (type, isObject) => (!isObject && VALUES[type]) || (FIELDS[type] ?? wrappedValue(type));

const refuse = (value, type) =>
  fail(`${typeof value === "string" ? JSON.stringify(value) : String(value)} is no ${type}`);
const isNumber = (value) => typeof value === "number" || value instanceof Number;
const valueIn = (value) => (isWrapped(value) && value[JAVA] instanceof J.Value ? value[JAVA] : null);
const dateIn = (value) =>
  value instanceof Date ? value.getTime() || 0 : value[JAVA] instanceof J.Date ? value[JAVA].time : null;
const whole = (number) => (Math.abs(number) < 2 ** 53 ? Math.trunc(number) + 0 : J.toLong(number));
const trimmed = (value) => J.Const.$trim(String(value));

// A variable's value, neither null nor undefined, as a cell of an output field.
const OUTPUTS = {
  String: textOf,
  Number(value) {
    if (isNumber(value)) return Number(value);
    if (!isWrapped(value)) return refuse(value, "Number; convert it with Number() or str2num()");
    return valueIn(value)?.$getNumber() ?? J.Double.$parseDouble(trimmed(value));
  },
  Integer(value) {
    if (isNumber(value)) return whole(Number(value));
    return valueIn(value)?.$getInteger() ?? J.Long.$parseLong(isWrapped(value) ? trimmed(value) : String(value));
  },
  BigNumber(value) {
    if (isNumber(value)) return J.BigDecimal.$valueOf(Number(value)).$toPlainString();
    if (typeof value === "string") return `${J.Long.$parseLong(value)}`;
    if (!isWrapped(value)) return refuse(value, "BigNumber");
    return (valueIn(value) ? value[JAVA].$getBigNumber() : J.BigDecimal.parse(String(value)))?.$toPlainString() ?? null;
  },
  Boolean(value) {
    const held = valueIn(value) ? value[JAVA].$getBoolean() : (value[JAVA] ?? value.valueOf());
    return typeof held === "boolean" ? held : refuse(value, "Boolean");
  },
  Date(value) {
    const time = dateIn(value);
    if (time !== null) return time;
    if (valueIn(value)) return value[JAVA].$getDate()?.time ?? null;
    if (isWrapped(value)) return J.Value.dateOf(String(value))?.time ?? null;
    return whole(Math.round(typeof value === "number" ? value : J.Double.$parseDouble(String(value))));
  },
  Timestamp: (value) => value[JAVA]?.epochNanos ?? BigInt(dateIn(value) ?? refuse(value, "Timestamp")) * 1000000n,
  Binary: (value) => toJava(value, "byte[]").slice(),
  None: () => fail("No output data type was specified"),
};

function outputCell(type, name) {
  const convert = OUTPUTS[type] ?? OUTPUTS.String;
  return (value) => {
    try {
      return value === null || (value === undefined && type !== "String") ? null : convert(value);
    } catch (error) {
      return fail(`field '${name}': ${error.message}`);
    }
  };
}

// JavaScript that tells whether `value` is a cell of this type as it stands.
const isCell = (type) =>
  ({
    String: 'typeof value === "string"',
    Number: 'typeof value === "number"',
    Integer: 'typeof value === "number" && (value | 0) === value',
  })[type] ?? "false";

// What a script stored in a row, as a cell. Kettle passes it on unchecked, so it may be of any class.
function rowCell(type, name) {
  const convert = outputCell(type, name);
  const { cellOf } = J.ValueMeta.of({ type });
  const isScripts = (value) => typeof value === "object" && !J.classOf(value);
  return orNull((value) =>
    isScripts(value) ? convert(value) : (cellOf(value) ?? convert(typeof value === "number" ? value : wrap(value))),
  );
}

Object.assign(exports, { javaValue, wrappedValue, fieldValue, outputCell, isCell, rowCell });
