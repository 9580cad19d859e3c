// The interfaces that lists, sets and maps share. Their methods are written over `items()`, an array of the elements.
const { J, define, fail } = require("java/library/core");

define("interface java.util.Iterator = java.util.Enumeration", class {
  "boolean hasNext()"() {}
  "Object next()"() {}
  "void remove()"() { fail("UnsupportedOperationException", "remove"); }
  "boolean hasMoreElements()"() { return this.$hasNext(); }
  "Object nextElement()"() { return this.$next(); }
});

// Walks over `items`, and fails as Java's iterators do if their owner changes meanwhile.
define("pykettle.Cursor implements Iterator", class {
  constructor(owner, items, removeAt) {
    Object.assign(this, { owner, items, removeAt, at: 0, changes: owner.changes });
  }
  "boolean hasNext()"() { return this.at !== this.items.length; }
  "Object next()"() {
    if (this.changes !== this.owner.changes) fail("ConcurrentModificationException");
    this.removable = true;
    return this.at < this.items.length ? this.items[this.at++] : fail("NoSuchElementException");
  }
  "void remove()"() {
    if (!this.removable) fail("IllegalStateException");
    const before = this.items.length;
    this.removeAt(this.at - 1);
    this.at -= before - this.items.length;
    [this.changes, this.removable] = [this.owner.changes, false];
  }
});

define("interface java.util.Collection implements Iterable", class {
  items() { return [...J.each(this)]; }
  "int size()"() { return this.items().length; }
  "boolean isEmpty()"() { return this.$size() === 0; }
  "boolean contains(Object)"(value) { return this.items().some((item) => J.equal(value, item)); }
  "boolean containsAll(Collection)"(other) { return other.items().every((item) => this.$contains(item)); }
  "boolean add(Object)"() { fail("UnsupportedOperationException"); }
  "boolean addAll(Collection)"(other) { return [...other.items()].map((item) => this.$add(item)).includes(true); }
  "boolean remove(Object)"(value) {
    for (const items = this.$iterator(); items.$hasNext();)
      if (J.equal(value, items.$next())) {
        items.$remove();
        return true;
      }
    return false;
  }
  drop(isUnwanted) {
    const before = this.$size();
    for (const items = this.$iterator(); items.$hasNext();) if (isUnwanted(items.$next())) items.$remove();
    return this.$size() < before;
  }
  "boolean removeIf(Predicate)"(test) { return this.drop((item) => test.$test(item)); }
  "boolean removeAll(Collection)"(other) { return this.drop((item) => other.$contains(item)); }
  "boolean retainAll(Collection)"(other) { return this.drop((item) => !other.$contains(item)); }
  "void clear()"() { this.drop(() => true); }
  "Object[] toArray(Object[]?)"(into = []) {
    const items = this.items();
    return Object.assign(into.length < items.length ? [] : into.fill(null, items.length, items.length + 1), items);
  }
  "Stream stream()"() { return new J.Stream([...this.items()]); }
});

J.listed = (items) => `[${Array.from(items, J.text).join(", ")}]`;

define("interface java.util.Comparator", class {
  static of(compare) { return Object.assign(new this(), { $compare: compare }); }
  // As a JavaScript function. Null is the natural order.
  static function(comparator) { return comparator ? (a, b) => comparator.$compare(a, b) : (a, b) => a.$compareTo(b); }
  static "Comparator naturalOrder()"() { return J.Comparator.of((a, b) => a.$compareTo(b)); }
  static "Comparator reverseOrder()"() { return J.Comparator.of((a, b) => b.$compareTo(a)); }
  static "Comparator comparing(Function)"(key) {
    return J.Comparator.of((a, b) => key.$apply(a).$compareTo(key.$apply(b)));
  }
  "int compare(Object, Object)"() {}
  "Comparator reversed()"() { return J.Comparator.of((a, b) => this.$compare(b, a)); }
  "Comparator thenComparing(Comparator)"(next) {
    return J.Comparator.of((a, b) => this.$compare(a, b) || next.$compare(a, b));
  }
});

// The position of `key` among sorted things, or the complement of the one that it would have.
J.search = (count, compareAt) => {
  let [low, high] = [0, count - 1];
  while (low <= high) {
    const middle = (low + high) >>> 1;
    const order = compareAt(middle);
    if (order === 0) return middle;
    if (order < 0) low = middle + 1;
    else high = middle - 1;
  }
  return ~low;
};
