"""Warnings about information that is missing from the written annotations."""

from collections.abc import Sequence

from ..domain.clipping import is_disjoint_from_canvas
from ..domain.layout import Layout
from ..io.yolo.dataset import UNIT_CANVAS
from .reporting import print_warning


def warn_about_missing_sizes(layouts: Sequence[Layout]) -> None:
    names = [x.name for x in layouts if x.source_format == "yolo" and x.canvas == UNIT_CANVAS]
    if names:
        cause = f"no image was found for {len(names):,} of the label files, first {names[0]}"
        print_warning(f"{cause}, so the size written is 1 x 1; add the images or pass --canvas")


def warn_about_outside_boxes(
    old_layouts: Sequence[Layout], new_layouts: Sequence[Layout], is_yolo_output: bool
) -> None:
    """A box outside its image is clipped to zero area, and a conversion to YOLO omits it."""
    descriptions = [
        f"{element.id} in {old.name or f'layout {number}'}"
        for number, (old, new) in enumerate(zip(old_layouts, new_layouts, strict=True), 1)
        for element in old
        if is_disjoint_from_canvas(element, old.canvas)
        if new[element.id].area == 0 or (is_yolo_output and old.source_format != "yolo")
    ]
    if descriptions:
        summary = f"{len(descriptions):,}, first {descriptions[0]}"
        print_warning(f"boxes that lie wholly outside their image mark no pixels ({summary})")
