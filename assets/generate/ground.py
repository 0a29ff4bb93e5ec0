"""ground.png: the basic look's tiling texture, of grass worn here and there to earth."""

from pathlib import Path

import numpy as np

from fields import fractal, save, shrink, smoothstep, standardise
from surfaces import SIZE as DRAWN_SIZE
from surfaces import grass

SIZE = 256
LUSH, DRY, EARTH = np.array([(92, 122, 62), (122, 136, 76), (128, 118, 84)])


def write(folder: Path) -> None:
    rng = np.random.default_rng(6)
    meadow = grass(rng)
    dryness = smoothstep(-2.4, 2.8, fractal(rng, DRAWN_SIZE, 4, 90, 1.2))[..., None]
    wear = fractal(rng, DRAWN_SIZE, 6, 120, 1.2) - 0.7 * standardise(meadow.height)
    bare = 0.8 * smoothstep(0.6, 2.4, wear)[..., None]

    blades = (meadow.brightness / meadow.brightness.mean())[..., None] ** 0.5
    grit = 1 + 0.07 * fractal(rng, DRAWN_SIZE, 30, 250, 0.6)[..., None]
    colour = (LUSH + (DRY - LUSH) * dryness) * blades * (1 - bare) + EARTH * grit * bare
    save(folder / "ground.png", np.dstack([shrink(colour[..., i], SIZE) for i in range(3)]))
