"""SVG rendering of layouts and plots."""
