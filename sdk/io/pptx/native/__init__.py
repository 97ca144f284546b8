"""New decks from layouts with content: placeholders, text, pictures, tables and groups.

Parts are written as strings, which is several times faster than building them with python-pptx.
Lengths are in points, and children are written in the order that the schemas of ECMA-376 require.
"""
