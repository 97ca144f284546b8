"""Where pages break, and what each page keeps of its spec."""

import random
from itertools import pairwise

import pytest

import sdk
from content_samples import bullets, caption, card, footer, group, heading, photo, text, title
from sdk import Canvas, ElementSpec, LayoutSpec, Span
from sdk.domain.pages import FitLevel
from sdk.pipeline.fragments import Fragment
from sdk.pipeline.pagination import list_page_ranges

SLIDE = Canvas(960, 540)


def paginate_elements(*elements, canvas=SLIDE, **fields):
    return sdk.generate_series([LayoutSpec(canvas, [title("Topic"), *elements], **fields)], seed=0)


def join_items(item_count):
    return "\n".join(f"Item {index}" for index in range(item_count))


@pytest.mark.parametrize("fragment_count", [10, 17, 19, 100, 5000])
def test_pages_are_few_and_balanced_and_need_few_estimates(fragment_count):
    calls = []

    def get_fit(start, end):
        calls.append(end - start)
        return FitLevel.COMFORTABLE if end - start <= 9 else FitLevel.OVERFLOWING

    ranges = list_page_ranges([Fragment(0, 0.6, 1)] * fragment_count, get_fit)
    lengths = [end - start for start, end in ranges]
    assert (len(ranges), sum(lengths)) == (-(-fragment_count // 9), fragment_count)
    assert max(lengths) - min(lengths) <= 1
    assert lengths[0] >= lengths[-1]
    assert sum(calls) < 10 * fragment_count


def test_numbers_and_spans_follow_their_items():
    items = [f"Step {index} is **" for index in range(1, 31)]
    source = "\n".join(items)
    spans = [
        Span(start := source.index(f"p {i} ") + 2, start + len(str(i)), bold=True)
        for i in (1, 15, 30)
    ]
    spans.append(Span(0, len(source), italic=True))
    pages = paginate_elements(bullets(source, id="list", numbers=range(1, 31), spans=spans))
    parts = [page["list"] for page in pages]
    assert len(parts) > 2
    assert "\n".join(part.text for part in parts) == source
    assert [number for part in parts for number in part.numbers] == list(range(1, 31))
    assert [p.text[s.start : s.end] for p in parts for s in p.spans if s.bold] == ["1", "15", "30"]
    assert all(Span(0, len(part.text), italic=True) in part.spans for part in parts)


def test_table_repeats_its_header_and_keeps_its_columns():
    rows = [["Item", "Notes"], *([str(i), "A much longer note" * (i == 33)] for i in range(1, 41))]
    spans = [Span(0, 4, italic=True, cell=(0, 0)), Span(0, 2, bold=True, cell=(33, 0))]
    parts = [p["t"] for p in paginate_elements(ElementSpec("t", "table", table=rows, spans=spans))]
    assert len(parts) > 2
    assert {part.table[0] for part in parts} == {("Item", "Notes")}
    assert [list(row) for part in parts for row in part.table[1:]] == rows[1:]
    assert all(part.column_widths == pytest.approx(parts[0].column_widths) for part in parts)
    assert all(spans[0] in part.spans for part in parts)
    assert [p.table[s.cell[0]][0] for p in parts for s in p.spans if s.bold] == ["33"]


def test_paragraph_breaks_between_sentences():
    source = "".join(f"Sentence number {index} ends here, after a clause. " for index in range(80))
    parts = [page["text"].text for page in paginate_elements(text(source, id="text"))]
    assert len(parts) > 2
    assert "".join(parts) == source
    assert all(part.startswith("Sentence") for part in parts)


def test_code_breaks_between_blocks():
    source = "\n\n".join(f"def run_{index}():\n    start()\n    stop()" for index in range(12))
    parts = [page["c"].text for page in paginate_elements(ElementSpec("c", "code", text=source))]
    assert len(parts) > 1
    assert "\n".join(parts) == source
    assert all(part.startswith("def") for part in parts)


def test_cards_stay_whole_and_may_exceed_the_element_limit():
    cards = [card(heading(f"Card {index}"), text("Two words")) for index in range(180)]
    pages = paginate_elements(group(*cards, id="grid"))
    labels = [[e.label for e in page if e.parent not in (None, "grid")] for page in pages]
    assert all(names == ["heading", "text"] * (len(names) // 2) for names in labels)
    assert sum(map(len, labels)) == 360


def test_pages_keep_bars_and_their_own_constraints_and_the_first_keeps_the_notes():
    constraints = [sdk.Above("intro", "list"), sdk.Size(elements=["list"], max_width=500)]
    elements = [
        text("Before", id="intro"),
        bullets(join_items(30), id="list"),
        footer(caption("A")),
    ]
    pages = paginate_elements(*elements, constraints=constraints, notes="Say this", name="plan")
    assert [page.notes for page in pages] == ["Say this"] + [None] * (len(pages) - 1)
    assert [page.name for page in pages[:2]] == ["plan", "plan (2)"]
    assert ["intro" in page for page in pages] == [True] + [False] * (len(pages) - 1)
    assert all(page["list"].width <= 500 and "footer_1" in page for page in pages)


def test_optional_element_is_omitted_only_if_that_avoids_a_split():
    extra = text("An aside. " * 60, id="aside", optional=True)
    (page,) = paginate_elements(bullets(join_items(8)), extra)
    assert page.omitted == ("aside",)
    pages = paginate_elements(bullets(join_items(30)), extra)
    assert "".join(p["aside"].text for p in pages if "aside" in p) == extra.text


def test_bar_that_leaves_no_room_at_the_shared_size_does_not_give_a_page_for_each_item():
    pages = paginate_elements(bullets(join_items(60)), footer(text("Small print. " * 90)))
    assert len(pages) < 12


def draw_blocks(rng):
    counter = iter(range(10**6))

    def draw_words(maximum):
        return " ".join(f"w{next(counter)}" for _ in range(rng.randint(1, maximum)))

    def draw_list():
        levels = [0]
        for _ in range(rng.randint(0, 25)):
            levels.append(rng.randint(0, min(levels[-1] + 1, 2)))
        return [bullets("\n".join("\t" * level + draw_words(14) for level in levels))]

    def draw_table():
        rows = [[draw_words(5) for _ in "abc"] for _ in range(rng.randint(1, 20))]
        return [ElementSpec(label="table", table=[["A", "B", "C"], *rows])]

    builders = [
        draw_list,
        draw_table,
        lambda: [heading(draw_words(3)), text(draw_words(200))],
        lambda: [photo(rng.uniform(0.5, 2.5)), caption(draw_words(6))],
        lambda: [
            card(heading(draw_words(2)), text(draw_words(12))) for _ in range(rng.randint(2, 9))
        ],
        lambda: [group(heading(draw_words(2)), *draw_list()) for _ in "ab"],
        lambda: [ElementSpec(label="quote", text=draw_words(40))],
        lambda: [ElementSpec(label="code", text="\n".join(draw_words(9) for _ in range(20)))],
    ]
    return [element for _ in range(rng.randint(1, 4)) for element in rng.choice(builders)()]


def list_words(elements):
    texts = [e.text or "" for e in elements if e.label != "title" and not e.table]
    cells = [cell for e in elements if e.table for row in e.table[1:] for cell in row]
    return sorted(" ".join([*texts, *cells]).split())


def check_random_series(seed, **fields):
    rng = random.Random(seed)
    canvas = rng.choice([SLIDE, Canvas(1024, 768), Canvas(390, 844)])
    specs = [LayoutSpec(canvas, [title("Topic"), *draw_blocks(rng)], **fields) for _ in range(3)]
    pages = sdk.generate_series(specs, seed=seed)
    elements = [element for page in pages for element in page]
    assert list_words(elements) == list_words([e for spec in specs for e in spec.elements])
    sizes = {(e.label, e.font.size) for e in elements if e.font}
    assert len(sizes) == len(dict(sizes))
    assert len({(page.elements[0].x, page.elements[0].y) for page in pages}) == 1
    for page in pages:
        labels = [element.label for element in page]
        assert not sdk.validate(page).violations
        assert labels[0] == "title"
        assert labels[-1] not in ("title", "heading")
        assert all((a == "image") == (b == "caption") for a, b in pairwise([*labels, None]))
    parts = [page.by_id for page in pages]
    for before, after in pairwise(parts):
        for id_ in before.keys() & after.keys():
            if before[id_].label == after[id_].label == "bullets":
                last, first = before[id_].text.split("\n")[-1], after[id_].text.split("\n")[0]
                assert first.count("\t") <= last.count("\t")


@pytest.mark.parametrize("seed", range(25))
def test_random_content_is_kept_whole_and_consistent(seed):
    check_random_series(seed)
