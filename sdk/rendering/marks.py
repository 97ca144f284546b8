"""Violations, marked on the picture of a layout and numbered to match their messages below it."""

import textwrap
from collections.abc import Callable, Sequence
from itertools import count

from ..domain.geometry import BoxLike, stack_corners
from ..domain.layout import Layout
from ..domain.report import SlideViolation, Violation
from .markup import Rect, format_tag
from .style import escape_markup
from .svg import LONGER_SIDE, SvgFragment, render_text, render_wireframe

_COLORS = {"required": "#d00000", "preferred": "#b36200"}
_OUTSIDE_COLOR, _EDGE_COLOR = "#eee", "#888"
_FONT_SIZE, _LINE_PITCH, _GLYPH_WIDTH, _BADGE_SIDE = 14, 19, 7.3, 18
_MAX_MESSAGES, _MAX_MESSAGE_LINES, _MIN_TEXT_WIDTH, _PADDING = 12, 4, 360, 6
_MIN_MARK_SIDE, _REGION_MARGIN = 6, 4  # the margin keeps the outline off the words
# How far the view extends past each edge of the canvas, as a fraction of its longer side.
_MAX_WIREFRAME_OVERHANG, _MAX_SLIDE_OVERHANG = 0.5, 0.15


def render_marked_wireframe(layout: Layout, violations: Sequence[Violation]) -> SvgFragment:
    wireframe = render_wireframe(layout)
    if not violations:
        return wireframe
    scale = LONGER_SIDE / max(layout.canvas.width, layout.canvas.height)
    view = _compute_view(layout, layout.elements, _MAX_WIREFRAME_OVERHANG)
    view = Rect(*(scale * value for value in view)).inset(-_PADDING)._replace(radius=0)
    view = view._replace(width=max(view.width, _MIN_TEXT_WIDTH))
    return _mark_violations(wireframe.content, layout, violations, view, scale)


def render_marked_slide(
    render: Callable[[float, Rect], str],
    slide: Layout,
    violations: Sequence[Violation],
    side: float,
) -> SvgFragment:
    """`render` draws `slide` at a scale, clipped to a rectangle in points.

    The slide shrinks to make room for the marks that lie outside it.
    """
    boxes = [box for violation in violations for box in _list_marked_boxes(slide, violation)[:1]]
    view = _compute_view(slide, boxes, _MAX_SLIDE_OVERHANG)
    scale = side / max(view.width, view.height)
    picture, view = render(scale, view), Rect(*(scale * value for value in view))
    if violations:
        marked = _mark_violations(picture, slide, violations, view, scale)
        return marked._replace(may_overflow=False)
    picture += view.inset(0.5).render(stroke=_EDGE_COLOR)
    return SvgFragment(view.width, view.height, picture, may_overflow=False)


def _list_marked_boxes(layout: Layout, violation: Violation) -> list[BoxLike]:
    """The region at fault, if `violation` has one, and then the elements involved."""
    elements = (layout.by_id[id_] for id_ in violation.elements if id_ in layout)
    return [violation.region, *elements] if isinstance(violation, SlideViolation) else [*elements]


def _compute_view(layout: Layout, boxes: Sequence[BoxLike], max_overhang: float) -> Rect:
    """The canvas, extended to `boxes` by at most `max_overhang` times its longer side per edge."""
    width, height = layout.canvas.width, layout.canvas.height
    overhangs = (stack_corners(boxes) - [0, 0, width, height]) * [-1, -1, 1, 1]
    limit = max_overhang * max(width, height)
    left, top, right, bottom = overhangs.max(0, initial=0).clip(max=limit).tolist()
    return Rect(-left, -top, left + width + right, top + height + bottom)


def _mark_violations(
    picture: str, layout: Layout, violations: Sequence[Violation], view: Rect, scale: float
) -> SvgFragment:
    """`picture` has the origin of the canvas and `scale` pixels per unit. `view` is in pixels.

    Required violations come first, so that they are among those that are numbered.
    """
    violations = sorted(violations, key=lambda violation: violation.priority != "required")
    outlines: dict[Rect, str] = {}
    regions, badges = [], []
    corners: list[complex] = []
    for number, violation in enumerate(violations, 1):
        rects = [Rect.from_box(box, scale) for box in _list_marked_boxes(layout, violation)]
        if has_region := isinstance(violation, SlideViolation):
            rects[0] = rects[0].inset(-_REGION_MARGIN)
        rects = [_fit_rect(rect, view) for rect in rects]
        if has_region:
            regions.append(_render_outline(rects[0], violation.priority, 2.5, fill_opacity=0.14))
        for rect in rects[has_region:]:
            if rect not in outlines:
                outlines[rect] = _render_outline(rect, violation.priority, 1 if has_region else 2.5)
        for rect in (rects[: 1 if has_region else 2]) if number <= _MAX_MESSAGES else ():
            corners.append(_position_badge(rect, view, corners))
            badges.append(_render_badge(number, violation, corners[-1]))
    width, height = layout.canvas.width * scale, layout.canvas.height * scale
    outside = f"M{view.x:.2f} {view.y:.2f}h{view.width:.2f}v{view.height:.2f}H{view.x:.2f}Z"
    outside += f"M0 0H{width:.2f}V{height:.2f}H0Z"
    layers = [
        view.render(_OUTSIDE_COLOR),
        picture,
        format_tag("path", d=outside, fill=_OUTSIDE_COLOR, fill_opacity=0.5, fill_rule="evenodd"),
        Rect(0, 0, width, height).render(stroke=_EDGE_COLOR),
        *reversed(outlines.values()),
        *reversed(regions),
        *badges,
    ]
    group = format_tag("g", "\n".join(layers), transform=f"translate({-view.x:.2f} {-view.y:.2f})")
    messages = _render_messages(violations, max(view.width, _MIN_TEXT_WIDTH))
    content = group + messages.to_nested_svg(0, view.height)
    return SvgFragment(messages.width, view.height + messages.height, content)


def _fit_rect(rect: Rect, view: Rect) -> Rect:
    """`rect`, large enough to be seen, and within `view`."""
    x, y, width, height, _ = view.inset(1.5)

    def fit_interval(low: float, high: float, start: float, end: float) -> tuple[float, float]:
        growth = max(_MIN_MARK_SIDE - (high - low), 0) / 2
        low = max(min(low - growth, end - _MIN_MARK_SIDE), start)
        return low, min(max(high + growth, start + _MIN_MARK_SIDE), end) - low

    left, width = fit_interval(rect.x, rect.x + rect.width, x, x + width)
    top, height = fit_interval(rect.y, rect.y + rect.height, y, y + height)
    return Rect(left, top, width, height)


def _render_outline(rect: Rect, priority: str, width: float, fill_opacity: float = 0) -> str:
    """The white stroke keeps it visible on any background."""
    color = _COLORS[priority]
    halo = rect.render(stroke="#fff", stroke_width=width + 1.5, stroke_opacity=0.6)
    return halo + rect.render(
        color if fill_opacity else None,
        fill_opacity=fill_opacity or None,
        stroke=color,
        stroke_width=width,
        stroke_dasharray="6 4" if priority == "preferred" else None,
        **{"class": "violation"},
    )


def _position_badge(rect: Rect, view: Rect, occupied: Sequence[complex]) -> complex:
    """The top left of a badge beside the top left corner of `rect`, clear of other badges."""
    side = _BADGE_SIDE + 2
    max_x, max_y = view.x + view.width - side, view.y + view.height - side
    x, y = max(min(rect.x - side + 4, max_x), view.x + 2), min(rect.y - side + 4, max_y)
    step = side if x < view.x + view.width / 2 else -side
    candidates = (complex(x + index * step, max(y, view.y + 2)) for index in count())
    return next(c for c in candidates if all(abs(c - other) >= side - 1 for other in occupied))


def _render_badge(number: int, violation: Violation, corner: complex) -> str:
    """A filled circle for a required violation, and an outlined square for a preferred one."""
    color, is_required = _COLORS[violation.priority], violation.priority == "required"
    fill, foreground = (color, "#fff") if is_required else ("#fff3d6", color)
    rect = Rect(corner.real, corner.imag, _BADGE_SIDE, _BADGE_SIDE, 9 if is_required else 3)
    label = format_tag(
        "text",
        str(number),
        x=rect.x + _BADGE_SIDE / 2,
        y=rect.y + 13.3,
        font_size=12,
        font_weight="bold",
        text_anchor="middle",
        fill=foreground,
    )
    title = format_tag("title", escape_markup(violation.message))
    return format_tag("g", title + rect.render(fill, stroke=foreground, stroke_width=1.2) + label)


def _render_messages(violations: Sequence[Violation], width: float) -> SvgFragment:
    left, y = 2 * _PADDING + _BADGE_SIDE, _PADDING
    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    for number, violation in enumerate(violations[:_MAX_MESSAGES], 1):
        parts.append(_render_badge(number, violation, complex(_PADDING, y)))
        for line in _wrap_message(violation, width - left - _PADDING):
            parts.append(render_text(line, left, y + _FONT_SIZE, _FONT_SIZE, "#222"))
            y += _LINE_PITCH
        y += _PADDING // 2
    if (omitted_count := len(violations) - _MAX_MESSAGES) > 0:
        summary = f"and {omitted_count:,} more"
        parts.append(render_text(summary, left, y + _FONT_SIZE, _FONT_SIZE, "#222"))
        y += _LINE_PITCH
    return SvgFragment(width, y + _PADDING, "\n".join(parts))


def _wrap_message(violation: Violation, width: float) -> list[str]:
    text = violation.message + (" (preferred)" if violation.priority == "preferred" else "")
    return textwrap.wrap(text, int(width / _GLYPH_WIDTH), max_lines=_MAX_MESSAGE_LINES)
