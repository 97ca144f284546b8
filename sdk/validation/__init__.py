"""Validates a layout against constraints. It shares no geometry code with lowering or solving."""
