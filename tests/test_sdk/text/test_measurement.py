import random
import string
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from sdk.domain.content import Font
from sdk.domain.spec import ElementSpec
from sdk.domain.theme import Theme
from sdk.text.measurement import measure_element, measure_table, measure_text
from sdk.text.shaping import get_shaper
from sdk.text.styles import get_size_ratio, get_text_style

THEME = Theme()
FRAGMENTS = [
    "a", "of", "the", "quick", "AVATAR", "2011", "state-of-the-art", "and/or", "Größenänderung",
    "e\u0301", "(", ")", "!", "-", "中文。", "「日本語」", "ภาษาไทย", "مرحبا", "שלום", "👩‍👩‍👧",
    "Donau\xaddampf\xadi", "\xad", "\u200b", "\xa0", "\t", "\n", "\r\n", "\v", "\0", "\ud800",
    "🇩🇪", *[" "] * 12,
]  # fmt: skip
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)
ROLES = st.sampled_from(["title", "text", "bullets", "button", "checkbox"])
WIDTHS = st.floats(0, 30)


def measure(text, role="text"):
    return measure_text(text, get_text_style(role, None, THEME), THEME)


def wrap_lines(text, width, role="text"):
    return [line.text for line in measure(text, role).position_lines(width, 0, None)]


TABLES = st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=3).map(
    lambda rows: measure_table(rows, get_text_style("table", None, THEME), THEME)
)
BLOCKS = st.builds(measure, TEXTS, ROLES) | TABLES


def test_style_takes_pinned_fields_over_role_defaults():
    theme = Theme(heading_font_family="Georgia", type_scale=1.5)
    assert get_text_style("title", Font(weight=300), theme) == ("title", "Georgia", 300, 1.12)
    assert get_text_style("text", Font(line_height=2), theme) == ("text", "Arial", 400, 2)
    assert [get_size_ratio(role, theme) for role in ("title", "heading", "text")] == [3.375, 1.5, 1]


def test_element_without_text_or_table_has_no_block():
    style = get_text_style("image", None, THEME)
    assert measure_element(ElementSpec(label="image"), style, THEME) is None


@pytest.mark.parametrize(
    ("text", "width", "expected"),
    [
        ("is state-of-the-art", 7, ["is", "state-of-the-art"]),
        ("state-of-the-art", 4, ["state-of-", "the-art"]),
        ("yes and/or", 4, ["yes", "and/or"]),
        ("is 10\xa0km", 3, ["is", "10\xa0km"]),
        ("a Bonjour !", 4.3, ["a", "Bonjour !"]),
        ("Donau\xaddampf\xadschiff", 20, ["Donaudampfschiff"]),
        ("Donau\xaddampf\xadschiff", 7, ["Donaudampf-", "schiff"]),
        ("Donaudampfschiff", 5, ["Donaudam", "pfschiff"]),
        ("a\r\nb\rc\n\nd\ve", 20, ["a", "b", "c", "", "d", "e"]),
        ("e\u0301👩‍👩‍👧🇩🇪", 0, ["e\u0301", "👩‍👩‍👧", "🇩🇪"]),
        ("你好世界。再见了", 4.5, ["你好世", "界。再", "见了"]),
        ("これは「本」です", 4.5, ["これは", "「本」", "です"]),
        ("ภาษาไทยง่าย", 5, ["ภาษา", "ไทย", "ง่าย"]),
        ("שלום עולם", 3, ["שלום", "עולם"]),
        ("", 5, [""]),
    ],
)
def test_line_breaks(text, width, expected, font_directory):
    assert wrap_lines(text, width) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("12 שלום SDK", True), ("SDK שלום", False), ("\n" + "مرحبا", True)]
)
def test_direction_follows_the_first_strong_character(text, expected):
    assert measure(text).is_rtl is expected


def test_title_lines_are_balanced():
    text = "Summer sale: 40% off trail shoes"
    assert wrap_lines(text, 14, "title") == ["Summer sale:", "40% off trail shoes"]


@given(st.lists(st.text("imw", min_size=1, max_size=8), min_size=2, max_size=10), WIDTHS)
def test_balanced_width_is_the_narrowest_for_its_line_count(words, extra_width):
    block = measure(" ".join(words), "title")
    extent = block.wrap(block.min_width + extra_width)
    narrower = extent.width - 1e-4
    assert narrower < block.min_width or block.wrap(narrower).line_count > extent.line_count


def test_last_line_of_one_word_is_avoided_where_possible():
    text = "Free returns until next May"
    assert wrap_lines(text, 11) == ["Free returns until", "next May"]
    assert not measure(text).wrap(11).has_orphan
    assert measure("Free returns").wrap(4).has_orphan


@given(BLOCKS, WIDTHS, st.floats(0, 5))
def test_any_box_larger_than_an_extent_fits(block, width, extra_width):
    extent = block.wrap(width)
    assert extent.width <= max(width, block.wrap(0).width) + 1e-6
    for box_width in (extent.width, extent.width + extra_width):
        larger = block.wrap(box_width)
        assert larger.width <= box_width + 1e-6
        assert larger.height <= extent.height + 1e-6


@given(BLOCKS, WIDTHS)
def test_extents_are_a_pareto_front_of_whole_words(block, max_width):
    extents = block.list_extents(max_width)
    assert 1 <= len(extents) <= 12
    assert extents[0].height == pytest.approx(block.wrap(max_width).height)
    assert all(a.width > b.width and a.height < b.height for a, b in pairwise(extents))
    if block.min_width <= max_width:
        assert extents[-1].width == pytest.approx(block.min_width, abs=1e-5)


@given(st.text("ab -/é中", max_size=40), ROLES, WIDTHS)
def test_lines_keep_every_character(text, role, width):
    assert "".join(wrap_lines(text, width, role)).replace(" ", "") == text.replace(" ", "")


@cache
def load_reference_font(weight):
    return ImageFont.truetype(get_shaper("Arial", weight, THEME).face.source, 1000)


@pytest.mark.parametrize(("role", "weight"), [("text", 400), ("title", 700)])
def test_freetype_never_needs_more_lines(role, weight):
    rng, alphabet = random.Random(0), string.ascii_letters + "AVTY1.,-/é" * 4
    for _ in range(100):
        words = ["".join(rng.choices(alphabet, k=rng.randint(1, 9))) for _ in range(12)]
        block = measure(" ".join(words), role)
        extent = block.wrap(rng.uniform(block.min_width, block.max_width))
        lines = [words[0]]
        for word in words[1:]:
            extended = f"{lines[-1]} {word}"
            fits = load_reference_font(weight).getlength(extended) <= 1000 * extent.width
            lines[-1:] = [extended] if fits else [lines[-1], word]
        assert len(lines) <= extent.line_count


@pytest.mark.parametrize("unit", ["word ", "a", "a-", "中文", "ภาษาไทย", "\u0301\u0316"])
def test_text_at_the_length_limit_is_measured_quickly(unit):
    start = time.process_time()
    extents = measure(unit * (100_000 // len(unit)), "title").list_extents(40)
    assert extents[0].width <= 40
    assert time.process_time() - start < 10


def test_threads_get_the_same_extents(font_directory):
    texts = [f"Thread {index % 20} wraps 中文 and more words" for index in range(200)]
    with ThreadPoolExecutor(4) as pool:
        extents = list(pool.map(lambda text: measure(text, "title").wrap(9), texts))
    assert extents == [measure(text, "title").compute_extent(9) for text in texts]
