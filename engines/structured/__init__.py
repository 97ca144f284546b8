"""The structured engine: a search over rows, columns and grids of measured content.

It never imports torch. Lengths are whole steps of the canvas, unless stated to be in em.
"""
