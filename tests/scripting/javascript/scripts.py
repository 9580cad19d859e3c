"""Builds JavaScript steps."""

from tests.kit import fields, grid, step

ONE_ROW = grid("in", "id Integer", 1)


def script(text, outputs="", start=None, end=None, tabs=None, name="script", compatible=False):
    """Outputs are "total Number, label": a variable, then its type if it is no String, then "replace" if need be."""
    kinds = [(0, "main", text), (1, "start", start), (2, "end", end), *((-1, *tab) for tab in (tabs or {}).items())]
    lines = [
        {"name": words[0], "type": words[1] if words[1:] else "String", "replace": "replace" in words}
        for words in map(str.split, filter(None, outputs.split(",")))
    ]
    scripts = [{"jsScript_type": k, "jsScript_name": n, "jsScript_script": t} for k, n, t in kinds if t is not None]
    return step(name, "ScriptValueMod", compatible=compatible, jsScripts={"jsScript": scripts}, fields=fields(*lines))


def table(text):
    """Lines of `expression => the text of its value`."""
    return {left.strip(): right for left, _, right in (line.rpartition(" => ") for line in text.strip().splitlines())}


def evaluating(expressions, compatible=False):
    """A step with a field for each expression: its text, or "!" and the name of what it throws."""
    lines = [
        f'try {{ var v{n} = "" + ({each}); }} catch (e) {{ v{n} = "!" + e.name; }}'
        for n, each in enumerate(expressions)
    ]
    return script("\n".join(lines), ",".join(f"v{n}" for n in range(len(lines))), compatible=compatible)
