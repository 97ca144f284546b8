"""Text measurement: fonts, shaping, line breaking, tables and typesetting.

Lengths are in em (multiples of the font size), except in `typesetting`.
"""
