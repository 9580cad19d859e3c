// How a Java class is defined, found and loaded. The classes themselves are in classes/; docs/java.md has the notation.
// Every Java member is stored as `$name`, so one call serves strings, numbers and objects alike: `value.$equals(x)`.

const J = {};
const { parts, keys } = host.call("java.library.catalog.index");
const SIGNATURE = /^(?:(\S+) )?([\w$]+)(?:\((.*)\))?$/;

const put = (owner, key, value) => Object.defineProperty(owner, key, { value, writable: true, configurable: true });

// V8 keeps an object that has many properties, or has lost some, in a slow table, until it is used as a prototype.
J.quickened = (owner) => {
  for (const _ in Object.create(owner)) break;
  return owner;
};

// A part loads when one of its classes is first named.
for (const [key, part] of Object.entries(parts)) {
  const get = () => {
    require(`java/library/classes/${part}`);
    return Object.getOwnPropertyDescriptor(J.quickened(J), key).value;
  };
  Object.defineProperty(J, key, { configurable: true, get });
}

// Stores each member that is written under its signatures as `$name`.
function declare(cls, owner, isStatic) {
  for (const text of Object.getOwnPropertyNames(owner)) {
    if (!text.includes(" ")) continue;
    const member = Object.getOwnPropertyDescriptor(owner, text);
    delete owner[text];
    for (const signature of text.split("; ")) {
      Object.defineProperty(owner, `$${SIGNATURE.exec(signature)[2]}`, { ...member, enumerable: false });
      cls.signatures.push([signature, isStatic]);
    }
  }
}

// Gives a class its name and its supertypes, and the methods of its interfaces that it lacks.
J.derive = (cls, javaName, interfaces) => {
  const parent = Object.getPrototypeOf(cls);
  const above = [parent, ...interfaces].flatMap((each) => [...(each.ancestors ?? [])]);
  Object.assign(cls, { javaName, ancestors: new Set([cls, ...above]), signatures: [] });
  for (const { prototype } of interfaces.flatMap((each) => [...each.ancestors])) {
    for (const key of Object.getOwnPropertyNames(prototype)) {
      if (!(key in cls.prototype)) put(cls.prototype, key, prototype[key]);
    }
  }
  return cls;
};

// `native` is the prototype of the JavaScript values that stand for this class's instances.
J.define = (header, cls, native) => {
  const [head, ...constructors] = header.split("; ");
  const [, names, key, interfaces] = /^(?:interface )?(.+?)(?: as (\w+))?(?: implements (.+))?$/.exec(head);
  const javaNames = names.split(" = ");
  const own = key ?? javaNames[0].split(".").pop();
  put(J, own, cls);
  for (const name of javaNames) keys[name] = own;
  J.derive(cls, javaNames[0], interfaces?.split(", ").map((each) => J[each]) ?? []);
  declare(cls, cls.prototype, false);
  declare(cls, cls, true);
  if (constructors.length) cls.constructors = constructors;
  for (const { prototype } of native ? [...cls.ancestors].reverse() : []) {
    for (const name of Object.getOwnPropertyNames(prototype)) if (name[0] === "$") put(native, name, prototype[name]);
  }
  return J.quickened(cls);
};

// "String|int, int?" stands for four lists of parameters.
function parameterLists(text) {
  const complete = [];
  let open = [[]];
  for (const parameter of text ? text.split(", ") : []) {
    if (parameter.endsWith("?")) complete.push(...open);
    open = open.flatMap((list) =>
      parameter
        .replace("?", "")
        .split("|")
        .map((type) => [...list, type]),
    );
  }
  return [...complete, ...open];
}

J.members = (cls, name) => {
  const declared = [...new Set([...cls.ancestors, J.Object])].flatMap((each) => each.signatures);
  const constructors = name === "new" && !cls.$new ? (cls.constructors ?? []).map((text) => [text, false]) : [];
  return [...declared, ...constructors].flatMap(([signature, isStatic]) => {
    const [, returns, key, parameters] = SIGNATURE.exec(signature);
    if (key.split("$")[0] !== name) return [];
    return (parameters === undefined ? [null] : parameterLists(parameters)).map((list) => ({
      key: `$${key}`,
      static: isStatic,
      returns,
      params: list?.map((type) => type.replace("...", "[]")) ?? null,
      varargs: list?.at(-1)?.endsWith("...") ?? false,
    }));
  });
};

J.create = (cls, ...values) => (cls.$new ? cls.$new(...values) : new cls(...values));
J.find = (name) => (Object.hasOwn(keys, name) ? J[keys[name]] : require("java/library/plugins").find(name));
J.isArray = (value) => Array.isArray(value) || ArrayBuffer.isView(value);

J.classOf = (value) => {
  if (typeof value === "string") return J.String;
  if (typeof value === "number") return J.Double;
  if (typeof value === "bigint") return J.Long;
  if (typeof value === "boolean") return J.Boolean;
  const cls = typeof value === "object" ? value?.constructor : null;
  return cls?.ancestors ? cls : null;
};
J.isInstance = (value, cls) => value !== null && (cls === J.Object || (J.classOf(value)?.ancestors.has(cls) ?? false));

J.cast = (value, cls) => {
  if (value === null || J.isInstance(value, cls)) return value;
  return J.fail("ClassCastException", `class ${J.className(value)} cannot be cast to class ${cls.javaName}`);
};

J.fail = (key, message = null) => {
  throw new J[key](message);
};

// Calls a function in Python. Its failure is thrown as the exception `thrown`.
J.askFor = (name, values, thrown) => {
  try {
    return host.call(name, ...values);
  } catch (error) {
    throw error instanceof host.HostError ? new J[thrown](error.message) : error;
  }
};

// One in services/, such as "text.decode".
J.ask = (name, values = [], thrown = "RuntimeException") => J.askFor(`java.library.services.${name}`, values, thrown);

// A function of one text that remembers its results, but not without bound, as rows may supply the texts.
J.cached = (compute) => {
  const results = new Map();
  return (text, ...more) => {
    let result = results.get(text);
    if (result === undefined) {
      if (results.size > 10000) results.clear();
      results.set(text, (result = compute(text, ...more)));
    }
    return result;
  };
};

// Asks once for what never changes, such as a parsed mask.
const answers = J.cached((question, name, values, thrown) => J.ask(name, values, thrown));
J.recall = (name, values, thrown) => answers(`${name}\0${values.join("\0")}`, name, values, thrown);

J.text = (value) => (typeof value === "string" ? value : value == null ? "null" : value.$toString());
J.equal = (a, b) => (a === null ? b === null : a.$equals(b));
J.hash = (value) => (value === null ? 0 : value.$hashCode());
J.order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
J.present = (value) => value ?? J.fail("NullPointerException");

Object.assign(exports, { J, define: J.define, fail: J.fail });
for (const key of ["Object", "String", "Long"]) void J[key]; // these extend JavaScript's own prototypes
