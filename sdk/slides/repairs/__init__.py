"""Removing a slide's violations by the least visible change. Lengths are in points."""
