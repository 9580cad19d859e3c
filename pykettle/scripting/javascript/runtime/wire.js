// Messages to and from Python, through a window of shared memory. wire.py tells their form.
"use strict";

const { knock, window } = globalThis;
delete globalThis.knock;
delete globalThis.window;
const { parse, stringify } = JSON;
const { charCodeAt } = String.prototype; // strings have too many inner forms for V8 to look it up quickly
const TAG = "\0";
const SEPARATOR = 0xffff;
const FEW = 16; // cells that go quicker as JSON
const SAFE = BigInt(Number.MAX_SAFE_INTEGER);
const [ASK, BEGIN, COLLECT] = [0, 1, 2];
const header = new Int32Array(window, 0, 3);
const pane = new Uint8Array(window, 16);

// An array of cells that is to reach Python as a column of one of Kettle's types.
class Column {
  constructor(type, cells) {
    this.type = type;
    this.cells = cells;
  }
}

// The message being written or read. One buffer serves all, since each is done with before the next begins.
let bytes = new Uint8Array(1 << 16);
let units = new Uint16Array(bytes.buffer);
let end = 0;

function reserve(more) {
  if (end + more + 8 > bytes.length) {
    const larger = new Uint8Array(2 ** Math.ceil(Math.log2(end + more + 8)));
    larger.set(bytes.subarray(0, end));
    bytes = larger;
    units = new Uint16Array(bytes.buffer);
  }
}

function exchange(way, message) {
  write(message);
  header[2] = way;
  for (let at = 0; at < end; at += pane.length) {
    const part = bytes.subarray(at, Math.min(at + pane.length, end));
    pane.set(part);
    header[0] = part.length;
    header[1] = end;
    knock();
  }
  end = 0;
  reserve(header[1]);
  for (;;) {
    bytes.set(pane.subarray(0, header[0]), end);
    end += header[0];
    if (header[0] === header[1]) return;
    header[0] = 0;
    knock();
  }
}

// Writing

// Room for `count` numbers, and its span.
function block(Type, count) {
  const size = count * Type.BYTES_PER_ELEMENT;
  if (end + size > exports.largest) throw new RangeError("the values are too large for the script's limit of memory");
  reserve(size + 8);
  const start = (end + 7) & ~7;
  end = start + size;
  return [new Type(bytes.buffer, start, count), [start, end]];
}

// One loop for each type of array, as V8 is quick only in a loop that sees one.
function doubles(cells) {
  const [array, span] = block(Float64Array, cells.length);
  for (let row = 0; row < array.length; row++) array[row] = cells[row] ?? 0;
  return span;
}

function longs(cells) {
  const [array, span] = block(BigInt64Array, cells.length);
  for (let row = 0; row < array.length; row++) array[row] = BigInt(cells[row] ?? 0);
  return span;
}

function flags(cells, wanted) {
  const [array, span] = block(Uint8Array, cells.length);
  for (let row = 0; row < array.length; row++) array[row] = (cells[row] ?? null) === wanted ? 1 : 0;
  return span;
}

// Most whole numbers fit 32 bits, and then need no bigint. Null if one does not.
function ints(cells) {
  const [array, span] = block(Int32Array, cells.length);
  for (let row = 0; row < array.length; row++) {
    const cell = Number(cells[row] ?? 0);
    if ((array[row] = cell | 0) !== cell) return ((end = span[0]), null);
  }
  return span;
}

function hasBigint(cells) {
  for (let row = 0; row < cells.length; row++) if (typeof cells[row] === "bigint") return true;
  return false;
}

// Null if a cell holds the separator.
function texts(cells) {
  const joined = cells.join(String.fromCharCode(SEPARATOR));
  const [array, span] = block(Uint16Array, joined.length);
  let separators = 0;
  for (let at = 0; at < array.length; at++) if ((array[at] = charCodeAt.call(joined, at)) === SEPARATOR) separators++;
  return separators < cells.length ? span : null;
}

const DTYPES = {
  Integer: "Int64",
  Date: "Int64",
  Number: "Float64",
  Boolean: "Boolean",
  Timestamp: "Int128",
  Binary: "Binary",
};

const isJson = (cell) =>
  typeof cell !== "number" || (Math.abs(cell) <= Number.MAX_SAFE_INTEGER && !Object.is(cell, -0));

function pack({ type, cells }) {
  const dtype = DTYPES[type] ?? "String";
  let kind, data;
  if (dtype === "Binary" || (cells.length <= FEW && cells.every(isJson))) data = null;
  else if (dtype === "String") [kind, data] = ["texts", texts(cells)];
  else if (dtype === "Int128") [kind, data] = ["bigints", texts(cells.map((cell) => `${cell ?? 0}`))];
  else if (dtype === "Boolean") [kind, data] = ["flags", flags(cells, true)];
  else if (dtype === "Int64" && (data = ints(cells))) kind = "ints";
  else [kind, data] = dtype === "Int64" && hasBigint(cells) ? ["longs", longs(cells)] : ["doubles", doubles(cells)];
  if (!data) return { [TAG]: "cells", dtype, cells };
  const nulls = cells.includes(null) || cells.includes(undefined) ? flags(cells, null) : null;
  return { [TAG]: kind, dtype, data, nulls };
}

function replace(key) {
  const value = this[key]; // as it was before any toJSON that a script put on a prototype
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return { [TAG]: "bigint", text: `${value}` };
  if (value instanceof Column) return pack(value);
  if (!(value instanceof Int8Array)) return value;
  const [array, data] = block(Int8Array, value.length);
  array.set(value);
  return { [TAG]: "bytes", data };
}

function write(message) {
  end = 0;
  const json = stringify(message, replace);
  const [array, [start]] = block(Uint16Array, json.length + 2);
  for (let i = 0; i < json.length; i++) array[i] = charCodeAt.call(json, i);
  array[json.length] = start;
  array[json.length + 1] = start >>> 16;
}

// Reading

function text(from, to) {
  let found = "";
  for (let at = from / 2; at < to / 2; at += 8192) {
    found += String.fromCharCode.apply(null, units.subarray(at, Math.min(at + 8192, to / 2)));
  }
  return found;
}

const view = (Type, [from, to]) => new Type(bytes.buffer, from, (to - from) / Type.BYTES_PER_ELEMENT);

function readDoubles(span) {
  const array = view(Float64Array, span);
  const cells = new Array(array.length);
  for (let row = 0; row < array.length; row++) cells[row] = array[row];
  return cells;
}

function readInts(span) {
  const array = view(Int32Array, span);
  const cells = new Array(array.length);
  for (let row = 0; row < array.length; row++) cells[row] = array[row];
  return cells;
}

const READERS = {
  doubles: readDoubles,
  ints: readInts,
  nulls: (size) => new Array(size).fill(null),
  longs: (span) =>
    Array.from(view(BigInt64Array, span), (cell) => (-SAFE <= cell && cell <= SAFE ? Number(cell) : cell)),
  flags: (span) => Array.from(view(Uint8Array, span), Boolean),
  texts: (span) => text(...span).split(String.fromCharCode(SEPARATOR)),
  bigints: (span) => READERS.texts(span).map(BigInt),
};

// Puts columns and bytes in their places. A reviver would visit every cell.
function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  const kind = value[TAG];
  if (kind === undefined) {
    for (const key of Object.keys(value)) value[key] = unpack(value[key]);
    return value;
  }
  if (kind === "cells") return value.cells.map(unpack);
  if (kind === "bytes") return view(Int8Array, value.data).slice();
  const cells = READERS[kind](value.data);
  if (value.nulls) {
    const nulls = view(Uint8Array, value.nulls);
    for (let row = 0; row < cells.length; row++) if (nulls[row]) cells[row] = null;
  }
  return cells;
}

function read() {
  const json = text(units[end / 2 - 2] + units[end / 2 - 1] * 65536, end - 4);
  return json.includes('"\\u0000"') ? unpack(parse(json)) : parse(json);
}

const begun = []; // for each message whose reply is still in Python, where to put it

function collect() {
  exchange(COLLECT, null);
  begun.shift().reply = read();
}

exports.Column = Column;
exports.largest = Infinity; // bytes in a message
exports.ask = (message) => (exchange(ASK, message), read());

// Python answers while V8 goes on. Gives a function that waits for the reply.
exports.begin = (message) => {
  const slot = { reply: null };
  exchange(BEGIN, message);
  begun.push(slot);
  return () => {
    while (!slot.reply) collect();
    return slot.reply;
  };
};

// After an abort, those replies never come.
exports.forget = () => (begun.length = 0);

exports.settle = () => {
  while (begun.length) collect();
};
