"""Reading Markdown outlines in tests, and random outlines whose words are unique."""

import io
import itertools
import re

import sdk

IMAGE_URI = "data:image/svg+xml,%3Csvg%20viewBox='0%200%204%203'/%3E"
WORD = re.compile(r"w\d+x")

# `@` stands for a word, `%%` for random inline content, and `IMG` for an image source.
_INLINES = (
    *("@", "@ @", "**@**", "*@ **@***", "~~@~~", "`@`", "@  \n@", "@\\\n@", "@<br>@", "&amp;@"),
    *("[@](http://a.b/@)", '[@](u "@")', "[@](javascript:@)", "[](@)", "<http://@.org>", "[@][r]"),
    *("![@](IMG)", '![@ *@*](IMG "@")', "[![@](IMG)](http://@)", '<img alt="@" src="IMG">'),
    *("<b>@</b>", "<@>", "<b>@", "@</i>", "<sup>@</sup>", "<!-- @ -->", "@[^1]", "[^@]", "@ | @"),
    *("<script>@</script>", "<code>@<i>@</i></code>", "http://@.org/@", "$@$", "{@}"),
)
_BLOCKS = (
    *("# %%", "## %%", "### %%", "#### @", "##@", "@\n===", "@\n---", "---", "#", "%%", "%% %%"),
    *("- %%\n  - %%\n- %%", "1. %%\n  - @\n\n   %%\n3. @", "- [x] %%", "• %%", "-", "- - %%"),
    *("> %%\n>\n> > %%", "> [!TIP]\n> @", "```\n@\n  @\n```", "    @", "<pre>@<br>@</pre>"),
    *("|%%|@|\n|-|-|\n|%%|\n|@|@|%%|@|", "<table>@<tr>@<td>%%<td>@</table>", "<table><td>@"),
    *("<ul>@<li>@<li>%%</ul>", "<div>\n%%\n</div>", "<h2>@</h2>@", "<blockquote>@", "</ul>"),
    *("<!--\n@\n\n@\n-->", "Note:\n%%", "Note: @", "???", "[^1]: %%\n    @", "[^2]: @[^2]"),
    *("[r]: http://a.b", "[@]: @", "[//]: # (@)", "::: tip @\n%%\n:::", "::: notes\n\n@\n\n:::"),
    ":::: columns\n@\n::: column\n### @\n%%\n:::\n::: column\n- %%\n:::\n::::",
)
_PREFIXES = "", "", "", "", "", "", "> ", "  ", "\t"
_HEADERS = "", "", "% @\n% @\n\n", "---\ntitle: @\nauthor: [@, {name: @}]\nabstract: @\n---\n"


def read_outline(text, **options):
    specs = sdk.read_specs(io.BytesIO(text.encode()), format="markdown", **options)
    return [spec for _, spec in specs]


def draw_outline(rng):
    """Markdown that combines every construct, not always in a well-formed way."""
    parts = [rng.choice(_HEADERS)]
    for _ in range(rng.randint(1, 10)):
        block = re.sub("%%", lambda _: rng.choice(_INLINES), rng.choice(_BLOCKS))
        parts += [re.sub("(?m)^", rng.choice(_PREFIXES), block), rng.choice(["\n", "\n\n", "\n\n"])]
    indices = itertools.count()
    text = re.sub("@", lambda _: f"w{next(indices)}x", "".join(parts) + "\n\n# @")
    return text.replace("IMG", IMAGE_URI)


def list_words(document):
    """The words in the text, tables, links, alternative texts and notes of a spec or a layout."""
    strings = [document.notes]
    for e in document.elements:
        strings += [e.text, e.link, e.image and e.image.alt, *(s.link for s in e.spans or ())]
        strings += [cell for row in e.table or () for cell in row]
    return WORD.findall(" ".join(filter(None, strings)))
