"""Filler text, tables and figures for plain boxes, as training images. Lengths are in pixels."""
