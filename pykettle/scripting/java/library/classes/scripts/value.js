// The functions of Kettle 2's Value, which change it in place.
const { J, define } = require("java/library/core");
const { TYPES, dateFormat, formatFor, empty, problem } = require("java/library/classes/scripts/value_state");

const valueOf = (given) => (given instanceof J.Value ? given : new J.Value("tmp").put(given));
const intOf = (given) => (given instanceof J.Value ? J.toInt(given.$getNumber()) : given);
const textOf = (given) => (given instanceof J.Value ? given.$getString() : given);
const hex = (text, digits) =>
  text.replace(/[^]/g, (unit) => unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0").slice(-digits));

function unhex(text, digits) {
  if (/[^0-9a-f]/i.test(text)) problem(`invalid hex digit in '${text}'.`);
  const whole = text.padStart(Math.ceil(text.length / digits) * digits, "0");
  return whole.replace(new RegExp(`.{${digits}}`, "g"), (code) => String.fromCharCode(parseInt(code, 16)));
}

define("org.pentaho.di.compatibility.Value = be.ibridge.kettle.core.value.Value implements Cloneable", class extends J.ValueState {
  // The shapes of its functions. A null stays null.
  require(holds, what) {
    return holds || problem(`This function only works on ${what}, and ${this.name} is of type ${this.type}`);
  }
  numeric(compute) {
    return this.isNull ? this : this.require(this.$isNumeric(), "a number") && this.put(compute(this.$getNumber()));
  }
  textual(compute, nullType = "String") {
    return this.isNull ? (this.$setType(TYPES.indexOf(nullType)), this) : this.put(compute(this.$getString()));
  }
  dated(change) {
    if (this.require(this.$isDate(), "a date") && this.isNull) return this;
    const calendar = J.Calendar.$getInstance();
    calendar.$setTime(this.datum);
    change(calendar, J.Calendar);
    return this.put(calendar.$getTime());
  }
  // In this value's type, or the one given.
  reckon(other, big, plain, type = this.type) {
    this.require(["Number", "Integer", "BigNumber"].includes(type), "numbers");
    const [a, b] = [this, other].map((value) => value.as(type) ?? empty(type) ?? J.present(null));
    return this.put(
      type === "BigNumber" ? big(a, b) : type === "Integer" ? BigInt.asIntN(64, plain(a, b)) : plain(a, b),
    );
  }
  padded(size, filler, onLeft) {
    this.textual((text) => {
      const more = filler.repeat(Math.max(Math.trunc((size - text.length) / filler.length) + 1, 0));
      return size <= 0 ? text : onLeft ? (more + text).slice(-size) : (text + more).slice(0, size);
    });
    this.length = size;
    return this;
  }

  "Value equal(Value)"(other) { return this.put(this.$compare(other) === 0); }
  "Value different(Value)"(other) { return this.put(this.$compare(other) !== 0); }
  "Value greater(Value)"(other) { return this.put(this.$compare(other) > 0); }
  "Value greater_equal(Value)"(other) { return this.put(this.$compare(other) >= 0); }
  "Value smaller(Value)"(other) { return this.put(this.$compare(other) < 0); }
  "Value smaller_equal(Value)"(other) { return this.put(this.$compare(other) <= 0); }
  "Value like(Value)"(other) { return this.put(J.present(this.$getString()).includes(other.$getString())); }
  "Value and(Value)"(other) { return this.put(this.$getInteger() & other.$getInteger()); }
  "Value or(Value)"(other) { return this.put(this.$getInteger() | other.$getInteger()); }
  "Value xor(Value)"(other) { return this.put(this.$getInteger() ^ other.$getInteger()); }
  "Value bool_and(Value)"(other) { return this.put(this.$getBoolean() && other.$getBoolean()); }
  "Value bool_or(Value)"(other) { return this.put(this.$getBoolean() || other.$getBoolean()); }
  "Value bool_xor(Value)"(other) { return this.put(this.$getBoolean() !== other.$getBoolean()); }
  "Value bool_not()"() { return Object.assign(this, { datum: valueOf(!this.$getBoolean()).read(this.type) }); }
  "Value nvl(Value)"(other) {
    this.isNull && this.$setValue(other);
    return this;
  }
  "Value v_if(Value[])"([yes, no]) {
    this.$getBoolean() ? this.$setValue(yes) : no ? this.$setValue(no) : this.$setNull();
    return this;
  }
  "Value v_decode(Value[])"(pairs) {
    const found = pairs.findIndex((key, at) => at % 2 === 0 && at < pairs.length - 1 && this.$equals(key));
    this.$setValue(found < 0 ? pairs.at(-1) : pairs[found + 1]);
    return this;
  }

  "Value plus(double|BigDecimal|Value)"(given) {
    const other = valueOf(given);
    if (this.$isNumeric())
      return this.reckon(
        other,
        (a, b) => a.$add(b),
        (a, b) => a + b,
      );
    if (this.$isBoolean()) return this.$bool_or(other);
    return this.$isString() ? this.put(`${this.$getString()}${other.$getString()}`) : this;
  }
  "Value minus(double|BigDecimal|Value)"(given) {
    const { isNull } = this;
    return Object.assign(
      this.reckon(
        valueOf(given),
        (a, b) => a.$subtract(b),
        (a, b) => a - b,
      ),
      { isNull },
    );
  }
  "Value multiply(double|BigDecimal|Value)"(given) {
    const other = valueOf(given);
    if (this.isNull || other.isNull) {
      this.$setNull();
      return this;
    }
    const [text, count] = this.$isString() ? [this, other] : [other, this];
    if (text.$isString() && count.$isNumeric())
      return this.put(text.datum.repeat(count.$getInteger() < 0 ? 1 : Number(count.$getInteger())));
    const widest = ["BigNumber", "Number", "Integer"].find((type) => type === this.type || type === other.type);
    return this.reckon(
      other,
      (a, b) => a.$multiply(b),
      (a, b) => a * b,
      widest,
    );
  }
  "Value divide(double|BigDecimal|Value)"(given) {
    if (this.isNull || valueOf(given).isNull) {
      this.$setNull();
      return this;
    }
    return this.reckon(
      valueOf(given),
      (a, b) => a.$divide(b, J.RoundingMode.$HALF_UP),
      (a, b) => a / b,
    );
  }
  "Value abs()"() {
    return this.isNull
      ? this
      : this.reckon(
          this,
          (a) => a.$abs(),
          (a) => (a < 0 ? -a : a),
        );
  }
  "Value sign()"() {
    return this.isNull
      ? this
      : this.reckon(
          this,
          () => this.require(false, "a Number or an Integer"),
          (a) => a.constructor(Math.sign(Number(a))),
        );
  }
  "Value mod(double|BigDecimal|Value)"(given) {
    return this.numeric((a) => a - valueOf(given).$getNumber() * Math.floor(a / valueOf(given).$getNumber()));
  }
  "Value power(double|BigDecimal|Value)"(given) { return this.numeric((a) => a ** valueOf(given).$getNumber()); }
  "Value atan2(double|Value)"(given) { return this.numeric((a) => Math.atan2(a, valueOf(given).$getNumber())); }
  "Value acos()"() { return this.numeric(Math.acos); }
  "Value asin()"() { return this.numeric(Math.asin); }
  "Value atan()"() { return this.numeric(Math.atan); }
  "Value cos()"() { return this.numeric(Math.cos); }
  "Value sin()"() { return this.numeric(Math.sin); }
  "Value tan()"() { return this.numeric(Math.tan); }
  "Value exp()"() { return this.numeric(Math.exp); }
  "Value log()"() { return this.numeric(Math.log); }
  "Value sqrt()"() { return this.numeric(Math.sqrt); }
  "Value ceil()"() { return this.numeric(Math.ceil); }
  "Value floor()"() { return this.numeric(Math.floor); }
  "Value e()"() { return this.put(Math.E); }
  "Value pi()"() { return this.put(Math.PI); }
  "Value round(int?)"(places) {
    if (places === undefined) return this.numeric((a) => Math.round(a) + 0);
    const rounded = (big) => big.$setScale(places, J.RoundingMode.$HALF_EVEN);
    return this.numeric((a) =>
      this.$isBigNumber()
        ? rounded(this.datum)
        : Number.isFinite(a)
          ? rounded(J.BigDecimal.$valueOf(a)).$doubleValue()
          : a,
    );
  }
  "Value trunc(int?)"(level) {
    if (this.isNull || this.$isInteger() || this.$isBigNumber()) return this;
    if (!this.$isDate()) return this.numeric((a) => Math.floor(a * 10 ** (level ?? 0)) / 10 ** (level ?? 0));
    if (level < 0 || level > 5) problem("Argument of TRUNC of date has to be between 0 and 5");
    if (level !== undefined) return this; // Kettle works the date out, and drops it
    return this.dated((calendar, C) =>
      [C.$MILLISECOND, C.$SECOND, C.$MINUTE, C.$HOUR_OF_DAY].forEach((field) => calendar.$set(field, 0)),
    );
  }

  "Value upper()"() { return this.textual((text) => text.toUpperCase()); }
  "Value lower()"() { return this.textual((text) => text.toLowerCase()); }
  "Value initcap()"() { return this.isNull ? this : this.textual((text) => J.Const.$initCap(text)); }
  "Value trim()"() { return this.textual((text) => J.Const.$trim(text)); }
  "Value ltrim()"() { return this.textual((text) => J.Const.$ltrim(this.$isString() ? text : this.$toString())); }
  "Value rtrim()"() { return this.textual((text) => J.Const.$rtrim(this.$isString() ? text : this.$toString())); }
  "Value length()"() {
    return this.isNull ? this.put(0n) : this.require(this.$isString(), "a string") && this.put(this.datum.length);
  }
  "Value lpad(int|Value, String|Value?)"(size, filler = " ") { return this.padded(intOf(size), textOf(filler), true); }
  "Value rpad(int|Value, String|Value?)"(size, filler = " ") { return this.padded(intOf(size), textOf(filler), false); }
  "Value replace(String|Value, String|Value)"(old, by) {
    return this.isNull ? this : this.textual((text) => text.$replace(textOf(old), textOf(by)));
  }
  "Value substr(int|Value, int|Value?)"(from, to = -1) {
    return this.textual((text) =>
      intOf(from) < 0 ? text : text.$substring(intOf(from), intOf(to) < 0 ? text.length : intOf(to)),
    );
  }
  "Value leftstr(int|Value)"(size) {
    return this.textual((text) => (text ? text.$substring(0, Math.min(intOf(size), text.length)) : null));
  }
  "Value rightstr(int|Value)"(size) {
    return this.textual((text) => (text ? text.$substring(Math.max(text.length - intOf(size), 0)) : null));
  }
  "Value startsWith(String|Value)"(start) {
    return this.textual((text) => (textOf(start) === null ? null : text.startsWith(textOf(start))), "Boolean");
  }
  "Value byteToHexEncode()"() { return this.textual((text) => hex(text, 2)); }
  "Value charToHexEncode()"() { return this.textual((text) => hex(text, 4)); }
  "Value hexToByteDecode()"() { return this.textual((text) => unhex(text, 2)); }
  "Value hexToCharDecode()"() { return this.textual((text) => unhex(text, 4)); }

  "Value num2str(String?, String?, String?, String?)"(...mask) {
    return this.textual(
      () =>
        this.require(this.$isNumber() || this.$isInteger(), "Numbers and Integers") &&
        formatFor(...mask).$format(this.$getNumber()),
    );
  }
  "Value str2num(String?, String?, String?, String?)"(...mask) {
    return this.textual(
      (text) =>
        this.require(this.$isString(), "a string") &&
        formatFor(...mask)
          .$parse(text)
          .$doubleValue(),
    );
  }
  "Value dat2str(String?, String?)"(mask) {
    return this.textual(() => this.require(this.$isDate(), "a date") && dateFormat(mask ?? "").$format(this.datum));
  }
  "Value str2dat(String, String?)"(mask) { return this.textual((text) => dateFormat(mask ?? "").$parse(text), "Date"); }
  "Value num2dat()"() {
    return this.textual(
      () => this.require(this.$isNumeric(), "a number") && new J.Date(Number(this.$getInteger())),
      "Date",
    );
  }
  "Value dat2num()"() {
    return this.textual(() => this.require(this.$isDate(), "a date") && this.$getInteger(), "Integer");
  }
  "Value sysdate()"() { return this.put(new J.Date(host.now())); }
  "Value add_days(int)"(days) { return this.dated((calendar, C) => calendar.$add(C.$DATE, days)); }
  "Value add_months(int)"(months) { return this.dated((calendar, C) => calendar.$add(C.$MONTH, months)); }
  "Value first_day()"() { return this.dated((calendar, C) => calendar.$set(C.$DATE, 1)); }
  "Value last_day()"() {
    return this.dated((calendar, C) => calendar.$set(C.$DATE, calendar.$getActualMaximum(C.$DATE)));
  }
});
