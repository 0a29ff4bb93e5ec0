"""Ogre's Terrain component (a quadtree of geomipmapped batches). Knob: its max pixel error.

Ogre builds the batches, chooses their detail, culls, sorts and draws them. Its stock material is
replaced by the cheapest shaders that give the race's look, without geomorphing.
"""

import argparse
import ctypes
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import Ogre
import Ogre.Numpy
import Ogre.RTShader
import Ogre.Terrain
from numpy.typing import NDArray

import common
from common import Point, Scene

GROUP = Ogre.RGN_DEFAULT
SKIRT_CELLS = 2


def vertex_shader(side: int, cell: float, per_pixel: bool) -> str:
    """For Ogre's compressed vertex: grid position (y counts from the last row), and height."""
    return f"""#version 330 core
#define PER_VERTEX {int(not per_pixel)}
uniform mat4 world_view_projection;
in vec2 vertex;
in float uv0;
out vec2 uv;
#if PER_VERTEX  // Ogre links the stages separately, so their interfaces must match exactly
uniform sampler2D lightmap;
out float light;
#endif
void main() {{
    vec2 grid = vec2(vertex.x, {side - 1}.0 - vertex.y);
    vec2 local = (grid - {(side - 1) / 2}) * {float(cell)};
    uv = grid / {common.CELLS_PER_REPEAT}.0;
#if PER_VERTEX
    light = texelFetch(lightmap, ivec2(grid), 0).r * {common.MAX_LIGHT};
#endif
    gl_Position = world_view_projection * vec4(local.x, uv0, local.y, 1.0);
}}
"""


def material_script(fragment: str, per_pixel: bool) -> str:
    """A material named after its fragment program."""
    lightmap = "param_named lightmap int 1"
    return f"""
material {fragment} {{ technique {{ pass {{
    lighting off
    vertex_program_ref vertex {{
        param_named_auto world_view_projection worldviewproj_matrix
        {"" if per_pixel else lightmap}
    }}
    fragment_program_ref {fragment} {{
        {lightmap if per_pixel and fragment == "lit" else ""}
    }}
    texture_unit {{
        texture ground 2d 9
        filtering trilinear
    }}
    texture_unit {{
        texture lightmap 2d 0
        filtering linear linear none
        tex_address_mode clamp
    }}
}} }} }}
"""


def image_of(array: NDArray[Any], pixel_format: int) -> Ogre.Image:
    image = Ogre.Image(pixel_format, array.shape[1], array.shape[0])
    view = Ogre.Numpy.view(image.getPixelBox())
    view[:] = array.view(np.uint8).reshape(view.shape)
    return image


def add_program(name: str, kind: int, source: str) -> None:
    program = Ogre.GpuProgramManager.getSingleton().createProgram(name, GROUP, "glsl", kind)
    program.setSource(source)


def set_batch_sizes(group: Ogre.Terrain.TerrainGroup, largest: int, smallest: int) -> None:
    """The bindings leave Terrain::ImportData opaque, so set its two fields in place."""
    # It starts: enum alignment; uint16 terrainSize, maxBatchSize, minBatchSize.
    fields = (ctypes.c_uint16 * 3).from_address(int(group.getDefaultImportSettings()) + 4)
    if list(fields) != [group.getTerrainSize(), 65, 17]:
        raise RuntimeError("Terrain::ImportData has another layout in this version of Ogre")
    fields[1:] = [largest, smallest]


class OgreTerrain(common.Peer):
    version = f"Ogre Terrain, ogre-python {version('ogre-python')}"

    def __init__(self, scene: Scene, args: argparse.Namespace) -> None:
        self.scene, self.args = scene, args
        self.logs = Ogre.LogManager()
        self.logs.createLog(str(args.out / "ogre.log"), True, False, False)
        self.root = Ogre.Root("", "", "")
        self.root.loadPlugin(str(Path(Ogre.__file__).parent / "OGRE" / "RenderSystem_GL3Plus"))
        self.root.setRenderSystem(self.root.getAvailableRenderers()[0])
        self.root.initialise(False)
        self.root.createRenderWindow("context", 1, 1, False).setAutoUpdated(False)

        # Terrain always generates its stock material first, which needs the shader library.
        resources = Ogre.ResourceGroupManager.getSingleton()
        media = next(Path(Ogre.__file__).parents[4].glob("share/OGRE*/Media"))
        for folder in ("Main", "RTShaderLib", "Terrain"):
            resources.addResourceLocation(str(media / folder), "FileSystem", Ogre.RGN_INTERNAL)
        Ogre.RTShader.ShaderGenerator.initialize()
        self.manager = self.root.createSceneManager()

        self.camera = self.manager.createCamera("camera")
        self.camera.setFOVy(Ogre.Degree(scene.fov_y))
        self.camera.setAspectRatio(scene.size[0] / scene.size[1])
        self.camera.setNearClipDistance(scene.near)
        self.camera.setFarClipDistance(scene.far)
        self.node = self.manager.getRootSceneNode().createChildSceneNode()
        self.node.setFixedYawAxis(True)
        self.node.attachObject(self.camera)

        layout = (Ogre.TEX_TYPE_2D, *scene.size, 0, Ogre.PF_BYTE_RGBA)
        self.canvas = Ogre.TextureManager.getSingleton().createManual(
            "canvas", GROUP, *layout, Ogre.TU_RENDERTARGET
        )
        target = self.canvas.getBuffer().getRenderTarget()
        target.addViewport(self.camera).setBackgroundColour(common.SKY)

        # Nearest batches first, so that hidden pixels are rejected before they are textured.
        queue = self.manager.getRenderQueue().getQueueGroup(Ogre.RENDER_QUEUE_MAIN)
        queue.resetOrganisationModes()
        queue.addOrganisationMode(Ogre.QueuedRenderableCollection.OM_SORT_ASCENDING)

    def load(self) -> None:
        scene, args = self.scene, self.args
        samples = scene.samples()
        side = len(samples)
        extent = (side - 1) * scene.cell_size

        self.options = Ogre.Terrain.TerrainGlobalOptions()
        self.options.setMaxPixelError(args.knob)
        self.options.setSkirtSize(SKIRT_CELLS * scene.cell_size)
        self.options.setUseRayBoxDistanceCalculation(True)
        # These maps of the stock material are never used, so keep them tiny.
        self.options.setLightMapSize(1)
        self.options.setCompositeMapSize(1)
        self.options.setLayerBlendMapSize(1)

        self.group = Ogre.Terrain.TerrainGroup(
            self.manager, Ogre.Terrain.Terrain.ALIGN_X_Z, side, extent
        )
        self.group.setOrigin((extent / 2, 0, extent / 2))
        set_batch_sizes(self.group, *args.batch)
        self.group.defineTerrain(0, 0, image_of(scene.metres(samples), Ogre.PF_FLOAT32_R))
        self.group.loadTerrain(0, 0, True)
        self.group.freeTemporaryResources()
        self.make_materials(samples)
        self.show_depth(False)

    def make_materials(self, samples: NDArray[Any]) -> None:
        scene, side, per_pixel = self.scene, len(samples), self.args.per_pixel
        light = (scene.light(samples) * 255 + 0.5).astype(np.uint8)
        textures = Ogre.TextureManager.getSingleton()
        textures.loadImage("ground", GROUP, image_of(scene.ground(), Ogre.PF_BYTE_RGBA))
        textures.loadImage("lightmap", GROUP, image_of(light, Ogre.PF_R8), Ogre.TEX_TYPE_2D, 0)

        look = common.lit_per_pixel(side) if per_pixel else common.LIT_PER_VERTEX
        vertex = vertex_shader(side, scene.cell_size, per_pixel)
        add_program("vertex", Ogre.GPT_VERTEX_PROGRAM, vertex)
        add_program("lit", Ogre.GPT_FRAGMENT_PROGRAM, look)
        add_program("depth", Ogre.GPT_FRAGMENT_PROGRAM, common.DEPTH_AS_BYTES)
        script = material_script("lit", per_pixel) + material_script("depth", per_pixel)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "race.material"
            path.write_text(script)
            stream = Ogre.Root.openFileStream(str(path))
            Ogre.MaterialManager.getSingleton().parseScript(stream, GROUP)

    def settle(self) -> None:
        self.group.getTerrain(0, 0).waitForDerivedProcesses()  # the stock material's normal map

    def draw(self, eye: Point, target: Point) -> None:
        self.node.setPosition(eye)
        self.node.lookAt(target, Ogre.Node.TS_WORLD)
        self.root.renderOneFrame()

    def show_depth(self, on: bool) -> None:
        wanted = Ogre.MaterialManager.getSingleton().getByName("depth" if on else "lit")
        material = self.group.getTerrain(0, 0).getMaterial()
        wanted.copyDetailsTo(material)
        material.load()

    def pixels(self) -> NDArray[Any]:
        image = Ogre.Image()
        self.canvas.convertToImage(image)
        copy = Ogre.Image(Ogre.PF_BYTE_RGBA, *self.scene.size)
        Ogre.PixelUtil.bulkPixelConversion(image.getPixelBox(), copy.getPixelBox())
        return np.array(Ogre.Numpy.view(copy.getPixelBox()))


if __name__ == "__main__":
    parser = common.arguments(__doc__, knob=3)
    parser.add_argument("--batch", type=int, nargs=2, default=(65, 17), metavar=("MAX", "MIN"))
    parser.add_argument("--per-pixel", action="store_true", help="light pixels, not vertices")
    common.race(OgreTerrain, parser.parse_args())
