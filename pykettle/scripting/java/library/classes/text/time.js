// The common part of java.time. Each moment is nanoseconds since 1970: of UTC for an Instant, else of its own clock.
const { J, define, fail } = require("java/library/core");

const [MILLI, SECOND, DAY] = [1000000n, 1000000000n, 86400000000000n];
const NANOS = {
  NANOS: 1n,
  MILLIS: MILLI,
  SECONDS: SECOND,
  MINUTES: 60n * SECOND,
  HOURS: 3600n * SECOND,
  DAYS: DAY,
  WEEKS: 7n * DAY,
};
const MONTHS = { MONTHS: 1n, YEARS: 12n };
const WEEKDAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];
const floorDiv = (a, b) => (a - (((a % b) + b) % b)) / b;
const millisOf = (nanos) => Number(floorDiv(nanos, MILLI));
const daysTo = (year, month, day) => BigInt(J.Calendar.dayNumber(year, month - 1, day, true));
const pad = (number, width = 2) => `${number}`.padStart(width, "0");
const unit = (name) => J.ChronoUnit[`$${name}`];

function nanosOf(year, month, day, hour = 0, minute = 0, second = 0, nano = 0) {
  const isDay = month >= 1 && month <= 12 && day >= 1 && daysTo(year, month, day) < daysTo(year, month + 1, 1);
  if (!isDay || Math.min(hour, minute, second) < 0 || hour > 23 || minute > 59 || second > 59) {
    fail(
      "DateTimeException",
      `Invalid date or time: ${year}-${pad(month)}-${pad(day)}T${pad(hour)}:${pad(minute)}:${pad(second)}`,
    );
  }
  return daysTo(year, month, day) * DAY + BigInt(hour * 3600 + minute * 60 + second) * SECOND + BigInt(nano);
}

define("java.time.ZoneId = java.time.ZoneOffset", class {
  constructor(zone, id = zone.id) { Object.assign(this, { zone, id }); }
  static get "ZoneId UTC"() { return this.$of("Z"); }
  static "ZoneId systemDefault()"() { return J.TimeZone.$getDefault().$toZoneId(); }
  static "ZoneId of(String)"(id) {
    const zone = J.TimeZone.$getTimeZone(id === "Z" ? "UTC" : id.replace(/^(UTC)?(?=[+-])/, "GMT"));
    return zone.id === "GMT" && id !== "GMT"
      ? fail("DateTimeException", `Unknown time-zone ID: ${id}`)
      : new J.ZoneId(zone, id);
  }
  static "ZoneId ofHours(int)"(hours) { return this.$of(hours ? J.TimeZone.offsetText(hours * 3600000, ":") : "Z"); }
  "String getId(); String toString()"() { return this.id; }
});

define("java.time.DayOfWeek", class extends J.Enum {
  static "DayOfWeek MONDAY; DayOfWeek TUESDAY; DayOfWeek WEDNESDAY; DayOfWeek THURSDAY" = null;
  static "DayOfWeek FRIDAY; DayOfWeek SATURDAY; DayOfWeek SUNDAY" = null;
  "int getValue()"() { return this.ordinal + 1; }
}).list(...WEEKDAYS);

define("java.time.temporal.ChronoUnit", class extends J.Enum {
  static "ChronoUnit NANOS; ChronoUnit MILLIS; ChronoUnit SECONDS; ChronoUnit MINUTES; ChronoUnit HOURS" = null;
  static "ChronoUnit DAYS; ChronoUnit WEEKS; ChronoUnit MONTHS; ChronoUnit YEARS" = null;
  "long between(Temporal, Temporal)"(from, to) {
    if (NANOS[this.name]) return (to.instant - from.instant) / NANOS[this.name];
    const place = (moment) =>
      BigInt(moment.civil.year * 12 + moment.civil.month) * 32n * DAY + BigInt(moment.civil.day) * DAY + moment.clock;
    return (place(to) - place(from)) / (32n * DAY) / MONTHS[this.name];
  }
}).list(...Object.keys({ ...NANOS, ...MONTHS }));

define("java.time.Duration", class {
  constructor(nanos) { this.nanos = nanos; }
  static "Duration between(Temporal, Temporal)"(from, to) { return new this(to.instant - from.instant); }
  "long toMillis()"() { return this.nanos / MILLI; }
  "long getSeconds(); long toSeconds()"() { return floorDiv(this.nanos, SECOND); }
  "long toMinutes()"() { return this.nanos / NANOS.MINUTES; }
  "long toHours()"() { return this.nanos / NANOS.HOURS; }
  "long toDays()"() { return this.nanos / DAY; }
});

// In a signature, `This` is the type of the value whose method is called.
define("java.time.temporal.Temporal = java.time.temporal.TemporalAccessor implements Comparable", class {
  constructor(nanos) { this.nanos = nanos; }
  at(nanos) { return new this.constructor(nanos); }
  get instant() { return this.nanos; }
  get days() { return floorDiv(this.nanos, DAY); }
  get clock() { return this.nanos - this.days * DAY; }
  get civil() { return J.Calendar.civil(Number(this.days), true); }
  get dayText() { return `${pad(this.civil.year, 4)}-${pad(this.civil.month + 1)}-${pad(this.civil.day)}`; }
  get timeText() {
    const [seconds, fraction] = [Number(this.clock / SECOND), pad(this.clock % SECOND, 9).replace(/(000)+$/, "")];
    return (
      [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60].map((part) => pad(part)).join(":") +
      (fraction && `.${fraction}`)
    );
  }
  "This plus(long, ChronoUnit)"(amount, { name }) {
    if (NANOS[name]) return this.at(this.nanos + amount * NANOS[name]);
    const { year, month, day } = this.civil;
    const target = month + 1 + Number(amount * MONTHS[name]);
    return this.at(J.Long.$min(daysTo(year, target, day), daysTo(year, target + 1, 0)) * DAY + this.clock);
  }
  "This minus(long, ChronoUnit)"(amount, size) { return this.$plus(-amount, size); }
  "This plusSeconds(long)"(amount) { return this.$plus(amount, unit("SECONDS")); }
  "This minusSeconds(long)"(amount) { return this.$plusSeconds(-amount); }
  "This truncatedTo(ChronoUnit)"({ name }) { return this.at(floorDiv(this.nanos, NANOS[name]) * NANOS[name]); }
  "long until(Temporal, ChronoUnit)"(end, size) { return size.$between(this, end); }
  "int compareTo(Object)"(other) { return J.order(this.instant, other.instant); }
  "boolean isBefore(Temporal)"(other) { return this.instant < other.instant; }
  "boolean isAfter(Temporal)"(other) { return this.instant > other.instant; }
  "boolean isEqual(Temporal); boolean equals(Object)"(other) {
    return other?.constructor === this.constructor && this.instant === other.instant;
  }
  "int hashCode()"() { return BigInt.asIntN(64, this.instant).$hashCode(); }
});

define("java.time.Instant", class extends J.Temporal {
  static "Instant now(); Instant ofEpochMilli(long)"(millis = BigInt(host.now())) { return new this(millis * MILLI); }
  static "Instant ofEpochSecond(long)"(seconds) { return new this(seconds * SECOND); }
  static "Instant parse(CharSequence)"(text) {
    return new this(J.LocalDateTime.$parse(text.$toString().replace(/Z$/, "")).nanos);
  }
  "long toEpochMilli()"() { return floorDiv(this.nanos, MILLI); }
  "long getEpochSecond()"() { return floorDiv(this.nanos, SECOND); }
  "Instant plusMillis(long)"(millis) { return this.at(this.nanos + millis * MILLI); }
  "ZonedDateTime atZone(ZoneId)"(zoneId) { return new J.ZonedDateTime(this.nanos, zoneId); }
  "String toString()"() { return `${this.dayText}T${this.timeText}Z`; }
});

define("pykettle.Dated", class extends J.Temporal {
  static read(text, formatter) { return new this((formatter ?? new J.DateTimeFormatter(null)).read(text.$toString())); }
  "int getYear()"() { return this.civil.year; }
  "int getMonthValue()"() { return this.civil.month + 1; }
  "int getDayOfMonth()"() { return this.civil.day; }
  "int getDayOfYear()"() { return Number(this.days - daysTo(this.civil.year, 1, 0)); }
  "DayOfWeek getDayOfWeek()"() { return J.DayOfWeek.constants[Number(((this.days % 7n) + 10n) % 7n)]; }
  "This plusDays(long)"(amount) { return this.$plus(amount, unit("DAYS")); }
  "This minusDays(long)"(amount) { return this.$plusDays(-amount); }
  "This plusWeeks(long)"(amount) { return this.$plusDays(7n * amount); }
  "This minusWeeks(long)"(amount) { return this.$plusWeeks(-amount); }
  "This plusMonths(long)"(amount) { return this.$plus(amount, unit("MONTHS")); }
  "This minusMonths(long)"(amount) { return this.$plusMonths(-amount); }
  "This plusYears(long)"(amount) { return this.$plusMonths(12n * amount); }
  "This minusYears(long)"(amount) { return this.$plusYears(-amount); }
  "This withDayOfMonth(int)"(day) { return this.at(nanosOf(this.civil.year, this.civil.month + 1, day) + this.clock); }
  "String format(DateTimeFormatter)"(formatter) { return formatter.$format(this); }
});

define("java.time.LocalDate", class extends J.Dated {
  constructor(nanos) { super(floorDiv(nanos, DAY) * DAY); }
  static "LocalDate now(ZoneId?)"(zoneId) { return J.ZonedDateTime.$now(zoneId).$toLocalDate(); }
  static "LocalDate of(int, int, int)"(...fields) { return new this(nanosOf(...fields)); }
  static "LocalDate ofEpochDay(long)"(days) { return new this(days * DAY); }
  static "LocalDate parse(CharSequence, DateTimeFormatter?)" = super.read;
  "int lengthOfMonth()"() {
    return Number(daysTo(this.civil.year, this.civil.month + 2, 1) - daysTo(this.civil.year, this.civil.month + 1, 1));
  }
  "boolean isLeapYear()"() { return daysTo(this.civil.year, 3, 1) - daysTo(this.civil.year, 2, 1) === 29n; }
  "long toEpochDay()"() { return this.days; }
  "LocalDateTime atStartOfDay(); ZonedDateTime atStartOfDay(ZoneId)"(zoneId) {
    return zoneId ? this.$atTime(0, 0).$atZone(zoneId) : this.$atTime(0, 0);
  }
  "LocalDateTime atTime(int, int, int?)"(...time) {
    return new J.LocalDateTime(this.nanos + nanosOf(1970, 1, 1, ...time));
  }
  "String toString()"() { return this.dayText; }
});

define("pykettle.Timed", class extends J.Dated {
  "int getHour()"() { return Number(this.clock / NANOS.HOURS); }
  "int getMinute()"() { return Number((this.clock / NANOS.MINUTES) % 60n); }
  "int getSecond()"() { return Number((this.clock / SECOND) % 60n); }
  "int getNano()"() { return Number(this.clock % SECOND); }
  "This plusHours(long)"(amount) { return this.$plusSeconds(3600n * amount); }
  "This minusHours(long)"(amount) { return this.$plusHours(-amount); }
  "This plusMinutes(long)"(amount) { return this.$plusSeconds(60n * amount); }
  "This minusMinutes(long)"(amount) { return this.$plusMinutes(-amount); }
  "LocalDate toLocalDate()"() { return new J.LocalDate(this.nanos); }
  "String toString()"() { return `${this.dayText}T${this.timeText.replace(/:00$/, "")}`; }
});

define("java.time.LocalDateTime", class extends J.Timed {
  static "LocalDateTime now(ZoneId?)"(zoneId) { return J.ZonedDateTime.$now(zoneId).$toLocalDateTime(); }
  static "LocalDateTime of(int, int, int, int, int, int?, int?)"(...fields) { return new this(nanosOf(...fields)); }
  static "LocalDateTime ofInstant(Instant, ZoneId)"(instant, zoneId) {
    return instant.$atZone(zoneId).$toLocalDateTime();
  }
  static "LocalDateTime parse(CharSequence, DateTimeFormatter?)" = super.read;
  // Unlike Calendar, java.time takes a repeated time as before the change.
  "ZonedDateTime atZone(ZoneId)"(zoneId) {
    const [local, { zone }] = [millisOf(this.nanos), zoneId];
    const earlier = local - zone.offsetAt(local - 86400000);
    const time = earlier + zone.offsetAt(earlier) === local ? earlier : zone.instant(local);
    return new J.ZonedDateTime(this.nanos - BigInt(local - time) * MILLI, zoneId);
  }
  "Instant toInstant(ZoneId)"(offset) { return this.$atZone(offset).$toInstant(); }
  "long toEpochSecond(ZoneId)"(offset) { return this.$toInstant(offset).$getEpochSecond(); }
});

define("java.time.ZonedDateTime", class extends J.Timed {
  constructor(utc, zoneId) {
    Object.assign(super(utc + BigInt(zoneId.zone.offsetAt(millisOf(utc))) * MILLI), { utc, zoneId });
  }
  at(nanos) { return new J.LocalDateTime(nanos).$atZone(this.zoneId); }
  get instant() { return this.utc; }
  $plus(amount, size) {
    return NANOS[size.name] < DAY
      ? this.$toInstant().$plus(amount, size).$atZone(this.zoneId)
      : super.$plus(amount, size);
  }
  static "ZonedDateTime now(ZoneId?)"(zoneId = J.ZoneId.$systemDefault()) { return J.Instant.$now().$atZone(zoneId); }
  static "ZonedDateTime ofInstant(Instant, ZoneId)"(instant, zoneId) { return instant.$atZone(zoneId); }
  "Instant toInstant()"() { return new J.Instant(this.utc); }
  "long toEpochSecond()"() { return floorDiv(this.utc, SECOND); }
  "LocalDateTime toLocalDateTime()"() { return new J.LocalDateTime(this.nanos); }
  "ZonedDateTime withZoneSameInstant(ZoneId)"(zoneId) { return new J.ZonedDateTime(this.utc, zoneId); }
  "ZoneId getZone()"() { return this.zoneId; }
  "String toString()"() {
    const offset = this.nanos === this.utc ? "Z" : J.TimeZone.offsetText(millisOf(this.nanos - this.utc), ":");
    return super.$toString() + offset + (this.zoneId.id === offset ? "" : `[${this.zoneId.id}]`);
  }
});

const ISO = /^(\d{4})-(\d\d)-(\d\d)(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?)?$/;

// Takes the patterns that mean the same to SimpleDateFormat. Without one it is ISO 8601.
define("java.time.format.DateTimeFormatter", class {
  constructor(pattern, locale) {
    const letters = pattern?.replace(/'[^']*'/g, "") ?? "";
    if (/[^\WyuMdHhmsaEDSXZz\d_]|[[\]]|(?<!S)(S{1,2}|S{4,})(?!S)/.test(letters))
      host.refuse(`the pattern ${pattern} in DateTimeFormatter`);
    this.mask =
      pattern &&
      new J.SimpleDateFormat(
        pattern.replace(/'[^']*'|u/g, (text) => (text === "u" ? "y" : text)),
        locale,
      );
    this.mask?.$setLenient(false);
  }
  read(text) {
    try {
      if (!this.mask) {
        const [, ...fields] = ISO.exec(text) ?? fail("ParseException");
        return nanosOf(
          ...fields.slice(0, 6).map((digits) => Number(digits ?? 0)),
          Number((fields[6] ?? "").padEnd(9, "0")),
        );
      }
      this.mask.$setTimeZone(J.ZoneId.$UTC.zone);
      const date = this.mask.$parse(text);
      return this.mask.$format(date).length > text.length ? fail("ParseException") : date.epochNanos;
    } catch (error) {
      throw new J.DateTimeParseException(`Text '${text}' could not be parsed`, J.Throwable.caught(error));
    }
  }
  static "DateTimeFormatter ofPattern(String, Locale?)"(pattern, locale) {
    return new this(J.present(pattern), locale);
  }
  static get "DateTimeFormatter ISO_DATE; DateTimeFormatter ISO_LOCAL_DATE"() { return new this("yyyy-MM-dd"); }
  static get "DateTimeFormatter BASIC_ISO_DATE"() { return new this("yyyyMMdd"); }
  static get "DateTimeFormatter ISO_LOCAL_DATE_TIME"() { return new this(null); }
  "DateTimeFormatter withZone(ZoneId)"(zoneId) { return Object.assign(this.$clone(), { zoneId }); }
  "String format(Temporal)"(moment) {
    if (this.zoneId && (moment.zoneId || moment instanceof J.Instant))
      moment = new J.ZonedDateTime(moment.instant, this.zoneId);
    if (!this.mask) return `${moment.dayText}T${moment.timeText.replace(/(\.\d*?)0+$/, "$1")}`;
    this.mask.$setTimeZone((moment.zoneId ?? J.ZoneId.$UTC).zone);
    return this.mask.write(millisOf(moment.instant));
  }
});
