"""Filler charts, photos, icons and frames."""

from itertools import accumulate

from PIL import Image, ImageDraw, ImageOps

from .style import PageStyle, choose_color
from .words import Typeface, choose_title_word, render_word

_MIN_CHART_SIDE = 7  # in em
_PANEL_SIDE = 14  # in em; a figure that has room for several such panels may be split
_MAX_PANELS_PER_AXIS = 3
_SUPERSAMPLING = 2


def paint_figure(tile: Image.Image, style: PageStyle) -> None:
    """A grid of one or more charts, or of photos."""
    paint, gap = style.rng.choice([paint_chart, paint_chart, paint_photo]), style.font_size
    column_count, row_count = (
        style.rng.randint(1, max(1, min(side // (_PANEL_SIDE * gap), _MAX_PANELS_PER_AXIS)))
        for side in tile.size
    )
    width, height = (tile.width + gap) / column_count, (tile.height + gap) / row_count
    for index in range(column_count * row_count):
        row, column = divmod(index, column_count)
        left, top = round(column * width), round(row * height)
        right, bottom = round((column + 1) * width) - gap, round((row + 1) * height) - gap
        panel = tile.crop((left, top, right, bottom))
        paint(panel, style)
        tile.paste(panel, (left, top))


def paint_chart(tile: Image.Image, style: PageStyle) -> None:
    """Axes with labels along the left and the bottom. A tile too small for them gets a photo."""
    rng, size = style.rng, round(0.85 * style.font_size)
    if min(tile.size) < _MIN_CHART_SIDE * size:
        return paint_photo(tile, style)
    left, bottom, typeface = round(2.1 * size), tile.height - round(1.5 * size), Typeface(size)
    plot = Image.new("RGB", ((tile.width - left) * _SUPERSAMPLING, bottom * _SUPERSAMPLING))
    plot.paste(rng.choice([style.paper, style.get_tint(0.06)]), (0, 0, *plot.size))
    category_count = max(2, min(rng.randint(4, 9), (tile.width - left) // (5 * size)))
    _paint_series(plot, style, category_count)
    tile.paste(plot.reduce(_SUPERSAMPLING), (left, 0))
    draw = ImageDraw.Draw(tile)
    draw.line((left, 0, left, bottom, tile.width, bottom), style.ink, max(1, size // 8))
    if rng.random() < 0.5:
        draw.rectangle((left, 0, tile.width - 1, bottom), outline=style.ink)
    tick_count = min(5, bottom // (2 * size))
    for index in range(tick_count + 1):
        y = bottom * (1 - index / tick_count)
        draw.line((left - size / 3, y, left, y), style.ink)
        word = render_word(str(100 - 20 * (tick_count - index)), typeface)
        word.paste(tile, 1.7 * size - word.width, max(y + size / 3, 0.75 * size), style.ink)
    for index in range(category_count):
        word = render_word(choose_title_word(rng)[:5], typeface)
        center = left + (index + 0.5) * (tile.width - left) / category_count
        word.paste(tile, center - word.width / 2, tile.height - 0.1 * size, style.ink)


def _paint_series(plot: Image.Image, style: PageStyle, category_count: int) -> None:
    """One to three series, as bars, lines or points."""
    rng, (width, height), draw = style.rng, plot.size, ImageDraw.Draw(plot)
    variant, series_count = rng.choice(["bars", "lines", "points"]), rng.randint(1, 3)
    radius = style.font_size * _SUPERSAMPLING / 6
    for series in range(series_count):
        color = choose_color(rng, 0.5)
        if variant == "bars":
            bar_width = 0.7 * width / category_count / series_count
            for index in range(category_count):
                x = (index + 0.15) * width / category_count + series * bar_width
                draw.rectangle((x, height * rng.uniform(0.02, 0.8), x + bar_width, height), color)
            continue
        walk = list(accumulate(rng.gauss(0.1, 1) for _ in range(rng.randint(12, 60))))
        low, span = min(walk), (max(walk) - min(walk)) * rng.uniform(1.1, 1.8)
        points = [
            ((index + 0.5) * width / len(walk), height * (0.95 - (value - low) / span))
            for index, value in enumerate(walk)
        ]
        if variant == "lines":
            draw.line(points, color, max(1, round(radius)), joint="curve")
        for point in points if variant == "points" else ():
            draw.circle(point, 1.3 * radius, color)


def paint_photo(tile: Image.Image, style: PageStyle) -> None:
    """Value noise of several octaves, in three colors."""
    rng, noise = style.rng, Image.new("L", (1, 1), 128)
    for octave, cell_count in enumerate((4, 9, 24, 64)):
        size = cell_count, cell_count
        layer = Image.frombytes("L", size, rng.randbytes(cell_count**2))
        noise = Image.blend(noise.resize(size, Image.Resampling.BICUBIC), layer, 0.42**octave)
    noise = ImageOps.autocontrast(noise).resize(tile.size, Image.Resampling.BICUBIC)
    dark, light, middle = (choose_color(rng, lightness) for lightness in (0.1, 0.8, 0.45))
    photo = ImageOps.colorize(noise, dark, light, middle)
    tile.paste(photo.convert("L") if rng.random() < 0.3 else photo)


def paint_icon(tile: Image.Image, style: PageStyle) -> None:
    (width, height), draw = tile.size, ImageDraw.Draw(tile)
    radius = min(width, height) * style.rng.choice([0.2, 0.5])
    draw.rounded_rectangle((0, 0, width - 1, height - 1), radius, style.accent)
    circle = width / 2, height / 2, max(1, min(width, height) / 3.5)
    draw.regular_polygon(circle, style.rng.randint(3, 6), fill=style.paper)


def paint_frame(tile: Image.Image, style: PageStyle) -> None:
    bounds = 0, 0, tile.width - 1, tile.height - 1
    ImageDraw.Draw(tile).rectangle(bounds, style.get_tint(0.05), style.get_tint(0.45))
