"""noise.png: a water normal in red and green, fractal noise in blue and cloud shapes in alpha."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from fields import Field, equalise, filtered, fractal, frequencies, normal_xy, save, standardise

SIZE = 256


def waves(rng: Generator) -> Field:
    """Heights with Phillips' spectrum, under a wind along x."""
    x, y = frequencies(SIZE)
    cycles = np.maximum(np.hypot(x, y), 1e-6)
    downwind = 0.2 + (x / cycles) ** 2
    gain = downwind * np.exp(-((4 / cycles) ** 2) - (cycles / 48) ** 2) / cycles**2
    # Crests are sharper than troughs.
    return np.exp(0.2 * standardise(filtered(rng.normal(size=(SIZE, SIZE)), gain)))


def puffs(rng: Generator, count: int) -> Field:
    """Round heaps about scattered points: inverted Worley noise."""
    axis = np.arange(SIZE) / SIZE
    nearest = np.ones((SIZE, SIZE))
    for point in rng.random((count, 2)):
        dx, dy = ((axis - centre + 0.5) % 1 - 0.5 for centre in point)
        nearest = np.minimum(nearest, dx[None, :] ** 2 + dy[:, None] ** 2)
    return -standardise(nearest**0.7)


def write(folder: Path) -> None:
    rng = np.random.default_rng(5)
    x, y = normal_xy(waves(rng), 0.4)
    plain = fractal(rng, SIZE, 2.5, 90, 1.7)
    clouds = fractal(rng, SIZE, 2.5, 70)
    for octave in range(4):
        clouds += 0.8 * 0.52**octave * puffs(rng, 24 * 4**octave)
    channels = [128 + 127 * x, 128 + 127 * y, 255 * equalise(plain), 255 * equalise(clouds)]
    save(folder / "noise.png", np.dstack(channels))
