"""glyphs.png and glyphs.json: a signed-distance atlas of printable ASCII. Inside is brighter."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fields import Field, save
from font import STROKES

# In the font's units.
PEN_RADIUS = 6.8
SIDE_BEARING = 8
SPACE_WIDTH = 12
TEXELS_PER_UNIT = 0.42

# In texels. Levels 0..255 span SPREAD, half of it on each side of the edge.
ATLAS_WIDTH = 768
LINE_HEIGHT = 78
BASELINE = 56
PADDING = 8
SPREAD = 16

# A point is x + iy.
Points = NDArray[np.complex128]


def trace(item: str) -> Points:
    """The points along one item of a stroke."""
    x, y, *arc = map(float, item.split(","))
    if not arc:
        return np.array([complex(x, y)])
    x_radius, y_radius, start, end = arc
    angle = np.radians(np.linspace(start, end, int(abs(end - start) / 6) + 2))
    return x + x_radius * np.cos(angle) + 1j * (y + y_radius * np.sin(angle))


def distance(points: Points, stroke: Points) -> Field:
    """How far each point is from the nearest segment of a stroke."""
    offset, segment = points[..., None] - stroke[:-1], np.diff(stroke)
    along = (offset * segment.conj()).real / np.maximum(abs(segment) ** 2, 1e-9)
    return abs(offset - np.clip(along, 0, 1) * segment).min(axis=-1)


def draw(description: str) -> Field:
    """One glyph's rectangle, as wide as its ink needs."""
    strokes = [
        np.concatenate([trace(item) for item in stroke.split()])
        for stroke in description.split(";")
        if stroke
    ]
    xs = np.concatenate(strokes).real if strokes else np.array([0, SPACE_WIDTH])
    advance = round((np.ptp(xs) + 2 * (PEN_RADIUS + SIDE_BEARING)) * TEXELS_PER_UNIT)
    width = advance + 2 * PADDING
    rows, columns = np.indices((LINE_HEIGHT, width)) + 0.5
    points = (columns - width / 2 + 1j * (BASELINE - rows)) / TEXELS_PER_UNIT
    points += (xs.min() + xs.max()) / 2
    nearest = np.full(points.shape, np.inf)
    for stroke in strokes:
        nearest = np.minimum(nearest, distance(points, stroke))
    return 128 + (PEN_RADIUS - nearest) * TEXELS_PER_UNIT * 255 / SPREAD


def write(folder: Path) -> None:
    pictures = [draw(STROKES[chr(code)]) for code in range(32, 127)]
    places = []
    x = y = 0
    for picture in pictures:
        width = picture.shape[1]
        if x + width > ATLAS_WIDTH:
            x, y = 0, y + LINE_HEIGHT
        places.append((x, y, width))
        x += width

    atlas = np.zeros((y + LINE_HEIGHT, ATLAS_WIDTH))
    for picture, (x, y, width) in zip(pictures, places, strict=True):
        atlas[y : y + LINE_HEIGHT, x : x + width] = picture
    save(folder / "glyphs.png", atlas)
    table = {"line_height": LINE_HEIGHT, "spread": SPREAD, "padding": PADDING, "glyphs": places}
    (folder / "glyphs.json").write_text(json.dumps(table) + "\n", newline="\n")
