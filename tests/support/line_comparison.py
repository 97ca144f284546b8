"""Comparing the lines of a scene with the words that LibreOffice draws."""

_CENTER_HEIGHT = 0.3  # in em above the baseline: the middle between ascent and descent
_SHARED_FAMILIES = ("Arial", "Calibri", "Times New Roman", "Courier New")


def _is_comparable(text):
    """LibreOffice fits text anew on opening a deck, and centers unwrapped text."""
    runs = [run for line in text.lines for run in line.runs]
    is_refitted = text.body.autofit == "normAutofit" and (
        text.body.font_scale < 1 or text.height > 0.9 * text.frame.height
    )
    return (
        all(run.style.family in _SHARED_FAMILIES for run in runs)
        and text.body.is_wrapped
        and not (is_refitted or text.is_estimate or text.frame.degrees)
    )


def compare_lines(scene, words):
    """For each comparable line, the errors of its left, right and center height, in points.

    The result is None for a line if no line among `words` starts and ends with the same words.
    """
    texts = (part.text for shape in scene.shapes for part in shape.walk() if part.text)
    for text in filter(_is_comparable, texts):
        for line in text.lines:
            runs, spans = line.runs, line.spans
            if len(spans) > 1 and spans[0] == (runs[0].x, runs[0].x + runs[0].width):
                runs, spans = runs[1:], spans[1:]  # a bullet
            tokens = "".join(run.text for run in runs).split()
            if len(spans) == 1 and len(tokens) > 1:
                y = line.baseline - _CENTER_HEIGHT * line.size
                start, end = (text.map_point(x, y) for x in spans[0])
                if 0 < start.imag < scene.canvas.height:
                    yield _match_line(tokens, start, end, words)


def _match_line(tokens, start, end, words):
    errors = [
        (start.real - first.box.left, end.real - last.box.right, start.imag - first.box.center_y)
        for first in words
        if first.text == tokens[0]
        for last in words
        if last.text == tokens[-1] and abs(last.box.bottom - first.box.bottom) < 3
    ]
    return min(errors, key=lambda error: sum(map(abs, error)), default=None)
