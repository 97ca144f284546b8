from helpers import build_text_layout
from sdk.pipeline.ranking import select_diverse


def test_selects_most_typical_layout_then_dissimilar_ones():
    layouts = [build_text_layout(a=(0, y, 100, 100)) for y in (0, 15, 30, 700)]
    assert select_diverse(layouts, set(), 2) == [layouts[1], layouts[3]]
    assert select_diverse(layouts[:1] * 3, set(), 2) == layouts[:1]
