"""Filler tables, in the common styles of rules and shading."""

from itertools import pairwise

from PIL import Image, ImageDraw

from .style import PageStyle
from .words import ASCENT, Typeface, choose_number, choose_title_word, render_word

_MIN_COLUMN_WIDTH = 6.5  # in em


def paint_table(tile: Image.Image, style: PageStyle) -> None:
    """It has a rule along its top and its bottom, so that it spans the tile."""
    rng, (width, height), draw = style.rng, tile.size, ImageDraw.Draw(tile)
    size = max(1, round(min(0.9 * style.font_size, height / 2.8, width / 10)))
    row_count = max(2, round(height / size / rng.uniform(1.4, 2)))
    column_count = max(2, min(rng.randint(3, 8), int(width / size / _MIN_COLUMN_WIDTH)))
    first_width = min(width / 2, width / column_count * rng.uniform(1, 1.7))
    column_width = (width - 1 - first_width) / (column_count - 1)
    xs = [0, *(first_width + index * column_width for index in range(column_count))]
    ys = [round(index * (height - 1) / row_count) for index in range(row_count + 1)]
    variant = rng.choice(["rules", "rules", "grid", "stripes", "header"])
    decimals = [rng.choice([None, 0, 1, 1, 2, 3]) if index else None for index in range(len(xs))]
    for row, (top, bottom) in enumerate(pairwise(ys)):
        if (variant == "stripes" and row % 2 == 0) or (variant == "header" and row == 0):
            draw.rectangle((0, top, width, bottom), style.get_tint(0.25 if row == 0 else 0.08))
        baseline, typeface = (top + bottom + ASCENT * size) / 2, Typeface(size, row == 0)
        for (left, right), digits in zip(pairwise(xs), decimals, strict=False):
            is_text = row == 0 or digits is None
            text = choose_title_word(rng) if is_text else choose_number(rng, digits or 0)
            word = render_word(text, typeface)
            if word.width > right - left - size:
                word = render_word(text[:3], typeface)
            x = left + size / 2 if digits is None else right - size / 2 - word.width
            word.paste(tile, x, baseline, style.ink)
    rule_width = max(1, size // 10)
    for y in ys if variant == "grid" else (ys[0], ys[1], ys[-1]):
        draw.line((0, y, width, y), style.ink, rule_width)
    for x in xs if variant == "grid" else ():
        draw.line((x, 0, x, height), style.ink, rule_width)
