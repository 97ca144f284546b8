import pytest
from hypothesis import given
from hypothesis import strategies as st

from sdk.domain.theme import Colors
from sdk.rendering.palette import complete_colors, compute_contrast, rebase_palette

COLORS = st.binary(min_size=3, max_size=3).map(lambda channels: f"#{channels.hex()}")


def test_computes_the_wcag_contrast_ratio():
    assert compute_contrast("#000000", "#ffffff") == pytest.approx(21)
    assert compute_contrast("#fff", "#767676") == pytest.approx(4.54, abs=0.01)


@given(st.none() | COLORS, st.none() | COLORS, COLORS)
def test_derived_text_colors_are_legible(background, accent, fill):
    palette = complete_colors(Colors(background=background, accent=accent))
    assert compute_contrast(palette.accent_text, palette.accent) >= 4.5
    for colors in (palette, rebase_palette(palette, fill)):
        assert compute_contrast(colors.text, colors.background) >= 4.5
        assert compute_contrast(colors.muted_text, colors.background) >= 4.5


def test_keeps_the_colors_that_are_set():
    palette = complete_colors(Colors(text="#EEE", surface="#123456"))
    assert (palette.text, palette.surface) == ("#eeeeee", "#123456")
    assert compute_contrast(palette.text, palette.background) >= 4.5
