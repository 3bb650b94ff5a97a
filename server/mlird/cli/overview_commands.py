"""The arguments of `stats` and `graph`, and the way into each."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from mlird.cli.cutting_commands import at_least

if TYPE_CHECKING:
    from mlird.workspace.project import Workspace

_STATUS = "exit status: 0 if all is well, 2 if the command could not run"


def add_commands(add_command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    stats = add_command("stats", "count a program's ops, FLOPs, weights and allocations")
    stats.add_argument("place", metavar="FILE[:LINE]", help="with a line, only the function or the part that holds it")
    stats.add_argument("--top", type=at_least(0), default=10, metavar="N", help="the rows of each list; 10 by default")
    stats.add_argument("--format", choices=["text", "json"], default="text", help="the form of the report")
    stats.epilog = _STATUS

    graph = add_command("graph", "print the dataflow around an op, or a function's blocks, as a graph")
    graph.add_argument("place", metavar="FILE[:LINE]", help="an op for its neighbours, or a function for all in it")
    summary = "go N nodes far from the line; by default 2 from an op, and to all blocks"
    graph.add_argument("--depth", type=at_least(0), metavar="N", help=summary)
    graph.add_argument("--blocks", action="store_true", help="show blocks and branches instead")
    graph.add_argument("--format", choices=["dot", "json"], default="dot", help="Graphviz's language, or JSON")
    graph.epilog = _STATUS


def run(arguments: argparse.Namespace, workspace: Workspace) -> int:
    if arguments.command == "graph":
        from mlird.cli.graph import print_graph

        return print_graph(arguments, workspace)
    from mlird.cli.stats import print_stats

    return print_stats(arguments, workspace)
