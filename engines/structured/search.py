"""The memoized search for the structure of a list of siblings at a given width.

Siblings form a stack of runs. A run is one element, a flow of small ones (`rows`) or a grid
(`grids`). A short list may instead be one list row (`rows`) or two columns (`splits`).
"""

from collections.abc import Sequence
from itertools import groupby, pairwise

from . import containers, costs, grids, rows, splits
from .blocks import Block, Cell, Column, Frame, Row, Stack
from .hints import NO_LIMITS, Hints
from .measurement import is_media, measure_leaf
from .presets import Metrics
from .tree import INLINE_ROLES, Items, Node, Slot

_BEAM_WIDTH = 3
_MAX_COST_EXCESS = 3.0
_MAX_ITEMS_SIDE_BY_SIDE = 8


def _prune[Entry](entries: list[tuple[float, int, Entry]]) -> list[tuple[float, int, Entry]]:
    """Of (cost, minimum height, entry), the cheapest ones and the shortest usable one."""
    entries.sort(key=lambda entry: entry[0])
    lowest = entries[0][0]
    shortest = min(entries, key=lambda e: (e[0] - lowest >= costs.BROKEN_WORD / 2, e[1]))
    kept = [entry for entry in entries[:_BEAM_WIDTH] if entry[0] <= lowest + _MAX_COST_EXCESS]
    return kept if any(entry is shortest for entry in kept) else [*kept, shortest]


def prune_blocks(blocks: list[Block]) -> list[Block]:
    if len(blocks) == 1:
        return blocks
    return [block for *_, block in _prune([(b.cost, b.height - b.shrink, b) for b in blocks])]


class Search:
    """Its methods return alternative blocks, cheapest first."""

    def __init__(self, metrics: Metrics, hints: Hints) -> None:
        self.metrics, self.hints = metrics, hints
        self._cache: dict[tuple[Slot, int, bool], list[Block]] = {}

    def solve_slot(self, slot: Slot, width: int, is_inline: bool = False) -> list[Block]:
        """An element with its subtree. `is_inline` is true beside other small elements."""
        if (key := (slot, width := max(width, 1), is_inline)) not in self._cache:
            self._cache[key] = (
                prune_blocks(containers.list_frames(self, slot, width, is_inline))
                if slot[0].children
                else measure_leaf(slot, width, self.metrics, is_inline)
            )
        return self._cache[key]

    def solve_siblings(self, items: Items, width: int, arrange: str | None = None) -> list[Block]:
        if arrange == "row":
            return self._solve_row(items, width)
        if arrange == "grid":
            return prune_blocks(grids.list_grids(self, items, width, min_column_count=2))
        stacks = self.solve_stack(items, width, is_single_column=arrange == "column")
        if arrange is None and 1 < len(items) <= _MAX_ITEMS_SIDE_BY_SIDE:
            blocks, advantage = rows.list_item_rows(self, items, width)
            parent = items[0][0].parent
            is_hero = self.metrics.is_page and parent is not None and parent.is_lone_card
            if not blocks or (is_hero and items[0][0].role == "image"):  # never a thumbnail
                blocks, advantage = splits.list_splits(self, items, width)
            if blocks:  # costs stay nonnegative, so that they compare across widths
                stacks = [stack.add_cost(max(0, advantage)) for stack in stacks]
                return prune_blocks([*stacks, *(b.add_cost(max(0, -advantage)) for b in blocks)])
        return stacks

    def solve_stack(self, items: Items, width: int, is_single_column: bool = False) -> list[Block]:
        runs = self._split_runs(items)
        options = [self._solve_run(run, width, is_single_column) for run in runs]
        gaps = [self.metrics.get_gap(a[-1][0], b[0][0]) for a, b in pairwise(runs)]
        return self.combine_stacks(options, gaps)

    def combine_stacks(self, options: Sequence[list[Block]], gaps: Sequence[int]) -> list[Block]:
        """A beam search over stacks of one block from each of `options`."""
        if len(options) == 1:
            return options[0]
        beam: list[tuple[float, int, dict[int, Block]]] = [(0, 0, {})]
        for index, blocks in enumerate(options):
            if len(blocks) > 1:
                beam = _prune(
                    [
                        (cost + b.cost, height + b.height - b.shrink, chosen | {index: b})
                        for cost, height, chosen in beam
                        for b in blocks
                    ]
                )
        stacks: list[Block] = []
        for *_, chosen in beam:
            blocks = [chosen.get(index, blocks[0]) for index, blocks in enumerate(options)]
            is_column = all(
                isinstance(b, Frame) or b.arrange not in ("row", "grid") for b in blocks
            )
            stacks.append(
                Stack(blocks, gaps, self.metrics.gap_stretch, "column" if is_column else None)
            )
        return stacks

    def solve_single(self, item: Slot, width: int) -> list[Block]:
        """A container gets the structure of its repeats, even if other siblings separate them."""
        node = item[0]
        if node.children and node.parent and len(item) == 1:
            repeats = node.parent.get_repeats(node)
            if len(repeats) > 1:
                block = self.solve_slot(repeats, width)[0]
                return [
                    Row([Column(Cell(item, block.restrict(item)), 0, None)], width, None).add_cost(
                        block.cost
                    )
                ]
        return self.solve_slot(item, width)

    def _solve_row(self, items: Items, width: int) -> list[Block]:
        nodes = [item[0] for item in items]
        are_free = all(n.children and n.emphasis == 1 and n.limits == NO_LIMITS for n in nodes)
        if are_free and len({self._get_run_key(node) for node in nodes}) == 1:
            return prune_blocks(grids.list_grids(self, items, width, len(items), len(items)))
        roles = [role for node in nodes for role in node.leaf_roles]
        is_nested = nodes[0].parent is not None and not nodes[0].parent.is_top_level
        has_thumbnail = is_nested and roles.count("image") == 1 < len(roles)
        is_list_row = has_thumbnail and rows.LIST_ROW_ROLES.issuperset(roles)
        return [rows.build_row(self, [[item] for item in items], width, is_list_row)]

    def _split_runs(self, items: Items) -> list[Items]:
        if [item[0].role for item in items] == ["input", "button"]:
            return [items]
        return [list(run) for _, run in groupby(items, lambda item: self._get_run_key(item[0]))]

    def _get_run_key(self, node: Node) -> object:
        """Equal for neighbors that may share a row or a grid."""
        if node.role == "card":
            return node.role
        if node.children:
            return node.role, node.children[0].role, "title" in node.leaf_roles
        if node.role in INLINE_ROLES or is_media(node):
            return "chart" if node.role == "table" else node.role
        return node.role if node.role == "bullets" and self.metrics.is_page else node

    def _solve_run(self, run: Items, width: int, is_single_column: bool) -> list[Block]:
        node = run[0][0]
        if len(run) == 1:
            return self.solve_single(run[0], width)
        if not (is_single_column or node.children):
            if node.role == "input":
                return [rows.build_row(self, [[item] for item in run], width)]
            if node.role == "icon" and len(run) > 2 and self.metrics.medium == "mobile-ui":
                return [rows.build_tabs(self, run, width)]
            is_tiled = self.metrics.spans_column(node, width) or (
                node.role == "logo" and len(run) > 2
            )
            if node.role in INLINE_ROLES and not is_tiled:
                return [rows.build_flow(self, run, width)]
        max_column_count = 1 if is_single_column else len(run)
        return prune_blocks(grids.list_grids(self, run, width, max_column_count=max_column_count))
