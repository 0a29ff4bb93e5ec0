"""Measures shimmer and popping: how much a flight's frames differ where they show the same ground.

Usage: steadiness.py ESCARP X,Y,Z HEADING METRES_A_FRAME [OPTIONS FOR RENDER]

Each frame is carried into the one before by its depth. A georeferenced map needs --flat.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[np.float64]

FRAMES = 24
# A place was hidden in the earlier frame if its depth there is out by more than this share.
SAME_DEPTH = 0.03
# A pop is a square of this side whose mean changes by more than so many levels.
BLOCK, POP = 8, 4.0


def read(folder: Path, frame: int) -> tuple[Array, Array]:
    """Brightness in levels, and depth in metres."""
    colour = np.asarray(Image.open(folder / f"colour-{frame:04}.png").convert("RGB"), np.float64)
    depth = np.asarray(Image.open(folder / f"depth-{frame:04}.tiff"), np.float64)
    return colour @ np.array([0.21, 0.72, 0.07]), depth


def resample(picture: Array, x: Array, y: Array) -> Array:
    """Through a Catmull-Rom filter, whose own blur adds little to a difference."""

    def weight(distance: Array) -> Array:
        t = abs(distance)
        return np.where(t < 1, (1.5 * t - 2.5) * t * t + 1, ((2.5 - 0.5 * t) * t - 4) * t + 2)

    left, top, taps = x.astype(int), y.astype(int), range(-1, 3)
    total = np.zeros_like(picture)
    for row in (top + tap for tap in taps):
        for column in (left + tap for tap in taps):
            total += picture[row, column] * weight(x - column) * weight(y - row)
    return total


def difference(before: tuple[Array, Array], after: tuple[Array, Array], step: float) -> Array:
    """NaN where the later frame shows sky, or ground that the earlier one didn't."""
    height, width = after[0].shape
    depth = np.where(np.isfinite(after[1]), after[1], 1e9)
    rows, columns = np.indices(depth.shape)
    shrink = depth / (depth + step)
    x = np.clip((columns + 0.5 - width / 2) * shrink + width / 2 - 0.5, 1, width - 3)
    y = np.clip((rows + 0.5 - height / 2) * shrink + height / 2 - 0.5, 1, height - 3)
    was = before[1][np.round(y).astype(int), np.round(x).astype(int)]
    is_same = (depth < 1e9) & (abs(was / (depth + step) - 1) < SAME_DEPTH)
    is_same[[0, -2, -1], :] = is_same[:, [0, -2, -1]] = False
    return np.where(is_same, after[0] - resample(before[0], x, y), np.nan)


def popped(change: Array) -> float:
    """The share of the well-seen squares that pop."""
    rows, columns = (side // BLOCK for side in change.shape)
    squares = change[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK)
    seen = np.isfinite(squares).sum(axis=(1, 3))
    means = np.nansum(squares, axis=(1, 3)) / np.maximum(seen, 1)
    return float((abs(means[seen > BLOCK * BLOCK / 2]) > POP).mean())


def main() -> None:
    escarp, start, heading, metres, *options = sys.argv[1:]
    angle, step = np.radians(float(heading)), float(metres)
    way = np.array([np.sin(angle), 0, -np.cos(angle)])
    eyes = [np.array(start.split(","), np.float64) + way * step * n for n in range(FRAMES)]
    poses = [{"eye": eye.tolist(), "target": (eye + way).tolist()} for eye in eyes]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "flight.json").write_text(json.dumps({"frames": poses}))
        files = {"--flight": "flight.json", "-o": "colour.png", "--depth": "depth.tiff"}
        named = [word for option, file in files.items() for word in (option, str(folder / file))]
        subprocess.run([escarp, "render", *named, *options], check=True, stderr=subprocess.DEVNULL)
        frames = [read(folder, frame) for frame in range(FRAMES)]
    changes = [difference(a, b, step) for a, b in zip(frames, frames[1:], strict=False)]
    pops = [100 * popped(change) for change in changes]
    shimmer = np.nanmean(np.abs(changes))
    print(f"shimmer {shimmer:.2f} levels; popping {np.mean(pops):.3f}%, at worst {max(pops):.3f}%")


if __name__ == "__main__":
    main()
