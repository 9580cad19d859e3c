// Maps and sets. Scripts print them and walk over them, so a HashMap keeps Java's order.
const { J, define, fail } = require("java/library/core");
require("java/library/classes/util/collection");

define("interface java.util.Map.Entry = java.util.AbstractMap.SimpleEntry; new(Object, Object)", class {
  constructor(key, value) { [this.key, this.value] = [key, value]; }
  "Object getKey()"() { return this.key; }
  "Object getValue()"() { return this.value; }
  "Object setValue(Object)"(value) { return ([value, this.value] = [this.value, value])[0]; }
  "boolean equals(Object)"(other) {
    return other instanceof J.Entry && J.equal(this.key, other.key) && J.equal(this.value, other.value);
  }
  "int hashCode()"() { return J.hash(this.key) ^ J.hash(this.value); }
  "String toString()"() { return `${J.text(this.key)}=${J.text(this.value)}`; }
});

// Written over find(key), insert(entry), delete(entry) and entries(), which is in the map's order.
define("interface java.util.Map", class {
  "int size()"() {}
  "boolean isEmpty()"() { return this.$size() === 0; }
  "Object get(Object)"(key) { return this.find(key)?.value ?? null; }
  "Object getOrDefault(Object, Object)"(key, fallback) { return (this.find(key) ?? { value: fallback }).value; }
  "boolean containsKey(Object)"(key) { return this.find(key) !== undefined; }
  "boolean containsValue(Object)"(value) { return this.$values().$contains(value); }
  "Object put(Object, Object)"(key, value) {
    const entry = this.find(key);
    if (entry) return entry.$setValue(value);
    this.changes++;
    this.insert(new J.Entry(key, value));
    return null;
  }
  "Object putIfAbsent(Object, Object)"(key, value) { return this.$get(key) ?? this.$put(key, value); }
  "Object replace(Object, Object)"(key, value) { return this.find(key)?.$setValue(value) ?? null; }
  "void putAll(Map)"(other) { for (const { key, value } of other.entries()) this.$put(key, value); }
  "Object remove(Object)"(key) {
    const entry = this.find(key);
    if (!entry) return null;
    this.changes++;
    this.delete(entry);
    return entry.value;
  }
  "void clear()"() { for (const { key } of this.entries().toReversed()) this.$remove(key); }
  "Set keySet()"() { return new J.KeySet(this); }
  "Set entrySet()"() { return new J.MapView(this, (entry) => entry); }
  "Collection values()"() { return new J.MapView(this, (entry) => entry.value); }
});

define("java.util.AbstractMap implements Map", class {
  changes = 0;
  "Object clone()"() { return new this.constructor(this); }
  "boolean equals(Object)"(other) {
    if (!J.isInstance(other, J.Map) || other.$size() !== this.$size()) return false;
    return this.entries().every((entry) => entry.$equals(other.find(entry.key)));
  }
  "int hashCode()"() { return this.$entrySet().$hashCode(); }
  "String toString()"() { return `{${this.entries().map(J.text).join(", ")}}`; }
});

const powerOfTwo = (least) => 2 ** Math.ceil(Math.log2(Math.max(least, 1)));
const isObject = (key) => typeof key === "object" && key !== null;

define("java.util.HashMap = java.util.concurrent.ConcurrentHashMap; new(Map|int?); new(int, float)", class extends J.AbstractMap {
  byKey = new Map();
  byHash = new Map(); // the entries whose keys are objects, since equal ones need not be the same
  constructor(start = 16, load = 0.75) {
    Object.assign(super(), {
      load,
      buckets: powerOfTwo(typeof start === "number" ? start : Math.floor(start.$size() / load + 1)),
    });
    if (typeof start !== "number") this.$putAll(start);
  }
  find(key) {
    return isObject(key)
      ? this.byHash.get(key.$hashCode())?.find((entry) => key.$equals(entry.key))
      : this.byKey.get(key);
  }
  insert(entry) {
    this.byKey.set(entry.key, entry);
    if (isObject(entry.key))
      this.byHash.set(entry.key.$hashCode(), [...(this.byHash.get(entry.key.$hashCode()) ?? []), entry]);
    if (this.byKey.size > this.buckets * this.load) this.buckets *= 2;
  }
  delete(entry) {
    this.byKey.delete(entry.key);
    if (!isObject(entry.key)) return;
    const others = this.byHash.get(entry.key.$hashCode()).filter((each) => each !== entry);
    if (others.length) this.byHash.set(entry.key.$hashCode(), others);
    else this.byHash.delete(entry.key.$hashCode());
  }
  bucketOf(hash) { return (hash ^ (hash >>> 16)) & (this.buckets - 1); }
  entries() {
    const entries = [...this.byKey.values()];
    for (const entry of entries) entry.bucket = this.bucketOf(J.hash(entry.key));
    return entries.sort((a, b) => a.bucket - b.bucket);
  }
  "int size()"() { return this.byKey.size; }
});

define("java.util.LinkedHashMap", class extends J.HashMap {
  entries() { return [...this.byKey.values()]; }
});

define("java.util.Hashtable", class extends J.HashMap {
  // Its table has 11 buckets, then 23, 47 and so on, and is read from the end.
  entries() {
    let buckets = 11;
    while (this.byKey.size > Math.floor(buckets * 0.75)) buckets = 2 * buckets + 1;
    const bucket = (entry) => (J.hash(entry.key) & 0x7fffffff) % buckets;
    return [...this.byKey.values()].sort((a, b) => bucket(a) - bucket(b)).reverse();
  }
  $put(key, value) { return super.$put(J.present(key), J.present(value)); }
  "boolean contains(Object)"(value) { return this.$containsValue(value); }
  "Iterator keys()"() { return this.$keySet().$iterator(); }
  "Iterator elements()"() { return this.$values().$iterator(); }
});

define("java.util.Properties", class extends J.Hashtable {
  "String getProperty(String, String?)"(name, fallback = null) { return this.$get(name) ?? fallback; }
  "Object setProperty(String, String)"(name, value) { return this.$put(name, value); }
  "Set stringPropertyNames()"() { return this.$keySet(); }
  "void load(InputStream|Reader)"(source) {
    const text = source instanceof J.Reader ? source.rest() : J.Charset.of("ISO-8859-1").decode(source.$readAllBytes());
    for (const [name, value] of J.ask("text.properties", [text])) this.$put(name, value);
  }
});

define("java.util.TreeMap = java.util.SortedMap = java.util.NavigableMap; new(Comparator|Map?)", class extends J.AbstractMap {
  sorted = [];
  constructor(start = null) {
    const isMap = J.isInstance(start, J.Map);
    Object.assign(super(), { order: start?.order ?? J.Comparator.function(isMap ? null : start) });
    if (isMap) this.$putAll(start);
  }
  position(key) { return J.search(this.sorted.length, (at) => -this.order(key, this.sorted[at].key)); }
  find(key) { return this.sorted[Math.max(this.position(key), -1)]; }
  insert(entry) { this.sorted.splice(~this.position(entry.key), 0, entry); }
  delete(entry) { this.sorted.splice(this.position(entry.key), 1); }
  entries() { return [...this.sorted]; }
  // The entry next to a key in a direction, or with `step` 0 the key's own.
  beside(key, direction, step) {
    const at = this.position(key);
    return this.sorted[at >= 0 ? at + direction * step : ~at - (direction < 0)] ?? null;
  }
  "int size()"() { return this.sorted.length; }
  "Entry firstEntry()"() { return this.sorted[0] ?? null; }
  "Entry lastEntry()"() { return this.sorted.at(-1) ?? null; }
  "Object firstKey()"() { return (this.$firstEntry() ?? fail("NoSuchElementException")).key; }
  "Object lastKey()"() { return (this.$lastEntry() ?? fail("NoSuchElementException")).key; }
  "Entry floorEntry(Object)"(key) { return this.beside(key, -1, 0); }
  "Entry ceilingEntry(Object)"(key) { return this.beside(key, 1, 0); }
  "Entry lowerEntry(Object)"(key) { return this.beside(key, -1, 1); }
  "Entry higherEntry(Object)"(key) { return this.beside(key, 1, 1); }
  "Object floorKey(Object)"(key) { return this.$floorEntry(key)?.key ?? null; }
  "Object ceilingKey(Object)"(key) { return this.$ceilingEntry(key)?.key ?? null; }
  "Object lowerKey(Object)"(key) { return this.$lowerEntry(key)?.key ?? null; }
  "Object higherKey(Object)"(key) { return this.$higherEntry(key)?.key ?? null; }
});

define("interface java.util.Set implements Collection", class {
  static "Set of(Object...)"(items) { return new J.HashSet(J.ArrayList.over(items)); }
});

define("pykettle.MapView implements Set", class {
  constructor(map, pick) { [this.map, this.pick] = [map, pick]; }
  items() { return this.map.entries().map(this.pick); }
  "int size()"() { return this.map.$size(); }
  "void clear()"() { this.map.$clear(); }
  "Iterator iterator()"() {
    const entries = this.map.entries();
    return new J.Cursor(this.map, entries.map(this.pick), (at) => this.map.$remove(entries[at].key));
  }
  "boolean equals(Object)"(other) {
    return J.isInstance(other, J.Set) && other.$size() === this.$size() && this.$containsAll(other);
  }
  "int hashCode()"() { return this.items().reduce((hash, item) => (hash + J.hash(item)) | 0, 0); }
  "String toString()"() { return J.listed(this.items()); }
});

define("pykettle.KeySet", class extends J.MapView {
  constructor(map, start) {
    super(map, (entry) => entry.key);
    if (J.isInstance(start ?? null, J.Collection)) this.$addAll(start);
  }
  "boolean contains(Object)"(item) { return this.map.$containsKey(item); }
  "boolean add(Object)"(item) { return this.map.$put(item, true) === null; }
  "boolean remove(Object)"(item) { return this.$contains(item) && (this.map.$remove(item), true); }
  "Object clone()"() { return new this.constructor(this); }
});

define("java.util.HashSet; new(Collection|int?); new(int, float)", class extends J.KeySet {
  constructor(start = 16, load) {
    const size = typeof start === "number" ? start : Math.max(Math.floor(start.$size() / 0.75) + 1, 16);
    super(new (new.target.ordered ? J.LinkedHashMap : J.HashMap)(size, load), start);
  }
});

define("java.util.LinkedHashSet", class extends J.HashSet {
  static ordered = true;
});

define("java.util.TreeSet = java.util.SortedSet = java.util.NavigableSet; new(Collection|Comparator?)", class extends J.KeySet {
  constructor(start = null) {
    super(
      new J.TreeMap(start instanceof J.TreeSet ? start.map : J.isInstance(start, J.Comparator) ? start : null),
      start,
    );
  }
  "Object first()"() { return this.map.$firstKey(); }
  "Object last()"() { return this.map.$lastKey(); }
  "Object floor(Object)"(item) { return this.map.$floorKey(item); }
  "Object ceiling(Object)"(item) { return this.map.$ceilingKey(item); }
  "Object lower(Object)"(item) { return this.map.$lowerKey(item); }
  "Object higher(Object)"(item) { return this.map.$higherKey(item); }
});
