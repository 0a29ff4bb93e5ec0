"""materials.png: tiling layers of each kind of ground, from the top down.

Red and green are the normal along u and v, blue scales the ground's colour and alpha is height.
Level 128 is flat for the first two, and each layer's mean for the last two.
"""

from pathlib import Path

import numpy as np

from fields import Field, normal_xy, save, shrink, standardise
from surfaces import Surface, canopy, grass, gullies, litter, rock, sand, scree, snow

SIZE = 256


def quantise(offsets: Field, step: int) -> Field:
    """Rounds to multiples of `step` about level 128. Fewer levels make a smaller file."""
    return np.clip(128 + step * np.round(offsets / step), 0, 256 - step)


def centre(offsets: Field, step: int) -> Field:
    """Quantises with the shift, found by bisection, that makes the mean 128."""
    low, high = -32.0, 32.0
    for _ in range(40):
        middle = (low + high) / 2
        if quantise(offsets + middle, step).mean() < 128:
            low = middle
        else:
            high = middle
    return quantise(offsets + high, step)


def layer(surface: Surface) -> Field:
    height, brightness = shrink(surface.height, SIZE), shrink(surface.brightness, SIZE)
    x, y = (shrink(part, SIZE) for part in normal_xy(surface.height, surface.slope))
    # Steps show least on rough ground.
    step = 4 if surface.slope > 0.5 else 2
    return np.dstack(
        [
            quantise(127 * x, step),
            quantise(127 * y, step),
            centre(128 * (brightness / brightness.mean() - 1), step),
            centre(127 * np.tanh(0.42 * standardise(height)), 4),
        ]
    )


def write(folder: Path) -> None:
    kinds = enumerate((grass, rock, scree, sand, snow, canopy, gullies, litter))
    layers = [layer(kind(np.random.default_rng(seed))) for seed, kind in kinds]
    save(folder / "materials.png", np.vstack(layers))
