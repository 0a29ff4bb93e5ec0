"""A GeoTIFF to a picture with QGIS's 3D view. Needs conda-forge's qgis, and a display.

python qgis_picture.py MAP.tif OUT.png
"""

import os
import sys

from qgis._3d import (
    Qgs3D,
    Qgs3DMapSettings,
    QgsCameraPose,
    QgsDemTerrainSettings,
    QgsLayoutItem3DMap,
)
from qgis.core import (
    QgsApplication,
    QgsLayout,
    QgsLayoutExporter,
    QgsLayoutSize,
    QgsProject,
    QgsRasterLayer,
    QgsVector3D,
)

SIZE = (1280, 720)
DOTS_PER_INCH = 96


def main(source: str, picture: str) -> None:
    application = QgsApplication([], True)
    application.initQgis()
    Qgs3D.initialize()
    layer = QgsRasterLayer(source, "map")
    project = QgsProject.instance()
    project.addMapLayer(layer)

    terrain = QgsDemTerrainSettings()
    terrain.setLayer(layer)
    settings = Qgs3DMapSettings()
    settings.setCrs(layer.crs())
    settings.setExtent(layer.extent())
    settings.setLayers([layer])
    settings.setTerrainSettings(terrain)
    settings.setTerrainRenderingEnabled(True)

    pose = QgsCameraPose()
    pose.setCenterPoint(QgsVector3D(0, 0, 0))
    pose.setDistanceFromCenterPoint(1.3 * layer.extent().width())
    pose.setPitchAngle(53)

    millimetres = QgsLayoutSize(*(25.4 * side / DOTS_PER_INCH for side in SIZE))
    layout = QgsLayout(project)
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(millimetres)
    item = QgsLayoutItem3DMap(layout)
    item.attemptResize(millimetres)
    item.setMapSettings(settings)
    item.setCameraPose(pose)
    layout.addLayoutItem(item)
    export = QgsLayoutExporter.ImageExportSettings()
    export.dpi = DOTS_PER_INCH
    # Its shutdown is no part of the job.
    os._exit(int(QgsLayoutExporter(layout).exportToImage(picture, export)))


if __name__ == "__main__":
    main(*sys.argv[1:])
