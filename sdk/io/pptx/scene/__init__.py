"""What a slide show draws for a slide. Lengths are in points, and points are complex numbers.

`building.build_scene` returns the values of `model`.
"""
