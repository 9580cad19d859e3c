// SimpleDateFormat, from the mask as values/date_mask.py parses it. Python also reads whatever is not plain digits.
const { J, define, fail } = require("java/library/core");

const [HOUR, DAY] = [3600000, 86400000];
const TWO_DIGITS = Array.from({ length: 100 }, (_, number) => `${number}`.padStart(2, "0"));
const pad = (number, width) => (width === 2 && number < 100 ? TWO_DIGITS[number] : `${number}`.padStart(width, "0"));
const BY_CALENDAR = { w: 3, W: 4, D: 6, F: 8 };
const LIMITS = { y: [1583, 9999], M: [1, 12], d: [1, 31], H: [0, 23], m: [0, 59], s: [0, 59], S: [0, 999] };

function parsedMask(pattern, locale) {
  const { parts } = J.ask("dates.date_mask", [pattern, locale.name], "IllegalArgumentException");
  const letters = parts.map(([letter]) => letter).filter(Boolean);
  const isPlain = parts.every(
    ([letter, count]) => !letter || (LIMITS[letter] && { y: count > 2, M: count < 3 }[letter] !== false),
  );
  const source = parts.map(([letter, count], at) => {
    if (!letter) return count.replace(/[^\w\s]/g, "\\$&");
    return parts[at + 1]?.[0] || letter === "y" ? `(\\d{${count}})` : "(\\d{1,3})";
  });
  const plain =
    isPlain && !parts.some(([letter, text]) => !letter && /^[\dE]/.test(text))
      ? new RegExp(`^${source.join("")}$`)
      : null;
  const pieces = parts.map(([letter, count]) => ({ letter, count }));
  return { pieces, letters, plain, facts: locale.facts, alone: letters.length === 1 };
}

const masksIn = J.cached((name, locale) => J.cached((pattern) => parsedMask(pattern, locale)));

define("java.text.Format", class {
  "String format(Object)"() {}
  "Object parseObject(String)"(text) { return this.$parse(text); }
});

// The mask that a locale has for a style of date, of time, or both.
function styled(date, time, locale = J.Locale.$getDefault()) {
  return new J.SimpleDateFormat(J.recall("dates.styled_mask", [locale.name, date, time]), locale);
}

define("java.text.DateFormat", class extends J.Format {
  static "int FULL" = 0;
  static "int LONG" = 1;
  static "int MEDIUM; int DEFAULT" = 2;
  static "int SHORT" = 3;
  static "DateFormat getInstance()"() { return styled(3, 3); }
  static "DateFormat getDateInstance(int?, Locale?)"(style = 2, locale) { return styled(style, null, locale); }
  static "DateFormat getTimeInstance(int?, Locale?)"(style = 2, locale) { return styled(null, style, locale); }
  static "DateFormat getDateTimeInstance(); DateFormat getDateTimeInstance(int, int, Locale?)"(
    date = 2,
    time = 2,
    locale,
  ) {
    return styled(date, time, locale);
  }
  "String format(Date|Object)"(date) {
    const time =
      date instanceof J.Date ? date.time : J.isInstance(J.present(date), J.Number) ? Number(date.$longValue()) : null;
    return this.write(time ?? fail("IllegalArgumentException", "Cannot format given Object as a Date"));
  }
  "Date parse(String)"(text) {
    const time =
      this.readPlain(J.present(text)) ??
      J.recall("dates.parse_date", [text, this.pattern, this.zone.id, this.locale.name, this.lenient]);
    return new J.Date(time ?? fail("ParseException", `Unparseable date: "${text}"`));
  }
  "void setLenient(boolean)"(lenient) { this.lenient = lenient; }
  "boolean isLenient()"() { return this.lenient; }
  "void setTimeZone(TimeZone)"(zone) { this.zone = zone; }
  "TimeZone getTimeZone()"() { return this.zone; }
  "void setCalendar(Calendar)"({ zone, lenient }) { Object.assign(this, { zone, lenient }); }
});

define("java.text.SimpleDateFormat; new(String?, Locale?)", class extends J.DateFormat {
  constructor(pattern = styled(3, 3).pattern, locale = J.Locale.$getDefault()) {
    super();
    this.locale = locale;
    this.zone = J.TimeZone.$getDefault();
    this.lenient = true;
    this.$applyPattern(pattern);
  }
  "void applyPattern(String)"(pattern) {
    this.pattern = J.present(pattern);
    this.mask = masksIn(this.locale.name, this.locale)(pattern);
  }
  "String toPattern()"() { return this.pattern; }

  write(time) {
    const { pieces, facts, alone } = this.mask;
    const offset = this.zone.offsetAt(time);
    const days = Math.floor((time + offset) / DAY);
    const clock = (time + offset - days * DAY) | 0;
    const { year, month, day } = J.Calendar.civil(days);
    const hour = (clock / HOUR) | 0;
    const weekday = ((days % 7) + 11) % 7;
    const shownYear = (number, count) => (count === 2 ? number % 100 : number);
    const piece = (letter, count) => {
      switch (letter) {
        case "y":
          return shownYear(year > 0 ? year : 1 - year, count);
        case "Y":
          return shownYear(new J.Calendar(this.zone, this.locale, time).$getWeekYear(), count);
        case "M":
        case "L":
          return count < 3
            ? month + 1
            : facts[`${count < 4 ? "short_" : ""}${alone || letter === "L" ? "lone_" : ""}months`][month];
        case "d":
          return day;
        case "H":
          return hour;
        case "k":
          return hour || 24;
        case "K":
          return hour % 12;
        case "h":
          return hour % 12 || 12;
        case "m":
          return ((clock / 60000) | 0) % 60;
        case "s":
          return ((clock / 1000) | 0) % 60;
        case "S":
          return clock % 1000;
        case "a":
          return facts.halves[Number(hour > 11)];
        case "G":
          return facts.eras[Number(year > 0)];
        case "E":
          return (count < 4 ? facts.short_weekdays : facts.weekdays)[weekday];
        case "u":
          return weekday || 7;
        case "z":
          return this.zone.nameAt(time, count > 3, this.locale);
        case "Z":
          return J.TimeZone.offsetText(offset, "");
        case "X":
          return offset ? J.TimeZone.offsetText(offset, count > 2 ? ":" : "").slice(0, count > 1 ? 6 : 3) : "Z";
        default:
          return new J.Calendar(this.zone, this.locale, time).$get(BY_CALENDAR[letter]);
      }
    };
    let text = "";
    for (const { letter, count } of pieces) {
      const value = letter ? piece(letter, count) : count;
      text += typeof value === "number" ? J.localised(pad(value, count), facts.zero) : value;
    }
    return text;
  }

  // Null unless the text is digits and the mask's own signs, and names a time that exists.
  readPlain(text) {
    const found = this.mask.plain?.exec(text);
    if (!found) return null;
    const at = { y: 1970, M: 1, d: 1, H: 0, m: 0, s: 0, S: 0 };
    const { letters } = this.mask;
    for (let position = 0; position < letters.length; position++) {
      const letter = letters[position];
      const number = (at[letter] = +found[position + 1]);
      if (number < LIMITS[letter][0] || number > LIMITS[letter][1]) return null;
    }
    const days = J.Calendar.dayNumber(at.y, at.M - 1, at.d);
    const local = days * DAY + at.H * HOUR + at.m * 60000 + at.s * 1000 + at.S;
    const time = this.zone.instant(local);
    return days < J.Calendar.dayNumber(at.y, at.M, 1) && time + this.zone.offsetAt(time) === local ? time : null;
  }
});
