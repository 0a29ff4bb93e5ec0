"""A GeoTIFF to a picture with PyPI's forge3d. Needs a recent driver and a display.

python forge3d_picture.py MAP.tif OUT.png
"""

import sys

import forge3d


def main(source: str, picture: str) -> None:
    with forge3d.open_viewer_async(1280, 720, terrain_path=source, timeout=120) as viewer:
        viewer.snapshot(picture, 1280, 720)


if __name__ == "__main__":
    main(*sys.argv[1:])
