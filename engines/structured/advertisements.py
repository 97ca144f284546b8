"""The parts of an advertisement, and the blocks that set them side by side."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from sdk.domain.roles import PROSE_ROLES

from . import costs, rows
from .blocks import CENTER, LEFT, Block, Column, Frame, Media, Padding, Row, Stack
from .search import Search
from .tree import Node

_ACTION_ROLES = frozenset({"button", "link"})
_COPY_ROLES = PROSE_ROLES | {"badge", "icon"}
_BOTTOM = 1.0
_COLUMN_GAP = 1.3  # in em
_MIN_TIERED_HEIGHT = 5  # in em, for a logo above a button
_MAX_HEADLINE_SHARE, _MAX_NOTE_SHARE = 0.42, 0.27  # of the width of a banner
_MAX_HEADLINE_COUNT = 2
_OFF_CENTER_COST, _SPLIT_COPY_COST = 0.3, 0.25


class AdParts(NamedTuple):
    logo: Node | None
    copy: list[Node]  # the headline, and the text around it
    actions: list[Node]  # the call to action
    legal: list[Node]  # the small print after it
    is_logo_first: bool


def split_advertisement(nodes: Sequence[Node]) -> AdParts | None:
    """None if `nodes` are anything but text, followed by actions and small print, and a logo."""
    logos = [node for node in nodes if node.role == "logo"]
    rest = [node for node in nodes if node.role != "logo"]
    copy = list(takewhile(lambda node: _COPY_ROLES.issuperset(node.leaf_roles), rest))
    actions = list(takewhile(lambda n: _ACTION_ROLES.issuperset(n.leaf_roles), rest[len(copy) :]))
    legal = rest[len(copy) + len(actions) :]
    if len(logos) > 1 or not copy or any(node.role not in ("caption", "text") for node in legal):
        return None
    logo = logos[0] if logos else None
    return AdParts(logo, copy, actions, legal, logo is not None and logo.order < copy[-1].order)


def stack_nodes(search: Search, nodes: Sequence[Node], width: int) -> Block:
    return search.solve_stack([(node,) for node in nodes], width)[0]


def add_overlays(search: Search, photo: Media, margin: int) -> Block:
    """`photo` with its children, if it has any, in its top corner."""
    if not (overlays := photo.slot[0].children):
        return photo
    inset = min(margin, photo.width // 12, photo.height // 12)
    inset = max(inset, round(search.metrics.min_font_size / 2))
    inner = stack_nodes(search, overlays, photo.width - 2 * inset)
    frame = Frame(photo.slot, inner, Padding(inset, inset, inset), LEFT)
    frame.cost += costs.OVERFLOW * (frame.height > photo.height)
    frame.height, frame.shrink, frame.stretch = photo.height, 0, 0
    frame.fills_row = False
    return frame


def append_legal(search: Search, blocks: list[Block], gaps: list[int], parts: AdParts) -> Block:
    if parts.legal:
        blocks.append(stack_nodes(search, parts.legal, blocks[0].width))
        gaps.append(search.metrics.to_gap(0.8))
    return Stack(blocks, gaps, search.metrics.gap_stretch, None)


def build_stack_with_logo_row(
    search: Search, parts: AdParts, width: int, is_centered: bool
) -> Block:
    """The copy above one line with the actions and the logo."""
    items = [(node,) for node in (*parts.actions, *filter(None, [parts.logo]))]
    logo_index = None if is_centered else len(parts.actions)
    line = rows.build_flow(search, items, width, may_wrap=False, split_index=logo_index)
    blocks = [stack_nodes(search, parts.copy, width), line]
    return append_legal(search, blocks, [search.metrics.to_gap(1.1)], parts)


def _get_max_natural_width(search: Search, nodes: Sequence[Node]) -> int:
    return max(rows.get_natural_width(search, (node,)) for node in nodes)


def _build_column(search: Search, nodes: Sequence[Node]) -> Block:
    """A stack that is only as wide as its widest element."""
    width = _get_max_natural_width(search, nodes)
    blocks = [search.solve_slot((node,), width, is_inline=True)[0] for node in nodes]
    gaps = [search.metrics.to_gap(0.4 if node.role == "caption" else 0.8) for node in nodes[1:]]
    return Stack(blocks, gaps)


def iter_banners(
    search: Search, parts: AdParts, width: int, height: float, align: float
) -> Iterator[Block]:
    """Rows of the logo, the copy and the actions. Columns of copy are a last resort."""
    logo, copy, actions = list(filter(None, [parts.logo])), parts.copy, parts.actions
    leading, trailing = (logo, []) if parts.is_logo_first else ([], logo)
    if (
        parts.legal
        and actions
        and _get_max_natural_width(search, parts.legal) < _MAX_NOTE_SHARE * width
    ):
        yield _build_banner_row(
            search, [leading], copy, [actions + parts.legal, trailing], width, align
        )

    def build_banner(before: list[list[Node]], main: list[Node], after: list[list[Node]]) -> Block:
        return append_legal(
            search, [_build_banner_row(search, before, main, after, width, align)], [], parts
        )

    yield (banner := build_banner([leading], copy, [actions, trailing]))
    if logo and actions and height > _MIN_TIERED_HEIGHT * search.metrics.em:
        yield build_banner([], copy, [logo + actions])
    if banner.height - banner.shrink <= height or banner.cost >= costs.BROKEN_WORD:
        return
    # The copy is too high, so a badge or the headline takes a column of its own.
    for count in range(1, min(len(copy), _MAX_HEADLINE_COUNT + 1)):
        if _get_max_natural_width(search, copy[:count]) < _MAX_HEADLINE_SHARE * width:
            columns = [list(run) for _, run in groupby(copy[:count], lambda n: n.role == "badge")]
            banner = build_banner([leading, *columns], copy[count:], [actions, trailing])
            yield banner.add_cost(_SPLIT_COPY_COST)


def _build_banner_row(
    search: Search,
    before: list[list[Node]],
    main: list[Node],
    after: list[list[Node]],
    width: int,
    align: float,
) -> Block:
    """`main` takes the width that the columns `before` and `after` it leave."""
    gap = search.metrics.to_gap(_COLUMN_GAP)
    starts, ends = ([_build_column(search, n) for n in side if n] for side in (before, after))
    main_width = width - sum(block.width + gap for block in (*starts, *ends))
    stack = stack_nodes(search, main, max(main_width, 1))
    vertical_align, cost = (
        align_actions(search, main, stack, after[0], ends[0]) if after[0] else (CENTER, 0)
    )
    columns, x = [], 0
    for block in (*starts, stack, *ends):
        own_align = CENTER if block in ends else align
        columns.append(Column(block, x, own_align, vertical_align if block in ends else CENTER))
        x += block.width + gap
    row = Row(columns, width, None)
    row.stretch = 0
    row.cost += cost + costs.OVERFLOW * (main_width < 1)
    return row


def align_actions(
    search: Search, copy: Sequence[Node], stack: Block, nodes: Sequence[Node], column: Block
) -> tuple[float, float]:
    """The vertical alignment of `column`, which holds `nodes`, beside the copy, and its cost.

    An action is read after the copy only if it ends below the start of the last text.
    """
    index = next((i for i, node in enumerate(nodes) if node.role != "logo"), 0)
    tail = 0  # the height below the first action
    if isinstance(column, Stack):
        tail = sum(block.height for block in column.blocks[index + 1 :]) + sum(column.gaps[index:])
    # Both are distances below the middle of the row.
    text_top = stack.height / 2 - search.solve_slot((copy[-1],), stack.width)[0].height + 1.5
    if column.height / 2 - tail > text_top:
        return CENTER, 0
    is_in_order = max(stack.height, column.height) / 2 - tail > text_top
    return _BOTTOM, _OFF_CENTER_COST if is_in_order else costs.READING_ORDER
