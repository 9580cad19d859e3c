"""A job or a transformation drawn as SVG, at Spoon's own positions, or as Mermaid."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

from pykettle.engine.registry import entries, steps
from pykettle.model.definition import Definition, Node
from pykettle.model.job import Job
from pykettle.model.transformation import Transformation

_ICON, _LINE, _MARGIN = 36, 14, 24
_LABEL_WIDTH = 22  # in Latin letters
_HOP_COLOURS = {"rows": "#55647a", "success": "#1f8a4c", "failure": "#cc3333", "disabled": "#b9c0cb"}
_FAMILY_COLOURS = {
    "#2f6fb7": ("database",),
    "#8a4fbf": ("scripts",),
    "#b7791f": ("text", "workbooks", "documents", "files", "filesystem"),
    "#12857f": ("web", "mail", "transfer"),
    "#3f4c9e": ("children", "subflows"),
}
_GLYPHS = {
    **dict.fromkeys(("EVAL", "ScriptValueMod"), "JS"),
    **dict.fromkeys(("UserDefinedJavaClass", "Janino", "JavaFilter"), "Java"),
    **dict.fromkeys(("SQL", "ExecSQL"), "SQL"),
    **dict.fromkeys(("FilterRows", "SIMPLE_EVAL"), "if"),
    **dict.fromkeys(("WRITE_TO_LOG", "WriteToLog"), "log"),
    **dict.fromkeys(("ABORT", "Abort"), "✕"),
    "TRANS": "ktr",
    "JOB": "kjb",
    "SUCCESS": "✓",
    "TypeExitExcelWriterStep": "EW",
}
_STYLE = """
.pykettle text { font: 11.5px system-ui, "Segoe UI", "Noto Sans CJK SC", "Microsoft YaHei", sans-serif; fill: #1c2530 }
.pykettle .label, .pykettle .detail { text-anchor: middle; paint-order: stroke; stroke: #fff; stroke-width: 3px }
.pykettle .glyph { text-anchor: middle; fill: #fff; font-weight: 600; font-size: 13px }
.pykettle .detail { fill: #55647a; font-size: 10.5px }
.pykettle .ring { fill: none; stroke: none; stroke-width: 3 }
.pykettle .done .ring { stroke: #1f8a4c }
.pykettle .running .ring { stroke: #e09b00; stroke-dasharray: 6 3 }
.pykettle .false .ring { stroke: #8b95a3 }
.pykettle .failed .ring, .pykettle .blocked .ring { stroke: #cc3333 }
.pykettle .failed .detail, .pykettle .blocked .detail { fill: #cc3333; font-weight: 600 }
.pykettle .idle { opacity: .45 }
.pykettle a .label { fill: #1a5fb4; text-decoration: underline }
"""


@dataclass
class Mark:
    """What to show on a step or an entry besides its name."""

    state: Literal["", "idle", "running", "done", "false", "failed", "blocked"] = ""
    detail: str = ""
    tip: str = ""
    link: str = ""


class Arrow(NamedTuple):
    source: Node
    target: Node
    kind: str  # of _HOP_COLOURS


def nodes_of(definition: Definition) -> list[Node]:
    if isinstance(definition, Transformation):
        return [step for step in definition.steps if step.drawn or step in definition.active_steps]
    assert isinstance(definition, Job)
    return list(definition.entries)


def _arrows(definition: Definition) -> Iterator[Arrow]:
    if isinstance(definition, Transformation):
        for hop in definition.hops:
            if (source := definition.find_step(hop.source)) and (target := definition.find_step(hop.target)):
                handling = definition.error_handling_of(source)
                kind = "failure" if handling and definition.find_step(handling.target) is target else "rows"
                yield Arrow(source, target, kind if hop.enabled else "disabled")
    elif isinstance(definition, Job):
        for link in definition.hops:
            first = definition.find_entry(link.source, link.source_number)
            if first and (second := definition.find_entry(link.target, link.target_number)):
                kind = "rows" if link.unconditional else "success" if link.on_success else "failure"
                yield Arrow(first, second, kind if link.enabled else "disabled")


def svg(definition: Definition, marks: Mapping[str, Mark] | None = None) -> str:
    """`marks` go by name. Each node is a <g class="node STATE" data-name="...">, so that a page can update it."""
    nodes, arrows = nodes_of(definition), list(_arrows(definition))
    boxes = [
        (node.x - 56, node.y - 6, node.x + _ICON + 56, node.y + _ICON + _LINE * (len(_wrapped(node.name)) + 1))
        for node in nodes
    ]
    parts = []
    for note in definition.notes:
        lines = note.text.splitlines() or [""]
        width, height = max(map(_width, lines)) * 6.2 + 16, len(lines) * _LINE + 10
        boxes.append((note.x, note.y, note.x + round(width), note.y + height))
        parts.append(f'<rect x="{note.x}" y="{note.y}" width="{width:.0f}" height="{height}" rx="3" fill="#fff7d6"/>')
        parts += (
            f'<text x="{note.x + 8}" y="{note.y + 2 + _LINE * n}">{_text(line)}</text>'
            for n, line in enumerate(lines, 1)
        )
    both_ways = {(arrow.target, arrow.source) for arrow in arrows}
    parts += (_arrow(arrow, (arrow.source, arrow.target) in both_ways) for arrow in arrows)
    parts += (_node(node, isinstance(definition, Job), (marks or {}).get(node.name, Mark())) for node in nodes)
    left, top, right, bottom = (
        extreme(edges)
        for extreme, edges in zip((min, min, max, max), zip(*boxes or [(0, 0, 0, 0)], strict=True), strict=True)
    )
    left, top, width, height = left - _MARGIN, top - _MARGIN, right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="pykettle" role="img" aria-label="{_text(definition.name)}"'
            f' width="{width}" height="{height}" viewBox="{left} {top} {width} {height}">',
            f"<style>{_STYLE}</style>",
            f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="#fff"/>',
            *parts,
            "</svg>",
        ]
    )


def _arrow(arrow: Arrow, shares_its_line: bool) -> str:
    dx, dy = arrow.target.x - arrow.source.x, arrow.target.y - arrow.source.y
    length, colour = math.hypot(dx, dy), _HOP_COLOURS[arrow.kind]
    start, end, side = _ICON * 0.7, max(length - _ICON * 0.7, _ICON * 0.7), 5 * shares_its_line
    centre, angle = f"{arrow.source.x + _ICON / 2} {arrow.source.y + _ICON / 2}", math.degrees(math.atan2(dy, dx))
    dashes = ' stroke-dasharray="5 4"' * (arrow.kind in ("failure", "disabled"))
    return (
        f'<g transform="translate({centre}) rotate({angle:.1f}) translate(0 {side})">'
        f'<path d="M{start:.0f} 0H{end - 6:.0f}" stroke="{colour}" stroke-width="1.6"{dashes}/>'
        f'<path d="M{end:.0f} 0l-9 -4.5v9z" fill="{colour}"/></g>'
    )


def _node(node: Node, is_entry: bool, mark: Mark) -> str:
    cls = (entries if is_entry else steps).find(node.type)
    family = cls.__module__.split(".")[-2:][0] if cls else ""
    colour = next((colour for colour, families in _FAMILY_COLOURS.items() if family in families), "#5b6b7f")
    middle, lines = _ICON // 2, _wrapped(node.name)
    tip = "\n".join(filter(None, (f"{node.name} ({node.type})", mark.tip)))
    drawn = "".join(
        [
            f'<g class="node {mark.state}" data-name="{_text(node.name)}" transform="translate({node.x} {node.y})">',
            f"<title>{_text(tip)}</title>",
            f'<rect class="ring" x="-4" y="-4" width="{_ICON + 8}" height="{_ICON + 8}" rx="11"/>',
            f'<rect width="{_ICON}" height="{_ICON}" rx="8" fill="{colour}"/>',
            f'<text class="glyph" x="{middle}" y="{middle + 5}">{_text(_glyph(node))}</text>',
            *(
                f'<text class="label" x="{middle}" y="{_ICON + 4 + _LINE * n}">{_text(line)}</text>'
                for n, line in enumerate(lines, 1)
            ),
            f'<text class="detail" x="{middle}" y="{_ICON + 4 + _LINE * (len(lines) + 1)}">',
            f"{_text(mark.detail)}</text></g>",
        ]
    )
    return f'<a href="{_text(mark.link)}">{drawn}</a>' if mark.link else drawn


def _glyph(node: Node) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", node.type) or ["?"]
    initials = words[0][:3].title() if len(words) == 1 else (words[0][0] + words[1][0]).upper()
    return "▶" if getattr(node, "is_start", False) else _GLYPHS.get(node.type, initials)


def _text(text: str) -> str:
    return escape(re.sub(r"[\x00-\x08\x0b-\x1f]", "", text))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def _wrapped(name: str) -> list[str]:
    lines = [""]
    for word in re.findall(r"[!-^`-ɏ]{1,22}[ _]*|.", name):
        if lines[-1] and _width(lines[-1] + word.rstrip()) > _LABEL_WIDTH:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def mermaid(definition: Definition) -> str:
    ids = {node: f"n{number}" for number, node in enumerate(nodes_of(definition))}
    failure = "-. failure .->" if isinstance(definition, Job) else "-. errors .->"
    links = {"rows": "-->", "success": "-- success -->", "failure": failure, "disabled": "-. disabled .-"}
    labels = {node: re.sub(r"[^\w .,/?()-]", lambda found: f"#{ord(found[0])};", node.name) for node in ids}
    lines = [f'    {id}["{labels[node]}"]' for node, id in ids.items()]
    lines += [
        f"    {ids[source]} {links[kind]} {ids[target]}"
        for source, target, kind in _arrows(definition)
        if {source, target} <= ids.keys()
    ]
    return "\n".join(["flowchart LR", *lines])
