"""flare.png: the lens flare's seven sprites, in 4 x 2 tiles, made to be tinted and added."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fields import Field, save, smoothstep

TILE = 256

# Brightness by radius (1 at the tile's edge) and angle.
Profile = Callable[[Field, Field], Field]


def bell(x: Field, width: float) -> Field:
    return np.exp(-((x / width) ** 2))


def rays(angle: Field, seed: int, most: int) -> Field:
    """Irregular spokes in 0..1, opposite each other as diffraction leaves them."""
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, most)
    waves = [np.cos(count * angle + phases[count]) for count in range(6, most, 2)]
    return 0.5 + 0.5 * np.tanh(np.sum(waves, axis=0) / np.sqrt(len(waves)))


def sun(radius: Field, angle: Field) -> Field:
    corona = np.exp(-radius * (6.2 - 0.9 * rays(angle, 1, 48)))
    return np.tanh(3 * bell(radius, 0.16) + 2 * corona) * smoothstep(1.05, 0.4, radius)


def glow(radius: Field, _: Field) -> Field:
    return (1 + (radius / 0.28) ** 2) ** -1.1 * smoothstep(1.0, 0.15, radius)


def streaks(radius: Field, angle: Field) -> Field:
    """The six spikes of a six-bladed aperture, among fainter ones."""
    light = 0.55 * rays(angle, 2, 110) ** 3 * np.exp(-4 * radius) * smoothstep(0, 0.15, radius)
    for spike, strength in enumerate((1, 0.3, 0.8, 0.22, 0.9, 0.35)):
        across = radius * np.sin(angle - 0.26 - spike * np.pi / 6)
        light += strength * bell(across, 0.011) * np.exp(-2.2 * radius)
        light += strength * 0.16 * bell(across, 0.04) * np.exp(-3 * radius)
    return np.tanh(light) * smoothstep(1.0, 0.4, radius)


def ghost(radius: Field, softness: float) -> Field:
    """An aperture out of focus: even inside, and a little brighter at the rim."""
    rim = 0.5 + 0.3 * np.minimum(radius / 0.8, 1) ** 4
    return rim * smoothstep(0.8 + softness, 0.8 - softness, radius)


def circle(radius: Field, _: Field) -> Field:
    return ghost(radius, 0.09)


def ring(radius: Field, _: Field) -> Field:
    return 0.6 * bell(radius - 0.78, 0.05) + 0.22 * ghost(radius, 0.05) * radius**2


def halo(radius: Field, angle: Field) -> Field:
    return bell(radius - 0.74, 0.085) * (0.45 + 0.08 * rays(angle, 3, 200))


def lens(radius: Field, angle: Field) -> Field:
    # A high norm of the distances to the blades rounds the hexagon's corners.
    blades = [np.cos(angle - 0.26 - blade * np.pi / 3) ** 28 for blade in range(3)]
    return ghost(1.04 * radius * np.sum(blades, axis=0) ** (1 / 28), 0.05)


def sprite(profile: Profile, dispersion: float) -> Field:
    """Draws red larger and blue smaller by `dispersion`, as glass does."""
    y, x = (np.indices((TILE, TILE)) + 0.5) / (TILE / 2) - 1
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    channels = [profile(radius * (1 + dispersion * shift), angle) for shift in (-1, 0, 1)]
    return np.dstack(channels) * smoothstep(0.97, 0.88, radius)[..., None]


def write(folder: Path) -> None:
    tiles = [
        sprite(sun, 0.04),
        sprite(glow, 0.04),
        sprite(streaks, 0.07),
        sprite(circle, 0.012),
        sprite(ring, 0.012),
        sprite(halo, 0.032),
        sprite(lens, 0.012),
        np.zeros((TILE, TILE, 3)),
    ]
    sheet = 255 * np.vstack([np.hstack(tiles[:4]), np.hstack(tiles[4:])])
    # Under half a level, so that black stays black.
    dither = np.random.default_rng(4).uniform(-0.499, 0.499, (*sheet.shape[:2], 1))
    save(folder / "flare.png", sheet + dither)
