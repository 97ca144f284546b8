"""Layout metrics: alignment, overlap, collisions and IoU."""
