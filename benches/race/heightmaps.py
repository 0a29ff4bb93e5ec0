"""The ground to race over: a user's heightmap, cropped to suit the peers, or a generated one."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# The high flight leaves a smaller map. Ogre's sizes are 16-bit and its memory grows with the area.
SMALLEST_SIDE, LARGEST_SIDE = 257, 8193
WHITE = {"L": 255, "I;16": 65535, "I;16L": 65535, "I;16B": 65535}


@dataclass(frozen=True)
class Heightmap:
    samples: NDArray[np.uint16]  # square, 2^n + 1 a side, as Ogre and Panda3D need
    cell_size: float  # metres between samples
    height_scale: float  # metres at 65535


def read(path: Path, cell_size: float, height_scale: float) -> Heightmap:
    """The largest square that the peers can draw, from the middle of a grey image."""
    remedy = "convert it to a 16-bit grey PNG, as with `gdal_translate -ot UInt16 -scale`"
    Image.MAX_IMAGE_PIXELS = None  # real maps are larger than Pillow expects
    try:
        with Image.open(path) as image:
            if image.mode not in WHITE:
                raise SystemExit(f"{path} is not 8- or 16-bit grey; {remedy}")
            samples = np.asarray(image).astype(np.uint16) * np.uint16(65535 // WHITE[image.mode])
    except FileNotFoundError:
        raise SystemExit(f"there is no {path}") from None
    except (OSError, ValueError) as error:
        raise SystemExit(f"cannot read {path} ({error}); {remedy}") from None

    rows, columns = samples.shape
    if min(rows, columns) < SMALLEST_SIDE:
        raise SystemExit(f"{path} is {columns} x {rows}; the race needs {SMALLEST_SIDE} a side")
    side = min(2 ** ((min(rows, columns) - 1).bit_length() - 1) + 1, LARGEST_SIDE)
    if (rows, columns) != (side, side):
        print(f"racing on the middle {side} x {side} of {columns} x {rows}", file=sys.stderr)
    top, left = (rows - side) // 2, (columns - side) // 2
    return Heightmap(samples[top : top + side, left : left + side], cell_size, height_scale)


def generate() -> Heightmap:
    """Ridged mountains 164 km across, rough on the heights and smoother in the valleys."""
    cells, cell_size, relief = 2048, 80.0, 3600.0
    rng = np.random.default_rng(0)
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(cells), np.fft.fftfreq(cells)))

    def noise(wavelength: int) -> NDArray[np.float64]:
        band = np.exp(-((frequency * wavelength) ** 2)) * frequency
        field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(cells, cells))) * band)
        return np.asarray(field / field.std())

    ranges = 1 / (1 + np.exp(-1.5 * noise(800)))
    ridges = sum(wavelength * -np.abs(noise(wavelength)) for wavelength in (256, 128, 64, 32, 16))
    detail = sum(wavelength * noise(wavelength) for wavelength in (8, 4))
    height = ranges * (1200 + ridges + 0.4 * detail)
    height = np.pad(height - height.min(), (0, 1), mode="wrap")
    return Heightmap((height / height.max() * 65535).round().astype(np.uint16), cell_size, relief)
