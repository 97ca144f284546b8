"""Edits of a finished layout: snapping, and adaptation to another canvas."""
