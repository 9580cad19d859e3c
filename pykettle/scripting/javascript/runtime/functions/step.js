// Kettle's functions that deal with the step itself: its rows, variables, log and other scripts.
const { J } = require("java/library/core");
const { fail, describe } = require("javascript/runtime/errors");
const { wrap } = require("javascript/runtime/wrapping");
const { toJava } = require("javascript/runtime/calling");
const { compile } = require("javascript/runtime/scope");
const { counted } = require("javascript/runtime/functions/arguments");

const LEVELS = { b: "Basic", d: "Debug", l: "Detailed", e: "Error", m: "Minimal", r: "Rowlevel" };
const COUNTERS = { i: "Input", o: "Output", r: "Read", u: "Updated", w: "Written", e: "Rejected" };
const step = () => host.state.scriptStep;
const described = J.cached((key, name, text) => host.call("describe_script", name, text));
const load = (name, text) => compile(described(`${name}\0${text}`, name, text))();
const print = (...values) => J.System.$out.$print(values.map(String).join(""));

Object.assign(
  exports,
  counted([0], {
    getInputRowMeta: () => step().shownInputMeta,
    getOutputRowMeta: () => step().shownOutputMeta,
  }),
  counted([1], {
    createRowCopy: (size) =>
      wrap(J.RowDataUtil.$createResizedCopy(toJava(globalThis.row, "Object[]"), Math.round(size))),
    putRow: (row) => step().$putRow(step().outputMeta, toJava(row, "Object[]")),
    getEnvironmentVar: (name) => step().$getVariable(`${name}`, ""),
    getProcessCount: (kind) => Number(step()[`$getLines${COUNTERS[`${kind}`.toLowerCase()]}`]?.() ?? 0),
  }),
  counted([1, 2], {
    writeToLog(first, message) {
      const level = message === undefined ? "Debug" : LEVELS[`${first}`.toLowerCase()];
      if (level && first != null && message !== null) step()[`$log${level}`](`${message ?? first}`);
    },
  }),
  counted([2], {
    getVariable: (name, fallback) => step().$getVariable(`${name}`, `${fallback}`),
    setEnvironmentVar: (name, value) => void J.System.$setProperty(`${name}`, `${value}`),
  }),
  counted([3], {
    setVariable(name, value, reach) {
      if (!/^[srpg]$/.test(reach))
        fail('The argument type of function call setVariable should either be "s", "r", "p", or "g".');
      host.call("set_variable", `${name}`, `${value}`, `${reach}`);
      host.state.variables = undefined;
    },
  }),
  {
    getTransformationName: () => `${globalThis._TransformationName_}`,
    Alert: () => "", // only Spoon shows it
    print,
    println: (...values) => J.System.$out.$println(values.map(String).join("")),
    LoadScriptFile(...paths) {
      for (const path of paths) load(`${path}`, host.call("read_text", `${path}`, ""));
    },
    // Each tab's text is in a variable of its name. Kettle goes on after one that is missing or fails.
    LoadScriptFromTab(...names) {
      try {
        for (const name of names) load(`${name}`, globalThis[name].toString());
      } catch (error) {
        step().$logDetailed(`LoadScriptFromTab: ${describe(error)}`);
      }
    },
  },
);
