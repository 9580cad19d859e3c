// Time zones, from the rules that values/zones.py hands over.
const { J, define } = require("java/library/core");

const DAY = 86400000;
const SPAN = 1024 * DAY;
const zones = J.cached((id) => new J.TimeZone(J.ask("dates.zone", [id])));

define("java.util.TimeZone = java.util.SimpleTimeZone", class {
  constructor(facts) {
    Object.assign(this, facts);
    this.spans = J.cached((span) => J.ask("dates.periods", [this.id, span * SPAN, (span + 1) * SPAN - 1]));
  }
  // [start, offset, summer time] of the period that an instant lies in.
  period(time) {
    const span = Math.floor(time / SPAN);
    const periods = this.spans(span);
    let at = periods.length - 1;
    while (at && periods[at][0] > time) at--;
    return periods[at];
  }
  offsetAt(time) { return this.fixed ?? this.period(time)[1]; }
  savingAt(time) { return this.fixed === null ? this.period(time)[2] : 0; }
  // A skipped time is taken as before the change, and a repeated one as after it.
  instant(local) {
    if (this.fixed !== null) return local - this.fixed;
    const { 0: start, 1: offset } = this.period(local + DAY);
    return local - (start + offset <= local ? offset : this.offsetAt(start - 1));
  }
  nameAt(time, long, locale) { return this.$getDisplayName(this.savingAt(time) > 0, Number(long), locale); }
  static offsetText(offset, separator) {
    const minutes = Math.trunc(Math.abs(offset) / 60000);
    return (
      (offset <= -60000 ? "-" : "+") +
      [Math.trunc(minutes / 60), minutes % 60].map((part) => `${part}`.padStart(2, "0")).join(separator)
    );
  }
  static "int SHORT" = 0;
  static "int LONG" = 1;
  static "TimeZone getDefault()"() { return (host.state.zone ??= zones(host.conventions.zone)); }
  static "void setDefault(TimeZone)"(zone) { host.state.zone = zone; }
  static "TimeZone getTimeZone(String)"(id) { return zones(J.present(id) || "GMT"); }
  "String getID()"() { return this.id; }
  "int getOffset(long)"(time) { return this.offsetAt(Number(time)); }
  "int getRawOffset()"() { return this.standard; }
  "int getDSTSavings()"() { return this.saving; }
  "boolean useDaylightTime()"() { return this.saving > 0; }
  "boolean inDaylightTime(Date)"(date) { return this.savingAt(date.time) > 0; }
  "String getDisplayName(); String getDisplayName(boolean, int, Locale?)"(
    summer = false,
    long = 1,
    locale = J.Locale.$getDefault(),
  ) {
    const names = J.recall("dates.names_of_zone", [this.id, locale.name, long === 1]);
    return names[Number(summer)] ?? `GMT${J.TimeZone.offsetText(this.standard + summer * this.saving, ":")}`;
  }
  "ZoneId toZoneId()"() { return new J.ZoneId(this); }
  "boolean equals(Object)"(other) { return other?.id === this.id; }
  "String toString()"() { return this.id; }
});
