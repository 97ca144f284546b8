import io
import subprocess
import sys

import pytest
from fontTools.ttLib import TTCollection, TTFont

from sdk.domain.content import Font
from sdk.domain.spec import ElementSpec
from sdk.domain.theme import Theme
from sdk.errors import SpecError
from sdk.text import faces
from sdk.text.cache import SizedCache
from sdk.text.shaping import get_shaper
from sdk.text.usage import validate_fonts


def measure_width(text, family="Arial", weight=400, **theme_fields):
    return get_shaper(family, weight, Theme(**theme_fields)).measure_width(text)


def list_fault_paths(elements=(), **theme_fields):
    with pytest.raises(SpecError) as caught:
        validate_fonts(elements, Theme(**theme_fields))
    return [fault.path for fault in caught.value.faults]


@pytest.mark.parametrize("family", ["Arial", "helvetica", "Liberation Sans", "Arimo"])
def test_default_families_have_arial_metrics_without_installed_fonts(family, font_directory):
    assert measure_width("Hello Привет שלום", family) > 0
    assert faces.load_installed_faces.cache_info().misses == 0
    assert measure_width("Hello", family) == pytest.approx(2.278, abs=1e-3)
    assert measure_width("Hello", family, 600) == pytest.approx(2.445, abs=1e-3)


def test_width_bound_ignores_kerning():
    shaper = get_shaper("Arial", 400, Theme())
    unkerned_width = sum(map(shaper.measure_width, "AVA11"))
    assert shaper.measure_width("AVA11") < unkerned_width
    assert shaper.measure_width("AVA11", may_kern=False) == pytest.approx(unkerned_width)


def test_combining_marks_and_invisible_characters_add_no_width():
    assert measure_width("cafe\u0301\u200d\ufe0f") == measure_width("café")


@pytest.mark.parametrize("kind", ["ttf", "otf", "variable"])
def test_font_file_is_found_by_family(kind, build_font, tmp_path):
    data = build_font("Brand", kind=kind)
    (tmp_path / "font").write_bytes(data)
    for source in (data, tmp_path / "font"):
        assert measure_width("abab", "brand", font_files=[source]) == 2


def test_variable_font_is_measured_at_the_weight(build_font):
    font_files = [build_font("Brand", kind="variable")]
    widths = [measure_width("ab", "Brand", w, font_files=font_files) for w in (100, 650, 900)]
    assert widths == [1, 1.5, 2]


def test_collection_supplies_the_nearest_weight(build_font):
    collection = TTCollection()
    collection.fonts = [
        TTFont(io.BytesIO(build_font("Brand", advance=weight, weight=weight)))
        for weight in (400, 700)
    ]
    collection.save(output := io.BytesIO())
    widths = [measure_width("a", "Brand", w, font_files=[output.getvalue()]) for w in (500, 800)]
    assert widths == [0.4, 0.7]


def test_overwritten_font_file_is_read_again(build_font, tmp_path):
    path = tmp_path / "font.ttf"
    path.write_bytes(build_font("Brand"))
    assert measure_width("a", "Brand", font_files=[path]) == 0.5
    path.write_bytes(build_font("Brand", "abxyz", advance=250))
    assert measure_width("a", "Brand", font_files=[path]) == 0.25


def test_fallback_prefers_theme_fonts_to_installed_fonts(build_font, font_directory):
    (font_directory / "damaged.ttf").write_bytes(b"damaged")
    (font_directory / "empty.ttf").touch()
    (font_directory / "a.ttf").write_bytes(build_font("Han Serif", "中", advance=700))
    (font_directory / "b.ttf").write_bytes(build_font("Han Sans", "中", advance=900))
    assert measure_width("中") == 0.9
    assert measure_width("中", font_files=[build_font("Brand", "中")]) == 0.5
    assert measure_width("中", "Han Serif") == 0.7
    assert measure_width("Hello", "Han Serif") == measure_width("Hello")


def test_character_without_a_font_is_one_em_and_has_no_face(font_directory):
    shaper = get_shaper("Arial", 400, Theme())
    assert shaper.measure_width("中文👍🏽ที่") == 4
    assert list(shaper.split_runs("a中文")) == [(shaper.face, "a"), (None, "中文")]


def test_metric_compatible_font_stands_in(build_font, font_directory):
    (font_directory / "font.ttf").write_bytes(build_font("Carlito"))
    assert measure_width("ab", "Calibri") == 1


def test_unknown_families_are_reported_at_their_paths(font_directory):
    elements = [ElementSpec(label="text"), ElementSpec(label="text", font=Font(family="B"))]
    expected = ["$.theme.heading_font_family", "$.elements[1].font.family"]
    assert list_fault_paths(elements, heading_font_family="A") == expected
    with pytest.raises(SpecError, match=r"\$\.children\[1\]\.font\.family"):
        validate_fonts(elements, Theme(), "$.children[{}]".format)
    with pytest.raises(SpecError, match=r"\$\.theme\.font_family: .* theme\.font_files"):
        measure_width("a", "A", font_family="A")


def test_fallback_family_measures_an_unknown_family(font_directory):
    assert measure_width("Hello", "A", fallback_font_family="Arial") == measure_width("Hello")
    assert list_fault_paths(fallback_font_family="B") == ["$.theme.fallback_font_family"]


def test_unusable_font_files_are_reported_at_their_paths(build_font, tmp_path):
    data = build_font("Brand")
    font_files = [data, tmp_path / "absent.ttf", tmp_path, b"", b"damaged", data[: len(data) // 2]]
    expected = [f"$.theme.font_files[{index}]" for index in range(1, 6)]
    assert list_fault_paths(font_files=font_files) == expected


def test_sized_cache_is_cleared_at_its_capacity():
    cache = SizedCache(10)
    for key in "abc":
        cache.put(key, key.upper(), 4)
    assert list(map(cache.get, "abc")) == [None, None, "C"]


def test_text_libraries_are_imported_on_first_use():
    code = "import sys, sdk.text.typesetting; print({'uharfbuzz', 'icu4py'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
