// Calls from a script into Java: which overload Rhino picks, and how it converts the arguments.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const {
  JAVA,
  ELEMENT,
  PRIMITIVES,
  scriptArrays,
  isWrapped,
  textOf,
  wrap,
  showing,
  refresh,
} = require("javascript/runtime/wrapping");

// A number prefers the widest type.
const RANKS = { double: 1, float: 2, long: 3, int: 4, short: 5, char: 6, byte: 7 };
const BOUNDS = { long: 2 ** 63, int: 2 ** 31, short: 2 ** 15, byte: 2 ** 7 };
const BOXES = {
  Double: "double",
  Float: "float",
  Long: "long",
  Integer: "int",
  Short: "short",
  Byte: "byte",
  Number: "double",
};
const TYPED = { byte: Int8Array, char: Uint16Array, int: Int32Array, long: BigInt64Array, double: Float64Array };
const NEVER = Infinity;

// All that the choice of an overload depends on: a word for one of JavaScript's values, or a Java class or array type.
function kindOf(value) {
  if (typeof value !== "object") return typeof value;
  if (value === null) return "null";
  const java = value[JAVA];
  if (java !== undefined) return Array.isArray(value) ? `${value[ELEMENT]}[]` : J.classOf(java);
  if (ArrayBuffer.isView(value)) return `${Object.keys(TYPED).find((type) => value instanceof TYPED[type])}[]`;
  return Array.isArray(value) ? "array" : value instanceof Date ? "date" : value instanceof String ? "text" : "object";
}

const isFunctional = (cls) => cls?.signatures.some(([, isStatic]) => !isStatic) && !cls.constructors && !cls.$new;

// How far a value of this kind is from a parameter of this type. The order is Rhino's.
function distance(kind, type) {
  const rank = RANKS[type] ?? NEVER;
  const isArray = type.endsWith("[]");
  const cls = isArray || PRIMITIVES.has(type) ? null : J[type];
  if (typeof kind === "function") {
    if (cls && (type === "Object" || kind.ancestors.has(cls)))
      return type === "Object" ? 0.9 : 0.5 / cls.ancestors.size;
    return type === "String" ? 2 : type === "boolean" && kind === J.Boolean ? 1 : 2 + rank;
  }
  const among = (distances) => distances[type] ?? NEVER;
  switch (kind) {
    case "null":
      return PRIMITIVES.has(type) ? NEVER : cls ? 0.5 / cls.ancestors.size : 0.4;
    case "undefined":
      return among({ String: 1, Object: 1 });
    case "boolean":
      return among({ boolean: 1, Boolean: 2, Object: 3, String: 4 });
    case "number":
      return type === "double" ? 1 : type in BOXES ? 2 : Math.min(1 + rank, among({ String: 9, Object: 10 }));
    case "string":
      if (type === "String") return 1;
      return type === "Object" || J.String.ancestors.has(cls) ? 2 : type === "char" ? 3 : 4 + rank / 10;
    case "array":
      if (J.ArrayList.ancestors.has(cls) && type !== "Object") return 1;
      return isArray ? 2 : among({ Object: 3, String: 4 });
    case "date":
    case "text":
    case "object":
    case "function":
      if (
        type === { date: "Date", text: "CharSequence", object: "Map" }[kind] ||
        (kind === "function" && isFunctional(cls))
      )
        return 1;
      return Math.min(4 + rank, among({ Object: 3, String: 4 }));
    default: // a Java array
      if (type === kind) return 0;
      return isArray && !(type.slice(0, -2) in TYPED) && !(kind.slice(0, -2) in TYPED)
        ? 0.5
        : among({ Object: 0.9, String: 2 });
  }
}

function cannotConvert(value, type) {
  return fail(`Cannot convert ${String(value)} to ${J[type]?.javaName ?? type}`);
}

function toNumber(value, type) {
  const java = isWrapped(value) ? value[JAVA] : value;
  if (type === "long" && typeof java === "bigint") return java;
  if (type === "char" && typeof java === "string" && java.length === 1) return java.charCodeAt(0);
  if (value === null) cannotConvert(value, type);
  const number = Number(value);
  if (type === "double" || type === "float") return type === "float" ? Math.fround(number) : number;
  const whole = Math.trunc(number) + 0;
  const fits = type === "char" ? whole >= 0 && whole <= 0xffff : whole >= -BOUNDS[type] && whole < BOUNDS[type];
  return !fits ? cannotConvert(value, type) : type === "long" ? BigInt(whole) : whole;
}

function toArray(value, element) {
  if (ArrayBuffer.isView(value)) return value;
  if (!Array.isArray(value)) return cannotConvert(value, `${element}[]`);
  const array = value[JAVA] ?? new (TYPED[element] ?? Array)(value.length);
  const convert = converting(value[ELEMENT] ?? element);
  for (let at = 0; at < value.length; at++) array[at] = convert(value[at]);
  return array;
}

// A script's own objects stay as they are.
function toObject(value) {
  if (typeof value !== "object" || value === null) return value === undefined ? "undefined" : value;
  if (!Array.isArray(value)) return value[JAVA] ?? value;
  return value[JAVA] ? toArray(value) : (scriptArrays.add(value), value);
}

function toInstance(value, type) {
  if (isWrapped(value)) return toObject(value);
  if (type in BOXES) return type === "Number" ? value : J[type].$valueOf(toNumber(value, BOXES[type]));
  if (type === "CharSequence") return String(value);
  if (type === "Date") return value instanceof Date ? new J.Date(value.getTime() || 0) : cannotConvert(value, type);
  if (typeof value === "function") return implementation(J[type], value);
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return J.ArrayList.over(value.map(toObject));
  return Object.entries(value).reduce(
    (map, [key, item]) => (map.$put(key, toObject(item)), map),
    new J.LinkedHashMap(),
  );
}

// A function from a script's value to Java's, for a parameter of this type.
const converting = J.cached((type) => {
  if (type === "Object") return toObject;
  if (type === "String") return (value) => (value === null ? null : textOf(value));
  if (type === "int")
    return (value) => (typeof value === "number" && (value | 0) === value ? value | 0 : toNumber(value, type));
  if (type in RANKS) return (value) => toNumber(value, type);
  const element = type.endsWith("[]") && type.slice(0, -2);
  return (value) => (value === null ? null : element ? toArray(value, element) : toInstance(value, type));
});
const toJava = (value, type) => converting(type)(value);

// A script's function as an instance of an interface with one method, such as Comparator.
function implementation(cls, body) {
  const [signature] = cls.signatures.find(([, isStatic]) => !isStatic);
  const [returns, name] = signature.split(/[ (]/);
  const shown = (value) =>
    typeof value === "object" ? wrap(value) : typeof value === "bigint" ? Number(value) : value;
  return Object.assign(Object.create(cls.prototype), {
    [`$${name}`](...values) {
      const result = body(...values.map(shown));
      return returns === "void" ? undefined : toJava(result, returns);
    },
  });
}

// The library has wildcards, and lets one signature stand for several of Java's where its translator cannot tell.
function javasType(cls, name, type, kind) {
  if (type === "Object" && kind === "date" && (name === "compareTo" || (name === "format" && cls !== J.String)))
    return "Date";
  if (type === "int" && kind === "string" && cls === J.Character) return "char";
  return type.replace(/^(Array|Element|This)\b/, "Object");
}

// The overload for arguments of these kinds, and how to pass them. From `gathered` on they go into one array.
function choose(cls, name, overloads, kinds) {
  const ways = overloads.flatMap((member) => {
    const params = member.params.map((type, at) => javasType(cls, name, type, kinds[at]));
    const found = params.length === kinds.length ? [{ member, types: params, gathered: -1 }] : [];
    if (member.varargs && kinds.length >= params.length - 1) {
      const types = kinds.map((_, at) => (at < params.length - 1 ? params[at] : params.at(-1).slice(0, -2)));
      found.push({ member, types, gathered: params.length - 1 });
    }
    return found;
  });
  const called = `${cls.javaName}.${name}(${kinds.map((kind) => kind.javaName ?? kind)})`;
  if (!ways.length && cls !== J.Value) host.refuse(`the Java method ${called}`);
  let [best, least] = [null, NEVER];
  for (const way of ways) {
    const total = kinds.reduce((sum, kind, at) => sum + distance(kind, way.types[at]), way.gathered < 0 ? 0 : 0.01);
    if (total < least) [best, least] = [way, total];
  }
  if (!best) fail(`Can't find method ${called}.`);
  return { kinds, call: caller(cls, name, best, kinds) };
}

// Each way to call has code of its own, which V8 can then specialise.
function caller(cls, name, { member, types, gathered }, kinds) {
  const given = types.map((_, at) => `convert${at}(values[${at}])`);
  if (gathered >= 0) given.push(`[${given.splice(gathered)}]`);
  const method =
    name === "new" ? (cls.$new ? "cls.$new" : "new cls") : `${member.static ? "cls" : "self[JAVA]"}.${member.key}`;
  const refreshed = kinds.map((kind, at) => (kind.endsWith?.("[]") ? `refresh(values[${at}]);` : "")).join("");
  return host.compile(
    `(cls, JAVA, show, refresh, ${types.map((_, at) => `convert${at}`)}) => (self, values) => {
      const result = ${method}(${given}); ${refreshed} return show(result); }`,
    cls.javaName,
  )(cls, JAVA, name === "new" ? wrap : showing(member.returns), refreshChanged, ...types.map(converting));
}

const refreshChanged = (array) => array[ELEMENT] && refresh(array); // Java may have changed it

function fits({ kinds }, values) {
  for (let at = 0; at < values.length; at++) if (kinds[at] !== kindOf(values[at])) return false;
  return kinds.length === values.length;
}

// The function that a script calls for these overloads, or for the constructors if the name is "new".
function invoker(cls, name, overloads) {
  const chosen = [];
  return function (...values) {
    let at = 0;
    while (at < chosen.length && !fits(chosen[at], values)) at++;
    return (chosen[at] ??= choose(cls, name, overloads, values.map(kindOf))).call(this, values);
  };
}

Object.assign(exports, { invoker, toJava });
