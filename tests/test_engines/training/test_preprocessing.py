from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sdk
from layout_sdk_engines.training.dataset import to_samples
from layout_sdk_engines.training.pages import preprocess_pages
from layout_sdk_engines.training.slides import preprocess_slides

MODEL = sdk.ModelInfo(("footer", "instructor", "picture", "text_box", "title", "text"))
TITLE = ("title", 80, 60, 400, 70)


def apply_preprocessor(preprocess, *pages, canvas=(1280, 720)):
    """Each of `pages` is a list of (label, x, y, width, height). Returns samples and notes."""
    layouts = [
        sdk.Layout(sdk.Canvas(*canvas), [sdk.Element("", *fields) for fields in page])
        for page in pages
    ]
    notes = Counter()
    return preprocess(to_samples(layouts, MODEL, notes), MODEL, notes), +notes


def test_pages_get_equal_line_heights_and_gaps_and_keep_their_column():
    column = [
        ("title", 10, 1),
        ("text", 11, 20),
        ("title", 33, 2),
        ("text", 35, 40),
        ("title", 78, 2),
    ]
    page = [(label, 10, top, 50, height) for label, top, height in column]
    samples, _ = apply_preprocessor(preprocess_pages, page, canvas=(127, 127))
    boxes = 127 * np.stack([sample.boxes for sample in samples])
    heights, gaps = np.diff(boxes[..., 2:])[..., 0], boxes[:, 1:, 2] - boxes[:, :-1, 3]
    assert np.ptp(heights[:, ::2], axis=1).max() < 0.05
    assert 1.3 < heights[:, ::2].min() < heights[:, ::2].max() < 2.3
    assert np.ptp(gaps[:, 1::2], axis=1).max() < 0.05
    assert np.ptp(boxes[..., :2], axis=1).max() < 0.05
    assert abs(boxes[0, :, 2] - [top for _, top, _ in column]).max() < 1
    # The other variants move lines between the paragraphs, and the column keeps its extent.
    assert np.ptp(heights[:, 1]) > 10
    assert abs(boxes[:, -1, 3] - 80).max() < 1
    assert len({sample.log_aspect for sample in samples}) == len(samples) > 1


@given(st.randoms())
def test_page_variants_of_any_columns_have_no_overlap(rng):
    page = []
    for left in (10, 66):
        top = 5
        for _ in range(rng.randint(1, 5)):
            page.append((rng.choice(["text", "title"]), left, top, 50, rng.choice([1, 2, 5, 20])))
            top += page[-1][-1] + rng.randint(0, 3)
    samples, _ = apply_preprocessor(preprocess_pages, page, canvas=(127, 127))
    assert samples
    for sample in samples:
        for is_left in (True, False):
            edges = sample.boxes[(sample.boxes[:, 0] < 0.3) == is_left, 2:].ravel()
            assert np.diff(edges).min() > -1e-9


def test_slides_align_text_boxes_and_drop_duplicates():
    slide = [TITLE, ("text_box", 85, 200, 700, 100), ("text_box", 77, 330, 500, 110)]
    (sample,), notes = apply_preprocessor(preprocess_slides, slide, slide)
    assert notes == {"slides left out as repeats": 1}
    assert sample.boxes[:, :2].tolist() == [[0.06, 0.94]] * 3
    assert np.diff(sample.boxes[1, 2:]) == pytest.approx(np.diff(sample.boxes[2, 2:]))


def test_slide_yields_samples_with_and_without_non_content_elements():
    body = [("text_box", 80, 150, 900, 60), ("picture", 400, 250, 500, 400)]
    slide = [TITLE, *body, ("instructor", 950, 400, 330, 320)]
    (content_only, complete), _ = apply_preprocessor(preprocess_slides, slide)
    _, text, picture = content_only.boxes
    assert text[1] < picture[0]
    assert complete.boxes[:3, 1].max() < complete.boxes[3, 0] == 950 / 1280


@given(st.randoms())
def test_preprocessed_slide_boxes_are_disjoint_and_within_margins(rng):
    slide = [
        (rng.choice(MODEL.labels[2:5]), *(rng.randint(20, limit) for limit in (900, 500, 380, 220)))
        for _ in range(rng.randint(2, 8))
    ]
    samples, notes = apply_preprocessor(preprocess_slides, slide)
    assert len(samples) + notes.total() == 1
    constraints = [sdk.NoOverlap(), sdk.Margin(0.05), sdk.Size(min_width=0.01, min_height=0.01)]
    for sample in samples:
        elements = [
            sdk.Element("", "any", left, top, right - left, bottom - top)
            for left, right, top, bottom in sample.boxes
        ]
        assert sdk.validate(sdk.Layout(sdk.Canvas(1, 1), elements), constraints).ok
