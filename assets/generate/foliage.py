"""foliage.png: four kinds of twig, above a fern, two barks and stone.

Level 128 leaves a vertex's colour as it is, and alpha is where there is anything.
"""

import cmath
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from fields import Field, filtered, fractal, frequencies, save, shrink, smoothstep, standardise
from surfaces import SIZE, cavity, rock

TILE = 512
# Shapes are painted this large, and then averaged down.
FINE = 3 * TILE


class Sketch:
    """A picture to paint on. Places are complex numbers, in a square from 0 to 1 + 1j."""

    def __init__(self) -> None:
        self.picture = Image.new("RGBA", (FINE, FINE))
        self.pen = ImageDraw.Draw(self.picture)

    def shape(self, corners: list[complex], light: float, warmth: float = 0) -> None:
        """`warmth` turns green toward yellow."""
        levels = 128 * light * np.array([1 + warmth, 1, 1 - warmth])
        points = [(FINE * corner.real, FINE * corner.imag) for corner in corners]
        self.pen.polygon(points, (*(int(level) for level in levels.clip(0, 255)), 255))

    def spike(self, root: complex, way: complex, width: float, light: float, warmth: float) -> None:
        across = 0.5j * width * way / abs(way)
        self.shape([root - across, root + across, root + way], light, warmth)

    def leaf(self, stalk: complex, way: complex, edge: list[complex], light: float) -> None:
        """`edge` is one side's outline. The other side is folded away, and darker."""
        warmth = 0.12 * (light - 0.9) + 0.03 * np.sin(90 * light)
        self.shape([stalk + way * point for point in edge], 1.06 * light, warmth)
        self.shape([stalk + way * point.conjugate() for point in edge], 0.92 * light, warmth)
        self.spike(stalk, 0.9 * way, 0.04 * abs(way), 1.2 * light, warmth + 0.05)

    def tile(self) -> Field:
        """Grey on average. Clear texels take the mean, so that filtering leaves no fringe."""
        texels = np.asarray(self.picture, np.float64)
        red, green, blue, alpha = (shrink(texels[..., channel], TILE) for channel in range(4))
        colour, share = np.dstack([red, green, blue]), alpha[..., None] / 255
        colour *= 128 * share.sum() / colour.sum(axis=(0, 1))
        return rounded(np.dstack([colour + 128 * (1 - share), alpha]))


def rounded(levels: Field) -> Field:
    """To six bits, which halves the file."""
    return 4 * np.round(levels / 4)


def outline(width: float, lobes: int, depth: float) -> list[complex]:
    """One side of a leaf that runs from 0 to 1."""
    along = np.linspace(0, 1, 6 * lobes + 1)
    lobed = 1 - depth * (1 - abs(np.sin(np.pi * lobes * along)))
    return list(along + 1j * width * np.sin(np.pi * along**0.8) * lobed)


def turned(way: complex, radians: float) -> complex:
    return way * cmath.exp(1j * radians)


def twig(sketch: Sketch, rng: Generator, root: complex, way: complex, light: float) -> None:
    """Needles along a line. The year's growth at its tip is paler."""
    sketch.spike(root, way, 0.006, 0.7 * light, 0.3)
    for along in np.linspace(0, 1, int(760 * abs(way)) + 2):
        needle = turned(0.027 * way / abs(way), rng.uniform(-1.1, 1.1))
        shade = light * (0.72 + 0.42 * along) * rng.uniform(0.88, 1.12)
        sketch.spike(root + way * along, needle, 0.006, shade, 0.1 * along - 0.04)


def bough(rng: Generator) -> Field:
    """It grows from the middle of the left edge."""
    sketch = Sketch()
    # A dark layer shows through the gaps in the light one.
    for light, spread in ((0.7, 0.6), (1.0, 1.0)):
        for number, along in enumerate(np.linspace(0.06, 0.86, 21)):
            side = 1 - 2 * (number % 2)
            length = 0.5 * spread * min(0.35 + 2.4 * along, 1) * (1.02 - along) ** 0.62
            way = turned(length * rng.uniform(0.75, 1.1), side * rng.uniform(0.75, 1.0))
            root, tone = along + 0.5j, light * rng.uniform(0.85, 1.1)
            for fork in np.arange(0.3, 0.85, 0.045 / length):
                shoot = turned(way * (1 - fork) * 0.42, rng.choice([-0.7, 0.7]))
                twig(sketch, rng, root + way * fork, shoot, tone * (0.8 + 0.25 * fork))
            twig(sketch, rng, root, way, tone)
    twig(sketch, rng, 0.02 + 0.5j, 0.93, 0.95)
    return sketch.tile()


def spray(rng: Generator) -> Field:
    """Bunches of an oak's leaves, on twigs that spread from the middle."""
    sketch, edge = Sketch(), outline(0.36, 4, 0.35)
    for light, bunches, reach in ((0.66, 10, 0.3), (0.86, 14, 0.41), (1.06, 10, 0.37)):
        for number in range(bunches):
            way = turned(reach * np.sqrt((number + 0.5) / bunches), 2.4 * number + light * 9)
            sketch.spike(0.5 + 0.5j + 0.4 * way, 0.6 * way, 0.007, 0.5, 0.3)
            for _ in range(15):
                out = turned(rng.uniform(0.05, 0.078), rng.uniform(0, 2 * np.pi))
                stalk = 0.5 + 0.5j + way * rng.uniform(0.7, 1) + out * rng.uniform(0, 0.5)
                sketch.leaf(stalk, out, edge, light * rng.uniform(0.84, 1.16))
    return sketch.tile()


def shoots(rng: Generator, count: int, spread: float) -> list[tuple[complex, complex]]:
    """The roots and ways of side shoots, along a stem from the middle of the left edge."""
    found = [(0.02 + 0.5j, 0.82 + 0j)]
    for number, along in enumerate(np.linspace(0.08, 0.62, count)):
        angle = (1 - 2 * (number % 2)) * spread * rng.uniform(0.6, 1.1)
        found.append((along + 0.5j, turned((0.56 - 0.45 * along) * rng.uniform(0.75, 1), angle)))
    return found


def tuft(rng: Generator) -> Field:
    """A pine's long needles, at the ends of bare twigs."""
    sketch = Sketch()
    for root, way in shoots(rng, 11, 0.8):
        sketch.spike(root, way, 0.012, 0.75, 0.35)
        light = rng.uniform(0.8, 1.1)
        for along in np.linspace(0.5, 1, 130):
            needle = turned(rng.uniform(0.06, 0.1) * way / abs(way), rng.uniform(-1.15, 1.15))
            shade = light * (0.5 + 0.6 * along) * rng.uniform(0.8, 1.2)
            sketch.spike(root + way * along, needle, 0.007, shade, 0.08 * along - 0.06)
    return sketch.tile()


def sprig(rng: Generator) -> Field:
    """A birch's small leaves, along thin twigs."""
    sketch, edge = Sketch(), outline(0.4, 5, 0.1)
    for root, way in shoots(rng, 15, 0.85):
        sketch.spike(root, way, 0.006, 0.45, 0.3)
        for along in np.linspace(0.15, 1, int(62 * abs(way))):
            out = turned(rng.uniform(0.04, 0.06) * way / abs(way), rng.uniform(-1.7, 1.7))
            sketch.leaf(root + way * along + 0.3 * out, out, edge, rng.uniform(0.7, 1.2))
    return sketch.tile()


def frond(rng: Generator) -> Field:
    """A fern's, from the middle of the left edge."""
    sketch, edge = Sketch(), outline(0.115, 13, 0.7)
    for along in np.linspace(0.16, 0.96, 19):
        length = 0.47 * min(3.4 * along, 1) * ((1.01 - along) / 0.72) ** 0.75
        for side in (-1, 1):
            way = turned(min(length, 0.47), side * (1.4 - 0.4 * along))
            sketch.leaf(along + 0.5j, way, edge, (0.85 + 0.25 * along) * rng.uniform(0.93, 1.07))
    sketch.spike(0.5j, 0.98, 0.018, 0.9, 0.15)
    return sketch.tile()


def solid(brightness: Field) -> Field:
    grey = shrink(128 * np.sqrt(brightness.clip(0) / brightness.mean()), TILE)
    return np.dstack([rounded(grey)] * 3 + [np.full_like(grey, 255)])


def drawn_out(rng: Generator, low: float, high: float, stretch: float) -> Field:
    """Standardised noise, whose features are `stretch` times as tall as they are wide."""
    across, down = frequencies(SIZE)
    cycles = np.hypot(across, down * stretch) + 1e-6
    band = (1 - np.exp(-((cycles / low) ** 4))) * np.exp(-((cycles / high) ** 2)) / cycles
    return standardise(filtered(rng.normal(size=(SIZE, SIZE)), band))


def bark(rng: Generator) -> Field:
    """Plates between upright furrows."""
    furrows = np.tanh(2.2 * abs(drawn_out(rng, 7, 30, 3.5)))
    splits = np.tanh(7 * abs(drawn_out(rng, 6, 22, 0.6)))
    mottle = 1 + 0.2 * fractal(rng, SIZE, 3, 12) + 0.2 * fractal(rng, SIZE, 30, 160, 1.0)
    return solid((0.14 + furrows * (0.55 + 0.45 * splits)) * mottle)


def birch_bark(rng: Generator) -> Field:
    """Pale, with dark dashes and scars across it."""
    dashes = smoothstep(1.3, 1.9, drawn_out(rng, 6, 16, 0.12))
    scars = smoothstep(1.0, 1.4, drawn_out(rng, 2, 9, 0.4) + 0.3 * fractal(rng, SIZE, 20, 90, 1.0))
    return solid((1 - 0.7 * dashes) * (1 - 0.92 * scars) * (1 + 0.08 * fractal(rng, SIZE, 3, 40)))


def stone(rng: Generator) -> Field:
    cracked = rock(rng)
    lichen = np.tanh(4 * (fractal(rng, SIZE, 8, 120, 1.4) - 1)) + 1
    return solid(cracked.brightness * cavity(cracked.height, 3, 0.2) * (1 + 0.22 * lichen))


def write(folder: Path) -> None:
    rng = np.random.default_rng(8)
    rows = [
        [bough(rng), spray(rng), tuft(rng), sprig(rng)],
        [frond(rng), bark(rng), birch_bark(rng), stone(rng)],
    ]
    save(folder / "foliage.png", np.vstack([np.hstack(row) for row in rows]))
