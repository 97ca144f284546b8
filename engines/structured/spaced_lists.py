"""Lists on a slide, whose line height grows to use spare height."""

import math
from collections.abc import Sequence

from .blocks import Block, Leaf, Placement, find_index
from .hints import NO_LIMITS
from .presets import Metrics
from .tree import Node, Slot

# The lines of a wrapped item must stay closer to each other than to the next item.
_MAX_LINE_HEIGHT, _MAX_WRAPPED_LINE_HEIGHT = 1.9, 1.45
_STEPS_PER_EM = 20


def may_space_list(node: Node, metrics: Metrics) -> bool:
    """Not in a card, and not on the pages of a split list, which must all look alike."""
    font = node.element and node.element.font
    if node.role != "bullets" or node.block is None or (font and font.line_height):
        return False
    is_in_card = node.parent is not None and node.parent.is_visible
    is_free = node.limits == NO_LIMITS and not (is_in_card or metrics.style.is_split)
    return metrics.medium == "slides" and is_free


class SpacedList(Leaf):
    """Its repeats get one line height."""

    def __init__(
        self,
        slot: Slot,
        width: int,
        sizes: Sequence[tuple[int, int]],
        cost: float,
        font_size: float,
    ) -> None:
        super().__init__(slot, width, sizes, cost)
        self.font_size, self.line_counts, max_line_height = font_size, [], _MAX_LINE_HEIGHT
        for node, (own_width, _) in zip(slot, sizes, strict=True):
            assert node.block is not None
            self.line_counts.append(node.block.wrap(own_width / font_size).line_count)
            if self.line_counts[-1] > node.block.paragraph_count:
                max_line_height = _MAX_WRAPPED_LINE_HEIGHT
        line_height = slot[0].style.line_height if slot[0].style else max_line_height
        leading = max(0, max_line_height - line_height) * font_size
        self.stretch = math.ceil(leading * max(self.line_counts))

    def restrict(self, roots: Slot) -> Block:
        return self if self.is_uniform else SpacedList(*self.select_repeats(roots), self.font_size)

    def place(
        self, out: list[Placement], root: Node, x: int, y: int, height: int, align: float
    ) -> None:
        super().place(out, root, x, y, height, align)
        spare_height = min(max(0, height - self.height), self.stretch) / self.font_size
        leading = math.floor(spare_height / max(self.line_counts) * _STEPS_PER_EM) / _STEPS_PER_EM
        extra_height = leading * self.font_size * self.line_counts[find_index(self.slot, root)]
        own_height = out[-1].height + math.ceil(extra_height - 1e-6)
        out[-1] = out[-1]._replace(height=own_height, extra_leading=leading)
