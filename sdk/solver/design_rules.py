"""The rules of a generated layout that `validate` does not report: whole words, backgrounds that
fill their parent, text off a background's focus, and images within their aspect range."""

import math
from collections.abc import Iterator, Sequence

from ..domain.geometry import BOX_FIELDS, Box, BoxLike
from ..domain.hierarchy import get_child_indices, get_parent_indices
from ..domain.images import UNCROPPED_ROLES, project_focus
from ..domain.layout import Element, Layout
from ..domain.spec import ElementSpec, LayoutSpec
from ..text.measurement import measure_element
from ..text.typesetting import get_element_style
from ..validation.geometry import compute_overlap

_ASPECT_TOLERANCE = 0.02  # relative, in addition to one step
_WORD_TOLERANCE = 0.01  # in em


def follows_design_rules(
    layout: Layout, spec: LayoutSpec, max_word_width: float = math.inf
) -> bool:
    """Words that are wider than `max_word_width`, in em, may be broken."""
    by_id = {element.id: element for element in spec.elements}
    for element in layout.elements:
        pins = by_id.get(element.id) or ElementSpec(element.id, element.label)
        if pins.width is None and _breaks_word(element, pins, layout, max_word_width):
            return False
        if (pins.width is None or pins.height is None) and _is_letterboxed(element, layout):
            return False
        if element.get_role() == "background" and not pins.pins and not _fills(element, layout):
            return False
    return not any(
        len(by_id[text.id].pins) < 4 for text in find_texts_on_focus(layout) if text.id in by_id
    )


def _breaks_word(element: Element, pins: ElementSpec, layout: Layout, max_width: float) -> bool:
    """Whether a word is broken that a wider box or a smaller font could keep whole."""
    if not (element.font and element.font.size and (theme := layout.theme)):
        return False
    block = measure_element(element, get_element_style(element, theme), theme)
    if block is None or block.min_width <= element.width / element.font.size + _WORD_TOLERANCE:
        return False
    min_size = (pins.font and pins.font.size) or theme.min_font_size or 0
    return block.min_width <= max_width and block.min_width * min_size <= layout.canvas.width


def get_aspect_range(element: Element) -> tuple[float, float] | None:
    """The aspect ratios at which the element's image fills its box. None if all are allowed."""
    image = element.image
    if not (image and image.aspect) or element.text or (role := element.get_role()) == "background":
        return None
    return image.get_aspect_range(may_crop=role not in UNCROPPED_ROLES)


def _is_letterboxed(element: Element, layout: Layout) -> bool:
    if (aspect_range := get_aspect_range(element)) is None:
        return False
    (minimum, maximum), step, margin = aspect_range, layout.canvas.step, 1 + _ASPECT_TOLERANCE
    is_narrow = (element.width + step) * margin < minimum * (element.height - step)
    return is_narrow or element.width - step > maximum * (element.height + step) * margin


def _fills(background: Element, layout: Layout) -> bool:
    canvas = layout.canvas
    parent: BoxLike = canvas.box
    parent = layout[background.parent] if background.parent else parent
    return all(abs(getattr(background, k) - getattr(parent, k)) < canvas.step for k in BOX_FIELDS)


def list_focus_regions(elements: Sequence[Element]) -> Iterator[tuple[int, Box, list[int]]]:
    """For each background with a focus: its index, the visible focus in fractions of its box, and
    the indices of the texts above it."""
    for index, element in enumerate(elements):
        image = element.image
        if not (image and image.focus and element.get_role() == "background"):
            continue
        edges = project_focus(image.focus, image.crop or Box(0, 0, 1, 1))
        left, top, right, bottom = (min(max(edge, 0), 1) for edge in edges)
        children = get_child_indices(elements)
        descendants = [*children[get_parent_indices(elements)[index]]]
        for descendant in descendants:
            descendants += children[descendant]
        texts = [i for i in descendants if i != index and (elements[i].text or elements[i].table)]
        yield index, Box(left, top, right - left, bottom - top), texts


def find_texts_on_focus(layout: Layout) -> Iterator[Element]:
    """The texts that overlap a background's focus by more than one step."""
    for index, region, text_indices in list_focus_regions(layout.elements):
        box = layout.elements[index]
        x, y = box.x + region.x * box.width, box.y + region.y * box.height
        focus = Box(x, y, region.width * box.width, region.height * box.height)
        for text in map(layout.elements.__getitem__, text_indices):
            if min(compute_overlap(text, focus, axis) for axis in (0, 1)) > layout.canvas.step:
                yield text
