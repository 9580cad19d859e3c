const { J, define } = require("java/library/core");

const facts = J.cached((name) => J.ask("text.locale", [name || "en"]));

define("java.util.Locale; new(String, String?, String?)", class {
  constructor(language, country = "", variant = "") {
    Object.assign(this, { language: language.toLowerCase(), country: country.toUpperCase(), variant });
    this.name = [this.language, this.country, variant].join("_").replace(/_+$/, "");
  }
  // Its names and symbols: see values/locales.py.
  get facts() { return facts(this.name); }
  static "Locale ROOT" = new this("");
  static "Locale ENGLISH" = new this("en");
  static "Locale US" = new this("en", "US");
  static "Locale UK" = new this("en", "GB");
  static "Locale CANADA" = new this("en", "CA");
  static "Locale CANADA_FRENCH" = new this("fr", "CA");
  static "Locale FRENCH" = new this("fr");
  static "Locale FRANCE" = new this("fr", "FR");
  static "Locale GERMAN" = new this("de");
  static "Locale GERMANY" = new this("de", "DE");
  static "Locale ITALIAN" = new this("it");
  static "Locale ITALY" = new this("it", "IT");
  static "Locale JAPANESE" = new this("ja");
  static "Locale JAPAN" = new this("ja", "JP");
  static "Locale KOREAN" = new this("ko");
  static "Locale KOREA" = new this("ko", "KR");
  static "Locale CHINESE" = new this("zh");
  static "Locale CHINA; Locale PRC; Locale SIMPLIFIED_CHINESE" = new this("zh", "CN");
  static "Locale TAIWAN; Locale TRADITIONAL_CHINESE" = new this("zh", "TW");
  static "Locale getDefault()"() { return (host.state.locale ??= new J.Locale(...host.conventions.locale.split("_"))); }
  static "void setDefault(Locale)"(locale) { host.state.locale = locale; }
  static "Locale forLanguageTag(String)"(tag) { return new J.Locale(...tag.split("-")); }
  "String getLanguage()"() { return this.language; }
  "String getCountry()"() { return this.country; }
  "String getVariant()"() { return this.variant; }
  "String toLanguageTag()"() { return this.name.replaceAll("_", "-"); }
  "boolean equals(Object)"(other) { return other instanceof J.Locale && other.name === this.name; }
  "int hashCode()"() { return this.name.$hashCode(); }
  "String toString()"() { return this.name; }
});

// Digits in a locale's own script.
J.localised = (text, zero) =>
  zero === "0" ? text : text.replace(/\d/g, (digit) => String.fromCharCode(zero.charCodeAt(0) + Number(digit)));

define("java.text.DateFormatSymbols; new(Locale?)", class {
  constructor(locale = J.Locale.$getDefault()) { this.facts = locale.facts; }
  static "DateFormatSymbols getInstance(Locale?)"(locale) { return new this(locale); }
  "String[] getMonths()"() { return [...this.facts.months.slice(0, 12), ""]; }
  "String[] getShortMonths()"() { return [...this.facts.short_months.slice(0, 12), ""]; }
  "String[] getWeekdays()"() { return ["", ...this.facts.weekdays]; }
  "String[] getShortWeekdays()"() { return ["", ...this.facts.short_weekdays]; }
  "String[] getAmPmStrings()"() { return [...this.facts.halves]; }
});

define("java.text.Normalizer", class {
  static "String normalize(CharSequence, Form)"(text, form) { return text.$toString().normalize(form.name); }
  static "boolean isNormalized(CharSequence, Form)"(text, form) {
    return this.$normalize(text, form) === text.$toString();
  }
});

define("java.text.Normalizer.Form", class extends J.Enum {
  static "Form NFD; Form NFC; Form NFKD; Form NFKC" = null;
}).list("NFD", "NFC", "NFKD", "NFKC");
