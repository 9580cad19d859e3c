const { J, define, fail } = require("java/library/core");

define("java.lang.System", class {
  static get "PrintWriter out; PrintWriter err"() {
    return (host.state.console ??= new J.PrintWriter(new J.Console()));
  }
  static "long currentTimeMillis()"() { return BigInt(host.now()); }
  static "long nanoTime()"() { return BigInt(host.now()) * 1000000n; }
  static "String lineSeparator()"() { return J.recall("system.get_property", ["line.separator"]) ?? "\n"; }
  static "String getProperty(String, String?)"(name, fallback = null) {
    return J.ask("system.get_property", [name]) ?? fallback;
  }
  static "String setProperty(String, String)"(name, value) {
    return J.ask("system.set_property", [name, J.present(value)]);
  }
  static "String clearProperty(String)"(name) { return J.ask("system.set_property", [name, null]); }
  static "String getenv(String)"(name) { return J.ask("system.environment", [name]); }
  static "void gc()"() {}
  static "void arraycopy(Object, int, Object, int, int)"(source, from, target, to, count) {
    if (Math.min(from, to, count) < 0 || from + count > source.length || to + count > target.length) {
      fail("ArrayIndexOutOfBoundsException", `arraycopy: ${count} elements from ${from} to ${to} are out of bounds`);
    }
    if (source === target) return void source.copyWithin(to, from, from + count);
    for (let at = 0; at < count; at++) target[to + at] = source[from + at];
  }
});

define("java.lang.Thread", class {
  static "void sleep(long)"(millis) {
    host.state.beforeWaiting?.();
    J.ask("system.sleep", [Number(millis)]);
  }
});

const NANOS = {
  NANOSECONDS: 1,
  MICROSECONDS: 1e3,
  MILLISECONDS: 1e6,
  SECONDS: 1e9,
  MINUTES: 6e10,
  HOURS: 36e11,
  DAYS: 864e11,
};

define("java.util.concurrent.TimeUnit", class extends J.Enum {
  static "TimeUnit NANOSECONDS; TimeUnit MICROSECONDS; TimeUnit MILLISECONDS; TimeUnit SECONDS" = null;
  static "TimeUnit MINUTES; TimeUnit HOURS; TimeUnit DAYS" = null;
  "long convert(long, TimeUnit)"(amount, unit) {
    return (amount * BigInt(NANOS[unit.name])) / BigInt(NANOS[this.name]);
  }
  "long toMillis(long)"(amount) { return J.TimeUnit.$MILLISECONDS.$convert(amount, this); }
  "long toSeconds(long)"(amount) { return J.TimeUnit.$SECONDS.$convert(amount, this); }
  "long toMinutes(long)"(amount) { return J.TimeUnit.$MINUTES.$convert(amount, this); }
  "long toHours(long)"(amount) { return J.TimeUnit.$HOURS.$convert(amount, this); }
  "long toDays(long)"(amount) { return J.TimeUnit.$DAYS.$convert(amount, this); }
  "void sleep(long)"(amount) { J.Thread.$sleep(this.$toMillis(amount)); }
}).list(...Object.keys(NANOS));
