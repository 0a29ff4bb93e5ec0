"""Rewrites every file of art in assets/. All randomness is seeded."""

from pathlib import Path

import billows
import flare
import foliage
import glyphs
import ground
import materials
import noise

for asset in (billows, flare, foliage, glyphs, ground, materials, noise):
    asset.write(Path(__file__).resolve().parent.parent)
