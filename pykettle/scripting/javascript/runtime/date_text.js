// Which texts Rhino reads as dates. They are fewer than V8's: "2024-02-29 10:00" is not among them.
const ISO =
  /^(\d{4}|[+-]\d{6})(?:-(\d\d)(?:-(\d\d))?)?(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{3}))?)?(?:Z|([+-])(\d\d):?(\d\d))?)?$/;
const TOKEN = /\([^)]*\)?|(\d+)|([a-z]+)|[^]/gi;
const MONTHS = "january february march april may june july august september october november december".split(" ");
const WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split(" ");
const HOURS_WEST = { gmt: 0, ut: 0, utc: 0, est: 5, edt: 4, cst: 6, cdt: 5, mst: 7, mdt: 6, pst: 8, pdt: 7 };
const WORDS = ["am", "pm", ...WEEKDAYS, ...MONTHS, ...Object.keys(HOURS_WEST)];

// Without an offset it is in UTC, even with a time of day.
function parseIso(text) {
  const [whole, year, month = 1, day = 1, hour = 0, minute = 0, second = 0, milli = 0, sign, hours = 0, minutes = 0] =
    ISO.exec(text) ?? [];
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  const isTime = (hour < 24 && minute < 60 && second < 60) || (hour == 24 && !(minute | second | milli));
  if (!whole || date.getUTCMonth() !== month - 1 || !isTime || hours > 23 || minutes > 59) return NaN;
  return date.setUTCHours(hour, minute - (sign === "-" ? -1 : 1) * (hours * 60 + Number(minutes)), second, milli);
}

// The old form of Netscape's: "2024/02/29 10:00", "Feb 29, 2024 10:00 PM GMT+0800".
function parseLoosely(text, toInstant) {
  const found = {};
  const fill = (value, ...names) => {
    const name = names.find((each) => !(each in found));
    if (name) found[name] = value;
    return Boolean(name);
  };
  let before = "";
  let signed = false;

  function takeNumber(number, after) {
    const ends = after <= " " || after === ",";
    if (before === "+" || before === "-") {
      if (found.west) return false;
      signed = true;
      found.west =
        (before === "+" ? -1 : 1) * (number < 24 ? number * 60 : (number % 100) + Math.floor(number / 100) * 60);
      return true;
    }
    if (number >= 70 || (before === "/" && "month" in found && "day" in found && !("year" in found))) {
      return (ends || after === "/") && fill(number < 100 ? number + 1900 : number, "year");
    }
    if (after === ":") return fill(number, "hour", "minute");
    if (after === "/") return fill(number, "month", "day");
    if (!ends && after !== "-") return false;
    if (signed && number < 60) return ((found.west += found.west < 0 ? -number : number), true);
    return "hour" in found ? fill(number, "minute", "second", "day") : fill(number, "day");
  }

  function takeWord(start) {
    const word = start.length > 1 && WORDS.find((each) => each.startsWith(start));
    if (word === "am" || word === "pm") {
      if (!(found.hour <= 12)) return false;
      found.hour = (found.hour % 12) + (word === "pm" ? 12 : 0);
    } else if (word in HOURS_WEST) found.west = HOURS_WEST[word] * 60;
    return MONTHS.includes(word) ? fill(MONTHS.indexOf(word) + 1, "month") : Boolean(word);
  }

  for (const { 0: token, 1: digits, 2: word, index } of text.matchAll(TOKEN)) {
    const after = text.charAt(index + token.length);
    if (digits ? !takeNumber(Number(digits), after) : word && !takeWord(word.toLowerCase())) return NaN;
    if (digits) before = "";
    else if ("/:+".includes(token) || (token === "-" && /\d/.test(after))) before = token;
    else if (!word && token > " " && !",-(".includes(token[0])) return NaN;
  }
  const local = Date.UTC(found.year, found.month - 1, found.day, found.hour ?? 0, found.minute ?? 0, found.second ?? 0);
  return "west" in found ? local + found.west * 60000 : toInstant(local);
}

exports.parse = (text, toInstant) => {
  const instant = parseIso(text);
  return Number.isNaN(instant) ? parseLoosely(text, toInstant) : instant;
};
