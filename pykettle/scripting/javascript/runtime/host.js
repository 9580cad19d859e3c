// What every module gets as `host` and `require`. The other end is host.py.
"use strict";

const evaluate = eval; // by another name, it evaluates in the global scope
const realTime = Date.now;
const COMPILED_KEPT = 500;
Error.stackTraceLimit = 40;

// A script may name a variable Map or Date, so modules take these from a scope of their own.
const INTRINSICS =
  `Array, ArrayBuffer, BigInt, Boolean, DataView, Date, Error, Function, JSON, Map, Math, Number, Object,
  Proxy, RangeError, Reflect, RegExp, Set, String, Symbol, SyntaxError, TypeError, WeakMap, WeakSet, isFinite, isNaN,
  parseFloat, parseInt, escape, unescape, Int8Array, Uint8Array,
  Int16Array, Uint16Array, Int32Array, Float32Array, Float64Array, decodeURIComponent, encodeURIComponent`.replace(
    /\s+/g,
    " ",
  );
const intrinsics = evaluate(`({ ${INTRINSICS} })`);

// A KettleError or an OSError in Python.
class HostError extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

function valueIn(reply) {
  while (!reply.length); // Python is ending this evaluation
  if (reply.length > 1) throw new HostError(reply[1], reply[2]);
  return reply[0];
}

const call = (...request) => valueIn(wire.ask(request));

// A call that Python serves on the step's own thread, while V8 goes on. Gives a function that waits for its value.
function begin(...request) {
  const reply = wire.begin(request);
  return () => valueIn(reply());
}

// The same for a call that gives nothing, and whose failure fails the step. At most one is under way.
let posted;
function post(...request) {
  posted?.();
  posted = begin("$post", ...request);
}

const modules = new Map();

function require(name) {
  if (!modules.has(name)) {
    const module = { exports: {} };
    const source = call("javascript.host.module_source", name);
    const wrapped = `(({ ${INTRINSICS} }) => (host, require, module, exports) => { "use strict"; ${source}\n})`;
    modules.set(name, module);
    try {
      evaluate(`${wrapped}\n//# sourceURL=${name}.js`)(intrinsics)(host, require, module, module.exports);
    } catch (error) {
      modules.delete(name);
      throw error;
    }
  }
  return modules.get(name).exports;
}

const compiled = new Map();
let clock,
  seed,
  cleanups = [];

const host = {
  HostError,
  call,
  begin,
  post,
  PART_ROWS: 8192, // of a batch, at a time: few enough that their objects die young
  conventions: null,
  state: {},
  column: (type, cells) => new wire.Column(type, cells),
  refuse: (feature) => call("javascript.host.refuse", feature),

  // Has `undo` called before the isolate serves another step or entry.
  onRelease(undo) {
    cleanups.push(undo);
  },

  compile(source, name) {
    const named = `${source}\n//# sourceURL=${name.replace(/\s/g, "_")}`;
    if (!compiled.has(named)) {
      if (compiled.size >= COMPILED_KEPT) compiled.clear();
      compiled.set(named, evaluate(named));
    }
    return compiled.get(named);
  },

  // The run's clock, asked once in each millisecond.
  now() {
    const real = realTime();
    if (clock?.real !== real) clock = { real, time: call("javascript.host.now") };
    return clock.time;
  },

  // Seeded from the run's random source.
  random() {
    seed ??= Int32Array.from(call("javascript.host.random_seed"));
    return ((nextBits() >>> 5) * 2 ** 26 + (nextBits() >>> 6)) / 2 ** 53;
  },
};

// The generator sfc32.
function nextBits() {
  const bits = (seed[0] + seed[1] + seed[3]++) | 0;
  seed[0] = seed[1] ^ (seed[1] >>> 9);
  seed[1] = seed[2] + (seed[2] << 3);
  seed[2] = ((seed[2] << 21) | (seed[2] >>> 11)) + bits;
  return bits;
}

function serve() {
  wire.forget();
  posted = null;
  const [module, name, args, conventions] = call("$task");
  if (conventions) {
    while (cleanups.length) cleanups.pop()();
    clock = seed = undefined;
    host.state = {};
    host.conventions = conventions;
    wire.largest = conventions.memory / 2; // since it is copied on its way
  }
  let outcome;
  try {
    outcome = [require(module)[name](...args), null];
  } catch (error) {
    outcome = [null, [error instanceof HostError ? error.message : String(error), String(error?.stack ?? "")]];
  }
  wire.settle();
  call("$done", ...outcome);
}

Object.defineProperty(globalThis, "$serve", { value: serve });
