// Kettle's functions on files, databases, programs and mail. Python does the work: steps/scripts/script_services.py.
const { J } = require("java/library/core");
const { fail } = require("javascript/runtime/errors");
const { wrap } = require("javascript/runtime/wrapping");
const { counted, present } = require("javascript/runtime/functions/arguments");

const valid = (value) => (value == null ? fail(`An argument of the function is ${value}.`) : `${value}`);
const action =
  (service, count = 1) =>
  (...texts) =>
    void host.call(service, ...texts.slice(0, count).map(valid));
const transfer = (service) => (from, to, overwrite) =>
  void host.call(service, valid(from), valid(to), Boolean(overwrite));
// A missing file is no error.
const fact = (name, ifMissing) => (path) => host.call("file_facts", valid(path))?.[name] ?? ifMissing;

Object.assign(
  exports,
  counted([1], {
    fileExists: fact("isFile", false),
    isFile: fact("isFile", false),
    isFolder: fact("isFolder", false),
    getFileSize: fact("size", 0),
    getShortFilename: fact("name", null),
    getFileExtension: fact("extension", null),
    getParentFoldername: fact("parent", null),
    touch: action("touch"),
    createFolder: action("create_folder"),
    deleteFile: action("delete_file"),
    execProcess: (command) => host.call("exec_process", valid(command)),
  }),
  counted([2], {
    appendToFile: action("append_to_file", 2),
    getLastModifiedTime(path, mask) {
      const time = fact("modified", null)(path);
      return time === null ? null : J.create(J.SimpleDateFormat, `${mask ?? "yyyy-MM-dd"}`).$format(new J.Date(time));
    },
    fireToDB: (connection, sql) => wrap(J.RowMeta.rowsIn(host.call("query", `${connection}`, `${sql}`)), "Object[]"),
    resolveIP: (name, kind) => host.call("resolve", `${name}`, `${kind}` === "IP"),
  }),
  counted([1, 2], {
    loadFileContent: present((path, charset) => host.call("read_text", `${path}`, `${charset ?? ""}`), null, 1),
  }),
  counted([3], { copyFile: transfer("copy_file"), moveFile: transfer("move_file") }),
  counted([5], { sendMail: action("send_mail", 5) }),
);
