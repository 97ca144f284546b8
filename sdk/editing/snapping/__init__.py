"""Making near-equal edges, gaps and sizes equal."""

from .api import snap_layout

__all__ = ["snap_layout"]
