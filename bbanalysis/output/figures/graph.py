"""The containment graph, drawn as an outline: a row per block, under the blocks that contain it."""

from collections import defaultdict
from typing import Any

import networkx as nx
from matplotlib.figure import Figure

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.canvas import GREY, SMALL, Canvas, label, label_font
from bbanalysis.output.wording import group_title
from bbanalysis.spaces.space import PROVED
from xcsgp.figures import COLOURS, PAGE_WIDTH, figure_style

MOST_NODES = 8  # of a group
MOST_GROUPS = 8

_LINE, _INDENT = 0.16, 0.13
_KINDS: dict[str, dict[str, Any]] = {
    "building block": {"marker": "o", "color": COLOURS[0]},
    "correct": {"marker": "o", "color": COLOURS[0], "markerfacecolor": "white"},
    "wrong": {"marker": "X", "color": COLOURS[1], "markeredgewidth": 0},
    "unknown": {"marker": "s", "color": GREY, "markerfacecolor": "white"},
}


@figure_style()
def draw_containment(run: Findings) -> Figure:
    """Draw the leading blocks of each group. The GraphML file has the rest."""
    leaders = run.blocks.loc[list(run.containment)]
    leaders = leaders.sort_values(
        ["building_block", "mean_frequency"], ascending=False, kind="stable"
    )
    groups = list(leaders.groupby(["action", "payoff"]))[:MOST_GROUPS]
    tallest = min(MOST_NODES, max((len(members) for _, members in groups), default=0))
    panel = _LINE * tallest + 0.36
    canvas = Canvas(panel * -(-len(groups) // 2) + 0.25)
    dots: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for number, ((action, payoff), members) in enumerate(groups):
        left, top = 0.1 + PAGE_WIDTH / 2 * (number % 2), 0.2 + panel * (number // 2)
        title = group_title(run.run.info, action, payoff)
        canvas.text(left, top, title, weight="bold", size=8.5)
        shown = members.index[:MOST_NODES].tolist()
        for node, place in _draw_outline(canvas, run, shown, left + 0.05, top + _LINE).items():
            dots[_kind(run.containment.nodes[node])].append(place)
    left, bottom = 0.15, canvas.height - 0.12
    for kind, style in _KINDS.items():
        if kind in dots:
            lefts, tops = map(list, zip(*dots[kind], (left, bottom), strict=True))
            canvas.line(lefts, tops, linestyle="", markersize=5, zorder=3, **style)
            canvas.text(left + 0.09, bottom + 0.035, kind, size=SMALL, color=GREY)
            left += 0.35 + 0.055 * len(kind)
    note = "lines lead down from a block to those inside it"
    note += (
        " (dashed: on these rows)"
        if run.run.info.table
        else ""
        if run.exhaustive
        else " (dashed: estimated)"
    )
    canvas.text(left, bottom + 0.035, note, size=SMALL, color=GREY)
    return canvas.figure


def _draw_outline(
    canvas: Canvas, run: Findings, shown: list[int], left: float, top: float
) -> dict[int, tuple[float, float]]:
    whole = run.containment
    graph = nx.DiGraph()
    graph.add_nodes_from(shown)
    graph.add_edges_from((a, b) for a in shown for b in nx.descendants(whole, a) if b in shown)
    graph = nx.transitive_reduction(graph)
    order = _outline_order(graph, shown)
    # Each container keeps a lane to itself until its last edge ends, so that no two edges merge.
    lanes: dict[int, int] = {}
    busy_until: dict[int, int] = defaultdict(lambda: -1)
    for row, node in enumerate(order):
        lane = max((lanes[outer] + 1 for outer in graph.predecessors(node)), default=0)
        while busy_until[lane] >= row:
            lane += 1
        lanes[node] = lane
        busy_until[lane] = max(map(order.index, graph.successors(node)), default=row)
    places = {
        node: (left + _INDENT * lanes[node], top + _LINE * order.index(node)) for node in order
    }
    proved = nx.subgraph_view(whole, filter_edge=lambda a, b: whole[a][b]["certainty"] == PROVED)
    for outer, inner in graph.edges:
        (x, y), (inner_x, inner_y) = places[outer], places[inner]
        dashes = "-" if nx.has_path(proved, outer, inner) else "--"
        lefts, tops = [x, x, x + 0.05, inner_x], [y, inner_y - 0.05, inner_y, inner_y]
        canvas.line(lefts, tops, color=GREY, linewidth=0.6, linestyle=dashes)
    x = left + _INDENT * max(lanes.values()) + 0.03  # labels line up, clear of every edge
    for node, (_, y) in places.items():
        block = whole.nodes[node]["block"]
        text, room = label(block), int((3.25 - (x - left)) / 0.064)
        text = text if len(text) <= room else text[: room - 1] + "…"
        canvas.text(
            x + 0.09, y + 0.035, text, gid=f"curve-{run.seed}-{node}-node", **label_font(block)
        )
    return places


def _outline_order(graph: nx.DiGraph, preferred: list[int]) -> list[int]:
    """List the nodes depth first, each after every block that contains it."""
    order: list[int] = []

    def visit(node: int) -> None:
        if node not in order and all(outer in order for outer in graph.predecessors(node)):
            order.append(node)
            for inner in sorted(graph.successors(node), key=preferred.index):
                visit(inner)

    for node in preferred:
        visit(node)
    return order


def _kind(node: dict[str, Any]) -> str:
    if node["building_block"]:
        return "building block"
    return {True: "correct", False: "wrong", None: "unknown"}[node.get("correct")]
