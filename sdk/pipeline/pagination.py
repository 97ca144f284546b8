"""Choosing the page breaks in a sequence of fragments."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

from ..domain.pages import FitLevel
from .fragments import FORBIDDEN, Fragment

FitFunction = Callable[[int, int], FitLevel]
"""How the fragments from a start index to an end index fit one page."""

_IMBALANCE_WEIGHT = 1.2  # the penalty of an empty page
_EXCESS_FACTOR = 3  # if the weight cannot be shared equally, earlier pages get more


def list_page_ranges(fragments: Sequence[Fragment], get_fit: FitFunction) -> list[tuple[int, int]]:
    """The range of fragment indices of each page. It calls `get_fit` a few times for each page.

    A page overflows only if it has no permitted break.
    """
    paginator = _Paginator(fragments, get_fit)
    breaks = paginator.balance_pages(paginator.fill_pages())
    return list(pairwise(paginator.offsets[index] for index in breaks))


def _compute_imbalance_cost(share_ratio: float) -> float:
    return _IMBALANCE_WEIGHT * max(1 - share_ratio, _EXCESS_FACTOR * (share_ratio - 1))


class _Paginator:
    """Its indices are into `offsets`, the fragment indices at which a page may start or end."""

    def __init__(self, fragments: Sequence[Fragment], get_fit: FitFunction) -> None:
        inner = [i for i, fragment in enumerate(fragments) if i and fragment.penalty < FORBIDDEN]
        self.offsets = offsets = [0, *inner, len(fragments)]
        self._last = len(offsets) - 1
        self._penalties = [0, *(fragments[offset].penalty for offset in inner), 0]
        totals = list(accumulate((fragment.weight for fragment in fragments), initial=0.0))
        self._weights = [totals[offset] for offset in offsets]  # cumulative
        self._get_fit = cache(lambda start, end: get_fit(offsets[start], offsets[end]))

    def fill_pages(self) -> list[int]:
        """Breaks that fill each page in turn, unless a slightly earlier break is better."""
        breaks, length = [0], 1
        while (start := breaks[-1]) < self._last:
            limit = self._find_limit(start, length)
            length, capacity = limit - start, self._weights[limit] - self._weights[start]
            costs = {
                end: self._penalties[end] + (self._weights[limit] - self._weights[end]) / capacity
                for end in range(limit, start, -1)
            }
            breaks.append(min(costs, key=costs.__getitem__))
        return breaks

    def _find_limit(self, start: int, expected_length: int) -> int:
        """The last end of a page, by exponential search from `expected_length`."""
        low, high, step = start + 1, self._last + 1, 1  # `low` is accepted, and `high` is not
        end = min(start + expected_length, self._last)
        while high - low > 1:
            end = end if low < end < high else (low + high) // 2
            if self._can_hold(start, end):
                low, end = end, min(end + step, self._last)
            else:
                high, end = end, end - step
            step *= 2
        return low

    def _can_hold(self, start: int, end: int) -> bool:
        """A page may be cramped only if its first part is so on its own."""
        level = self._get_fit(start, end)
        if FitLevel.OVERFLOWING < level < FitLevel.COMFORTABLE:
            return level >= self._get_fit(start, start + 1)
        return level is FitLevel.COMFORTABLE

    def balance_pages(self, breaks: list[int]) -> list[int]:
        """Moves each break, from the last, back toward an equal share of the weight before it."""
        breaks, weights = [*breaks], self._weights
        for page in range(len(breaks) - 2, 0, -1):
            previous, current, end = breaks[page - 1 : page + 2]
            share = weights[end] / (page + 1)
            costs = {
                start: self._penalties[start]
                + _compute_imbalance_cost((weights[end] - weights[start]) / share)
                for start in range(current, previous, -1)
            }
            rejected = previous
            for start in sorted(costs, key=costs.__getitem__):
                if start == current or (start > rejected and self._can_hold(start, end)):
                    breaks[page] = start
                    break
                rejected = max(rejected, start)
        return breaks
