// Object, Class, Enum and the interfaces that have no more than a method or two.
const { J, define, fail } = require("java/library/core");

const identities = new WeakMap();
const ARRAY_NAMES = { Int8Array: "[B", Uint16Array: "[C", Int32Array: "[I", BigInt64Array: "[J", Float64Array: "[D" };
let lastIdentity = 0;

J.className = (value) => J.classOf(value)?.javaName ?? ARRAY_NAMES[value.constructor.name] ?? "[Ljava.lang.Object;";

define("java.lang.Object; new()", class {
  "boolean equals(Object)"(other) { return this === other; }
  "int hashCode()"() {
    if (!identities.has(this)) identities.set(this, Math.imul(++lastIdentity, 0x61c88647) >>> 1);
    return identities.get(this);
  }
  "String toString()"() { return `${J.className(this)}@${(this.$hashCode() >>> 0).toString(16)}`; }
  "Class getClass()"() { return J.Class.named(J.className(this)); }
  "Object clone()"() {
    return J.isArray(this) ? this.slice() : Object.assign(Object.create(Object.getPrototypeOf(this)), this);
  }
}, Object.prototype);

define("java.lang.Class", class {
  static known = new Map();
  static named(name) {
    if (!this.known.has(name)) this.known.set(name, Object.assign(new this(), { name }));
    return this.known.get(name);
  }
  "String getName(); String getCanonicalName(); String getTypeName()"() { return this.name; }
  "String getSimpleName()"() { return this.name.split(/[.$]/).pop(); }
  "String toString()"() { return `class ${this.name}`; }
  "boolean isInstance(Object)"(value) {
    return [...(J.classOf(value)?.ancestors ?? [])].some((each) => each.javaName === this.name);
  }
});

// Refuses at once what would only exhaust the script's memory.
J.requireRoom = (bytes) => {
  const { memory } = host.conventions;
  if (bytes > memory) J.fail("OutOfMemoryError", `the array exceeds the script's limit of ${memory / 2 ** 20} MB`);
};

J.newArray = (Kind, zero, size, ...more) => {
  if (size < 0) J.fail("NegativeArraySizeException", `${size}`);
  J.requireRoom(more.reduce((cells, each) => cells * each, size) * (Kind.BYTES_PER_ELEMENT ?? 4));
  if (more.length) return Array.from({ length: size }, () => J.newArray(Kind, zero, ...more));
  return Kind === Array ? new Array(size).fill(zero) : new Kind(size);
};

J.ARRAYS = {
  ...{ byte: Int8Array, short: Int16Array, char: Uint16Array, int: Int32Array, long: BigInt64Array },
  ...{ float: Float32Array, double: Float64Array, other: Array },
};

define("java.lang.reflect.Array as ReflectedArray", class {
  static "Object newInstance(Class, int)"({ name }, size) { return J.newArray(J.ARRAYS[name] ?? Array, null, size); }
  static "int getLength(Object)"(array) { return array.length; }
});

define("interface java.io.Serializable", class {});
define("interface java.lang.Cloneable", class {});

define("interface java.lang.Comparable", class {
  "int compareTo(Object)"() {}
});

define("interface java.lang.Runnable", class {
  "void run()"() {}
});

define("interface java.lang.AutoCloseable = java.io.Closeable", class {
  "void close()"() {}
});

define("interface java.lang.Iterable", class {
  "Iterator iterator()"() {}
  "void forEach(Consumer)"(action) { for (const item of J.each(this)) action.$accept(item); }
});

// Anything that Java can iterate over, as JavaScript does.
J.each = function* (iterable) {
  for (const items = iterable.$iterator(); items.$hasNext();) yield items.$next();
};

define("java.lang.Enum implements Comparable, Serializable", class {
  // Makes a constant of each name.
  static list(...names) { for (const name of names) this[`$${name}`] = this.add(name, new this()); }
  static add(name, constant) {
    if (!Object.hasOwn(this, "constants")) this.constants = [];
    return Object.assign(constant, { name, ordinal: this.constants.push(constant) - 1 });
  }
  static $values() { return [...(this.constants ?? [])]; }
  static $valueOf(name) {
    const found = this.$values().find((each) => each.name === name);
    return found ?? fail("IllegalArgumentException", `No enum constant ${this.javaName}.${name}`);
  }
  "String name(); String toString()"() { return this.name; }
  "int ordinal()"() { return this.ordinal; }
  "int compareTo(Object)"(other) { return this.ordinal - other.ordinal; }
});
