// JavaScript's Date on the run's clock and in the run's zone. V8's own has one zone for the whole process.
const { J } = require("java/library/core");
const { BareDate } = require("javascript/runtime/wrapping");

const HOUR = 3600000;
const { getTime, setTime } = Date.prototype;
const scratch = new Date(0);
const zone = () => J.TimeZone.$getDefault();

// Before 1970 Rhino asks about the same day of a later year with the same calendar. By the weekday of 1 January:
const ALIKE = { common: [1978, 1973, 1985, 1986, 1981, 1971, 1977], leap: [1984, 1996, 1980, 1992, 1976, 1988, 1972] };

function inLaterYear(instant) {
  const year = new Date(instant).getUTCFullYear();
  const at = (month, day) => new Date(new Date(0).setUTCFullYear(year, month, day));
  return new Date(instant).setUTCFullYear(
    ALIKE[at(1, 29).getUTCMonth() === 1 ? "leap" : "common"][at(0, 1).getUTCDay()],
  );
}

// Rhino knows of a zone only today's standard offset, and whether summer time holds.
function offsetAt(instant) {
  if (Number.isNaN(instant) || Math.abs(instant) > 8.64e15) return NaN;
  const inSummer = zone().savingAt(instant < 0 ? inLaterYear(instant) : instant) > 0;
  return zone().$getRawOffset() + (inSummer ? HOUR : 0);
}

const toInstant = (local) => local - offsetAt(local - zone().$getRawOffset());
const parse = (text) => require("javascript/runtime/date_text").parse(`${text}`, toInstant);

// A Date whose UTC fields are this one's local fields. It is good until the next call.
function local(date) {
  const instant = getTime.call(date);
  scratch.setTime(instant + offsetAt(instant));
  return scratch;
}

const javaText = (date, mask) => new J.SimpleDateFormat(mask).$format(new J.Date(getTime.call(date)));

function dayText(date) {
  const [weekday, day, month, year] = local(date).toUTCString().split(/,? /);
  return `${weekday} ${month} ${day} ${year}`;
}

function timeText(date) {
  const instant = getTime.call(date);
  const east = offsetAt(instant) / 60000;
  const digits = `${Math.trunc(Math.abs(east) / 60) * 100 + (Math.abs(east) % 60)}`.padStart(4, "0");
  const name = javaText(new Date(instant < 0 ? inLaterYear(instant) : instant), "zzz");
  return `${local(date).toUTCString().split(" ")[4]} GMT${east > 0 ? "+" : "-"}${digits} (${name})`;
}

const TEXTS = {
  toString: (date) => `${dayText(date)} ${timeText(date)}`,
  toDateString: dayText,
  toTimeString: timeText,
  toLocaleString: (date) => javaText(date, "MMMM d, yyyy h:mm:ss a z"),
  toLocaleDateString: (date) => javaText(date, "MMMM d, yyyy"),
  toLocaleTimeString: (date) => javaText(date, "h:mm:ss a z"),
};

function RunDate(...parts) {
  if (!new.target) return new Date(host.now()).toString();
  if (parts.length !== 1) return new Date(parts.length ? toInstant(Date.UTC(...parts)) : host.now());
  let [value] = parts;
  if (value instanceof Date) return new Date(getTime.call(value));
  if (value?.constructor === BareDate) return new Date(NaN);
  if (typeof value === "object" && value !== null) value = value[Symbol.toPrimitive]?.("default") ?? value.valueOf();
  return new Date(typeof value === "string" || Array.isArray(value) ? parse(value) : Number(value));
}

// Changes the prototype of all Dates, and gives the constructor for scripts.
exports.install = () => {
  const methods = {
    constructor: RunDate,
    getDay() {
      return local(this).getUTCDay();
    },
    getYear() {
      return local(this).getUTCFullYear() - 1900;
    },
    setYear(year) {
      return this.setFullYear(year >= 0 && year <= 99 ? 1900 + Number(year) : year);
    },
    getTimezoneOffset() {
      return 0 - offsetAt(getTime.call(this)) / 60000;
    },
  };
  for (const field of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    const [get, set] = [Date.prototype[`getUTC${field}`], Date.prototype[`setUTC${field}`]];
    methods[`get${field}`] = function () {
      return get.call(local(this));
    };
    methods[`set${field}`] = function (...values) {
      const numbers = values.map(Number);
      return setTime.call(this, toInstant(set.apply(local(this), numbers)));
    };
  }
  for (const [name, text] of Object.entries(TEXTS)) {
    methods[name] = function () {
      return Number.isNaN(getTime.call(this)) ? "Invalid Date" : text(this);
    };
  }
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(Date.prototype, name, { value });
  for (const [name, value] of Object.entries({ prototype: Date.prototype, now: host.now, UTC: Date.UTC, parse })) {
    Object.defineProperty(
      RunDate,
      name,
      name === "prototype" ? { value } : { value, writable: true, configurable: true },
    );
  }
  return RunDate;
};
