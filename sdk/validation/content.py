"""The checks of a layout's content: text fit, font sizes and containment in the parent."""

import attrs

from ..domain.content import Font
from ..domain.layout import Layout
from ..domain.messages import format_number, format_repr, join_words, quote_name
from ..domain.spec import LayoutSpec
from ..domain.theme import Theme
from ..text.typesetting import compute_overflow
from .context import Failure, Failures, ValidationContext
from .geometry import compute_clearances

DEFAULT_THEME = Theme()
_FONT_FIELDS = tuple(attrs.fields_dict(Font))


def has_explicit_content(spec: LayoutSpec) -> bool:
    """Whether `spec` has content other than `text`, which only some models measure."""
    return spec.has_content and (
        spec.theme is not None
        or spec.canvas.is_open
        or any(
            e.parent or e.font or e.image or e.table or e.arrange or e.optional or e.emphasis != 1
            for e in spec.elements
        )
    )


def requires_separation(layout: Layout, spec: LayoutSpec | None) -> bool:
    """Whether siblings must be apart. They may overlap in plain boxes and in imported layouts."""
    return layout.theme is not None or (spec is not None and has_explicit_content(spec))


def check_text_fit(context: ValidationContext) -> Failures:
    theme = context.layout.theme or DEFAULT_THEME
    for element in context.layout.elements:
        if element.font is None or element.font.size is None:
            continue
        overflow = compute_overflow(element, theme)
        if max(overflow) > context.tolerance:
            amounts = [
                f"{format_number(amount)} in {dimension}"
                for amount, dimension in zip(overflow, ("width", "height"), strict=True)
                if amount > context.tolerance
            ]
            size = format_number(element.font.size)
            subject = f"the text of {quote_name(element.id)} must fit its box at font size {size}"
            message = f"{subject}, but the box lacks {join_words(amounts)}"
            yield Failure((element.id,), max(overflow), message)


def check_font_sizes(spec: LayoutSpec | None, context: ValidationContext) -> Failures:
    themes = spec and spec.theme, context.layout.theme
    minimum = next((theme.min_font_size for theme in themes if theme and theme.min_font_size), 0)
    for element in context.layout.elements if minimum else ():
        size = element.font.size if element.font else None
        if size is not None and minimum - size > context.tolerance:
            expected = f"a font size of at least {format_number(minimum)}"
            message = (
                f"{quote_name(element.id)} must have {expected}, but has {format_number(size)}"
            )
            yield Failure((element.id,), minimum - size, message)


def check_font_pins(spec: LayoutSpec, context: ValidationContext) -> Failures:
    for expected in spec.elements:
        actual = context.layout.by_id.get(expected.id)
        if expected.font is None or actual is None or actual.font == expected.font:
            continue
        for name in _FONT_FIELDS:
            pin, value = getattr(expected.font, name), getattr(actual.font, name, None)
            if pin is not None and value != pin:
                reason = (
                    f"is pinned to font {name} {format_repr(pin)}, but has {format_repr(value)}"
                )
                amount = abs(value - pin) if name == "size" and value else 0
                yield Failure((expected.id,), amount, f"{quote_name(expected.id)} {reason}")


def check_parents(context: ValidationContext) -> Failures:
    for element in context.layout.elements:
        if element.parent is None:
            continue
        if not (parent := context.layout[element.parent]).contains(element, context.tolerance):
            side, clearance = min(compute_clearances(element, parent).items(), key=lambda c: c[1])
            subject = f"{quote_name(element.id)} must be inside its parent {quote_name(parent.id)}"
            reason = f"sticks out {format_number(-clearance)} past its {side} edge"
            yield Failure((element.id, parent.id), -clearance, f"{subject}, but {reason}")
