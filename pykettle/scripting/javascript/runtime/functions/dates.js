// Kettle's functions on dates. Those that give a date give Java's, not JavaScript's.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { BareDate } = require("javascript/runtime/wrapping");
const {
  counted,
  present,
  isDate,
  javaDate,
  locale,
  hasRunsDefaults,
} = require("javascript/runtime/functions/arguments");

// Calendar's fields
const [YEAR, MONTH, WEEK, DAY, DAY_OF_YEAR, WEEKDAY, WEEKDAY_IN_MONTH, HOUR, MINUTE, SECOND, MILLI] = [
  1, 2, 3, 5, 6, 7, 8, 11, 12, 13, 14,
];
const UNITS = { y: YEAR, m: MONTH, d: DAY, w: WEEK, hh: HOUR, mi: MINUTE, ss: SECOND };
const MILLIS = { w: 604800000, d: 86400000, hh: 3600000, mi: 60000, ss: 1000 };

function calendarAt(value) {
  return new J.Calendar(null, null, javaDate(value).time);
}

const field = (number) => present((date) => calendarAt(date).$get(number), NaN);
const isWorkingDay = (calendar) => calendar.$get(WEEKDAY) !== 1 && calendar.$get(WEEKDAY) !== 7;
const wallTime = (millis) => millis + J.TimeZone.$getDefault().offsetAt(millis);

const cachedFormat = J.cached((key, mask, language, zone) => {
  const format = new J.SimpleDateFormat(
    mask === undefined ? mask : `${mask}`,
    language === undefined ? undefined : locale(`${language}`),
  );
  if (zone !== undefined) format.$setTimeZone(J.TimeZone.$getTimeZone(`${zone}`));
  return { read: (text) => format.$parse(text), write: J.cached((time) => format.$format(new J.Date(time))) };
});

function format(mask, language, zone) {
  const isUsual = typeof mask === "string" && language === undefined && hasRunsDefaults();
  const key = isUsual
    ? mask
    : `${mask}\0${language}\0${zone}\0${J.Locale.$getDefault().name}\0${J.TimeZone.$getDefault().id}`;
  return cachedFormat(key, mask, language, zone);
}

function dateAdd(date, unit, amount) {
  const calendar = calendarAt(date);
  unit = `${unit}`.toLowerCase();
  amount = J.toInt(Number(amount));
  if (Object.hasOwn(UNITS, unit)) calendar.$add(UNITS[unit], amount);
  while (unit === "wd" && amount > 0) {
    calendar.$add(DAY, 1);
    if (isWorkingDay(calendar)) amount--;
  }
  return new BareDate(calendar.$getTime());
}

function dateDiff(from, to, unit) {
  unit = `${unit}`.toLowerCase();
  if (unit === "y" || unit === "m") {
    const [start, end] = [calendarAt(from), calendarAt(to)];
    const years = end.$get(YEAR) - start.$get(YEAR);
    return unit === "y" ? years : years * 12 + end.$get(MONTH) - start.$get(MONTH);
  }
  host.state.byWallClock ??= (J.System.$getProperty("KETTLE_DATEDIFF_DST_AWARE") || "Y") === "Y";
  let start = javaDate(from).time;
  let end = javaDate(to).time;
  const direction = end < start ? 1 : -1;
  if (host.state.byWallClock) {
    start = wallTime(start);
    end = wallTime(end);
  }
  if (unit !== "wd") return Math.trunc((end - start) / (MILLIS[unit] ?? MILLIS.d)) + 0;
  let days = 0;
  for (const calendar = calendarAt(to); (start - end) * direction > 0; end = wallTime(calendar.$getTime().time)) {
    if (isWorkingDay(calendar)) days++;
    calendar.$add(DAY, direction);
  }
  return days;
}

// As many days into next year as the date lies after the day and month ("01.07.") on which the fiscal year starts.
function getFiscalDate(date, start) {
  const year = calendarAt(date).$get(YEAR);
  const day = (text) => format("dd.MM.yyyy").read(text);
  const days = Math.trunc((javaDate(date).time - day(`${start}${year}`).time) / MILLIS.d);
  return dateAdd(new BareDate(day(`01.01.${year + 1}`)), "d", days);
}

function truncDate(date, level) {
  const calendar = calendarAt(date);
  if (!(Math.trunc(level) >= 0 && level < 6)) fail("Argument of TRUNC of date has to be between 0 and 5");
  for (const number of [MILLI, SECOND, MINUTE, HOUR, DAY, MONTH].slice(0, Math.trunc(level) + 1))
    calendar.$set(number, number === DAY ? 1 : 0);
  return new BareDate(calendar.$getTime());
}

Object.assign(
  exports,
  counted([1], {
    year: field(YEAR),
    month: field(MONTH),
    week: field(WEEK),
    quarter: present((date) => Math.floor(calendarAt(date).$get(MONTH) / 3) + 1, NaN),
    isWorkingDay: present((date) => (isDate(date) ? isWorkingDay(calendarAt(date)) : null)),
    getNextWorkingDay: present((date) => dateAdd(date, "wd", 1)),
  }),
  counted([2], {
    getDayNumber: present(
      (date, kind) => {
        const number = { m: DAY, w: WEEKDAY, wm: WEEKDAY_IN_MONTH }[`${kind}`.toLowerCase()] ?? DAY_OF_YEAR;
        return isDate(date) ? calendarAt(date).$get(number) : null;
      },
      NaN,
      1,
    ),
    getFiscalDate: present(getFiscalDate),
    truncDate: present(truncDate, null, 1),
  }),
  counted([3], { dateAdd: present(dateAdd), dateDiff: present(dateDiff, NaN) }),
  counted([1, 2, 3, 4], {
    date2str: present((date, mask, language, zone) => format(mask, language, zone).write(javaDate(date).time)),
    str2date: present((text, mask, language, zone) => new BareDate(format(mask, language, zone).read(`${text}`))),
  }),
);
