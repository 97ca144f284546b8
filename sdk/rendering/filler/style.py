"""The random choices that all boxes of a page share."""

import colorsys
import random
from typing import NamedTuple

Color = tuple[int, int, int]

_MIN_FONT_SIZE = 6


class PageStyle(NamedTuple):
    rng: random.Random
    paper: Color
    ink: Color
    accent: Color
    heading_color: Color
    font_size: int
    line_height: float  # a multiple of the font size
    is_justified: bool
    indent: int  # of a paragraph's first line

    def get_tint(self, strength: float) -> Color:
        """A mix of the paper and the accent."""
        pairs = zip(self.paper, self.accent, strict=True)
        red, green, blue = (round(paper + (accent - paper) * strength) for paper, accent in pairs)
        return red, green, blue


def choose_color(rng: random.Random, lightness: float = 0.42) -> Color:
    red, green, blue = colorsys.hls_to_rgb(rng.random(), lightness, rng.uniform(0.35, 0.7))
    return round(255 * red), round(255 * green), round(255 * blue)


def choose_page_style(rng: random.Random, size: tuple[int, int]) -> PageStyle:
    """Body text is 8.5 to 11 pt on a letter page, and larger on a landscape one."""
    width, height = size
    font_size = width / 612 * rng.uniform(8.5, 11) if width <= height else height / 32
    gray, accent = rng.randrange(45), choose_color(rng, 0.3)
    return PageStyle(
        rng,
        paper=(255, 255, 255) if rng.random() < 0.75 else choose_color(rng, 0.975),
        ink=(gray, gray, gray),
        accent=accent,
        heading_color=accent if rng.random() < 0.4 else (gray, gray, gray),
        font_size=max(_MIN_FONT_SIZE, round(font_size)),
        line_height=rng.uniform(1.15, 1.4),
        is_justified=rng.random() < 0.7,
        indent=round(font_size * 1.3) * (rng.random() < 0.5),
    )
