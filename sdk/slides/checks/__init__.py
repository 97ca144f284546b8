"""Finding what a viewer would see wrong in a scene. Lengths are in points, unless stated."""
