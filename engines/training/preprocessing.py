"""Preprocessing that corrects known defects in the datasets of the bundled models."""

from collections import Counter
from collections.abc import Callable, Sequence

from sdk import ModelInfo

from .pages import preprocess_pages
from .samples import Sample
from .slides import preprocess_slides

Preprocessor = Callable[[Sequence[Sample], ModelInfo, Counter[str]], list[Sample]]

PREPROCESSORS: dict[str, Preprocessor] = {"pages": preprocess_pages, "slides": preprocess_slides}
