"""Scaling the text properties of a part."""

import pytest

from sdk.io.pptx.nodes import parse_xml
from sdk.io.pptx.text_scaling import scale_text


@pytest.mark.parametrize(
    ("spacing", "expected"), [("150", "75"), ("1.5pt", "75"), ("-1pt", "-50"), ("0.125in", "450")]
)
def test_letter_spacing_is_scaled_in_hundredths_of_a_point(spacing, expected):
    run_properties = parse_xml(f'<rPr xmlns="urn:test" sz="2400" spc="{spacing}"/>'.encode())
    scale_text(run_properties, 0.5)
    assert dict(run_properties.attrib) == {"sz": "1200", "spc": expected}
