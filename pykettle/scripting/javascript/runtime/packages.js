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

function standIn(name, label, call, member) {
  const members = new Map([
    [NAME, name],
    [Symbol.toPrimitive, () => label],
    ["toString", () => label],
  ]);
  return new Proxy(function () {}.bind(), {
    apply: (_, self, values) => call(...values),
    construct: (_, values) => call(...values),
    get: (_, key) => member(key, members),
  });
}

function javaPackage(name) {
  const refuse = () => host.refuse(`the Java class ${name.replace(/(\.[A-Z]\w*)\.[a-z]\w*$/, "$1")}`);
  return standIn(name, `[JavaPackage ${name}]`, refuse, (key, members) => {
    if (!members.has(key) && typeof key === "string") members.set(key, named(name ? `${name}.${key}` : key));
    return members.get(key);
  });
}

function javaClass(name, cls) {
  const statics = Object.create(null);
  statics[Symbol.hasInstance] = (value) => isWrapped(value) && J.isInstance(value[JAVA], cls);
  return standIn(name, `[JavaClass ${name}]`, invoker(cls, "new", J.members(cls, "new")), (key, members) => {
    if (key in statics) return statics[key];
    if (typeof key === "symbol") return members.get(key);
    const member = memberOf(cls, key, true);
    if (member) return Object.defineProperty(statics, key, member)[key];
    if (members.has(key)) return members.get(key);
    return J.find(`${name}.${key}`) ? named(`${name}.${key}`) : host.refuse(`the Java member ${name}.${key}`);
  });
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
