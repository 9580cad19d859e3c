// The static helpers of java.util.
const { J, define, fail } = require("java/library/core");
require("java/library/classes/util/collection");

const BOXES = {
  Int8Array: "Byte",
  Int16Array: "Short",
  Uint16Array: "Character",
  Int32Array: "Integer",
  Float32Array: "Float",
};

// An array's elements as Objects.
function boxed(array) {
  const box = BOXES[array.constructor.name];
  return box ? Array.from(array, (item) => J[box].box(item)) : Array.from(array);
}

const extreme = (items, comparator, sign) => {
  const order = J.Comparator.function(comparator);
  return items.length
    ? items.reduce((best, item) => (sign * order(item, best) > 0 ? item : best))
    : fail("NoSuchElementException");
};

// In a signature, `Array` is any array, and `Element` is the element type of the first argument.
define("java.util.Arrays", class {
  static "List asList(Object...)"(items) { return J.FixedList.over(J.present(items)); }
  static "Stream stream(Object[])"(items) { return new J.Stream([...items]); }
  static "String toString(Array)"(array) { return array === null ? "null" : J.listed(boxed(array)); }
  static "String deepToString(Object[])"(array) {
    return array === null
      ? "null"
      : J.listed(boxed(array).map((item) => (J.isArray(item) ? this.$deepToString(item) : item)));
  }
  static "boolean equals(Array, Array)"(a, b) {
    return a === null || b === null ? a === b : this.$asList(boxed(a)).$equals(this.$asList(boxed(b)));
  }
  static "int hashCode(Array)"(array) { return array === null ? 0 : this.$asList(boxed(array)).$hashCode(); }
  static "void fill(Array, Element); void fill(Array, int, int, Element)"(array, ...given) {
    array.fill(given.pop(), ...given);
  }
  static "void sort(Array); void sort(Object[], Comparator)"(array, comparator) {
    array.sort(Array.isArray(array) ? J.Comparator.function(comparator) : undefined);
  }
  static "int binarySearch(Array, Element)"(array, key) {
    return J.search(array.length, (at) => (Array.isArray(array) ? array[at].$compareTo(key) : J.order(array[at], key)));
  }
  static "Array copyOf(Array, int)"(array, length) { return this.$copyOfRange(array, 0, length); }
  static "Array copyOfRange(Array, int, int)"(array, from, to) {
    if (from > to) fail("IllegalArgumentException", `${from} > ${to}`);
    const copy = Array.isArray(array) ? new Array(to - from).fill(null) : new array.constructor(to - from);
    J.System.$arraycopy(array, from, copy, 0, Math.min(array.length, to) - from);
    return copy;
  }
});

define("java.util.Collections", class {
  static "void sort(List, Comparator?)"(list, comparator) { list.$sort(comparator); }
  static "void reverse(List)"(list) {
    list
      .items()
      .toReversed()
      .forEach((item, at) => list.$set(at, item));
  }
  static "void swap(List, int, int)"(list, a, b) { list.$set(a, list.$set(b, list.$get(a))); }
  static "void shuffle(List, Random?)"(list, random = new J.Random()) {
    for (let size = list.$size(); size > 1; size--) this.$swap(list, size - 1, random.$nextInt(size));
  }
  static "int binarySearch(List, Object, Comparator?)"(list, key, comparator) {
    return J.search(list.$size(), (at) => J.Comparator.function(comparator)(list.$get(at), key));
  }
  static "Object max(Collection, Comparator?)"(all, comparator) { return extreme(all.items(), comparator, 1); }
  static "Object min(Collection, Comparator?)"(all, comparator) { return extreme(all.items(), comparator, -1); }
  static "int frequency(Collection, Object)"(all, value) {
    return all.items().filter((item) => J.equal(value, item)).length;
  }
  static "boolean addAll(Collection, Object...)"(all, items) { return all.$addAll(J.ArrayList.over(items)); }
  static "Comparator reverseOrder(Comparator?)"(comparator) {
    return comparator?.$reversed() ?? J.Comparator.$reverseOrder();
  }
  static "List emptyList(); List singletonList(Object)"(...items) { return J.FixedList.over(items); }
  static "Set emptySet(); Set singleton(Object)"(...items) { return J.Set.$of(items); }
  static "Map emptyMap()"() { return new J.HashMap(); }
  static "List nCopies(int, Object)"(count, item) { return J.FixedList.over(new Array(count).fill(item)); }
  static "List unmodifiableList(List); List synchronizedList(List)"(list) { return list; }
  static "Set unmodifiableSet(Set); Set synchronizedSet(Set)"(set) { return set; }
  static "Map unmodifiableMap(Map); Map synchronizedMap(Map)"(map) { return map; }
});

define("java.util.Objects", class {
  static "boolean equals(Object, Object)" = J.equal;
  static "int hashCode(Object)" = J.hash;
  static "int hash(Object...)"(values) { return J.Arrays.$hashCode(values); }
  static "boolean isNull(Object)"(value) { return value === null; }
  static "boolean nonNull(Object)"(value) { return value !== null; }
  static "String toString(Object, String?)"(value, fallback = "null") {
    return value === null ? fallback : J.text(value);
  }
  static "Object requireNonNull(Object, String?)"(value, message) {
    return value ?? fail("NullPointerException", message);
  }
});

define("java.util.concurrent.atomic.AtomicInteger; new(int?)", class extends J.Number {
  constructor(value = 0) { Object.assign(super(), { value }); }
  "int get()"() { return this.value; }
  "void set(int)"(value) { this.value = value; }
  "int addAndGet(int); int incrementAndGet()"(step = 1) { return (this.value = (this.value + step) | 0); }
  "int getAndAdd(int); int getAndIncrement()"(step = 1) { return (this.$addAndGet(step) - step) | 0; }
  "int decrementAndGet()"() { return this.$addAndGet(-1); }
  "String toString()"() { return String(this.value); }
});

define("java.util.concurrent.atomic.AtomicLong; new(long?)", class extends J.Number {
  constructor(value = 0n) { Object.assign(super(), { value }); }
  "long get(); long longValue()"() { return this.value; }
  "double doubleValue()"() { return Number(this.value); }
  "void set(long)"(value) { this.value = value; }
  "long addAndGet(long); long incrementAndGet()"(step = 1n) {
    return (this.value = BigInt.asIntN(64, this.value + step));
  }
  "long getAndAdd(long); long getAndIncrement()"(step = 1n) { return BigInt.asIntN(64, this.$addAndGet(step) - step); }
  "long decrementAndGet()"() { return this.$addAndGet(-1n); }
  "String toString()"() { return String(this.value); }
});
