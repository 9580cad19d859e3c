// Rhino lists an object's keys in the order in which they were set. V8 puts those that look like an array's first, in
// order of size. So the order is noted for each object that gets such a key, and a proxy shows it.
const { keys, hasOwn } = Object;
const { parse, stringify } = JSON;
const INDEX = /^(?:0|[1-9]\d{0,9})$/;
const MARK = "\0"; // before such a key, while JSON is parsed
const orders = new WeakMap();
let anyNoted = false;

const isIndex = (key) => key.charCodeAt(0) <= 57 && INDEX.test(key);

function noted(owner, order) {
  anyNoted = true;
  orders.set(owner, order);
  return order;
}

// `owner[key] = value` is rewritten as `storing(owner, key)[lastKey] = value`. This gives the key.
exports.note = (owner, key) => {
  if (
    typeof owner !== "object" ||
    owner === null ||
    Array.isArray(owner) ||
    ArrayBuffer.isView(owner) ||
    typeof key === "symbol"
  )
    return key;
  const name = `${key}`;
  const order = (anyNoted && orders.get(owner)) || (isIndex(name) && noted(owner, new Set(keys(owner))));
  if (order && !hasOwn(owner, name)) {
    order.delete(name);
    order.add(name);
  }
  return name;
};

exports.literal = (owner, names) => (noted(owner, new Set(names)), owner);

function inOrder(owner) {
  const order = anyNoted && orders.get(owner);
  if (!order) return owner;
  return new Proxy(owner, {
    ownKeys: () => [...new Set([...order, ...Reflect.ownKeys(owner)])].filter((key) => hasOwn(owner, key)),
  });
}

exports.inOrder = inOrder;
exports.keys = (owner) => keys(inOrder(owner));

exports.stringify = (value, replacer, indent) => {
  if (!anyNoted || Array.isArray(replacer)) return stringify(value, replacer, indent);
  const proxies = new Map(); // one for each object, or a cycle would go unseen
  return stringify(
    value,
    function (key, item) {
      if (typeof replacer === "function") item = replacer.call(this, key, item);
      if (orders.has(item) && !proxies.has(item)) proxies.set(item, inOrder(item));
      return proxies.get(item) ?? item;
    },
    indent,
  );
};

exports.parse = (given, reviver) => {
  const text = `${given}`;
  if (reviver || !/"\d+"\s*:/.test(text)) return parse(text, reviver);
  const marked = text.replace(/"(\d+)"(?=\s*:)|"[^"\\]*(?:\\.[^"\\]*)*"/g, (string, digits) =>
    digits ? `"\\u0000${digits}"` : string,
  );
  return parse(marked, (key, item) => {
    if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
    const entries = Object.entries(item).map(([name, value]) => [
      name[0] === MARK && /^\d+$/.test(name.slice(1)) ? name.slice(1) : name,
      value,
    ]);
    return exports.literal(
      Object.fromEntries(entries),
      entries.map(([name]) => name),
    );
  });
};
