"""The shapes of a slide as boxes to snap."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import attrs

from ...domain.layout import Element, Layout
from ...io.pptx.deck import get_slide_record
from ...slides.connectors import route_connectors
from ...slides.roles import (
    GRAPHIC_LABELS,
    enclose_boxes,
    get_data,
    get_group_key,
    has_label,
    is_line,
    is_plain_text,
    list_visible_elements,
    translate_element,
)

_TEXT_INSET, _MAX_INSET_ERROR = 7.2, 2  # in points; PowerPoint's default on the left and the right


def _is_aligned_with_text(element: Element, frames: Iterable[Element]) -> bool:
    return any(
        abs(offset - _TEXT_INSET) <= _MAX_INSET_ERROR
        for frame in frames
        for offset in (element.left - frame.left, frame.right - element.right)
    )


class SlideBoxes:
    """A group is one box, with the id of its first member. Lines and ink are left out.

    A title does not move, nor does a placeholder at its template's position, or a box that is
    aligned with the text of either. An invisible frame keeps its size.
    """

    def __init__(self, slide: Layout, locked_ids: Collection[str]) -> None:
        groups: defaultdict[object, list[Element]] = defaultdict(list)
        for element in list_visible_elements(slide):
            is_stroke = is_line(element, slide.canvas) or has_label(element, "handwriting")
            if get_data(element, "group") is not None or not is_stroke:
                groups[get_group_key(element)].append(element)
        self._slide, self._members = slide, {group[0].id: group for group in groups.values()}
        boxes = [
            enclose_boxes(group[0], group) if group[1:] else group[0] for group in groups.values()
        ]
        self.boxes = Layout(slide.canvas, boxes)
        self.locked_ids, self.rigid_ids, self.proportional_ids = set(), set(), set()
        template_boxes = get_slide_record(slide).template_boxes
        fixed = [e for e in boxes if template_boxes.get(e.id) == e.box or has_label(e, "title")]
        text_frames = [element for element in fixed if element.text]
        for box, (id_, (first, *others)) in zip(boxes, self._members.items(), strict=True):
            is_fixed = box in fixed or _is_aligned_with_text(box, text_frames)
            if is_fixed or any(member.id in locked_ids for member in (first, *others)):
                self.locked_ids.add(id_)
            if others or is_plain_text(first) or has_label(first, *GRAPHIC_LABELS):
                self.rigid_ids.add(id_)
            if has_label(first, "picture", "figure", "image", "logo", "icon"):
                self.proportional_ids.add(id_)

    def apply(self, snapped: Layout) -> Layout:
        """The slide with the boxes of `snapped`. Glued connectors follow their shapes."""
        if snapped == self.boxes:
            return self._slide
        moved: dict[str, Element] = {}
        for old, new in zip(self.boxes, snapped, strict=True):
            members = self._members[old.id]
            moved |= {e.id: translate_element(e, new.x - old.x, new.y - old.y) for e in members}
            if len(members) == 1:
                moved[old.id] = new
        elements = [moved.get(element.id, element) for element in self._slide]
        return route_connectors(self._slide, attrs.evolve(self._slide, elements=elements))
