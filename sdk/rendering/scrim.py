"""The scrim: a translucent gradient that keeps text legible on a background image."""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..domain.geometry import Array, Box, stack_corners
from .palette import (
    BLACK,
    MIN_TEXT_CONTRAST,
    WHITE,
    Palette,
    compute_pixel_contrast,
    ensure_contrast,
    parse_color,
    rebase_palette,
)

_OPACITIES = [step / 50 for step in range(51)]
_CONTRAST_MARGIN = 1.1  # for detail that is finer than the sampled pixels
_LIGHT_SCRIM_PENALTY = 0.25  # in opacity: a white scrim degrades a photo more than a black one
_FADE_LENGTH, _STOP_COUNT = 0.45, 8  # the length is a fraction of the background's side
_DARK_BACKDROP = "#1c1c1f"


class Scrim(NamedTuple):
    color: str
    is_vertical: bool
    stops: tuple[tuple[float, float], ...]  # offset and opacity, both from 0 to 1
    palette: Palette  # for the elements on the scrim


def compute_scrim(pixels: Array, box: Box, text_boxes: Sequence[Box], palette: Palette) -> Scrim:
    """The weakest scrim that gives every text box a contrast of `MIN_TEXT_CONTRAST`.

    `pixels` is [H, W, 4] sRGBA from 0 to 1, and covers `box`.
    """
    alpha = pixels[..., 3:]
    colors = pixels[..., :3] * alpha + parse_color(palette.background) * (1 - alpha)
    size = np.maximum([box.width, box.height] * 2, np.finfo(np.float32).tiny)
    corners = np.clip((stack_corners(text_boxes) - [box.x, box.y] * 2) / size, 0, 1)
    corners = corners[(corners[:, 2:] > corners[:, :2]).all(axis=1)]
    if not len(corners):
        return Scrim(BLACK, True, (), palette)
    samples = colors[_build_mask(corners, *colors.shape[:2])]
    candidates = []
    for color, backdrop, penalty in (
        (BLACK, _DARK_BACKDROP, 0),
        (WHITE, WHITE, _LIGHT_SCRIM_PENALTY),
    ):
        rebased = rebase_palette(palette, backdrop)
        text = WHITE if color == BLACK else ensure_contrast(rebased.text, WHITE, 12)
        opacity = _find_min_opacity(samples, color, text)
        # Only `text` is certain to be legible, so it replaces the other text colors.
        rebased = rebased._replace(text=text, muted_text=text)
        candidates.append((opacity + penalty, opacity, color, rebased))
    _, opacity, color, rebased = min(candidates)
    starts, ends = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
    axis = int(np.argmax(np.maximum(starts, 1 - ends)))
    stops = _compute_stops(float(starts[axis]), float(ends[axis]), opacity) if opacity else ()
    return Scrim(color, axis == 1, stops, rebased)


def _build_mask(corners: Array, height: int, width: int) -> Array:
    mask = np.zeros((height, width), bool)
    for left, top, right, bottom in corners * [width, height, width, height]:
        mask[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = True
    return mask


def _find_min_opacity(samples: Array, scrim_color: str, text_color: str) -> float:
    def is_legible(opacity: float) -> bool:
        blended = samples * (1 - opacity) + parse_color(scrim_color) * opacity
        contrast = compute_pixel_contrast(text_color, blended).min()
        return bool(contrast >= MIN_TEXT_CONTRAST * _CONTRAST_MARGIN)

    return _OPACITIES[bisect.bisect_left(_OPACITIES, True, hi=len(_OPACITIES) - 1, key=is_legible)]


def _compute_stops(start: float, end: float, opacity: float) -> tuple[tuple[float, float], ...]:
    """`opacity` from `start` to `end`, with a raised-cosine fade on both sides."""
    distances = np.linspace(0, _FADE_LENGTH, _STOP_COUNT)
    offsets = np.unique(np.clip([*(start - distances), *(end + distances)], 0, 1))
    phases = np.maximum(np.maximum(start - offsets, offsets - end), 0) / _FADE_LENGTH
    opacities = opacity * (1 + np.cos(np.pi * phases)) / 2
    return tuple(zip(offsets.tolist(), opacities.tolist(), strict=True))
