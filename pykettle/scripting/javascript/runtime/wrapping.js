// Java's values as Rhino shows them to a script: each in a wrapper, even a String or a Long.
const { J } = require("java/library/core");
const { missed } = require("javascript/runtime/errors");

const JAVA = Symbol("the Java value in a wrapper");
const ELEMENT = Symbol("the type of a Java array's elements");
const PRIMITIVES = new Set(["boolean", "byte", "char", "short", "int", "long", "float", "double"]);
const scriptArrays = new WeakSet(); // JavaScript's own arrays that Java was given as Objects
const wrappers = new Map();

const isWrapped = (value) => typeof value === "object" && value !== null && value[JAVA] !== undefined;

// `String(value)`, which V8 is slow to work out for a field.
const textOf = (value) =>
  typeof value === "string" ? value : value?.constructor === String ? value.valueOf() : String(value);

// The commonest wrappers have code of their own, which V8 can then specialise.
class JavaString {
  constructor(text) {
    this[JAVA] = text;
  }
  [Symbol.toPrimitive]() {
    return this[JAVA];
  }
}

class JavaDouble {
  constructor(number) {
    this[JAVA] = number;
  }
  [Symbol.toPrimitive](hint) {
    return hint === "string" ? this[JAVA].$toString() : this[JAVA];
  }
}

// It may be given a number, as making a bigint is slow and seldom needed.
class JavaLong {
  #whole;
  constructor(whole) {
    this.#whole = whole;
  }
  get [JAVA]() {
    return BigInt(this.#whole);
  }
  [Symbol.toPrimitive](hint) {
    return hint === "string" ? `${this.#whole}` : Number(this.#whole);
  }
}

class JavaDate {
  constructor(date) {
    this[JAVA] = date;
  }
}

// Kettle's functions hand Rhino a Date without a wrapper. It can be printed, and its methods called, but it is never
// less or greater than another, and JSON leaves it out.
class BareDate {
  constructor(date) {
    this[JAVA] = date;
  }
  [Symbol.toPrimitive](hint) {
    return hint === "number" ? NaN : this[JAVA].$toString();
  }
  toJSON() {}
}

function wrap(value, element = "Object") {
  if (typeof value === "string") return new JavaString(value);
  if (typeof value === "number") return new JavaDouble(value);
  if (typeof value === "bigint") return new JavaLong(value);
  if (value === null || value === undefined) return null;
  if (value.constructor === J.Date) return new JavaDate(value);
  if (Array.isArray(value) || value instanceof BigInt64Array) {
    return scriptArrays.has(value) ? value : refresh(asJavaArray(new Array(value.length), value, element));
  }
  const cls = J.classOf(value);
  return cls ? new (wrappers.get(cls) ?? wrapperOf(cls))(value) : value;
}

// How a value is shown that Java has declared to be of this type.
function showing(type) {
  if (type === "void") return () => undefined;
  if (PRIMITIVES.has(type)) return type === "long" ? Number : (value) => value;
  const element = type.endsWith("[]") ? type.slice(0, -2) : "Object";
  return (value) => wrap(value, element);
}

// A Java array is shown as a plain one, since a proxy would be slow. What a script stores in it reaches Java when it
// is passed back.
function asJavaArray(shown, array, element) {
  shown[JAVA] = array;
  shown[ELEMENT] = element;
  return shown;
}

function refresh(shown) {
  const array = shown[JAVA];
  const element = shown[ELEMENT];
  if (element === "Object" || element === "String")
    for (let at = 0; at < array.length; at++) shown[at] = wrap(array[at]);
  else for (let at = 0, show = showing(element); at < array.length; at++) shown[at] = show(array[at]);
  return shown;
}

// How a script reads the member `name` of an instance or, if `isStatic`, of the class: a property's descriptor.
function memberOf(cls, name, isStatic) {
  const { invoker, toJava } = require("javascript/runtime/calling");
  const find = (name) => J.members(cls, name).filter((member) => member.static || !isStatic);
  const target = (member, self) => (member.static ? cls : self[JAVA]);
  name = name.replace(/\$$/, ""); // see replaceAll in rewriting.py
  const members = find(name);
  const methods = members.filter((member) => member.params);
  if (methods.length) return { value: invoker(cls, name, methods), writable: true };
  if (members.length) {
    const [field] = members;
    const show = showing(field.returns);
    return {
      get() {
        return show(target(field, this)[field.key]);
      },
      set(value) {
        target(field, this)[field.key] = toJava(value, field.returns);
      },
    };
  }
  const bean = name.charAt(0).toUpperCase() + name.slice(1);
  const getter = [...find(`get${bean}`), ...find(`is${bean}`)].find((member) => member.params?.length === 0);
  if (!getter) return null;
  return {
    get() {
      return showing(getter.returns)(target(getter, this)[getter.key]());
    },
    set(value) {
      this[`set${bean}`](value);
    },
  };
}

// Whether Java's own class is known to lack a method of this name, as its Date lacks getFullYear.
function surelyLacks(cls, name) {
  const closed = cls === J.Value || [J.String, J.Date, J.Boolean, J.Number].some((each) => cls.ancestors.has(each));
  const foreign =
    name in Date.prototype || name in Number.prototype || name in Array.prototype || name in String.prototype;
  if (/^(toLocaleString|toGMTString|getTimezoneOffset)$/.test(name)) return false; // both Dates have these
  return closed && (foreign || cls === J.Value || J.members(J.Value, name).length > 0);
}

// Members are looked up when they are first used, by a proxy at the end of the wrapper's chain of prototypes.
function wrapperOf(
  cls,
  Wrapper = class {
    constructor(value) {
      this[JAVA] = value;
    }
  },
) {
  const isList = [...cls.ancestors].some((each) => each.javaName === "java.util.List");
  const learn = (name) => {
    const member = typeof name === "string" && memberOf(cls, name, false);
    return member && Object.defineProperty(Wrapper.prototype, name, { ...member, configurable: true });
  };
  const lookup = new Proxy(Object.create(cls === J.String ? String.prototype : null), {
    get(inherited, name, self) {
      if (typeof name === "symbol") return undefined;
      if (isList && name === "length") return self[JAVA].$size();
      if (isList && /^\d+$/.test(name))
        return name < self[JAVA].$size() ? wrap(self[JAVA].$get(Number(name))) : undefined;
      if (learn(name)) return self[name];
      if (!(name in inherited) && !surelyLacks(cls, name)) missed(cls, name);
      return inherited[name];
    },
    set(inherited, name, value, self) {
      if (isList && /^\d+$/.test(name)) return (self.set(Number(name), value), true);
      return learn(name) ? Reflect.set(self, name, value) : Reflect.set(inherited, name, value, self);
    },
  });
  const own = {
    [JAVA]: { writable: true }, // so that storing it does not reach the proxy
    [Symbol.toPrimitive]: { value: primitiveOf(cls) },
    toJSON: {
      value() {
        return jsonOf(this[JAVA]);
      },
    },
  };
  Object.defineProperties(Wrapper.prototype, { ...own, ...Object.getOwnPropertyDescriptors(Wrapper.prototype) });
  Object.setPrototypeOf(Wrapper.prototype, lookup);
  wrappers.set(cls, Wrapper);
  return Wrapper;
}

function primitiveOf(cls) {
  if (cls === J.Boolean)
    return function (hint) {
      return hint === "string" ? `${this[JAVA]}` : this[JAVA];
    };
  if (!cls.ancestors.has(J.Number))
    return function () {
      return this[JAVA].$toString();
    };
  return function (hint) {
    return hint === "string" ? this[JAVA].$toString() : this[JAVA].$doubleValue();
  };
}

function jsonOf(value) {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (J.isInstance(value, J.Number)) return value.$doubleValue();
  if (J.isInstance(value, J.Collection)) return Array.from(J.each(value), (item) => wrap(item));
  if (!J.isInstance(value, J.Map)) return value.$toString();
  return Object.fromEntries(
    Array.from(J.each(value.$entrySet()), (entry) => [J.text(entry.$getKey()), wrap(entry.$getValue())]),
  );
}

wrapperOf(J.String, JavaString);
wrapperOf(J.Double, JavaDouble);
wrapperOf(J.Long, JavaLong);
wrapperOf(J.Date, BareDate);
wrapperOf(J.Date, JavaDate);
Object.assign(exports, {
  JAVA,
  ELEMENT,
  PRIMITIVES,
  JavaLong,
  BareDate,
  scriptArrays,
  isWrapped,
  textOf,
  wrap,
  showing,
  asJavaArray,
  refresh,
  memberOf,
});
