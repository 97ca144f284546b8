"""A line of text whose runs are measured in different fonts."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from ..domain.theme import Theme
from .shaping import Shaper, get_shaper
from .spans import TextRun
from .styles import BOLD_WEIGHT, CODE_FONT_FAMILY

RunShapers = Callable[[TextRun], Shaper]


def get_run_shaper(family: str, weight: int, theme: Theme, run: TextRun) -> Shaper:
    """The shaper of `run`, within a text of `family` and `weight`."""
    weight = max(weight, BOLD_WEIGHT) if run.bold else weight
    return get_shaper(CODE_FONT_FAMILY if run.code else family, weight, theme, run.italic)


class StyledText:
    """`start` and `end` are indices into the concatenated text of `runs`."""

    def __init__(self, runs: Sequence[TextRun], get_shaper: RunShapers) -> None:
        self._runs, self._get_shaper = runs, get_shaper
        self._starts = list(accumulate((len(run.text) for run in runs), initial=0))

    def iter_runs(self, start: int, end: int) -> Iterator[TextRun]:
        index = bisect_right(self._starts, start) - 1
        while index < len(self._runs) and (offset := self._starts[index]) < end:
            run = self._runs[index]
            if text := run.text[max(start - offset, 0) : end - offset]:
                yield TextRun(text, *run[1:])
            index += 1

    def slice(self, start: int, end: int) -> "StyledText":
        return StyledText(list(self.iter_runs(start, end)), self._get_shaper)

    def get_shaper_at(self, index: int) -> Shaper:
        return self._get_shaper(next(self.iter_runs(index, index + 1)))

    def measure_width(self, start: int, end: int) -> float:
        """The upper bound of the width, as `Shaper.measure_width` gives it without kerning."""
        runs = self.iter_runs(start, end)
        return sum(self._get_shaper(run).measure_width(run.text, may_kern=False) for run in runs)
