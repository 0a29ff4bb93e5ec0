"""foliage.png: a spruce's bough and a spray of leaves, above bark and stone.

Level 128 leaves a vertex's colour as it is, and alpha is where there is anything.
"""

import cmath
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from fields import Field, fractal, save, shrink, standardise
from surfaces import SIZE, cavity, rock

TILE = 256


class Sketch:
    """A picture to paint on. Places are complex numbers, in a square from 0 to 1 + 1j."""

    def __init__(self) -> None:
        self.picture = Image.new("RGBA", (4 * TILE, 4 * TILE))
        self.pen = ImageDraw.Draw(self.picture)

    def shape(self, corners: list[complex], light: float, warmth: float = 0) -> None:
        """`warmth` turns green toward yellow."""
        levels = 128 * light * np.array([1 + warmth, 1, 1 - warmth])
        points = [(4 * TILE * corner.real, 4 * TILE * corner.imag) for corner in corners]
        self.pen.polygon(points, (*(int(level) for level in levels.clip(0, 255)), 255))

    def spike(self, root: complex, way: complex, width: float, light: float, warmth: float) -> None:
        across = 0.5j * width * way / abs(way)
        self.shape([root - across, root + across, root + way], light, warmth)

    def tile(self) -> Field:
        """Grey on average. Clear texels take the mean, so that filtering leaves no fringe."""
        texels = np.asarray(self.picture, np.float64)
        red, green, blue, alpha = (shrink(texels[..., channel], TILE) for channel in range(4))
        colour, share = np.dstack([red, green, blue]), alpha[..., None] / 255
        colour *= 128 * share.sum() / colour.sum(axis=(0, 1))
        return np.dstack([colour + 128 * (1 - share), alpha])


def turned(way: complex, radians: float) -> complex:
    return way * cmath.exp(1j * radians)


def twig(sketch: Sketch, rng: Generator, root: complex, way: complex, light: float) -> None:
    """Needles along a line. The year's growth at its tip is paler."""
    for along in np.linspace(0, 1, int(520 * abs(way)) + 2):
        needle = turned(0.028 * way / abs(way), rng.uniform(-1, 1))
        shade = light * (0.72 + 0.42 * along) * rng.uniform(0.88, 1.12)
        sketch.spike(root + way * along, needle, 0.009, shade, 0.1 * along - 0.04)


def bough(rng: Generator) -> Field:
    """It grows from the middle of the left edge."""
    sketch = Sketch()
    # A dark layer shows through the gaps in the light one.
    for light, spread in ((0.7, 0.75), (1.0, 1.0)):
        for number, along in enumerate(np.linspace(0.06, 0.86, 26)):
            side = 1 - 2 * (number % 2)
            length = 0.5 * spread * min(0.35 + 2.4 * along, 1) * (1.02 - along) ** 0.62
            way = turned(length * rng.uniform(0.75, 1.1), side * rng.uniform(0.75, 1.0))
            root, tone = along + 0.5j, light * rng.uniform(0.85, 1.1)
            for fork in np.arange(0.3, 0.85, 0.035 / length):
                shoot = turned(way * (1 - fork) * 0.42, rng.choice([-0.7, 0.7]))
                twig(sketch, rng, root + way * fork, shoot, tone * (0.8 + 0.25 * fork))
            twig(sketch, rng, root, way, tone)
    twig(sketch, rng, 0.02 + 0.5j, 0.93, 0.95)
    return sketch.tile()


def spray(rng: Generator) -> Field:
    """Bunches of leaves on twigs that spread from the middle."""
    sketch = Sketch()
    for light, bunches, reach in ((0.62, 10, 0.3), (0.85, 14, 0.41), (1.08, 10, 0.37)):
        for number in range(bunches):
            way = turned(reach * np.sqrt((number + 0.5) / bunches), 2.4 * number + light * 9)
            sketch.spike(0.5 + 0.5j + way / 2, way / 2, 0.008, 0.5, 0.2)
            for _ in range(15):
                out = turned(rng.uniform(0.045, 0.068), rng.uniform(0, 2 * np.pi))
                stalk = 0.5 + 0.5j + way * rng.uniform(0.7, 1) + out * rng.uniform(0, 0.9)
                outline = (0, 0.25 + 0.28j, 0.6 + 0.26j, 1, 0.6 - 0.26j, 0.25 - 0.28j)
                shade, warmth = light * rng.uniform(0.82, 1.18), rng.uniform(-0.05, 0.09)
                sketch.shape([stalk + out * point for point in outline], shade, warmth)
    return sketch.tile()


def solid(brightness: Field) -> Field:
    grey = shrink(128 * np.sqrt(brightness.clip(0) / brightness.mean()), TILE)
    return np.dstack([4 * np.round(grey / 4)] * 3 + [np.full_like(grey, 255)])


def bark(rng: Generator) -> Field:
    """Upright furrows. A trunk stretches the tile along itself."""
    furrows = standardise(abs(fractal(rng, SIZE, 9, 70, 1.2)))
    return solid(1 + 0.75 * np.tanh(1.5 * furrows) + 0.2 * fractal(rng, SIZE, 3, 12))


def stone(rng: Generator) -> Field:
    cracked = rock(rng)
    lichen = np.tanh(4 * (fractal(rng, SIZE, 8, 120, 1.4) - 1)) + 1
    return solid(cracked.brightness * cavity(cracked.height, 3, 0.2) * (1 + 0.22 * lichen))


def write(folder: Path) -> None:
    rng = np.random.default_rng(8)
    rows = [[bough(rng), spray(rng)], [bark(rng), stone(rng)]]
    save(folder / "foliage.png", np.vstack([np.hstack(row) for row in rows]))
