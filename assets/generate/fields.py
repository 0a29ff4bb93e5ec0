"""Square arrays of numbers that tile, and the operations that the textures share."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.float64]


def frequencies(size: int) -> tuple[Field, Field]:
    """The x and y frequency of each Fourier term, in cycles a tile."""
    cycles = np.fft.fftfreq(size, 1 / size).astype(np.float64)
    return cycles[None, :], cycles[:, None]


def standardise(field: Field) -> Field:
    """Shifts and scales to mean 0 and deviation 1."""
    return (field - field.mean()) / field.std()


def filtered(field: Field, gain: Field) -> Field:
    """Scales each Fourier term, which keeps the field tiling."""
    return np.fft.ifft2(np.fft.fft2(field) * gain).real


def fractal(rng: Generator, size: int, low: float, high: float, falloff: float = 2.0) -> Field:
    """Standardised noise of `low` to `high` cycles a tile. A larger `falloff` is smoother."""
    cycles = np.maximum(np.hypot(*frequencies(size)), 1e-6)
    band = (1 - np.exp(-((cycles / low) ** 4))) * np.exp(-((cycles / high) ** 2))
    return standardise(filtered(rng.normal(size=(size, size)), band / cycles**falloff))


def blur(field: Field, texels: float) -> Field:
    """A Gaussian blur."""
    cycles = np.hypot(*frequencies(len(field))) / len(field)
    return filtered(field, np.exp(-2 * (np.pi * texels * cycles) ** 2))


def shrink(field: Field, size: int) -> Field:
    """Averages down to `size` texels a side."""
    factor = len(field) // size
    return field.reshape(size, factor, size, factor).mean(axis=(1, 3))


def warp(field: Field, dx: Field, dy: Field) -> Field:
    """Looks each texel up `dx` and `dy` texels away, bilinearly."""
    size = len(field)
    rows, columns = np.indices(field.shape)
    x, y = columns + dx, rows + dy
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    return np.sum(
        [
            field[j % size, i % size] * (1 - abs(x - i)) * (1 - abs(y - j))
            for i in (left, left + 1)
            for j in (top, top + 1)
        ],
        axis=0,
    )


def equalise(field: Field) -> Field:
    """Replaces values by their ranks, spread evenly over 0..1."""
    return field.ravel().argsort().argsort().reshape(field.shape) / (field.size - 1)


def smoothstep(low: float, high: float, field: Field) -> Field:
    """GLSL's smoothstep, which here also runs downhill."""
    t = np.clip((field - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def normal_xy(height: Field, slope: float) -> tuple[Field, Field]:
    """The unit normal's x and y (down the picture), with heights scaled to an RMS `slope`."""
    dx, dy = (np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0))
    scale = slope / np.sqrt(np.mean(dx**2 + dy**2))
    length = np.sqrt(1 + scale**2 * (dx**2 + dy**2))
    return -dx * scale / length, -dy * scale / length


def save(path: Path, levels: Field) -> None:
    """Writes levels of 0..255 as a grey, RGB or RGBA PNG."""
    Image.fromarray(np.clip(np.round(levels), 0, 255).astype(np.uint8)).save(path, optimize=True)
