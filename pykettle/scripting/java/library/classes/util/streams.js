// Streams and their functions. Kettle's compiler has no lambdas, so users pass classes.
const { J, define, fail } = require("java/library/core");

define("interface java.util.function.Function = java.util.function.UnaryOperator", class {
  "Object apply(Object)"() {}
});

define("interface java.util.function.BiFunction = java.util.function.BinaryOperator", class {
  "Object apply(Object, Object)"() {}
});

define("interface java.util.function.Predicate", class {
  "boolean test(Object)"() {}
  "Predicate negate()"() { return Object.assign(new J.Predicate(), { $test: (item) => !this.$test(item) }); }
});

define("interface java.util.function.Consumer", class {
  "void accept(Object)"() {}
});

define("interface java.util.function.Supplier", class {
  "Object get()"() {}
});

define("java.util.Optional", class {
  static "Optional ofNullable(Object); Optional empty()"(value = null) {
    return Object.assign(new J.Optional(), { value });
  }
  static "Optional of(Object)"(value) { return this.$ofNullable(J.present(value)); }
  "boolean isPresent()"() { return this.value !== null; }
  "Object get()"() { return this.value ?? fail("NoSuchElementException", "No value present"); }
  "Object orElse(Object)"(other) { return this.value ?? other; }
  "Optional map(Function)"(change) {
    return this.value === null ? this : J.Optional.$ofNullable(change.$apply(this.value));
  }
  "String toString()"() { return this.value === null ? "Optional.empty" : `Optional[${J.text(this.value)}]`; }
});

define("java.util.stream.Stream", class {
  constructor(items) { this.items = items; }
  static "Stream of(Object...)"(items) { return new J.Stream(items); }
  "Stream filter(Predicate)"(test) { return new J.Stream(this.items.filter((item) => test.$test(item))); }
  "Stream map(Function)"(change) { return new J.Stream(this.items.map((item) => change.$apply(item))); }
  "Stream sorted(Comparator?)"(comparator) {
    return new J.Stream(this.items.toSorted(J.Comparator.function(comparator)));
  }
  "Stream distinct()"() { return new J.LinkedHashSet(J.ArrayList.over(this.items)).$stream(); }
  "Stream limit(long)"(count) { return new J.Stream(this.items.slice(0, Number(count))); }
  "Stream skip(long)"(count) { return new J.Stream(this.items.slice(Number(count))); }
  "long count()"() { return BigInt(this.items.length); }
  "boolean anyMatch(Predicate)"(test) { return this.items.some((item) => test.$test(item)); }
  "boolean allMatch(Predicate)"(test) { return this.items.every((item) => test.$test(item)); }
  "boolean noneMatch(Predicate)"(test) { return !this.$anyMatch(test); }
  "Optional findFirst(); Optional findAny()"() { return J.Optional.$ofNullable(this.items[0]); }
  "Optional min(Comparator)"(comparator) { return this.$sorted(comparator).$findFirst(); }
  "Optional max(Comparator)"(comparator) { return this.$min(comparator.$reversed()); }
  "Object reduce(Object, BiFunction)"(start, combine) {
    return this.items.reduce((a, b) => combine.$apply(a, b), start);
  }
  "void forEach(Consumer)"(action) { for (const item of this.items) action.$accept(item); }
  "Object[] toArray()"() { return [...this.items]; }
  "Object collect(Collector)"(collector) { return collector.finish(J.ArrayList.over([...this.items])); }
});

define("java.util.stream.Collector", class {
  constructor(finish) { this.finish = finish; }
});

define("java.util.stream.Collectors", class {
  static "Collector toList()"() { return new J.Collector((list) => list); }
  static "Collector toSet()"() { return new J.Collector((list) => new J.KeySet(new J.HashMap(), list)); }
  static "Collector counting()"() { return new J.Collector((list) => BigInt(list.$size())); }
  static "Collector joining(CharSequence?); Collector joining(CharSequence, CharSequence, CharSequence)"(
    separator = "",
    prefix = "",
    suffix = "",
  ) {
    return new J.Collector((list) => J.text(prefix) + J.String.$join(separator, list) + J.text(suffix));
  }
});
