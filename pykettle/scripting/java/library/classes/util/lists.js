const { J, define, fail } = require("java/library/core");
require("java/library/classes/util/collection");

define("interface java.util.List implements Collection", class {
  static "List of(Object...)"(items) { return J.ArrayList.over([...items]); }
  "Object get(int)"() {}
  "Object set(int, Object)"() {}
  "void add(int, Object); boolean add(Object)"() {}
  "boolean addAll(int, Collection)"() {}
  "Object remove$at(int)"() {}
  "List subList(int, int)"() {}
  "void sort(Comparator)"(comparator) { this.items().sort(J.Comparator.function(comparator)); }
  "int indexOf(Object)"(value) { return this.items().findIndex((item) => J.equal(value, item)); }
  "int lastIndexOf(Object)"(value) { return this.items().findLastIndex((item) => J.equal(value, item)); }
});

define("interface java.util.Queue implements Collection", class {
  "boolean offer(Object)"(item) { return this.$add(item); }
  "Object peek()"() { return this.$isEmpty() ? null : this.items()[0]; }
  "Object poll()"() { return this.$isEmpty() ? null : this.$remove$at(0); }
  "Object element()"() { return this.$isEmpty() ? fail("NoSuchElementException") : this.$peek(); }
  "Object remove$first()"() {
    this.$element();
    return this.$poll();
  }
});

define("interface java.util.Deque implements Queue", class {
  "void addFirst(Object); void push(Object)"(item) { this.$add(0, item); }
  "boolean offerFirst(Object)"(item) { return this.$add(0, item); }
  "void addLast(Object); boolean offerLast(Object)"(item) { return this.$add(item); }
  "Object peekFirst()"() { return this.$peek(); }
  "Object pollFirst()"() { return this.$poll(); }
  "Object getFirst()"() { return this.$element(); }
  "Object removeFirst(); Object pop()"() { return this.$remove$first(); }
  "Object peekLast()"() { return this.items().at(-1) ?? null; }
  "Object pollLast()"() { return this.$isEmpty() ? null : this.$remove$at(this.$size() - 1); }
  "Object getLast()"() {
    this.$element();
    return this.$peekLast();
  }
  "Object removeLast()"() {
    this.$element();
    return this.$pollLast();
  }
});

define("java.util.ArrayList = java.util.concurrent.CopyOnWriteArrayList implements List; new(Collection|int?)", class {
  constructor(start = 0) {
    this.array = typeof start === "number" ? [] : [...start.items()];
    this.changes = 0;
  }
  static over(array) { return Object.assign(new this(), { array }); }
  items() { return this.array; }
  checked(at, size = this.array.length) {
    return at >= 0 && at < size
      ? at
      : fail("IndexOutOfBoundsException", `Index ${at} out of bounds for length ${this.array.length}`);
  }
  // Every change of size goes through here.
  splice(at, count, ...items) {
    this.changes++;
    if (at === 0 && count === 1) return [this.array.shift()];
    return at === this.array.length ? this.array.push(...items) : this.array.splice(at, count, ...items);
  }
  "Object get(int)"(at) { return this.array[this.checked(at)]; }
  "Object set(int, Object)"(at, item) {
    const old = this.$get(at);
    this.array[at] = item;
    return old;
  }
  "void add(int, Object); boolean add(Object)"(first, second) {
    if (second === undefined) this.splice(this.array.length, 0, first);
    else this.splice(this.checked(first, this.array.length + 1), 0, second);
    return true;
  }
  "boolean addAll(int, Collection); boolean addAll(Collection)"(...given) {
    const [items, start] = [[...given.at(-1).items()], given.length > 1 ? given[0] : this.array.length];
    items.forEach((item, at) => this.$add(start + at, item));
    return items.length > 0;
  }
  "Object remove$at(int)"(at) { return this.splice(this.checked(at), 1)[0]; }
  "void clear()"() { this.splice(0, this.array.length); }
  "Iterator iterator()"() { return new J.Cursor(this, this.array, (at) => this.$remove$at(at)); }
  "List subList(int, int)"(from, to) {
    return new J.SubList(this, this.checked(from, to + 1), this.checked(to, this.array.length + 1));
  }
  "void ensureCapacity(int); void trimToSize()"() {}
  "Object clone()"() { return this.constructor.over([...this.array]); }
  "boolean equals(Object)"(other) {
    return (
      J.isInstance(other, J.List) &&
      other.$size() === this.$size() &&
      this.array.every((item, at) => J.equal(item, other.$get(at)))
    );
  }
  "int hashCode()"() { return this.array.reduce((hash, item) => (Math.imul(hash, 31) + J.hash(item)) | 0, 1); }
  "String toString()"() { return J.listed(this.array); }
});

// A copy of part of a list, whose changes are made to that list too.
define("pykettle.SubList", class extends J.ArrayList {
  constructor(whole, from, to) { Object.assign(super(), { whole, from, array: whole.array.slice(from, to) }); }
  splice(at, count, ...items) {
    this.whole.splice(this.from + at, count, ...items);
    return super.splice(at, count, ...items);
  }
  $set(at, item) {
    super.$set(at, item);
    return this.whole.$set(this.from + at, item);
  }
  $sort(comparator) {
    this.array.toSorted(J.Comparator.function(comparator)).forEach((item, at) => this.$set(at, item));
  }
});

// What Arrays.asList gives.
define("pykettle.FixedList", class extends J.ArrayList {
  splice() { fail("UnsupportedOperationException"); }
});

define("java.util.LinkedList = java.util.ArrayDeque = java.util.concurrent.ConcurrentLinkedQueue implements Deque", class extends J.ArrayList {});

define("java.util.PriorityQueue implements Queue; new(Comparator|int?); new(int, Comparator)", class extends J.ArrayList {
  constructor(...given) {
    Object.assign(super(), { order: J.Comparator.function(given.find((each) => typeof each === "object")) });
  }
  $add(item) { return super.$add(~J.search(this.array.length, (at) => this.order(this.array[at], item) || -1), item); }
});

define("java.util.Vector", class extends J.ArrayList {
  "void addElement(Object)"(item) { this.$add(item); }
  "Object elementAt(int)"(at) { return this.$get(at); }
  "Object firstElement()"() { return this.$get(0); }
  "Object lastElement()"() { return this.$get(this.$size() - 1); }
  "boolean removeElement(Object)"(item) { return this.$remove(item); }
  "void removeElementAt(int)"(at) { this.$remove$at(at); }
  "void removeAllElements()"() { this.$clear(); }
  "Iterator elements()"() { return this.$iterator(); }
});

define("java.util.Stack", class extends J.Vector {
  "Object push(Object)"(item) {
    this.$add(item);
    return item;
  }
  "Object peek()"() { return this.$isEmpty() ? fail("EmptyStackException") : this.$lastElement(); }
  "Object pop()"() {
    this.$peek();
    return this.$remove$at(this.$size() - 1);
  }
  "boolean empty()"() { return this.$isEmpty(); }
});
