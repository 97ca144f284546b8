"""Choosing the font sizes of a series from those that its specs would have on their own."""

from collections.abc import Sequence
from typing import NamedTuple

from ..domain.pages import FitLevel, PageFit, RoleSizes
from ..domain.roles import Role
from ..lowering.problem import Content

# In multiples of the default minimum font size, which is 12 points on a slide.
_MIN_SHARED_TITLE_SIZE, _TYPICAL_BODY_SIZE = 2.1, 2
_MIN_TITLE_FRACTION = 0.7  # of the largest title size
_MAX_ATYPICAL_FRACTION = 0.2  # of the specs
_MAX_SPLIT_RATIO = 1.3  # of the body size to its floor, in a series that has split text
_DEFAULT_TITLE_RATIO = 1.75  # to the body size
_SELF_SIZED_ROLES = frozenset({"title", "table", "code", "image", "background", "group"})
_RUNNING_TEXT_ROLES = frozenset({"title", "heading", "text", "bullets"})


class Vote(NamedTuple):
    content: Content
    fit: PageFit

    @property
    def overflows(self) -> bool:
        return self.fit.level is FitLevel.OVERFLOWING


def choose_sizes(votes: Sequence[Vote], unit: float, may_split: bool) -> list[RoleSizes]:
    """The sizes for each spec. They are equal, except for a slide with an extremely long title.

    `unit` is the default minimum font size.
    """
    title_sizes = [vote.fit.role_sizes["title"] for vote in votes]
    min_title_size = min(_MIN_TITLE_FRACTION * max(title_sizes), _MIN_SHARED_TITLE_SIZE * unit)
    outliers = {
        index: vote.fit.role_sizes
        for index, vote in enumerate(votes)
        if vote.content.medium == "slides" and title_sizes[index] < min_title_size
    }
    others = [vote for index, vote in enumerate(votes) if index not in outliers]
    body_size = _choose_body_size(others, _TYPICAL_BODY_SIZE * unit if may_split else 0)
    sizes = _get_minima([vote.fit.role_sizes for vote in others])
    sizes |= {"text": body_size, "title": _choose_title_size(others, body_size)}
    return [_get_minima([sizes, outliers.get(index, {})]) for index in range(len(votes))]


def _choose_body_size(votes: Sequence[Vote], typical_size: float) -> float:
    """The smallest size of the specs that have body text, except for those that are split.

    A spec that overflows has the smallest size that was tried, which no longer helps. A few full
    slides of running text are split too, rather than take the series under `typical_size`.
    """
    fitting_sizes = [vote.fit.role_sizes["text"] for vote in votes if not vote.overflows]
    if not fitting_sizes:
        return min(vote.fit.role_sizes["text"] for vote in votes)
    sizes, atypical_sizes = [max(fitting_sizes)], []
    for vote in votes:
        size, (medium, _, roles, *_) = vote.fit.role_sizes["text"], vote.content
        is_running_text = medium == "slides" and _RUNNING_TEXT_ROLES.issuperset(roles)
        if _SELF_SIZED_ROLES.issuperset(roles):
            continue
        if is_running_text and size < typical_size and not vote.overflows:
            atypical_sizes.append(size)
        else:
            sizes.append(size * (_MAX_SPLIT_RATIO if vote.overflows else 1))
    are_few = 0 < len(atypical_sizes) <= _MAX_ATYPICAL_FRACTION * len(votes)
    return min(sizes + ([typical_size] if are_few else atypical_sizes))


def _choose_title_size(votes: Sequence[Vote], body_size: float) -> float:
    """Except on a slide, the title of a spec that overflows has shrunk with its body."""
    sizes = [
        vote.fit.role_sizes["title"]
        for vote in votes
        if "title" in vote.content.roles and (vote.content.medium == "slides" or not vote.overflows)
    ]
    max_size = max(vote.fit.role_sizes["title"] for vote in votes)
    return min(sizes, default=max(max_size, _DEFAULT_TITLE_RATIO * body_size))


def _get_minima(mappings: Sequence[RoleSizes]) -> dict[Role, float]:
    minima: dict[Role, float] = {}
    for sizes in mappings:
        minima |= {role: min(size, minima.get(role, size)) for role, size in sizes.items()}
    return minima
