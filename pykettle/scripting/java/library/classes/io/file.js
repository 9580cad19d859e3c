// Files by name. Python finds them, so path maps and the run's permissions apply.
const { J, define, fail } = require("java/library/core");

J.onFile = (action, path, ...values) =>
  J.ask(
    `files.${action}`,
    [path, ...values],
    action === "read" || action === "write" ? "FileNotFoundException" : "IOException",
  );
const { onFile } = J;

// Java's File answers false where it fails.
function tried(action, path, ...values) {
  try {
    return onFile(action, path, ...values);
  } catch (error) {
    if (error instanceof J.IOException) return false;
    throw error;
  }
}

define("interface java.io.FilenameFilter", class {
  "boolean accept(File, String)"() {}
});

define("interface java.io.FileFilter", class {
  "boolean accept(File)"() {}
});

define("java.io.File implements Comparable; new(String); new(String|File, String)", class {
  constructor(first, child) {
    const text = child === undefined ? first : first === null ? child : `${first.path ?? first}/${J.present(child)}`;
    this.path = text.replace(/(?<!^|^\w+:\/?)\/{2,}/g, "/").replace(/(?<=.)\/$/, "");
  }
  get status() { return tried("status", this.path) || {}; }
  get cut() { return Math.max(this.path.lastIndexOf("/"), this.path.lastIndexOf("\\")); }
  static get "String separator"() { return J.recall("system.get_property", ["file.separator"]) ?? "/"; }
  static get "char separatorChar"() { return this.$separator.charCodeAt(0); }
  static get "String pathSeparator"() { return J.recall("system.get_property", ["path.separator"]) ?? ":"; }
  static "File createTempFile(String, String, File?)"(prefix, suffix, folder) {
    const file = new J.File(
      folder ?? J.System.$getProperty("java.io.tmpdir"),
      prefix + Math.floor(host.random() * 1e15) + (suffix ?? ".tmp"),
    );
    return file.$createNewFile() ? file : this.$createTempFile(prefix, suffix, folder);
  }
  "String getPath(); String toString()"() { return this.path; }
  "String getName()"() { return this.path.slice(this.cut + 1); }
  "String getParent()"() { return this.cut < 0 || this.path.length === 1 ? null : this.path.slice(0, this.cut || 1); }
  "File getParentFile()"() { return this.$getParent() && new J.File(this.$getParent()); }
  "boolean isAbsolute()"() { return /^([a-z]:)?[\\/]/i.test(this.path); }
  "String getAbsolutePath()"() {
    return this.$isAbsolute() ? this.path : `${onFile("resolved", ".")}/${this.path}`.replace(/\/$/, "");
  }
  "String getCanonicalPath()"() { return onFile("resolved", this.path); }
  "File getAbsoluteFile()"() { return new J.File(this.$getAbsolutePath()); }
  "File getCanonicalFile()"() { return new J.File(this.$getCanonicalPath()); }
  "Path toPath()"() { return new J.Path(this); }
  "boolean exists()"() { return "size" in this.status; }
  "boolean isFile()"() { return this.status.is_file ?? false; }
  "boolean isDirectory()"() { return this.status.is_folder ?? false; }
  "boolean isHidden()"() { return this.$getName().startsWith("."); }
  "boolean canRead()"() { return this.status.readable ?? false; }
  "boolean canWrite()"() { return this.status.writable ?? false; }
  "long length()"() { return BigInt(this.status.size ?? 0); }
  "long lastModified()"() { return BigInt(this.status.modified ?? 0); }
  "boolean createNewFile()"() { return onFile("create", this.path); }
  "boolean mkdir()"() { return tried("make_folder", this.path, false); }
  "boolean mkdirs()"() { return tried("make_folder", this.path, true); }
  "boolean delete()"() { return tried("delete", this.path); }
  "boolean renameTo(File)"(target) { return tried("move", this.path, target.path); }
  "String[] list(FilenameFilter?)"(filter) {
    return (tried("names", this.path) || null)?.filter((name) => filter?.$accept(this, name) ?? true) ?? null;
  }
  "File[] listFiles(FilenameFilter|FileFilter?)"(filter = null) {
    const byName = J.isInstance(filter, J.FilenameFilter);
    const files = this.$list(byName ? filter : null)?.map((name) => new J.File(this, name));
    return files?.filter((file) => byName || (filter?.$accept(file) ?? true)) ?? null;
  }
  "int compareTo(Object)"(other) { return this.path.$compareTo(other.path); }
  "boolean equals(Object)"(other) { return other instanceof J.File && other.path === this.path; }
  "int hashCode()"() { return this.path.$hashCode() ^ 1234321; }
});

define("java.nio.file.Path", class {
  constructor(file) { [this.file, this.path] = [file, file.path]; }
  "File toFile()"() { return this.file; }
  "Path getFileName()"() { return J.Paths.$get(this.file.$getName(), []); }
  "Path getParent()"() { return this.file.$getParentFile()?.$toPath() ?? null; }
  "Path toAbsolutePath()"() { return this.file.$getAbsoluteFile().$toPath(); }
  "Path resolve(String|Path)"(other) {
    return new J.File(new J.File(J.text(other)).$isAbsolute() ? null : this.file, J.text(other)).$toPath();
  }
  "String toString()"() { return this.path; }
});

define("java.nio.file.Paths", class {
  static "Path get(String, String...)"(first, more) {
    return new J.File([first, ...more].filter(Boolean).join("/")).$toPath();
  }
});

define("java.nio.file.StandardOpenOption = java.nio.file.OpenOption = java.nio.file.StandardCopyOption = java.nio.file.CopyOption = java.nio.file.LinkOption as FileOption", class extends J.Enum {
  static "FileOption CREATE; FileOption WRITE; FileOption APPEND; FileOption TRUNCATE_EXISTING; FileOption REPLACE_EXISTING" =
    null;
}).list("CREATE", "WRITE", "APPEND", "TRUNCATE_EXISTING", "REPLACE_EXISTING");

function transfer(action, source, target, options) {
  if (target.file.$exists() && !options.includes(J.FileOption.$REPLACE_EXISTING))
    fail("IOException", `${target.path} exists`);
  onFile(action, source.path, target.path);
  return target;
}

define("java.nio.file.Files", class {
  static "boolean exists(Path, FileOption...)"({ file }) { return file.$exists(); }
  static "boolean notExists(Path, FileOption...)"({ file }) { return !file.$exists(); }
  static "boolean isDirectory(Path, FileOption...)"({ file }) { return file.$isDirectory(); }
  static "boolean isRegularFile(Path, FileOption...)"({ file }) { return file.$isFile(); }
  static "long size(Path)"({ path }) { return BigInt(onFile("status", path).size); }
  static "byte[] readAllBytes(Path)"({ path }) { return onFile("read", path, 0, -1); }
  static "String readString(Path, Charset?)"(path, charset = "UTF-8") {
    return J.Charset.of(charset).decode(this.$readAllBytes(path));
  }
  static "BufferedReader newBufferedReader(Path, Charset?)"({ file }, charset = "UTF-8") {
    return new J.BufferedReader(new J.FileReader(file, charset));
  }
  static "List readAllLines(Path, Charset?)"(path, charset) {
    return J.ArrayList.over(this.$newBufferedReader(path, charset).$lines().items);
  }
  static "Path write(Path, byte[], FileOption...)"(path, bytes, options) {
    onFile("write", path.path, bytes, options.includes(J.FileOption.$APPEND));
    return path;
  }
  static "Path createDirectories(Path, Object...)"(path) {
    path.file.$isDirectory() || onFile("make_folder", path.path, true);
    return path;
  }
  static "void delete(Path)"({ path }) { onFile("delete", path); }
  static "boolean deleteIfExists(Path)"({ file, path }) { return file.$exists() && onFile("delete", path); }
  static "Path copy(Path, Path, FileOption...)"(source, target, options) {
    return transfer("copy", source, target, options);
  }
  static "Path move(Path, Path, FileOption...)"(source, target, options) {
    return transfer("move", source, target, options);
  }
});

// Commons VFS, which takes Kettle's URLs. A name is made from a URL, such as url_of gives in Python.
define("org.apache.commons.vfs2.FileName = org.apache.commons.vfs.FileName", class {
  constructor(url) { this.url = url; }
  "String getURI(); String getFriendlyURI(); String toString()"() { return this.url; }
  "String getPath()"() { return this.url.replace(/^[\w+]+:\/\/[^/]*/, ""); }
  "String getPathDecoded()"() { return this.$getPath().replaceAll("%25", "%"); }
  "String getScheme()"() { return this.url.split(":")[0]; }
  "String getBaseName()"() { return this.url.slice(this.url.lastIndexOf("/") + 1); }
  "String getExtension()"() { return /.\.([^.]*)$/.exec(this.$getBaseName())?.[1] ?? ""; }
  "FileName getParent()"() {
    return this.$getPath().length > 1 ? new J.FileName(this.url.replace(/(?<!\/)\/[^/]*$|[^/]+$/, "")) : null;
  }
});

define("org.apache.commons.vfs2.FileContent = org.apache.commons.vfs.FileContent", class {
  constructor(file) { this.file = file; }
  "long getSize()"() { return this.file.$length(); }
  "long getLastModifiedTime()"() { return this.file.$lastModified(); }
  "InputStream getInputStream()"() { return new J.FileInputStream(this.file); }
  "OutputStream getOutputStream(boolean?)"(append) {
    this.file.$getParentFile().$mkdirs();
    return new J.FileOutputStream(this.file, append);
  }
  "void close()"() {}
});

define("org.apache.commons.vfs2.FileObject = org.apache.commons.vfs.FileObject", class {
  constructor(url) { [this.url, this.file] = [url, new J.File(url)]; }
  "FileName getName()"() { return new J.FileName(this.url); }
  "String getURL(); String toString()"() { return this.url; }
  "FileObject getParent()"() {
    return this.$getName().$getParent() && new J.FileObject(this.$getName().$getParent().url);
  }
  "FileObject[] getChildren()"() {
    return onFile("names", this.url).map((name) => new J.FileObject(`${this.url}/${name.replaceAll("%", "%25")}`));
  }
  "FileContent getContent()"() { return new J.FileContent(this.file); }
  "boolean exists()"() { return this.file.$exists(); }
  "boolean isFile()"() { return this.file.$isFile(); }
  "boolean isFolder()"() { return this.file.$isDirectory(); }
  "boolean isReadable()"() { return this.file.$canRead(); }
  "boolean isWriteable()"() { return this.file.$canWrite(); }
  "boolean delete()"() { return this.file.$delete(); }
  "void createFolder()"() { J.Files.$createDirectories(this.file.$toPath()); }
  "void createFile()"() { this.$getContent().$getOutputStream(true); }
  "void moveTo(FileObject)"(target) { onFile("move", this.url, target.url); }
  "void close()"() {}
});

define("org.pentaho.di.core.vfs.KettleVFS", class {
  static "FileObject getFileObject(String, VariableSpace?)"(name) { return new J.FileObject(onFile("url", name)); }
  static "String getFilename(FileObject)"({ url }) { return url.replace(/^file:\/\//, ""); }
  static "boolean fileExists(String, VariableSpace?)"(name) { return this.$getFileObject(name).$exists(); }
  static "InputStream getInputStream(String|FileObject, VariableSpace?)"(file) {
    return this.$getFileObject(J.text(file)).$getContent().$getInputStream();
  }
  static "OutputStream getOutputStream(String|FileObject, boolean)"(file, append) {
    return this.$getFileObject(J.text(file)).$getContent().$getOutputStream(append);
  }
  static "String getTextFileContent(String, String)"(name, charset) {
    return J.Charset.of(charset).decode(this.$getInputStream(name).$readAllBytes());
  }
});
