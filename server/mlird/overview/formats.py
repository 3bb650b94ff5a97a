"""A graph as JSON data, and in Graphviz's language."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from mlird.overview.graphs import Graph, Node
from mlird.text.printable import printable

_SHAPES = {"argument": ", style=rounded"}


def as_json(graph: Graph, place: Callable[[Node], Mapping[str, object]]) -> dict[str, object]:
    nodes = [
        {"id": each.id, "kind": each.kind, "title": each.title, "details": each.details, "parent": each.parent}
        | {"folded": each.folded, "moreBefore": each.more_before, "moreAfter": each.more_after, **place(each)}
        for each in graph.nodes
    ]
    return {"title": graph.title, "focus": graph.focus, "nodes": nodes, "edges": [it._asdict() for it in graph.edges]}


def as_dot(graph: Graph) -> str:
    """An unfolded op is a cluster, with a node in it for its own edges."""
    children: dict[str | None, list[Node]] = {}
    for each in graph.nodes:
        children.setdefault(each.parent, []).append(each)

    def statements(parent: str | None, indent: str) -> Iterator[str]:
        for node in children.get(parent, ()):
            more = [
                f"({count} more {side})"
                for count, side in ((node.more_before, "before"), (node.more_after, "after"))
                if count
            ]
            label = _quoted([node.title, *node.details, *more])
            own = f"{node.id} [label={label}{_SHAPES.get(node.kind, '')}{', penwidth=3' * (node.id == graph.focus)}]"
            if node.id in children:
                yield f"{indent}subgraph cluster_{node.id} {{"
                yield from (
                    f"{indent}  {it}" for it in ([f"label={label}"] if node.kind == "region" else ['label=""', own])
                )
                yield from statements(node.id, indent + "  ")
                yield f"{indent}}}"
            else:
                yield indent + own

    edges = [f"  {source} -> {target}" + f" [label={_quoted([it])}]" * bool(it) for source, target, it in graph.edges]
    head = [f"digraph {_quoted([graph.title])} {{", '  node [shape=box, fontname="monospace"]']
    return "\n".join([*head, *statements(None, "  "), *edges, "}"])


def _quoted(lines: Sequence[str]) -> str:
    """Graphviz reads escapes and HTML's entities in a label."""
    escaped = (printable(each).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for each in lines)
    return '"' + "\\n".join(escaped) + '"'
