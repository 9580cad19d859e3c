const { J, define, fail } = require("java/library/core");

const exact = (value, size, kind) =>
  BigInt.asIntN(size, value) === value ? value : fail("ArithmeticException", `${kind} overflow`);
const checked = (operate) => (a, b) =>
  typeof a === "bigint"
    ? exact(operate(a, b), 64, "long")
    : Number(exact(operate(BigInt(a), BigInt(b)), 32, "integer"));
const floorMod = (a, b) => (b ? ((a % b) + b) % b : fail("ArithmeticException", "/ by zero"));

define("java.lang.Math = java.lang.StrictMath", class {
  static "double PI" = Math.PI;
  static "double E" = Math.E;
  static "int abs$int(int)"(x) { return Math.abs(x) | 0; }
  static "long abs$long(long)"(x) { return x < 0n ? BigInt.asIntN(64, -x) : x; }
  static "float abs(float); double abs(double)" = Math.abs;
  static "int max(int, int); float max(float, float); double max(double, double)" = Math.max;
  static "int min(int, int); float min(float, float); double min(double, double)" = Math.min;
  static "long max$long(long, long)"(a, b) { return a > b ? a : b; }
  static "long min$long(long, long)"(a, b) { return a < b ? a : b; }
  static "long round(double)"(x) { return J.toLong(Math.round(x)); }
  static "int round$float(float)"(x) { return J.toInt(Math.round(x)); }
  static "double rint(double)"(x) { return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x); }
  static "double floor(double)" = Math.floor;
  static "double ceil(double)" = Math.ceil;
  static "float signum(float); double signum(double)" = Math.sign;
  static "double pow(double, double)" = Math.pow;
  static "double sqrt(double)" = Math.sqrt;
  static "double cbrt(double)" = Math.cbrt;
  static "double hypot(double, double)" = Math.hypot;
  static "double exp(double)" = Math.exp;
  static "double expm1(double)" = Math.expm1;
  static "double log(double)" = Math.log;
  static "double log10(double)" = Math.log10;
  static "double log1p(double)" = Math.log1p;
  static "double sin(double)" = Math.sin;
  static "double cos(double)" = Math.cos;
  static "double tan(double)" = Math.tan;
  static "double asin(double)" = Math.asin;
  static "double acos(double)" = Math.acos;
  static "double atan(double)" = Math.atan;
  static "double atan2(double, double)" = Math.atan2;
  static "double sinh(double)" = Math.sinh;
  static "double cosh(double)" = Math.cosh;
  static "double tanh(double)" = Math.tanh;
  static "double toRadians(double)"(degrees) { return degrees * 0.017453292519943295; }
  static "double toDegrees(double)"(radians) { return radians * 57.29577951308232; }
  static "double random()"() { return host.random(); }
  static "int floorMod(int, int); long floorMod(long, long)"(a, b) {
    return typeof a === "bigint" ? floorMod(a, b) : floorMod(a, b) | 0;
  }
  static "int floorDiv(int, int); long floorDiv(long, long)"(a, b) {
    const quotient = (a - floorMod(a, b)) / b;
    return typeof a === "bigint" ? BigInt.asIntN(64, quotient) : quotient | 0;
  }
  static "int addExact(int, int); long addExact(long, long)" = checked((a, b) => a + b);
  static "int subtractExact(int, int); long subtractExact(long, long)" = checked((a, b) => a - b);
  static "int multiplyExact(int, int); long multiplyExact(long, long)" = checked((a, b) => a * b);
  static "int toIntExact(long)"(x) { return Number(exact(x, 32, "integer")); }
});

// Java's own generator, so that a seed gives the numbers that it gives in Kettle.
define("java.util.Random = java.security.SecureRandom; new(long?)", class {
  constructor(seed = BigInt(Math.floor(host.random() * 2 ** 48))) { this.$setSeed(seed); }
  next(count) {
    this.seed = BigInt.asUintN(48, this.seed * 0x5deece66dn + 11n);
    return Number(this.seed >> BigInt(48 - count)) | 0;
  }
  "void setSeed(long)"(seed) { [this.seed, this.spare] = [BigInt.asUintN(48, seed ^ 0x5deece66dn), null]; }
  "int nextInt(int?)"(bound) {
    if (bound === undefined) return this.next(32);
    if (bound <= 0) fail("IllegalArgumentException", "bound must be positive");
    if ((bound & (bound - 1)) === 0) return Math.floor((this.next(31) / 2 ** 31) * bound);
    for (;;) {
      const drawn = this.next(31);
      if (drawn - (drawn % bound) + bound <= 2 ** 31) return drawn % bound;
    }
  }
  "long nextLong()"() { return BigInt.asIntN(64, (BigInt(this.next(32)) << 32n) + BigInt(this.next(32))); }
  "boolean nextBoolean()"() { return this.next(1) !== 0; }
  "float nextFloat()"() { return this.next(24) / 2 ** 24; }
  "double nextDouble()"() { return (this.next(26) * 2 ** 27 + this.next(27)) / 2 ** 53; }
  "void nextBytes(byte[])"(bytes) {
    for (let at = 0, drawn; at < bytes.length; at++) bytes[at] = drawn = at % 4 ? drawn >> 8 : this.next(32);
  }
  "double nextGaussian()"() {
    let result = this.spare;
    for (this.spare = null; result === null;) {
      const [x, y] = [2 * this.$nextDouble() - 1, 2 * this.$nextDouble() - 1];
      const square = x * x + y * y;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      if (square > 0 && square < 1) [result, this.spare] = [x * scale, y * scale];
    }
    return result;
  }
});
