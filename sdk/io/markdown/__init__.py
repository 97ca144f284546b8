"""Markdown outlines, as the specs of slides."""
