"""The rules that do not depend on a layout's geometry. A page has only those that it needs."""

import re
from collections.abc import Iterator

from ...text.styles import BULLET_INDENT, CHECKBOX_INDENT, CHECKBOX_SIZE, get_role_style
from .stylesheet import format_rule

_SPACING = get_role_style("text").paragraph_spacing
_CHECKBOX_GAP = CHECKBOX_INDENT - CHECKBOX_SIZE

# By a pattern that the markup must contain: selectors and their declarations.
_RULES = {
    "": {"*": "box-sizing: border-box; min-width: 0; max-width: 100%; margin: 0; padding: 0"},
    r"<h\d": {"h1, h2, h3, h4, h5, h6": "font: inherit; text-wrap: balance"},
    # Full-width punctuation keeps the width that it was measured with.
    "[\u3001-\u301f\uff01-\uff60]": {"html": "text-spacing-trim: space-all"},
    "<p[ >]|<li": {"p, li": "text-wrap: pretty"},
    r"</p>\s*<p>": {"p:not([class]) + p:not([class])": f"margin-top: {_SPACING}em"},
    "<li": {
        "ul, ol": f"padding-inline-start: {BULLET_INDENT}em",
        "li + li, li > :is(ul, ol)": f"margin-top: {_SPACING}em",
    },
    "<ul": {"ul": r'list-style-type: "\2022\2002"'},
    "<ul>": {
        "li ul": r'list-style-type: "\2013\2002"',
        "li li ul": r'list-style-type: "\2022\2002"',
    },
    r"</[uo]l>\s*<[uo]l>": {":is(ul, ol):not([class]) + :is(ul, ol)": f"margin-top: {_SPACING}em"},
    'class="unmarked"': {".unmarked": "list-style: none"},
    "<a ": {"a": "color: inherit"},
    "<a class": {"a[class]:not(:hover)": "text-decoration: none"},
    "<strong": {"strong": "font-weight: bold"},
    # Without a line height, the metrics of its font cannot enlarge the line.
    "<code": {"code": "font: inherit; line-height: 0"},
    "<pre": {"pre": "font: inherit; white-space: pre-wrap; tab-size: 4"},
    'class="verbatim"': {".verbatim": "white-space: pre-wrap; tab-size: 4"},
    "<button|<input|<textarea": {
        "button, input, textarea": """border: 0; background: none; color: inherit; font: inherit;
            text-align: inherit; text-rendering: inherit"""
    },
    "<button": {"button": "cursor: pointer"},
    "<textarea": {"textarea": "field-sizing: content; resize: none"},
    'placeholder="': {
        "input": "text-overflow: ellipsis",
        "::placeholder": "color: inherit; opacity: 1",
    },
    'type="checkbox"': {
        '[type="checkbox"]': f"""width: {CHECKBOX_SIZE}em; height: {CHECKBOX_SIZE}em;
            margin-block: -0.2em; margin-inline: -{CHECKBOX_INDENT:g}em {_CHECKBOX_GAP:g}em;
            accent-color: var(--accent)"""
    },
    'class="standalone"': {
        ".standalone": """display: block; width: min(1.4em, 100%); height: auto; max-height: 100%;
            aspect-ratio: 1; margin: auto"""
    },
    'role="switch"': {
        'label:has([role="switch"])': "position: relative",
        '[role="switch"]': """appearance: none; position: absolute; inset: 0; width: auto;
            height: 100%; aspect-ratio: 1.7; margin: auto; border-radius: 99em;
            background: left / 59% 100% no-repeat var(--track);
            background-image: radial-gradient(closest-side, var(--background) 74%, #0000 78%)""",
        '[role="switch"]:checked': "background-position: right; background-color: var(--accent)",
    },
    "<img": {"img": "display: block; min-height: 0; object-fit: cover"},
    "<table": {
        ":has(> table)": "overflow: auto hidden",
        "table": "width: 100%; border-spacing: 0; font: inherit",
        "th": "font-weight: bold; text-align: inherit",
    },
    'class="align-left"': {".align-left": "text-align: left"},
    'class="align-center"': {".align-center": "text-align: center"},
    'class="align-right"': {".align-right": "text-align: right"},
    'class="backdrop': {
        ".backdrop": """position: absolute; inset: 0; z-index: -1; width: 100%; height: 100%;
            border-radius: inherit"""
    },
    'class="overlay"': {".overlay": "position: absolute; inset: 0"},
    '<a class="overlay"': {
        ":has(> a.overlay) :is(a, button, input, textarea):not(.overlay)": """position: relative;
            z-index: 1"""
    },
    'class="sections"': {".sections": "display: flex; flex-direction: column; gap: 24px"},
    'class="boxes"': {".boxes": "overflow: auto", ".boxes *": "max-width: none"},
    'class="notes"': {".notes": "width: 40em; margin: 0 auto; padding: 0 16px"},
}


def iter_base_rules(markup: str) -> Iterator[str]:
    for pattern, rules in _RULES.items():
        if re.search(pattern, markup):
            for selector, text in rules.items():
                pairs = (declaration.strip().partition(": ") for declaration in text.split(";"))
                yield format_rule(selector, {name: value for name, _, value in pairs})
