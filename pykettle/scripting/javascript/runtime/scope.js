// The global scope that scripts run in: Rhino's standard objects, and nothing that an earlier script left.
const { J } = require("java/library/core");
const { InternalError, JavaException } = require("javascript/runtime/errors");
const { defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;

const hidden = (owner, members) => {
  for (const [name, value] of Object.entries(members))
    defineProperty(owner, name, { value, writable: true, configurable: true });
};
const packages = () => require("javascript/runtime/packages");

// Rhino reads "010" as 8, and "08" as no number.
function parseIntAsRhino(text, radix) {
  if (typeof text === "number" && text >= 1 && text < 1e21 && radix === undefined) return Math.trunc(text);
  text = `${text}`;
  if (radix | 0 || !/^\s*[+-]?0\d/.test(text)) return parseInt(text, radix);
  return parseInt(text.replace("0", ""), 8);
}

function installStandardObjects() {
  const { sort } = Array.prototype;
  const fold = (text) => `${text}`.toUpperCase().toLowerCase();
  hidden(String.prototype, {
    equals(other) {
      return `${this}` === `${other}`;
    },
    equalsIgnoreCase(other) {
      return fold(this) === fold(other);
    },
  });
  hidden(Number.prototype, { toLocaleString: Number.prototype.toString });
  hidden(Array.prototype, {
    // Rhino's way of sorting gets by with a comparison that answers true or false.
    sort(compare) {
      return sort.call(
        this,
        typeof compare !== "function"
          ? compare
          : (a, b) => {
              const order = compare(a, b);
              return order === false && compare(b, a) ? -1 : order;
            },
      );
    },
  });
  const keyOrder = require("javascript/runtime/key_order");
  hidden(Object, { keys: keyOrder.keys });
  hidden(JSON, { parse: keyOrder.parse, stringify: keyOrder.stringify });
  // `Array.join(list, ",")` is `list.join(",")`.
  for (const cls of [Array, String]) {
    for (const name of Object.getOwnPropertyNames(cls.prototype).filter((each) => !(each in cls) && each[0] !== "$")) {
      hidden(cls, { [name]: (self, ...values) => cls.prototype[name].apply(self, values) });
    }
  }
  for (const name of Object.getOwnPropertyNames(globalThis).filter((each) =>
    /^(Int|Uint|Float).+Array$|^ArrayBuffer$/.test(each),
  )) {
    const construct = (Kind, given) => {
      if (typeof given[0] === "number") J.requireRoom(given[0] * (Kind.BYTES_PER_ELEMENT ?? 1));
      return new Kind(...given);
    };
    hidden(globalThis, { [name]: new Proxy(globalThis[name], { construct }) });
  }
  delete globalThis.console;
  hidden(Math, { random: host.random });
  hidden(globalThis, {
    Date: require("javascript/runtime/date").install(),
    parseInt: parseIntAsRhino,
    InternalError,
    JavaException,
    importClass: (...imports) => void packages().importInto(globalThis, imports),
    importPackage: (...imports) => void packages().importInto(globalThis, imports),
    JavaImporter: function (...imports) {
      const more = (...others) => void packages().importInto(scope, others);
      const scope = { importClass: more, importPackage: more };
      return packages().importInto(scope, imports);
    },
  });
  for (const root of ["Packages", "java", "javax", "org", "com", "edu", "net"]) {
    hidden(globalThis, { [root]: packages().named(root === "Packages" ? "" : root) });
  }
  defineProperty(globalThis, "$rhino", { value: require("javascript/runtime/rhino").helpers });
}

// Gives a function that puts the objects which scripts are known to extend back as they are now.
function snapshot() {
  const classes = [Object, Function, Array, String, Number, Boolean, globalThis.Date, RegExp, Error];
  const owners = [globalThis, Math, JSON, ...classes, ...classes.map((each) => each.prototype)];
  const isLibrarys = (owner, key) => owner !== globalThis && typeof key === "string" && key[0] === "$";
  const saved = owners.map((owner) => [
    owner,
    new Map(ownKeys(owner).map((key) => [key, getOwnPropertyDescriptor(owner, key)])),
  ]);
  return () => {
    for (const [owner, members] of saved) {
      for (const key of ownKeys(owner))
        if (!members.has(key) && !isLibrarys(owner, key)) Reflect.deleteProperty(owner, key);
      for (const [key, member] of members) {
        if (member.writable && owner[key] !== member.value) defineProperty(owner, key, member);
      }
    }
  };
}

installStandardObjects();
const restore = snapshot();
[J, Math, JSON, Object, Array, String].forEach(J.quickened);

exports.hidden = hidden;
exports.open = () => host.onRelease(restore);

// A script as script.py describes it, as a function that runs it. Its variables exist from now on.
exports.compile = ({ name, url, source, variables, suspectLine }) => {
  const located = (work) => {
    try {
      return work();
    } catch (error) {
      if (error instanceof SyntaxError && !error.stack.includes(url)) {
        error.place ??= { name, line: suspectLine || "unknown" };
      }
      throw error;
    }
  };
  const run = located(() => host.compile(source, suspectLine ? "unparsed" : url));
  for (const variable of variables) if (!(variable in globalThis)) globalThis[variable] = undefined;
  return suspectLine ? () => located(run) : run;
};
