// `Packages`, `java.util.Date` and the ways to import them.
const { J } = require("java/library/core");
const { JAVA, isWrapped, memberOf } = require("javascript/runtime/wrapping");
const { invoker } = require("javascript/runtime/calling");

const NAME = Symbol("the name of a Java package or class");
const found = new Map();

// Any name that is no class is a package, until a script calls it.
function named(name) {
  if (!found.has(name)) found.set(name, J.find(name) ? javaClass(name, J.find(name)) : javaPackage(name));
  return found.get(name);
}

// A function that learns each member, from `describe`, when a script first asks for it.
function standIn(name, label, call, describe) {
  const self = function (...values) {
    return call(...values);
  }.bind();
  delete self.name;
  delete self.length;
  const lookup = new Proxy(Object.create(null), {
    get: (_, key) => (typeof key === "symbol" ? undefined : Object.defineProperty(self, key, describe(key))[key]),
    set: () => true,
  });
  Object.defineProperties(self, { [NAME]: { value: name }, [Symbol.toPrimitive]: { value: () => label } });
  return Object.setPrototypeOf(self, lookup);
}

function javaPackage(name) {
  const label = `[JavaPackage ${name}]`;
  const refuse = () => host.refuse(`the Java class ${name.replace(/(\.[A-Z]\w*)\.[a-z]\w*$/, "$1")}`);
  return standIn(name, label, refuse, (key) => ({
    value: key === "toString" ? () => label : named(name ? `${name}.${key}` : key),
  }));
}

function javaClass(name, cls) {
  const label = `[JavaClass ${name}]`;
  const nested = (inner) => (J.find(inner) ? named(inner) : host.refuse(`the Java member ${inner}`));
  const self = standIn(name, label, invoker(cls, "new", J.members(cls, "new")), (key) => {
    const { get, value } = memberOf(cls, key, true) ?? {
      value: key === "toString" ? () => label : nested(`${name}.${key}`),
    };
    return get ? { get } : { value }; // never changed, as the next script finds them too
  });
  const isInstance = (value) => isWrapped(value) && J.isInstance(value[JAVA], cls);
  return Object.defineProperty(self, Symbol.hasInstance, { value: isInstance });
}

// Makes the classes properties of `scope`. Each is loaded only if the script uses it.
function importInto(scope, imports) {
  for (const name of imports.map((each) => each[NAME])) {
    const classes = J.find(name) ? [name] : host.call("javascript.services.classes_in", name);
    for (const full of classes) {
      const simple = full.split(".").pop();
      const set = (value) => Object.defineProperty(scope, simple, { value, writable: true, configurable: true });
      if (!(simple in scope) && !(simple in globalThis)) {
        Object.defineProperty(scope, simple, { get: () => named(full), set, configurable: true });
      }
    }
  }
  return scope;
}

exports.named = named;
exports.importInto = importInto;
