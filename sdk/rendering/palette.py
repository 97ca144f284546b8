"""A theme's complete colors, and the color arithmetic that derives them.

Colors are strings of the form "#rrggbb". Luminance and contrast are as defined by WCAG 2.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..domain.geometry import Array
from ..domain.theme import Colors

WHITE, BLACK = "#ffffff", "#000000"
MIN_TEXT_CONTRAST, MIN_GRAPHIC_CONTRAST = 4.5, 3.0
_DEFAULT_ACCENT = "#2457e6"
_DEFAULT_DARK_ACCENT, _DEFAULT_DARK_BACKGROUND = "#82aaff", "#12151c"  # of a dark theme
_BODY_TEXT_CONTRAST = 12.0
_MIX_STEP_COUNT = 50


class Palette(NamedTuple):
    background: str
    surface: str
    text: str
    muted_text: str
    accent: str
    accent_text: str


@lru_cache(maxsize=64)
def complete_colors(colors: Colors | None) -> Palette:
    """Keeps the colors that are set, and derives the others from `background` and `accent`."""
    values = {name: getattr(colors, name, None) for name in Palette._fields}
    given = {name: format_hex(parse_color(value)) for name, value in values.items() if value}
    has_light_text = not is_dark(given.get("text", BLACK))
    background = given.get("background", _DEFAULT_DARK_BACKGROUND if has_light_text else WHITE)
    accent = given.get("accent") or ensure_contrast(
        _DEFAULT_DARK_ACCENT if is_dark(background) else _DEFAULT_ACCENT, background
    )
    foreground = choose_foreground(background)
    tinted = mix_colors(foreground, mix_colors(accent, background, 0.7), 0.1)
    text = given.get("text") or ensure_contrast(tinted, background, _BODY_TEXT_CONTRAST)
    surface = given.get("surface") or (
        mix_colors(background, WHITE, 0.07)
        if is_dark(background)
        else mix_colors(background, mix_colors(BLACK, accent, 0.5), 0.05)
    )
    muted_text = given.get("muted_text") or ensure_contrast(
        ensure_contrast(mix_colors(text, background, 0.36), surface), background
    )
    allows_white = compute_contrast(accent, WHITE) >= MIN_TEXT_CONTRAST
    accent_text = given.get("accent_text") or (
        WHITE if allows_white else ensure_contrast(mix_colors(BLACK, accent, 0.1), accent)
    )
    return Palette(background, surface, text, muted_text, accent, accent_text)


def parse_color(color: str) -> Array:
    """[3] sRGB channels from 0 to 1. `color` has 3 or 6 hexadecimal digits."""
    digits = color[1:] if len(color) == 7 else "".join(2 * digit for digit in color[1:])
    return np.array(list(bytes.fromhex(digits))) / 255


def format_hex(channels: Iterable[float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


@lru_cache(maxsize=1024)
def mix_colors(start: str, end: str, fraction: float) -> str:
    return format_hex(parse_color(start) * (1 - fraction) + parse_color(end) * fraction)


def compute_luminance(channels: ArrayLike) -> Array:
    """[..., 3] sRGB channels -> [...] relative luminance."""
    values = np.asarray(channels)
    linear = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return np.asarray(linear @ [0.2126, 0.7152, 0.0722])


def compute_pixel_contrast(color: str, channels: Array) -> Array:
    """[..., 3] sRGB channels -> [...] contrast ratios with `color`."""
    ratio = (compute_luminance(parse_color(color)) + 0.05) / (compute_luminance(channels) + 0.05)
    return np.asarray(np.maximum(ratio, 1 / ratio))


@lru_cache(maxsize=1024)
def compute_contrast(first: str, second: str) -> float:
    return float(compute_pixel_contrast(first, parse_color(second)))


def is_dark(color: str) -> bool:
    return compute_contrast(color, WHITE) >= compute_contrast(color, BLACK)


def choose_foreground(backdrop: str) -> str:
    """White or black, whichever has more contrast with `backdrop`."""
    return WHITE if is_dark(backdrop) else BLACK


def ensure_contrast(color: str, backdrop: str, ratio: float = MIN_TEXT_CONTRAST) -> str:
    """`color`, lightened or darkened until its contrast with `backdrop` is `ratio`, or maximal."""
    limit = choose_foreground(backdrop)
    steps = (mix_colors(color, limit, step / _MIX_STEP_COUNT) for step in range(_MIX_STEP_COUNT))
    return next((step for step in steps if compute_contrast(step, backdrop) >= ratio), limit)


@lru_cache(maxsize=256)
def rebase_palette(palette: Palette, background: str) -> Palette:
    """`palette` for the contents of an area that is filled with `background`."""
    if is_dark(background) != is_dark(palette.background):
        colors = Colors(
            background=background, accent=palette.accent, accent_text=palette.accent_text
        )
        return complete_colors(colors)
    # On a light theme, nested surfaces alternate. On a dark theme, each is lighter than its parent.
    is_alternating = not is_dark(background) and background != palette.background
    return palette._replace(
        background=background,
        surface=palette.background
        if is_alternating
        else mix_colors(background, palette.text, 0.07),
        text=ensure_contrast(palette.text, background),
        muted_text=ensure_contrast(palette.muted_text, background),
    )
