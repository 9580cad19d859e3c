// Java's regular expressions, as values/regex.py rewrites them for V8.
const { J, define, fail } = require("java/library/core");

const compiled = J.cached((key, text, flags) => new J.Pattern(text, flags));

define("java.util.regex.Pattern", class {
  constructor(text, flags) {
    Object.assign(this, { text, flags, form: J.ask("text.regex", [J.present(text), flags], "PatternSyntaxException") });
    this.engines = {};
  }
  // Flag `d`, which gives the groups' positions, is slow and so only added on demand.
  engine(kind, positions = "") {
    const { source, flags } = this.form;
    return (this.engines[kind + positions] ??= new RegExp(
      kind === "whole" ? `(?:${source})$` : source,
      flags + positions + (kind === "find" ? "g" : "y"),
    ));
  }
  static "int UNIX_LINES" = 1;
  static "int CASE_INSENSITIVE" = 2;
  static "int COMMENTS" = 4;
  static "int MULTILINE" = 8;
  static "int LITERAL" = 16;
  static "int DOTALL" = 32;
  static "int UNICODE_CASE" = 64;
  static "int UNICODE_CHARACTER_CLASS" = 256;
  static "Pattern compile(String, int?)"(text, flags = 0) {
    return compiled(flags ? `\0${flags}\0${text}` : text, text, flags);
  }
  static "boolean matches(String, CharSequence)"(regex, text) { return text.$toString().$matches(regex); }
  static "String quote(String)"(text) { return `\\Q${text.replaceAll("\\E", "\\E\\\\E\\Q")}\\E`; }
  "Matcher matcher(CharSequence)"(text) { return new J.Matcher(this, text.$toString()); }
  "String pattern(); String toString()"() { return this.text; }
  "int flags()"() { return this.flags; }
  "String[] split(CharSequence, int?)"(input, limit = 0) {
    const matcher = this.$matcher(input);
    const parts = [];
    let done = 0;
    while (parts.length !== limit - 1 && matcher.$find()) {
      if (matcher.end) parts.push(matcher.text.slice(done, matcher.found.index));
      done = matcher.end;
    }
    parts.push(matcher.text.slice(done));
    while (limit === 0 && matcher.text && parts.at(-1) === "") parts.pop();
    return parts;
  }
});

define("java.util.regex.Matcher = java.util.regex.MatchResult", class {
  constructor(pattern, text) {
    this.pattern = pattern;
    this.$reset(text);
  }
  run(kind, from) {
    const engine = this.pattern.engine((this.kind = kind));
    engine.lastIndex = from;
    this.found = engine.exec(this.text);
    if (!this.found) return false;
    this.end = this.found.index + this.found[0].length;
    this.next = this.found[0] ? this.end : this.end + (this.text.codePointAt(this.end) > 0xffff ? 2 : 1);
    return true;
  }
  // V8's number for one of Java's groups.
  number(group) {
    if (!this.found) fail("IllegalStateException", "No match found");
    const { groups, names } = this.pattern.form;
    if (typeof group === "number") return groups[group] ?? fail("IndexOutOfBoundsException", `No group ${group}`);
    return Object.hasOwn(names, group)
      ? groups[names[group]]
      : fail("IllegalArgumentException", `No group with name <${group}>`);
  }
  span(group) {
    const number = this.number(group);
    if (number === 0) return [this.found.index, this.end];
    const engine = Object.assign(this.pattern.engine(this.kind, "d"), { lastIndex: this.found.index });
    return engine.exec(this.text).indices[number] ?? [-1, -1];
  }
  expanded(replacement) {
    if (!replacement.includes("$") && !replacement.includes("\\")) return replacement;
    return replacement.replace(/\\(.)|\$(\d+)|\$\{(\w+)\}|[\\$]/gs, (sign, escaped, digits, name) => {
      if (escaped) return escaped;
      if (name) return this.$group(name) ?? "";
      if (!digits)
        fail(
          "IllegalArgumentException",
          sign === "$" ? "Illegal group reference" : "character to be escaped is missing",
        );
      let size = 1;
      while (size < digits.length && Number(digits.slice(0, size + 1)) <= this.$groupCount()) size++;
      return (this.$group(Number(digits.slice(0, size))) ?? "") + digits.slice(size);
    });
  }
  // The text up to the match, and the match replaced.
  replaced(replacement) {
    const text = this.text.slice(this.done, this.$start()) + this.expanded(replacement);
    this.done = this.end;
    return text;
  }
  static "String quoteReplacement(String)"(text) { return text.replace(/[\\$]/g, "\\$&"); }
  "Matcher reset(CharSequence?)"(text = this.text) {
    this.text = text.$toString();
    this.found = null;
    this.next = this.done = this.end = 0;
    return this;
  }
  "Pattern pattern()"() { return this.pattern; }
  "boolean matches()"() { return this.run("whole", 0); }
  "boolean lookingAt()"() { return this.run("start", 0); }
  "boolean find(int?)"(from = this.next) { return this.run("find", from); }
  "String group(int|String?)"(group = 0) {
    const number = this.number(group);
    return this.found[number] ?? null;
  }
  "int groupCount()"() { return this.pattern.form.groups.length - 1; }
  "int start(int|String?)"(group = 0) { return this.span(group)[0]; }
  "int end(int|String?)"(group = 0) { return this.span(group)[1]; }
  "Matcher appendReplacement(StringBuilder, String)"(builder, replacement) {
    builder.$append(this.replaced(replacement));
    return this;
  }
  "StringBuilder appendTail(StringBuilder)"(builder) { return builder.$append(this.text.slice(this.done)); }
  "String replaceFirst(String)"(replacement) {
    return this.$reset().$find() ? this.replaced(replacement) + this.text.slice(this.done) : this.text;
  }
  "String replaceAll(String)"(replacement) {
    if (replacement !== null && !/[$\\]/.test(replacement))
      return this.$reset().text.replace(this.pattern.engine("find"), replacement);
    let result = "";
    for (this.$reset(); this.$find();) result += this.replaced(replacement);
    return result + this.text.slice(this.done);
  }
});
