"""billows.png: a cube of round heaps that tiles, as its slices from the top down."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from fields import Field, save, standardise

SIZE = 64


def heaps(rng: Generator, count: int) -> Field:
    """Inverted Worley noise."""
    axis = np.arange(SIZE) / SIZE
    nearest = np.ones((SIZE, SIZE, SIZE))
    for point in rng.random((count, 3)):
        dx, dy, dz = (((axis - centre + 0.5) % 1 - 0.5) ** 2 for centre in point)
        nearest = np.minimum(nearest, dx[:, None, None] + dy[None, :, None] + dz[None, None, :])
    return -standardise(nearest**0.7)


def write(folder: Path) -> None:
    rng = np.random.default_rng(3)
    cube = heaps(rng, 50) + 0.5 * heaps(rng, 400) + 0.25 * heaps(rng, 2400)
    save(folder / "billows.png", 128 + 44 * standardise(cube).reshape(SIZE * SIZE, SIZE))
