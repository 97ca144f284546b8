"""The same design on another canvas."""

from .api import AD_SIZES, adapt_layout

__all__ = ["AD_SIZES", "adapt_layout"]
