"""Which shapes and paragraphs are on screen after each step of a slide's animation.

A step is a set of effects that start together. Step 0 is the slide before any effect.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..nodes import Node, find_node, find_nodes
from .model import ALL_STEPS

_MAX_PARAGRAPH_COUNT = 1000  # in the range of one effect
_MOTION_TAGS = "{*}animMotion", "{*}animScale", "{*}animRot"


class Timeline(NamedTuple):
    """The masks are those of `DrawnShape.steps`. A shape id may be that of a group."""

    step_count: int
    masks: dict[str, dict[int | None, int]]  # by shape id and paragraph index; None is the shape

    def get_masks(self, shape_ids: list[str]) -> tuple[int, dict[int, int]]:
        """The masks of a shape and of its paragraphs. `shape_ids` has its id and its groups'."""
        steps, paragraph_steps = ALL_STEPS, {}
        for shape_id in shape_ids:
            for paragraph_index, mask in self.masks.get(shape_id, {}).items():
                if paragraph_index is None:
                    steps &= mask
                else:
                    paragraph_steps[paragraph_index] = mask
        return steps, paragraph_steps


def read_timeline(slide: Node) -> Timeline:
    """A shape that an effect moves has the mask 0, since its frame does not say where it is."""
    timing = next(slide.iter("{*}timing"), None)  # a further one is alternate content's fallback
    groups = [] if timing is None else list(_list_steps(timing))
    masks: dict[str, dict[int | None, int]] = defaultdict(dict)
    moved = set()
    for step, group in enumerate(groups, 1):
        later_steps = ALL_STEPS << step
        for effect in group.iter("{*}cTn"):
            kind = effect.get("presetClass")
            if kind in ("path", "emph") and next(effect.iter(*_MOTION_TAGS), None) is not None:
                moved |= set(_list_targets(effect))
            for shape_id, index in set(_list_targets(effect)) if kind in ("entr", "exit") else ():
                mask = masks[shape_id].get(index, 0 if kind == "entr" else ALL_STEPS)
                mask = mask | later_steps if kind == "entr" else mask & ~later_steps
                if kind == "entr" and _is_hidden_afterwards(effect):
                    mask &= ~(later_steps << 1)
                masks[shape_id][index] = mask
    for shape_id, index in moved:
        masks[shape_id][index] = 0
    return Timeline(len(groups) + 1, masks)


def _list_steps(timing: Node) -> Iterator[Node]:
    """Each click of a sequence has a `par`, with one `par` for each set of effects in it."""
    for sequence in timing.iter("{*}seq"):
        yield from find_nodes(sequence, "cTn/childTnLst/par/cTn/childTnLst/par")


def _list_targets(effect: Node) -> Iterator[tuple[str, int | None]]:
    for target in effect.iter("{*}spTgt"):
        shape_id = target.get("spid")
        if (paragraphs := find_node(target, "txEl/pRg")) is not None:
            first, last = int(paragraphs.get("st", 0)), int(paragraphs.get("end", 0))
            indexes = range(first, last + 1)[:_MAX_PARAGRAPH_COUNT]
            yield from ((shape_id, index) for index in indexes)
        else:
            yield shape_id, None


def _is_hidden_afterwards(effect: Node) -> bool:
    return any(node.get("val") == "hidden" for node in find_nodes(effect, "subTnLst/set/to/strVal"))
