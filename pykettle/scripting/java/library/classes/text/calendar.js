// GregorianCalendar, which is Julian before 15 October 1582.
const { J, define, fail } = require("java/library/core");

const [HOUR, DAY] = [3600000, 86400000];
const CHANGE = -141427; // the first Gregorian day
const mod = (a, b) => a - Math.floor(a / b) * b;

// Days since 1970. Months count from 0, and both month and day may overflow.
function dayNumber(year, month, day, proleptic = false) {
  const years = Math.floor((month - 2) / 12); // they start in March here, so that a leap day comes last
  const y = year + years;
  const julian = 365 * y + Math.floor(y / 4) + (((153 * (month - 2 - 12 * years) + 2) / 5) | 0) + day - 719471;
  const gregorian = julian - Math.floor(y / 100) + Math.floor(y / 400) + 2;
  return proleptic || gregorian >= CHANGE ? gregorian : julian;
}

function civil(days, proleptic = false) {
  const isGregorian = proleptic || days >= CHANGE;
  const centuries = isGregorian ? Math.floor((4 * (days + 719468) + 3) / 146097) : 0;
  const rest = isGregorian ? days + 719468 - Math.floor((146097 * centuries) / 4) : days + 719470;
  const years = Math.floor((4 * rest + 3) / 1461);
  const dayOfYear = rest - Math.floor((1461 * years) / 4);
  const m = ((5 * dayOfYear + 2) / 153) | 0;
  const day = dayOfYear - (((153 * m + 2) / 5) | 0) + 1;
  return { year: 100 * centuries + years + (m > 9 ? 1 : 0), month: (m + 2) % 12, day };
}

const FIELDS =
  `ERA YEAR MONTH WEEK_OF_YEAR WEEK_OF_MONTH DAY_OF_MONTH DAY_OF_YEAR DAY_OF_WEEK DAY_OF_WEEK_IN_MONTH AM_PM
  HOUR HOUR_OF_DAY MINUTE SECOND MILLISECOND ZONE_OFFSET DST_OFFSET`.split(/\s+/);
const F = Object.fromEntries(FIELDS.map((name, number) => [name, number]));
const LEAST = [0, 1, 0, 1, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, -13 * HOUR, 0];
const GREATEST = [1, 292278994, 11, 53, 6, 31, 366, 7, 6, 1, 11, 23, 59, 59, 999, 14 * HOUR, 2 * HOUR];
const DAYS_IN = { 3: 7, 4: 7, 5: 1, 6: 1, 7: 1, 8: 7 };
const MILLIS_IN = { 9: 12 * HOUR, 10: HOUR, 11: HOUR, 12: 60000, 13: 1000, 14: 1 };

define("java.util.Calendar implements Comparable", class {
  constructor(zone, locale, time) {
    this.zone = zone ?? J.TimeZone.$getDefault();
    const { facts } = locale ?? J.Locale.$getDefault();
    this.firstWeekday = facts.first_weekday;
    this.firstWeekDays = facts.first_week_days;
    this.lenient = true;
    this.moveTo(time ?? host.now());
  }
  static dayNumber = dayNumber;
  static civil = civil;

  // `time` is null while fields that were set wait to be resolved. `stamps` tell in what order they were set.
  moveTo(time) {
    this.time = time;
    this.fields = this.stamps = null;
  }
  instant() {
    if (this.time === null) {
      const { fields: given, stamps } = this;
      this.moveTo(this.resolve());
      const wrong = this.lenient
        ? -1
        : given.findIndex((value, field) => stamps[field] > 1 && value !== this.$get(field));
      if (wrong >= 0) fail("IllegalArgumentException", FIELDS[wrong]);
    }
    return this.time;
  }
  // The day on which week 1 starts, of a period that starts on this day.
  weekOne(first) {
    const lead = mod(first + 5 - this.firstWeekday, 7);
    return first - lead + (7 - lead < this.firstWeekDays ? 7 : 0);
  }
  week(days, first) { return Math.floor((days - this.weekOne(first)) / 7) + 1; }
  weekYear(days, year) {
    return days < this.weekOne(dayNumber(year, 0, 1))
      ? year - 1
      : days < this.weekOne(dayNumber(year + 1, 0, 1))
        ? year
        : year + 1;
  }
  // One field of `time`. Scripts seldom ask for more than a few.
  compute(field) {
    const offset = this.zone.offsetAt(this.time);
    const days = Math.floor((this.time + offset) / DAY);
    const clock = (this.time + offset - days * DAY) | 0;
    switch (field) {
      case F.DAY_OF_WEEK:
        return mod(days + 4, 7) + 1;
      case F.AM_PM:
        return clock < 12 * HOUR ? 0 : 1;
      case F.HOUR:
        return ((clock / HOUR) | 0) % 12;
      case F.HOUR_OF_DAY:
        return (clock / HOUR) | 0;
      case F.MINUTE:
        return ((clock / 60000) | 0) % 60;
      case F.SECOND:
        return ((clock / 1000) | 0) % 60;
      case F.MILLISECOND:
        return clock % 1000;
      case F.ZONE_OFFSET:
        return offset - this.zone.savingAt(this.time);
      case F.DST_OFFSET:
        return this.zone.savingAt(this.time);
    }
    const { year, month, day } = civil(days);
    switch (field) {
      case F.ERA:
        return year > 0 ? 1 : 0;
      case F.YEAR:
        return year > 0 ? year : 1 - year;
      case F.MONTH:
        return month;
      case F.WEEK_OF_YEAR:
        return this.week(days, dayNumber(this.weekYear(days, year), 0, 1));
      case F.WEEK_OF_MONTH:
        return this.week(days, dayNumber(year, month, 1));
      case F.DAY_OF_MONTH:
        return day;
      case F.DAY_OF_YEAR:
        return days - dayNumber(year, 0, 1) + 1;
      case F.DAY_OF_WEEK_IN_MONTH:
        return Math.ceil(day / 7);
      default:
        return fail("ArrayIndexOutOfBoundsException", `Index ${field} out of bounds for length 17`);
    }
  }
  // Of the ways to tell the day and the hour, the one that was set last counts.
  resolve() {
    const { fields, stamps } = this;
    const [year, month] = [fields[F.ERA] ? fields[F.YEAR] : 1 - fields[F.YEAR], fields[F.MONTH]];
    const weekday = stamps[F.DAY_OF_WEEK] ? fields[F.DAY_OF_WEEK] : this.firstWeekday;
    const onOrAfter = (days) => days + mod(weekday - days - 5, 7);
    const withWeekday = (field) =>
      stamps[field] && stamps[F.DAY_OF_WEEK] && Math.max(stamps[field], stamps[F.DAY_OF_WEEK]);
    const count = fields[F.DAY_OF_WEEK_IN_MONTH];
    const ways = [
      [F.DAY_OF_MONTH, stamps[F.DAY_OF_MONTH], () => dayNumber(year, month, fields[F.DAY_OF_MONTH])],
      [
        F.WEEK_OF_MONTH,
        null,
        () => onOrAfter(this.weekOne(dayNumber(year, month, 1))) + 7 * (fields[F.WEEK_OF_MONTH] - 1),
      ],
      [
        F.DAY_OF_WEEK_IN_MONTH,
        null,
        () => onOrAfter(dayNumber(year, month + (count < 0), 1)) + 7 * (count - (count >= 0)),
      ],
      [F.DAY_OF_YEAR, stamps[F.DAY_OF_YEAR], () => dayNumber(year, 0, fields[F.DAY_OF_YEAR])],
      [F.WEEK_OF_YEAR, null, () => onOrAfter(this.weekOne(dayNumber(year, 0, 1))) + 7 * (fields[F.WEEK_OF_YEAR] - 1)],
    ].map(([field, stamp, days]) => ({ stamp: stamp ?? withWeekday(field), own: stamps[field], days }));
    const chosen = ways.reduce((best, way) => ((way.stamp - best.stamp || way.own - best.own) > 0 ? way : best));
    const byHalf = Math.max(stamps[F.HOUR], stamps[F.AM_PM]) > stamps[F.HOUR_OF_DAY];
    const hour = byHalf ? fields[F.HOUR] + 12 * fields[F.AM_PM] : fields[F.HOUR_OF_DAY];
    const local =
      chosen.days() * DAY + hour * HOUR + fields[F.MINUTE] * 60000 + fields[F.SECOND] * 1000 + fields[F.MILLISECOND];
    return stamps[F.ZONE_OFFSET] > 1 ? local - fields[F.ZONE_OFFSET] - fields[F.DST_OFFSET] : this.zone.instant(local);
  }
  change(field, value, stamp = Math.max(...(this.stamps ?? [1])) + 1) {
    this.fields ??= FIELDS.map((_, each) => this.compute(each));
    this.stamps ??= FIELDS.map(() => 1);
    this.time = null;
    this.fields[field] = value;
    this.stamps[field] = stamp;
  }
  year() { return this.$get(F.ERA) ? this.$get(F.YEAR) : 1 - this.$get(F.YEAR); }
  daysTo(month, year = this.year()) { return dayNumber(year, month, 1); }
  // To another month, on the same day or else on its last.
  moveToMonth(year, month) {
    const day = Math.min(this.$get(F.DAY_OF_MONTH), civil(this.daysTo(month + 1, year) - 1).day);
    this.moveTo(
      this.zone.instant(dayNumber(year, month, day) * DAY + mod(this.time + this.zone.offsetAt(this.time), DAY)),
    );
  }

  static "int ERA; int JANUARY; int AM; int BC" = 0;
  static "int YEAR; int FEBRUARY; int SUNDAY; int PM; int AD; int SHORT" = 1;
  static "int MONTH; int MARCH; int MONDAY; int LONG" = 2;
  static "int WEEK_OF_YEAR; int APRIL; int TUESDAY" = 3;
  static "int WEEK_OF_MONTH; int MAY; int WEDNESDAY" = 4;
  static "int DATE; int DAY_OF_MONTH; int JUNE; int THURSDAY" = 5;
  static "int DAY_OF_YEAR; int JULY; int FRIDAY" = 6;
  static "int DAY_OF_WEEK; int AUGUST; int SATURDAY" = 7;
  static "int DAY_OF_WEEK_IN_MONTH; int SEPTEMBER" = 8;
  static "int AM_PM; int OCTOBER" = 9;
  static "int HOUR; int NOVEMBER" = 10;
  static "int HOUR_OF_DAY; int DECEMBER" = 11;
  static "int MINUTE" = 12;
  static "int SECOND" = 13;
  static "int MILLISECOND" = 14;
  static "int ZONE_OFFSET" = 15;
  static "int DST_OFFSET" = 16;
  static "Calendar getInstance(TimeZone|Locale?); Calendar getInstance(TimeZone, Locale)"(...given) {
    return new J.GregorianCalendar(...given);
  }

  "int get(int)"(field) {
    this.instant();
    return this.compute(field);
  }
  "void set(int, int); void set(int, int, int); void set(int, int, int, int, int, int?)"(...values) {
    if (values.length === 2) return this.change(...values);
    values.forEach((value, at) =>
      this.change([F.YEAR, F.MONTH, F.DAY_OF_MONTH, F.HOUR_OF_DAY, F.MINUTE, F.SECOND][at], value),
    );
  }
  "void clear(int?)"(only) {
    for (const field of only === undefined ? FIELDS.keys() : [only])
      this.change(field, [1, 1970, 0, 1, 1][field] ?? Math.max(LEAST[field], 0), 0);
  }
  "void add(int, int)"(field, amount) {
    const time = this.instant();
    if (amount === 0) return;
    if (field === F.YEAR) this.moveToMonth(this.year() + amount, this.$get(F.MONTH));
    else if (field === F.MONTH) this.moveToMonth(this.year(), this.$get(F.MONTH) + amount);
    else if (MILLIS_IN[field] && field !== F.AM_PM) this.moveTo(time + amount * MILLIS_IN[field]);
    else {
      // The clock keeps its time across a change of offset, unless that would land on another day.
      const moved = time + amount * (MILLIS_IN[field] ?? DAY * (DAYS_IN[field] ?? fail("IllegalArgumentException")));
      const kept = moved + this.zone.offsetAt(time) - this.zone.offsetAt(moved);
      const sameDay =
        Math.floor((kept + this.zone.offsetAt(kept)) / DAY) === Math.floor((moved + this.zone.offsetAt(time)) / DAY);
      this.moveTo(sameDay ? kept : moved);
    }
  }
  "void roll(int, int|boolean)"(field, amount) {
    const least = field === F.DAY_OF_WEEK ? this.firstWeekday : this.$getActualMinimum(field);
    const [now, size] = [this.$get(field), this.$getActualMaximum(field) - this.$getActualMinimum(field) + 1];
    const from = mod(now - least, size);
    this.$add(field, mod(from + (amount === false ? -1 : Number(amount)), size) - from);
  }
  "int getMinimum(int)"(field) { return LEAST[field]; }
  "int getMaximum(int)"(field) { return GREATEST[field]; }
  "int getActualMinimum(int)"(field) {
    const first = this.daysTo(this.$get(F.MONTH));
    return field === F.WEEK_OF_MONTH ? Number(this.weekOne(first) <= first) : LEAST[field];
  }
  "int getActualMaximum(int)"(field) {
    const [first, next] = [this.daysTo(this.$get(F.MONTH)), this.daysTo(this.$get(F.MONTH) + 1)];
    return (
      {
        [F.DAY_OF_MONTH]: civil(next - 1).day,
        [F.DAY_OF_YEAR]: this.daysTo(12) - this.daysTo(0),
        [F.WEEK_OF_YEAR]: (this.weekOne(this.daysTo(12)) - this.weekOne(this.daysTo(0))) / 7,
        [F.WEEK_OF_MONTH]: Math.floor((next - 1 - this.weekOne(first)) / 7) + 1,
        [F.DAY_OF_WEEK_IN_MONTH]: Math.floor((next - first - 1 - ((this.$get(F.DAY_OF_MONTH) - 1) % 7)) / 7) + 1,
      }[field] ?? GREATEST[field]
    );
  }
  "int getWeekYear()"() { return this.weekYear(this.daysTo(0) + this.$get(F.DAY_OF_YEAR) - 1, this.year()); }
  "String getDisplayName(int, int, Locale)"(field, style, { facts }) {
    const size = (style & 3) === 2 ? "" : "short_";
    const names = {
      [F.ERA]: facts.eras,
      [F.MONTH]: facts[`${size}months`],
      [F.DAY_OF_WEEK]: ["", ...facts[`${size}weekdays`]],
      [F.AM_PM]: facts.halves,
    };
    return names[field]?.[this.$get(field)] ?? null;
  }
  "Date getTime()"() { return new J.Date(this.instant()); }
  "void setTime(Date)"(date) { this.moveTo(date.time); }
  "long getTimeInMillis()"() { return BigInt(this.instant()); }
  "void setTimeInMillis(long)"(time) { this.moveTo(Number(time)); }
  "Instant toInstant()"() { return this.$getTime().$toInstant(); }
  "TimeZone getTimeZone()"() { return this.zone; }
  "void setTimeZone(TimeZone)"(zone) { this.adjust({ zone }); }
  "int getFirstDayOfWeek()"() { return this.firstWeekday; }
  "void setFirstDayOfWeek(int)"(firstWeekday) { this.adjust({ firstWeekday }); }
  "int getMinimalDaysInFirstWeek()"() { return this.firstWeekDays; }
  "void setMinimalDaysInFirstWeek(int)"(firstWeekDays) { this.adjust({ firstWeekDays }); }
  adjust(rules) { Object.assign(this, rules); }
  "boolean isLenient()"() { return this.lenient; }
  "void setLenient(boolean)"(lenient) { this.lenient = lenient; }
  "int compareTo(Object)"(other) { return J.order(this.instant(), other.instant()); }
  "boolean before(Object)"(other) { return other instanceof J.Calendar && this.$compareTo(other) < 0; }
  "boolean after(Object)"(other) { return other instanceof J.Calendar && this.$compareTo(other) > 0; }
  "boolean equals(Object)"(other) {
    return other instanceof J.Calendar && this.$compareTo(other) === 0 && this.zone === other.zone;
  }
  "Object clone()"() {
    return Object.assign(super.$clone(), {
      fields: this.fields?.slice() ?? null,
      stamps: this.stamps?.slice() ?? null,
    });
  }
});

define("java.util.GregorianCalendar; new(TimeZone|Locale?); new(TimeZone, Locale); new(int, int, int); new(int, int, int, int, int, int?)", class extends J.Calendar {
  constructor(...given) {
    const hasFields = typeof given[0] === "number";
    super(
      given.find((each) => each instanceof J.TimeZone),
      given.find((each) => each instanceof J.Locale),
      hasFields ? 0 : null,
    );
    if (!hasFields) return;
    this.$clear();
    this.$set(...given);
  }
  "boolean isLeapYear(int)"(year) { return dayNumber(year, 2, 1) - dayNumber(year, 1, 1) === 29; }
});
