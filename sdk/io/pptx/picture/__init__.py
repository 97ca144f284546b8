"""The scene of a slide as SVG: recognizable, and with its words where the checks measure them.

Shadows, 3D effects and the labels of charts are not drawn. Lengths are in points.
"""
