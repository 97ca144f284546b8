"""Plots the table of FID against mIoU in quality.md.

uv run docs/draw_quality.py
"""

import re
from itertools import groupby
from pathlib import Path

from sdk.rendering.svg import SvgFragment, render_text

DOCS_DIRECTORY = Path(__file__).parent
ROW_PATTERN = r"^\| (Autoregressive|Diffusion|Lookup) \|(.*?)\| (0\.\d+) \| (\d+\.\d)\b"
COLORS = {"Autoregressive": "#1d4e87", "Diffusion": "#b4531a", "Lookup": "#444"}
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 380, 56, 620, 30, 330
FID_TICKS, MIOU_TICKS = range(13), [0.26, 0.28, 0.3, 0.32, 0.34]
TARGET_FID = 1.5


def to_pixels(fid: float, miou: float) -> tuple[int, int]:
    height = (miou - MIOU_TICKS[0]) / (MIOU_TICKS[-1] - MIOU_TICKS[0])
    return round(LEFT + (RIGHT - LEFT) * fid / FID_TICKS[-1]), round(
        BOTTOM - (BOTTOM - TOP) * height
    )


def render_axes() -> list[str]:
    target_x, _ = to_pixels(TARGET_FID, 0)
    parts = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="#888"/>',
        f'<path d="M{target_x} {TOP}V{BOTTOM}" stroke="#888" stroke-dasharray="4"/>',
        render_text("FID target", target_x + 6, TOP + 10, 13, "#666"),
        render_text("mIoU", 12, TOP - 12, 13, "#333"),
        render_text("FID, relative to the training layouts", 230, HEIGHT - 10, 13, "#333"),
    ]
    for fid in FID_TICKS:
        parts.append(render_text(str(fid), to_pixels(fid, 0)[0] - 4, BOTTOM + 18, 13, "#333"))
    for miou in MIOU_TICKS:
        parts.append(render_text(f"{miou:.2f}", 20, to_pixels(0, miou)[1] + 4, 13, "#333"))
    return parts


def render_curve(name: str, rows: list[tuple[str, ...]], legend_y: int) -> list[str]:
    """The point of the default options is filled."""
    color, points = COLORS[name], [to_pixels(float(fid), float(miou)) for *_, miou, fid in rows]
    line = " ".join(f"{x},{y}" for x, y in sorted(points))
    parts = [f'<polyline points="{line}" fill="none" stroke="{color}" stroke-width="2"/>']
    for (_, options, *_), (x, y) in zip(rows, points, strict=True):
        fill = "#fff" if "=" in options else color
        parts.append(f'<circle cx="{x}" cy="{y}" r="5" fill="{fill}" stroke="{color}"/>')
    return [*parts, render_text(name, RIGHT - 110, legend_y, 14, color)]


if __name__ == "__main__":
    section = (DOCS_DIRECTORY / "quality.md").read_text().split("## FID and mIoU")[1].split("##")[0]
    curves = groupby(re.findall(ROW_PATTERN, section, re.MULTILINE), key=lambda row: row[0])
    elements = render_axes()
    for index, (name, rows) in enumerate(curves):
        elements += render_curve(name, list(rows), BOTTOM - 56 + 20 * index)
    figure = SvgFragment(WIDTH, HEIGHT, "\n".join(elements))
    (DOCS_DIRECTORY / "pictures/fid-miou.svg").write_text(figure.to_svg())
