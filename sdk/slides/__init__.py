"""Checking, repairing and refining the slides of a deck, where some overlaps are intended."""

from .repair import repair_slide
from .rules import slide_rules
from .validation import validate_slide

__all__ = ["repair_slide", "slide_rules", "validate_slide"]
