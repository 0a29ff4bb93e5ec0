"""The relief and brightness of each kind of ground, drawn larger than it ships."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from fields import (
    Field,
    blur,
    filtered,
    fractal,
    frequencies,
    normal_xy,
    smoothstep,
    standardise,
    warp,
)

SIZE = 512


@dataclass
class Surface:
    height: Field
    brightness: Field
    slope: float
    """The RMS slope of the normal map."""


def cavity(height: Field, texels: float, strength: float) -> Field:
    """A factor that darkens what lies below its surroundings."""
    return 1 + strength * np.tanh(standardise(height - blur(height, texels)))


def stones(
    rng: Generator, count: int, radius: float, stretch: float = 1, turn: float = np.pi
) -> tuple[Field, Field]:
    """Heaps up convex stones. Gives the height in texels and each stone's tone in -1..1.

    A stone is `stretch` times as long as wide, and lies within `turn` radians of the x axis.
    """
    height, tone = np.zeros((SIZE, SIZE)), np.zeros((SIZE, SIZE))
    for _ in range(count):
        size = radius * rng.uniform(0.55, 1.3)
        reach = min(int(size * stretch * 1.7) + 1, SIZE // 2 - 1)
        span = np.arange(-reach, reach + 1)
        x, y, angle = span[None, :], span[:, None], rng.uniform(-turn, turn)
        along = (x * np.cos(angle) + y * np.sin(angle)) / stretch
        across = y * np.cos(angle) - x * np.sin(angle)

        # A tilted top, cut by a ring of steep sides.
        stone = size * rng.uniform(0.45, 0.95) + rng.normal(0, 0.25) * along
        stone = stone + rng.normal(0, 0.25) * across
        sides = int(rng.integers(5, 8))
        for facing in (np.arange(sides) + rng.uniform(0, 0.7, sides)) * 2 * np.pi / sides:
            inside = size * rng.uniform(0.7, 1.1) - along * np.cos(facing) - across * np.sin(facing)
            stone = np.minimum(stone, inside * rng.uniform(1, 2.8))

        window = np.ix_((span + rng.integers(SIZE)) % SIZE, (span + rng.integers(SIZE)) % SIZE)
        tone[window] = np.where(stone > height[window], rng.uniform(-1, 1), tone[window])
        height[window] = np.maximum(stone, height[window])
    return height, tone


def grass(rng: Generator) -> Surface:
    """A meadow from above: tufts of arching blades over short turf."""
    tufts, blades = 3000, 22
    vigour = fractal(rng, SIZE, 9, 40, 1.2)
    rows, columns = rng.integers(SIZE, size=(2, tufts, 1, 1))
    growth = 1 + 0.45 * np.tanh(0.7 * vigour[rows, columns] + rng.normal(0, 0.7, rows.shape))
    each = (tufts, blades, 1)
    lean = 0.45 * (fractal(rng, SIZE, 5, 14) + 1j * fractal(rng, SIZE, 5, 14))[rows, columns]
    heading = np.exp(2j * np.pi * rng.random(each))
    length = growth * rng.uniform(0.5, 1.2, each)

    along = np.linspace(0, 1, 24)
    path = columns + 1j * rows + heading * (2 + 10 * length * along) + 10 * lean * length * along**2
    lift = length * np.sin(2.0 * along)
    shade = rng.normal(1, 0.24, each) + rng.normal(0, 0.1, rows.shape) + 0.35 * along

    # Written from the lowest up, so that each texel keeps its top blade.
    order = lift.ravel().argsort()
    texels = tuple(
        np.floor(axis).astype(int).ravel()[order] % SIZE for axis in (path.imag, path.real)
    )
    height, brightness = np.zeros((SIZE, SIZE)), np.full((SIZE, SIZE), 0.7)
    height[texels], brightness[texels] = lift.ravel()[order], shade.ravel()[order]
    brightness *= cavity(height, 3, 0.25) * cavity(blur(height, 2), 12, 0.16)
    return Surface(height + 4 * blur(height, 2.5), brightness, 0.6)


def rock(rng: Generator) -> Surface:
    """A cliff: upright buttresses crossed by ledges, broken again at each smaller scale."""
    height, tone = np.zeros((SIZE, SIZE)), np.zeros((SIZE, SIZE))
    for count, radius, stretch, upright, depth in (
        (70, 52, 1.7, True, 1.0),
        (130, 26, 2.8, False, 0.75),
        (520, 16, 1.9, True, 0.55),
        (1500, 7, 2.4, False, 0.4),
    ):
        blocks, tones = stones(rng, count, radius, stretch, 0.35)
        height += depth * (blocks.T if upright else blocks)
        tone += depth * (tones.T if upright else tones)

    dx, dy = (3.5 * fractal(rng, SIZE, 4, 120, 2.1) for _ in range(2))
    height = warp(height, dx, dy) + 0.7 * fractal(rng, SIZE, 14, 200, 1.6)
    height -= 0.7 * blur(height, 50)
    brightness = 1 + 0.05 * warp(tone, dx, dy) + 0.05 * fractal(rng, SIZE, 10, 250, 0.9)
    return Surface(height, brightness * cavity(height, 2, 0.17) * cavity(height, 10, 0.13), 0.8)


def scree(rng: Generator) -> Surface:
    """Angular stones of many sizes, with grit between them."""
    height, tone = np.zeros((SIZE, SIZE)), np.zeros((SIZE, SIZE))
    for count, radius in ((5000, 4.5), (1500, 8), (330, 13), (36, 19)):
        heap, tones = stones(rng, count, radius, 1.4)
        tone = np.where(heap > height, tones, tone)
        height = np.maximum(heap, height)
    brightness = 1 + 0.15 * tone + 0.04 * fractal(rng, SIZE, 20, 250, 0.8)
    return Surface(height, brightness * cavity(height, 4, 0.3), 0.8)


def ripples(rng: Generator, count: int, wander: float) -> Field:
    """`count` wavy ridges across a tile, steeper on the lee side."""
    rows, columns = np.indices((SIZE, SIZE)) / SIZE
    phase = 2 * np.pi * (count * rows + count // 3 * columns) + wander * fractal(rng, SIZE, 3, 14)
    return np.sin(phase + 0.5 * np.sin(phase))


def sand(rng: Generator) -> Surface:
    """Faint ripples that fork and fade, and a few pebbles."""
    share = smoothstep(-0.9, 0.9, fractal(rng, SIZE, 3, 8))
    ridges = share * ripples(rng, 19, 2.4) + (1 - share) * ripples(rng, 23, 2.4)
    pebbles, tone = stones(rng, 260, 2.8, 1.3)
    grain = fractal(rng, SIZE, 60, 300, 0.3)
    height = 0.8 * ridges + 1.2 * fractal(rng, SIZE, 4, 40) + blur(pebbles, 0.8) + 0.12 * grain
    brightness = 1 + 0.02 * ridges + 0.04 * grain + (pebbles > 0) * (0.25 * tone - 0.1)
    return Surface(height, brightness * cavity(height, 3, 0.03), 0.22)


def snow(rng: Generator) -> Surface:
    """Soft drifts whose crust the wind has cut into long, low steps."""
    drifts = fractal(rng, SIZE, 3, 14, 2.2)
    # Squeezing two copies into the tile draws them out along the wind; a warp hides the repeat.
    streaks = np.tile(fractal(rng, SIZE, 3, 50, 2.0)[::2], (2, 1))
    streaks = warp(streaks, 24 * fractal(rng, SIZE, 1.5, 3), 14 * fractal(rng, SIZE, 2, 5))
    layers = 0.7 * streaks + 0.5 * drifts
    steps = np.floor(layers) + smoothstep(0.55, 1, layers % 1)
    crust = smoothstep(-1.5, 1.2, fractal(rng, SIZE, 4, 10))
    grain = fractal(rng, SIZE, 40, 250, 0.8)
    height = 0.7 * drifts + 0.5 * crust * steps + 0.025 * grain
    return Surface(height, (1 + 0.012 * grain) * cavity(height, 5, 0.025), 0.2)


def canopy(rng: Generator) -> Surface:
    """A forest from above: pointed crowns, in stands that are taller or thinner."""
    stands = fractal(rng, SIZE, 6, 30, 1.3)
    height, tone = np.zeros((SIZE, SIZE)), np.full((SIZE, SIZE), -1.0)
    span = np.arange(-9, 10)
    for row, column in rng.integers(SIZE, size=(5200, 2)):
        vigour = 1 + 0.28 * np.tanh(stands[row, column] + rng.normal())
        if vigour < rng.uniform(0.6, 0.85):
            continue
        crown = 14 * vigour * (1 - np.hypot(span[None, :], span[:, None]) / (7 * vigour))
        window = np.ix_((span + row) % SIZE, (span + column) % SIZE)
        tone[window] = np.where(crown > height[window], rng.uniform(-1, 1), tone[window])
        height[window] = np.maximum(crown, height[window])
    height += 1.2 * stands
    brightness = (1 + 0.25 * tone) * cavity(height, 5, 0.45) * cavity(blur(height, 4), 14, 0.2)
    return Surface(height + 2 * blur(height, 4), brightness, 0.9)


def gullies(rng: Generator) -> Surface:
    """An eroded hillside, seen from the front: sharp channels between round spurs."""
    height = np.zeros((SIZE, SIZE))
    x, y = frequencies(SIZE)
    # Squeezing the spectrum draws the channels out down the picture.
    cycles = np.hypot(x, 1.5 * y)
    for size, depth in ((4, 1.0), (9, 0.46), (20, 0.2), (44, 0.075)):
        band = np.exp(-((np.log((cycles + 1e-6) / size) / 0.45) ** 2))
        channels = abs(standardise(filtered(rng.normal(size=(SIZE, SIZE)), band)))
        # Each size is bent by the larger ones, as side streams run in to the main one.
        across, _ = normal_xy(blur(height + 1e-9 * channels, 5), 0.3)
        height += depth * warp(np.tanh(0.8 * channels), 7 * across, 0 * across)
    return Surface(height, cavity(height, 4, 0.12), 0.55)


def litter(rng: Generator) -> Surface:
    """Dead leaves and twigs, each lying on those that fell before."""
    height, brightness = np.zeros((SIZE, SIZE)), np.full((SIZE, SIZE), 0.5)
    span = np.arange(-60, 61)
    for fallen in np.linspace(0, 1, 2600):
        length, width = (rng.uniform(20, 58), 1.6) if rng.random() < 0.05 else (13, 7.5)
        turn = np.exp(2j * np.pi * rng.random()) * rng.uniform(0.8, 1.6)
        place = (span[None, :] + 1j * span[:, None]) * turn
        is_on = abs(place.imag) < width * (1 - (place.real / length) ** 2)
        curl = rng.uniform(-0.3, 0.5) * abs(place.imag) + rng.normal(0, 0.1) * place.real
        window = np.ix_((span + rng.integers(SIZE)) % SIZE, (span + rng.integers(SIZE)) % SIZE)
        height[window] = np.where(is_on, 9 * fallen + curl, height[window])
        tone = (0.45 + 0.6 * fallen**2) * rng.lognormal(0, 0.25)
        brightness[window] = np.where(is_on, tone, brightness[window])
    return Surface(blur(height, 1), brightness * cavity(height, 3, 0.25), 0.6)
