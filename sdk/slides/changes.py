"""What differs between two versions of a slide, for the command line's report."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..domain.layout import Element, Layout
from ..domain.messages import join_words, quote_name
from ..io.pptx.deck import get_cover_id, is_wrap_requested


class Change(NamedTuple):
    element: str
    old: dict[str, Any]  # the values that differ, by name
    new: dict[str, Any]

    @property
    def message(self) -> str:
        old, new, phrases = self.old, self.new, []
        if "width" in new:
            sizes = (f"{values['width']:.0f} x {values['height']:.0f}" for values in (old, new))
            phrases.append("resized from {} to {} pt".format(*sizes))
        shifts = [
            f"{abs(shift):.0f} pt {directions[shift > 0]}"
            for key, directions in (("x", ("left", "right")), ("y", ("up", "down")))
            if key in new and abs(shift := new[key] - old[key]) >= 0.5
        ]
        phrases += [f"moved {join_words(shifts)}"] if shifts else []
        if "font_size" in new:
            sizes = (f"{min(values['font_size']):g}" for values in (old, new))
            if old["font_size"][1] != new["font_size"][1]:
                sizes = (f"{max(values['font_size']):g}" for values in (old, new))
            phrases.append("font size changed from {} to {} pt".format(*sizes))
        phrases += ["text wrapped"] * ("wrap" in new)
        if "in_front_of" in new:
            phrases.append(f"brought in front of {quote_name(new['in_front_of'])}")
        return f"{quote_name(self.element)}: {', '.join(phrases) or 'moved by under 1 pt'}"

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"message": self.message}


def list_changes(before: Layout, after: Layout) -> Iterator[Change]:
    """`font_size` is the smallest and the largest size in the shape."""
    for old, new in zip(before, after, strict=True):
        versions: list[dict[str, Any]] = [{}, {}]
        for values, slide, element in zip(versions, (before, after), (old, new), strict=True):
            if (old.x, old.y) != (new.x, new.y):
                values |= {"x": element.x, "y": element.y}
            if (old.width, old.height) != (new.width, new.height):
                values |= {"width": element.width, "height": element.height}
            if old.font != new.font:
                values["font_size"] = _read_size_range(slide, element)
            if is_wrap_requested(old) != is_wrap_requested(new):
                values["wrap"] = is_wrap_requested(element)
            if get_cover_id(old) != get_cover_id(new):
                values["in_front_of"] = get_cover_id(element)
        if versions[0]:
            yield Change(old.id, *versions)


def _read_size_range(slide: Layout, element: Element) -> list[float]:
    from ..io.pptx.scene.building import build_scene

    shape = next(s for s in reversed(build_scene(slide).shapes) if s.name == element.id)
    lines = (line for part in shape.walk() if part.text for line in part.text.lines)
    sizes = [
        run.style.size for line in lines for run in line.runs if any(map(str.isalnum, run.text))
    ]
    return [min(sizes, default=0), max(sizes, default=0)]
