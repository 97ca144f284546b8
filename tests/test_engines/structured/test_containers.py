"""Containers that have text of their own."""

import pytest

import sdk
from content_samples import button, title
from sdk import Canvas, ElementSpec, LayoutSpec
from sdk.text.typesetting import position_lines


@pytest.mark.parametrize("label", ["card", "navbar", "sidebar", "footer"])
@pytest.mark.parametrize("child_count", [0, 2])
@pytest.mark.parametrize("width", [390, 1280])
def test_own_text_is_padded_and_precedes_the_children(label, child_count, width):
    children = [button(f"Action {index}") for index in range(child_count)]
    container = ElementSpec("container", label, text="Words of its own " * 4, children=children)
    spec = LayoutSpec(Canvas(width, None), [container, title("Topic")])
    layout = sdk.generate(spec, config=sdk.Config(model="web"), seed=0)
    element = layout["container"]
    lines, size = position_lines(element, layout.theme), element.font.size
    assert min(line.x for line in lines) >= element.left + 0.8 * size
    assert max(line.x + line.width for line in lines) <= element.right - 0.8 * size
    assert all(child.top > lines[-1].baseline for child in layout if child.parent)
