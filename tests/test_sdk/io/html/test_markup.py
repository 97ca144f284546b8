"""The source of HTML pages with content."""

import base64
import io
import random
import re
from html.parser import HTMLParser

import attrs
import PIL.Image
import pytest

import sdk
from chromium import format_page
from content_samples import (
    SAMPLES,
    bullets,
    button,
    caption,
    card,
    checkbox,
    field,
    footer,
    group,
    heading,
    link,
    navbar,
    photo,
    sidebar,
    text,
    title,
)
from helpers import collect_fault_paths
from sdk import Canvas, Element, ElementSpec, Font, Image, Layout, LayoutSpec, Span, Theme
from sdk.domain.roles import ROLES

VOID_TAGS = ("img", "input", "meta", "br")
MARKUP = "\"'></style></title></textarea><script>top.ran=1</script>&amp;{}\\"


class Page(HTMLParser):
    """`paths` has the chain of tags down to each element, and `texts` each element's text."""

    def __init__(self, layouts):
        super().__init__()
        self.source, self.stack, self.tags = format_page(layouts), [], []
        self.paths, self.texts, self.attributes = {}, {}, {}
        self.feed(self.source)
        assert not self.stack
        self.style, self.body = re.fullmatch(
            r".*?<style>(.*)</style>.*?<body>(.*)</body>.*", self.source, re.DOTALL
        ).groups()

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        self.tags.append((tag, attributes))
        self.stack.append((tag, id_ := attributes.get("data-id")))
        if id_ is not None:
            self.paths[id_] = [name for name, _ in self.stack]
            self.texts[id_], self.attributes[id_] = "", attributes
        if tag in VOID_TAGS:
            self.stack.pop()

    def handle_endtag(self, tag):
        assert self.stack.pop()[0] == tag

    def handle_data(self, data):
        if ids := [id_ for _, id_ in self.stack if id_ is not None]:
            self.texts[ids[-1]] += data

    def count_tags(self, name):
        return sum(tag == name for tag, _ in self.tags)


def generate_layouts(elements, sizes=((1280, None),), model="web", **fields):
    specs = [LayoutSpec(Canvas(*size), elements, **fields) for size in sizes]
    return [sdk.generate(spec, config=sdk.Config(model=model), seed=0) for spec in specs]


def format_element(label, **fields):
    """The markup of one element, without its attributes and indentation."""
    element = Element("a", label, 0, 0, 600, 400, font=Font(size=16), **fields)
    body = Page(Layout(Canvas(600, 400), [element])).body
    markup = re.sub(r' class="[^"]*" data-id="a"|(?<=>)\n *|\n *(?=<)', "", body)
    return markup.removeprefix('<main class="frame"><div class="poster">')[: -len("</div></main>")]


def encode_png(color):
    PIL.Image.new("RGB", (60, 40), color).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_roles_become_semantic_elements_in_reading_order():
    (layout,) = generate_layouts(
        [
            navbar(link("Docs", id="docs"), button("Join", id="join", link="/join")),
            sidebar(link("Start", id="start")),
            title("Plans", id="title"),
            photo(id="photo"),
            caption("Our roastery", id="caption"),
            heading("Monthly", id="monthly"),
            group(*(card(heading(name, id=name), text("Beans")) for name in ("solo", "duo"))),
            caption("Email", id="label"),
            field("you@example.com", id="email"),
            group(checkbox, text("Remember me", id="remember")),
            button("Send", id="send"),
            footer(text("Terms", id="terms")),
        ]
    )
    page = Page(layout)
    expected = {
        **{"docs": "header nav a", "join": "header a", "start": "aside nav a", "title": "main h1"},
        **{"caption": "main figure figcaption", "monthly": "h2", "solo": "article h3"},
        **{"label": "label", "email": "input", "remember": "label", "send": "button"},
        "terms": "footer p",
    }
    for id_, tags in expected.items():
        assert " ".join(tag for tag in page.paths[id_] if tag != "div").endswith(tags)
    assert list(page.paths) == [element.id for element in layout]
    controls = {attributes.get("id"): attributes for tag, attributes in page.tags if tag == "input"}
    assert controls[page.attributes["label"]["for"]]["placeholder"] == "you@example.com"
    assert controls[page.attributes["remember"]["for"]]["type"] == "checkbox"


@pytest.mark.parametrize(
    ("label", "fields", "expected"),
    [
        ("text", {"text": "a\vb"}, "<p>a<br>b</p>"),
        ("text", {"text": "a\n\nb"}, "<div><p>a</p><p><br></p><p>b</p></div>"),
        ("text", {"text": "a  b"}, '<p><span class="verbatim">a  b</span></p>'),
        ("quote", {"text": "a"}, "<blockquote><p>a</p></blockquote>"),
        ("code", {"text": "if a:\n\tb < c"}, "<pre><code>if a:\n\tb &lt; c</code></pre>"),
        ("link", {"text": "a", "link": "/b?c&d"}, '<a href="/b?c&amp;d">a</a>'),
        ("heading", {"text": "a", "link": "/b"}, '<h1><a href="/b">a</a></h1>'),
        ("bullets", {"text": "a\n\tb\nc"}, "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>"),
        (
            "bullets",
            {"text": "\ta"},
            '<ul><li class="unmarked"><ul><li>a</li></ul></li></ul>',
        ),
        (
            "bullets",
            {"text": "a\nb\nc", "numbers": [4, 5, None]},
            '<div><ol><li value="4">a</li><li>b</li></ol><ul><li>c</li></ul></div>',
        ),
        (
            "text",
            {"text": "abc", "spans": [Span(0, 2, bold=True, link="/x"), Span(1, 3, italic=True)]},
            '<p><a href="/x"><strong>a</strong><strong><em>b</em></strong></a><em>c</em></p>',
        ),
        (
            "text",
            {"text": "ab", "spans": [Span(0, 1, code=True), Span(1, 2, strikethrough=True)]},
            "<p><code>a</code><s>b</s></p>",
        ),
        (
            "table",
            {"table": [["a", "b"], ["c", "1"]], "spans": [Span(0, 1, bold=True, cell=(1, 0))]},
            '<div><table><thead><tr><th scope="col">a</th>'
            '<th class="align-right" scope="col">b</th>'
            '</tr></thead><tbody><tr><td><strong>c</strong></td><td class="align-right">1</td></tr>'
            "</tbody></table></div>",
        ),
    ],
)
def test_text_structure_becomes_markup(label, fields, expected):
    assert format_element(label, **fields) == expected


def test_repeats_share_classes_and_need_no_positioning():
    page = Page(sdk.generate(SAMPLES["team page 1280xauto"][1], config=sdk.Config(model="web")))
    classes = {a["class"] for id_, a in page.attributes.items() if id_.startswith("heading")}
    assert len(classes) == 1
    assert "grid-template-columns: repeat(" in page.style
    assert not re.search("position: absolute|style=|<br|<script", page.source)


def test_layouts_of_one_spec_share_one_copy_of_the_content():
    elements = [title("Plans", id="title"), text("Cancel at any time")]
    layouts = generate_layouts(elements, [(1280, None), (390, None), (768, None)])
    page = Page(layouts)
    assert (page.body.count("Cancel at any time"), page.count_tags("section")) == (1, 0)
    assert {*re.findall(r"\d+", " ".join(re.findall("@media .*", page.style)))} == {"616", "1024"}
    assert page.source == format_page(layouts[::-1])


@pytest.mark.parametrize(
    ("model", "sizes", "section_count"),
    [
        ("poster", [(320, 50), (728, 90)], 0),
        ("poster", [(300, 250), (728, 90), (300, 600)], 3),
        ("web", [(1280, None), (1280, None)], 2),
        ("mobile-ui", [(390, 844), (1170, 2532)], 2),  # both are 390 CSS pixels wide
    ],
)
def test_equal_widths_become_sections(model, sizes, section_count):
    page = Page(generate_layouts([title("Sale")], sizes, model))
    assert page.count_tags("section") == section_count
    assert page.body.count("Sale") == max(section_count, 1)
    assert (page.count_tags("h1"), page.count_tags("main")) == (1, 1)


def test_different_content_becomes_sections():
    first = generate_layouts([title("One")], [(390, None), (1280, None)])
    second = generate_layouts([title("Two")], [(768, None)], notes="Pause <here>")
    third = generate_layouts([title("Two"), text("More")], [(900, None)])
    boxes = Layout(Canvas(400, 300), [Element("box", "icon", 0, 0, 10, 10)])
    page = Page([*first, *second, *third, boxes])
    assert [page.body.count(f">{word}<") for word in ("One", "Two", "More", "icon")] == [1, 2, 1, 1]
    assert re.search(r"<details.*Pause &lt;here&gt;", page.body, re.DOTALL)


def test_users_text_stays_text():
    theme = Theme(font_family=MARKUP, fallback_font_family="Arial")
    labels = ["title", "text", "bullets", "code", "quote", "button", "link", "checkbox", MARKUP]
    elements = [
        Element(f"{index}{MARKUP}", label, 0, 100 * index, 900, 90, text=MARKUP, link=f"/{MARKUP}")
        for index, label in enumerate(labels)
    ]
    elements += [
        Element("input", "input", 0, 900, 900, 90, text=MARKUP),
        Element("table", "table", 0, 1000, 900, 90, table=[[MARKUP]]),
        Element("image", "image", 0, 1100, 90, 60, image=Image(encode_png("red"), alt=MARKUP)),
        Element("controls", "text", 0, 1200, 900, 90, text="a\0b\x1b\ud800"),
    ]
    layout = Layout(Canvas(900, 1300), elements, MARKUP, theme=theme, notes=MARKUP, medium="web")
    for page in (Page(layout), Page([layout, layout])):
        assert (page.count_tags("script"), page.count_tags("style")) == (0, 1)
        assert "<" not in re.sub("@media .*", "", page.style)
        assert page.style.count("{") == page.style.count("}")
        assert all(page.texts[e.id].strip() == MARKUP for e in elements[: len(labels)])
        assert page.attributes["input"]["placeholder"] == page.attributes["image"]["alt"] == MARKUP
        assert (page.texts["table"].strip(), page.texts["controls"]) == (MARKUP, "ab\ufffd")


@pytest.mark.parametrize(
    "target",
    ["javascript:alert(1)", " JaVaScRiPt:x", "java\tscript:x", "data:text/html,x", "vbscript:x"],
)
def test_unsafe_link_keeps_only_its_text(target):
    elements = [
        *(ElementSpec(label=label, text="Go", link=target) for label in ("link", "button", "text")),
        text("Go", spans=[Span(0, 2, link=target)]),
        ElementSpec(label="table", table=[["Go"]], spans=[Span(0, 2, link=target, cell=(0, 0))]),
        ElementSpec(label="image", image=Image(encode_png("red")), link=target),
        card(bullets("Go"), link=target),
    ]
    page = Page(generate_layouts(elements))
    assert "href" not in page.body
    assert page.body.count(">Go<") == 6


def test_links_are_never_nested():
    inner = link("Read more", link="/outer", spans=[Span(0, 4, link="/inner")])
    page = Page(generate_layouts([card(heading("News"), inner, link="/card")]))
    assert re.findall(r'<a [^>]*href="([^"]*)"[^>]*>[^<]*</a>', page.body) == [
        *("/inner", "/outer", "/card")
    ]


def test_images_are_embedded_once_without_their_paths(tmp_path):
    for name in ("red", "blue"):
        (tmp_path / f"{name}.png").write_bytes(encode_png(name))
    names = "red", "red", "red", "blue"
    elements = [ElementSpec(label="image", image=Image(tmp_path / f"{n}.png")) for n in names]
    page = Page(generate_layouts(elements, [(390, None), (1280, None)]))
    uris = re.findall(r'data:image/png;base64,([^"]*)', page.source)
    colors = [PIL.Image.open(io.BytesIO(base64.b64decode(uri))).getpixel((0, 0)) for uri in uris]
    assert sorted(colors) == [(0, 0, 255), (255, 0, 0)]
    assert page.count_tags("img") == 4
    assert not re.search(f"{re.escape(tmp_path.name)}|red.png", page.source)


def test_unreadable_image_is_reported_and_keeps_the_old_file(tmp_path):
    element = Element("a", "image", 0, 0, 90, 60, image=Image(tmp_path / "missing.png"))
    (path := tmp_path / "page.html").write_text("old")
    layouts = [Layout(Canvas(400, 300), [attrs.evolve(element, image=None)], theme=Theme())]
    layouts.append(Layout(Canvas(400, 300), [element]))
    faults = collect_fault_paths(sdk.write_layouts, layouts, path)
    assert faults == ["$.layouts[1].elements[0].image.source"]
    assert path.read_text() == "old"


def test_deep_hierarchy_and_degenerate_boxes_are_written():
    elements = [
        Element(
            f"e{i}", "card", i, i, 2000 - 2 * i, 2000 - 2 * i, parent=f"e{i - 1}" if i else None
        )
        for i in range(600)
    ]
    elements += [
        Element(f"{label}{size}", label, 5, 5, *size, **fields)
        for size in ((0, 0), (0, 9), (9, 0), (1e-9, 1e-9))
        for label, fields in (
            ("text", {"text": "a b"}),
            ("table", {"table": [["a", "b"], ["1", "2"]]}),
            ("image", {"image": Image(encode_png("red"))}),
            ("icon", {}),
        )
    ]
    for medium in ("web", "poster"):
        page = Page(Layout(Canvas(2000, 2000), elements, theme=Theme(), medium=medium))
        assert len(page.paths) == len(elements)
        assert not re.search(r"\b(nan|inf)", page.style)
    assert Page(Layout(Canvas(10, 10), theme=Theme())).count_tags("main") == 1


def test_any_characters_are_written():
    rng = random.Random(0)
    alphabet = [*'ab <&"\t\n\r\v\f\0\x1c\x85\xa0\xad\u2028\u2029\u200b\ud800\uffff', "\u05d0", "語"]
    for label in ROLES:
        for _ in range(6):
            content = "".join(rng.choices(alphabet, k=rng.randint(1, 60)))
            fields = rng.choice([{"text": content}] * 3 + [{"table": [[content], [content]]}])
            element = Element("a", label, 0, 0, 90, 900, font=Font(size=16), **fields)
            page = Page(Layout(Canvas(400, 900), [element], medium=rng.choice(["web", None])))
            shown = page.texts["a"] + page.attributes["a"].get("placeholder", "")
            assert shown.count("a") == content.count("a") * len(fields.get("table", [0]))


def test_layout_without_content_keeps_its_output():
    layout = Layout(Canvas(400, 300), [Element("a", "text", 1, 2, 30, 40, text="b")])
    assert format_page(layout).startswith(
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n<title>Layouts</title>\n<style>\n'
        "body { margin: 16px; background: #eee; font: 14px sans-serif }\n.layout { position:"
    )
