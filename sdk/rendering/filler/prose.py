"""Filler text. Its ink reaches all four sides of the tile, as in a tight annotation."""

from collections.abc import Iterator
from itertools import count, islice

from PIL import Image, ImageDraw

from .style import Color, PageStyle
from .words import (
    ASCENT,
    DESCENT,
    MAX_FONT_SIZE,
    Typeface,
    Word,
    choose_title_word,
    iter_sentences,
    render_word,
)

_SPACE, _MIN_SPACE = 0.28, 0.2  # in em
_LAST_WORD_ATTEMPTS = 8
_SHORT_LINE, _SHORT_LINE_ATTEMPTS = 16, 5  # in em; it has too few spaces to absorb a poor fit
_SYMBOLS = "x y n t k 2 f(x) \u03b1 \u03b2 \u03bb \u03c3\u00b2 \u2211x log(p) \u221an (1\u2212p)"
_OPERATORS = "+ \u2212 \u00d7 / \u2264"


def _plan_lines(
    tile: Image.Image, size: float, line_height: float, max_count: int | None = None
) -> tuple[int, list[float]]:
    """The font size, and baselines that span the tile's height. One line is as tall as the tile."""
    ink_height = ASCENT + DESCENT
    size = min(size, tile.width / 2)
    line_count = max(1, 1 + round((tile.height / size - ink_height) / line_height))
    line_count = min(line_count, max_count or line_count)
    fitted_size = tile.height / (ink_height + (line_count - 1) * line_height)
    is_body_text = line_count > 2 and max_count is None  # it keeps the page's size
    size = max(1, round(min(size if is_body_text else fitted_size, MAX_FONT_SIZE)))
    pitch = (tile.height - ink_height * size) / max(1, line_count - 1)
    return size, [ASCENT * size + index * pitch for index in range(line_count)]


def _take_words(texts: Iterator[str], typeface: Typeface, width: float) -> list[Word]:
    """Words for one line. One that does not fit is skipped, so that a shorter one ends the line."""
    words: list[Word] = []
    space, miss_count, text = _SPACE * typeface.size, 0, ""
    while miss_count < _LAST_WORD_ATTEMPTS and (not words or width > typeface.size):
        word = render_word(text := next(texts), typeface)
        if word.width - (space - _MIN_SPACE * typeface.size) * len(words) <= width:
            words.append(word)
            width -= word.width + space
        else:
            miss_count += 1
    return words or [render_word(text, typeface)]


def _paint_line(
    tile: Image.Image, words: list[Word], left: float, baseline: float, space: float, color: Color
) -> None:
    """`space` is a maximum. If it suffices, the line ends at the tile's edge."""
    free_width = tile.width - left - sum(word.width for word in words)
    if len(words) == 1 and space >= free_width:
        mask, width = words[0].mask, max(1, round(tile.width - left))
        words = [words[0]._replace(mask=mask.resize((width, mask.height)))]
    space = min(space, free_width / max(1, len(words) - 1))
    for word in words:
        word.paste(tile, left, baseline, color)
        left += word.width + space


def _paint_block(
    tile: Image.Image,
    style: PageStyle,
    texts: Iterator[str],
    typeface: Typeface,
    baselines: list[float],
    color: Color,
    left: float = 0,
    indent: float = 0,
) -> None:
    """One paragraph. Its first line always reaches the right edge."""
    for index, baseline in enumerate(baselines):
        start, is_last = left + indent * (index == 0), 0 < index == len(baselines) - 1
        width = (tile.width - start) * (style.rng.uniform(0.3, 1) if is_last else 1)
        is_justified = index == 0 or (style.is_justified and not is_last)
        if not (is_justified or is_last):
            width -= style.rng.uniform(0, min(4 * typeface.size, 0.2 * width))
        space = float("inf") if is_justified else _SPACE * typeface.size
        attempt_count = _SHORT_LINE_ATTEMPTS if width < _SHORT_LINE * typeface.size else 1
        attempts = (_take_words(texts, typeface, width) for _ in range(attempt_count))
        words = max(attempts, key=lambda words: sum(word.width for word in words))
        _paint_line(tile, words, start, baseline, space, color)


def paint_paragraphs(tile: Image.Image, style: PageStyle) -> None:
    size, baselines = _plan_lines(tile, style.font_size, style.line_height)
    indent = style.indent * (len(baselines) > 2 and tile.width > 8 * style.indent)
    texts = iter_sentences(style.rng)
    _paint_block(tile, style, texts, Typeface(size), baselines, style.ink, indent=indent)


def paint_caption(tile: Image.Image, style: PageStyle) -> None:
    paint_paragraphs(tile, style._replace(font_size=round(0.85 * style.font_size), indent=0))


def paint_heading(tile: Image.Image, style: PageStyle) -> None:
    size, baselines = _plan_lines(tile, 1.4 * style.font_size, 1.15, max_count=3)
    texts = (choose_title_word(style.rng) for _ in count())
    style = style._replace(is_justified=False)
    _paint_block(tile, style, texts, Typeface(size, True), baselines, style.heading_color)


def paint_list(tile: Image.Image, style: PageStyle) -> None:
    size, baselines = _plan_lines(tile, style.font_size, style.line_height)
    rng, typeface, remaining = style.rng, Typeface(size), iter(baselines)
    marker_format = rng.choice(["\N{BULLET}", "\N{BULLET}", "\N{EN DASH}", "{}.", "({})"])
    left = min(size * (2.3 if "{}" in marker_format else 1.1), tile.width / 2)
    for number in count(1):
        if not (item := list(islice(remaining, rng.randint(1, 3)))):
            break
        render_word(marker_format.format(number), typeface).paste(tile, 0, item[0], style.ink)
        _paint_block(tile, style, iter_sentences(rng), typeface, item, style.ink, left)


def paint_formula(tile: Image.Image, style: PageStyle) -> None:
    size, baselines = _plan_lines(tile, 1.3 * style.font_size, 1.5, max_count=4)
    terms = _SYMBOLS.split(), _OPERATORS.split()
    for baseline in baselines:
        texts = ("=" if index == 1 else style.rng.choice(terms[index % 2]) for index in count())
        _paint_block(tile, style, texts, Typeface(size), [baseline], style.ink)


def paint_control(tile: Image.Image, style: PageStyle) -> None:
    """A button or a field, with one word in it."""
    bounds = 0, 0, tile.width - 1, tile.height - 1
    ImageDraw.Draw(tile).rounded_rectangle(
        bounds, min(tile.size) / 5, style.get_tint(0.12), style.accent
    )
    size = max(1, round(min(0.45 * tile.height, tile.width / 7, MAX_FONT_SIZE)))
    word = render_word(choose_title_word(style.rng), Typeface(size, True))
    word.paste(tile, (tile.width - word.width) / 2, (tile.height + ASCENT * size) / 2, style.accent)
