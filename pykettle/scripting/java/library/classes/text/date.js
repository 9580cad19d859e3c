// java.util.Date and its kinds in java.sql.
const { J, define, fail } = require("java/library/core");

const written = (mask, date) => new J.SimpleDateFormat(mask, J.Locale.$US).$format(date);
const fieldOf = (date, field) => new J.Calendar(null, null, date.time).$get(field);

function setField(date, field, value) {
  const calendar = new J.Calendar(null, null, date.time);
  calendar.$set(field, value);
  date.time = calendar.instant();
}

// The instant of a JDBC escape, such as 2024-02-29 13:45:00.
function read(text, pattern, form) {
  const found = pattern.exec(text?.trim()) ?? fail("IllegalArgumentException", `the format must be ${form}`);
  const { y = 1970, M = 1, d = 1, H = 0, m = 0, s = 0, fraction = "" } = found.groups;
  if (M < 1 || M > 12 || d < 1 || d > 31) fail("IllegalArgumentException", `the format must be ${form}`);
  return [new J.GregorianCalendar(+y, M - 1, +d, +H, +m, +s).instant(), Number(fraction.padEnd(9, "0"))];
}
const DAY_TEXT = String.raw`(?<y>\d{4})-(?<M>\d\d?)-(?<d>\d\d?)`;
const TIME_TEXT = String.raw`(?<H>\d+):(?<m>\d+):(?<s>\d+)`;

define("java.util.Date implements Comparable, Serializable; new(long?); new(int, int, int); new(int, int, int, int, int, int?)", class {
  constructor(time = host.now(), ...more) {
    this.time = more.length ? new J.GregorianCalendar(time + 1900, ...more).instant() : Number(time);
  }
  static "Date from(Instant)"(instant) { return new this(instant.$toEpochMilli()); }
  "long getTime()"() { return BigInt(this.time); }
  "void setTime(long)"(time) { this.time = Number(time); }
  "int getYear()"() { return fieldOf(this, 1) - 1900; }
  "int getMonth()"() { return fieldOf(this, 2); }
  "int getDate()"() { return fieldOf(this, 5); }
  "int getDay()"() { return fieldOf(this, 7) - 1; }
  "int getHours()"() { return fieldOf(this, 11); }
  "int getMinutes()"() { return fieldOf(this, 12); }
  "int getSeconds()"() { return fieldOf(this, 13); }
  "int getTimezoneOffset()"() { return (-J.TimeZone.$getDefault().offsetAt(this.time) / 60000) | 0; }
  "void setYear(int)"(year) { setField(this, 1, year + 1900); }
  "void setMonth(int)"(month) { setField(this, 2, month); }
  "void setDate(int)"(day) { setField(this, 5, day); }
  "void setHours(int)"(hours) { setField(this, 11, hours); }
  "void setMinutes(int)"(minutes) { setField(this, 12, minutes); }
  "void setSeconds(int)"(seconds) { setField(this, 13, seconds); }
  get epochNanos() { return BigInt(this.time) * 1000000n; }
  "Instant toInstant()"() { return new J.Instant(this.epochNanos); }
  "int compareTo(Object)"(other) { return J.order(this.time, other.time) || J.order(this.rest ?? 0, other.rest ?? 0); }
  "boolean before(Date)"(other) { return this.$compareTo(other) < 0; }
  "boolean after(Date)"(other) { return this.$compareTo(other) > 0; }
  "boolean equals(Object)"(other) { return other instanceof J.Date && other.time === this.time; }
  "int hashCode()"() { return this.$getTime().$hashCode(); }
  "String toString()"() { return written("EEE MMM dd HH:mm:ss zzz y", this); }
  "String toLocaleString()"() { return J.DateFormat.$getDateTimeInstance().$format(this); }
  "String toGMTString()"() {
    const format = new J.SimpleDateFormat("d MMM y HH:mm:ss 'GMT'", J.Locale.$US);
    format.$setTimeZone(J.TimeZone.$getTimeZone("GMT"));
    return format.$format(this);
  }
});

define("java.sql.Date as SqlDate; new(long); new(int, int, int)", class extends J.Date {
  static "SqlDate valueOf(String|LocalDate)"(day) {
    return new this(read(J.text(day), new RegExp(`^${DAY_TEXT}$`), "yyyy-mm-dd")[0]);
  }
  "LocalDate toLocalDate()"() { return this.$toInstant().$atZone(J.ZoneId.$systemDefault()).$toLocalDate(); }
  "String toString()"() { return written("yyyy-MM-dd", this); }
});

define("java.sql.Time; new(long)", class extends J.Date {
  static "Time valueOf(String)"(text) { return new this(read(text, new RegExp(`^${TIME_TEXT}$`), "hh:mm:ss")[0]); }
  "String toString()"() { return written("HH:mm:ss", this); }
});

define("java.sql.Timestamp; new(long)", class extends J.Date {
  rest = 0; // the nanoseconds beyond `time`
  static ofNanos(nanos) {
    const rest = ((nanos % 1000000n) + 1000000n) % 1000000n;
    return Object.assign(new this((nanos - rest) / 1000000n), { rest: Number(rest) });
  }
  get epochNanos() { return super.epochNanos + BigInt(this.rest); }
  static "Timestamp from(Instant)"(instant) { return this.ofNanos(instant.nanos); }
  static "Timestamp valueOf(String|LocalDateTime)"(text) {
    if (text?.$atZone) return this.$from(text.$atZone(J.ZoneId.$systemDefault()).$toInstant());
    const pattern = new RegExp(String.raw`^${DAY_TEXT} ${TIME_TEXT}(?:\.(?<fraction>\d{1,9}))?$`);
    const [time, nanos] = read(text, pattern, "yyyy-mm-dd hh:mm:ss[.fffffffff]");
    return this.ofNanos(BigInt(time) * 1000000n + BigInt(nanos));
  }
  "LocalDateTime toLocalDateTime()"() {
    return J.LocalDateTime.$ofInstant(this.$toInstant(), J.ZoneId.$systemDefault());
  }
  "int getNanos()"() { return (((this.time % 1000) + 1000) % 1000) * 1e6 + this.rest; }
  "void setNanos(int)"(nanos) {
    Object.assign(this, J.Timestamp.ofNanos(this.epochNanos + BigInt(nanos - this.$getNanos())));
  }
  "void setTime(long)"(time) { [this.time, this.rest] = [Number(time), 0]; }
  "boolean equals(Object)"(other) { return other instanceof J.Timestamp && this.$compareTo(other) === 0; }
  "String toString()"() {
    return written("yyyy-MM-dd HH:mm:ss.", this) + `${this.$getNanos()}`.padStart(9, "0").replace(/(?!^)0+$/, "");
  }
});
