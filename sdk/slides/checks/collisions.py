"""Words that lie on other words, on a line, or across the edge of a picture."""

from collections.abc import Iterator

from ...domain.geometry import Array
from ...domain.report import SlideViolation
from ...io.pptx.paints import get_mean_color
from ...io.pptx.scene.model import ALL_STEPS
from ...rendering.palette import compute_contrast
from .extents import Extent, find_touching_pairs
from .inspection import Inspection
from .objects import SlideObject
from .words import Words, compute_text_extent

MIN_CHARACTER_COUNT = 1.45  # fewer may be an error of measurement
_MIN_ORNAMENT_SIZE_RATIO = 2.5
_MAX_ORNAMENT_LENGTH = 3  # characters of a drop cap, a numeral or a quotation mark
_MAX_WATERMARK_CONTRAST, _MAX_WATERMARK_ALPHA = 1.9, 0.5
_MAX_SHADOW_OFFSET = 0.15  # in em
_MIN_BASELINE_DISTANCE = 0.55  # in em
_MIN_STRUCK_CHARACTER_COUNT = 6
_MAX_RULE_THICKNESS, _MIN_RULE_CONTRAST = 6, 1.3
_MAX_TEMPLATE_RULE_COUNT = 4  # more are a pattern, such as ruled paper
_MIN_CROSSING_COUNT, _MIN_CROSSING_FRACTION = 5, 0.25  # of the characters, on each side of an edge


def measure_samples(words: Words, selection: Array) -> tuple[float, Extent] | None:
    """The total width and the extent of the selected samples. None if they are too few to show."""
    points, widths, counts, _ = words.samples
    if counts[selection].sum() < min(MIN_CHARACTER_COUNT, 0.6 * counts.sum()) or not any(selection):
        return None
    margin = float(widths[selection].max()) / 2
    return widths[selection].sum(), Extent.from_points(points[selection].ravel()).expand(margin)


def check_collisions(inspection: Inspection) -> Iterator[SlideViolation]:
    for item in inspection.objects:
        if item.words is None:
            continue
        for front in inspection.list_in_front(item):
            yield from _check_words(inspection, item, front)
        if item.is_on_slide:
            yield from _check_line_spacing(inspection, item)
            charts = (other for other in inspection.list_in_front(item) if other.shape.chart_part)
            for figure in (*inspection.list_behind(item), *charts):
                yield from _check_edge(inspection, item, figure)
            for other in (*inspection.list_behind(item), *inspection.list_in_front(item)):
                yield from _check_rule(inspection, item, other)


def _check_words(
    inspection: Inspection, back: SlideObject, front: SlideObject
) -> Iterator[SlideViolation]:
    if not (back.words and front.words and back.words.extent.intersect(front.words.extent).area):
        return
    steps = front.words.find_steps_at(back.words.samples.points)
    if not steps.any():
        return
    is_on_slide = inspection.extent.contains_points(back.words.samples.points[:, 1])
    is_hit = (steps & inspection.get_visible_steps(back)).astype(bool) & is_on_slide
    if (measured := measure_samples(back.words, is_hit)) is None:
        return
    if not is_design(inspection, back, front):
        message = f"the words of {back.description} and {front.description} overlap"
        yield inspection.build_violation("text_collision", (back, front), message, *measured)


def is_design(inspection: Inspection, first: SlideObject, second: SlideObject) -> bool:
    """Whether the words of the two may overlap: as a shadow, a watermark or an ornament."""
    assert first.words and second.words  # noqa: PT018
    offset = abs(first.words.extent.center - second.words.extent.center)
    if (
        first.words.content == second.words.content
        and offset <= _MAX_SHADOW_OFFSET * first.words.size
    ):
        return True
    return _is_ornament(inspection, first, second) or _is_ornament(inspection, second, first)


def _is_ornament(inspection: Inspection, item: SlideObject, other: SlideObject) -> bool:
    """Whether `item` is a watermark, or a few large characters that decorate `other`."""
    assert item.words and other.words  # noqa: PT018
    is_large = item.words.size >= _MIN_ORNAMENT_SIZE_RATIO * other.words.size
    if is_large and len(item.words.content.strip()) <= _MAX_ORNAMENT_LENGTH:
        return True
    colors = {run.style.color for t in item.words.texts for line in t.lines for run in line.runs}
    if all(color.alpha <= _MAX_WATERMARK_ALPHA for color in colors):
        return True
    backdrop = None if item.is_painted else inspection.find_backdrop(item, item.words.extent.center)
    return (
        backdrop is not None
        and item.words.size > other.words.size
        and all(compute_contrast(c.hex, backdrop.hex) <= _MAX_WATERMARK_CONTRAST for c in colors)
    )


def check_fitted_frames(inspection: Inspection) -> Iterator[SlideViolation]:
    """An unwrapped box that is resized to fit its text states that the text fills its frame.

    If the words of one such box lie in the frame of another, the file itself records a collision.
    """

    def is_fitted(item: SlideObject) -> bool:
        body = item.shape.text and item.shape.text.body
        return bool(item.words and body and body.autofit == "spAutoFit" and not body.is_wrapped)

    items = [item for item in inspection.own_objects if is_fitted(item) and not item.is_painted]
    for first, second in find_touching_pairs([item.frame_extent for item in items]):
        back, front = items[first], items[second]
        assert front.words
        frame, words = back.frame_extent, front.words.extent
        is_crossing = frame.compute_excess(front.frame_extent) > front.words.size
        is_static = (
            back.shape.steps & front.shape.steps == ALL_STEPS and not back.shape.frame.degrees
        )
        if is_crossing and is_static and frame.compute_excess(words) <= 0:
            message = f"the words of {front.description} lie in the box of {back.description}"
            yield inspection.build_violation(
                "text_collision", (back, front), message, words.width, words
            )


def _check_line_spacing(inspection: Inspection, item: SlideObject) -> Iterator[SlideViolation]:
    assert item.words
    for text in item.words.texts:
        for lines in zip(text.lines, text.lines[1:], strict=False):
            distance, size = lines[1].baseline - lines[0].baseline, min(x.size for x in lines)
            first, second = (compute_text_extent(text, [line]) for line in lines)
            is_tight = 0 <= distance < _MIN_BASELINE_DISTANCE * size
            if is_tight and (overlap := first.intersect(second)).width > size:
                message = f"the lines of {item.description} overlap; its line spacing is too small"
                yield inspection.build_violation(
                    "text_collision", [item], message, overlap.width, overlap
                )
                return


def _check_edge(
    inspection: Inspection, item: SlideObject, figure: SlideObject
) -> Iterator[SlideViolation]:
    """Words may lie on a picture or a chart, as a caption does, but not partly on it."""
    words, is_logo = item.words, inspection.is_logo(figure)
    assert words
    is_figure = figure.is_on_slide and (figure.picture or figure.shape.chart_part)
    if not (is_logo or is_figure) or inspection.is_grouped(item, figure):
        return
    if not is_logo and figure.frame_extent.compute_excess(words.extent) <= words.size:
        return
    points, _, counts, _ = words.samples
    steps = inspection.get_visible_steps(item) & figure.shape.steps
    is_hit = inspection.find_content(figure, points).all(1) & steps.astype(bool)
    for cover, is_hidden in inspection.list_covers(figure, points[:, 1]) if is_hit.any() else ():
        is_hit &= ~is_hidden | (cover.shape.steps != ALL_STEPS)  # such as the fill of `item`
    is_beside = ~figure.frame_extent.contains_points(points[:, 1])
    min_count = min(_MIN_CROSSING_FRACTION * counts.sum(), _MIN_CROSSING_COUNT)
    if counts[is_hit].sum() < min_count or not (is_logo or counts[is_beside].sum() >= min_count):
        return
    if measured := measure_samples(words, is_hit):
        message = f"the words of {item.description} run into {figure.description}"
        yield inspection.build_violation("text_collision", (item, figure), message, *measured)


def _is_rule(item: SlideObject) -> bool:
    """A line that appears later may strike words out on purpose."""
    is_thin = item.frame_extent.height <= _MAX_RULE_THICKNESS < item.frame_extent.width
    return is_thin and item.is_painted and item.shape.steps == ALL_STEPS


def _check_rule(
    inspection: Inspection, item: SlideObject, rule: SlideObject
) -> Iterator[SlideViolation]:
    """A horizontal line through a line of text."""
    words, extent, shape = item.words, rule.frame_extent, rule.shape
    assert words
    if not _is_rule(rule) or extent.width < 2 * words.size or inspection.is_grouped(item, rule):
        return
    template_rules = (
        back for back in inspection.objects if not back.is_on_slide and _is_rule(back)
    )
    if not rule.is_on_slide and len([*template_rules]) > _MAX_TEMPLATE_RULE_COUNT:
        return
    color = shape.outline.color if shape.outline else get_mean_color(shape.fill)
    backdrop = inspection.find_backdrop(rule, extent.center)
    if color and backdrop and compute_contrast(color.hex, backdrop.hex) < _MIN_RULE_CONTRAST:
        return
    points, _, counts, _ = words.samples
    y, xs = extent.center.imag, points[:, 0].real
    is_hit = (points[:, 2].imag <= y) & (y <= points[:, 0].imag)
    is_hit &= (xs >= extent.left) & (xs <= extent.right)
    for _, is_hidden in inspection.list_covers(rule, xs + 1j * y) if is_hit.any() else ():
        is_hit &= ~is_hidden
    is_strikethrough = words.extent.expand(words.size).compute_excess(extent) <= 0
    is_strikethrough &= rule in inspection.list_in_front(item) and shape.label == "line"
    is_struck = counts[is_hit].sum() >= _MIN_STRUCK_CHARACTER_COUNT and not is_strikethrough
    if is_struck and (measured := measure_samples(words, is_hit)):
        message = f"{rule.description} runs through the words of {item.description}"
        yield inspection.build_violation("text_collision", (item, rule), message, *measured)
