"""Panda3D's ShaderTerrainMesh (a quadtree of instanced chunks). Knob: its target triangle width.

Panda chooses and culls the chunks; the shaders are the user's to write. These are the cheapest
that give the race's look, without geomorphing.
"""

import argparse
from typing import Any

import numpy as np
import panda3d.core as p3d
from numpy.typing import NDArray

import common
from common import Point, Scene

SKIRT_SPACINGS = 1  # the depth of a chunk's skirt, in its own vertex spacings


def vertex_shader(cells: int, skirt: float) -> str:
    """Places one vertex of one chunk in Panda's unit cube, exactly on a heightmap sample.

    `skirt` is the skirts' depth per cell of vertex spacing, as a fraction of the height range.
    """
    return f"""#version 330 core
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform struct {{ sampler2D data_texture; int chunk_size; }} ShaderTerrainMesh;
uniform sampler2D field;  // height and light
in vec4 p3d_Vertex;       // 0..1 across the chunk; z < 0 at the foot of a skirt
out vec2 uv;
out float light;
void main() {{
    // The chunk's corner and vertex spacing, in cells.
    vec3 chunk = texelFetch(ShaderTerrainMesh.data_texture, ivec2(gl_InstanceID, 0), 0).xyz;
    vec3 offset = p3d_Vertex.xyz * (chunk.z * float(ShaderTerrainMesh.chunk_size));
    vec2 place = chunk.xy + offset.xy;
    vec2 grid = vec2(place.x, {cells}.0 - place.y);
    vec2 point = texelFetch(field, ivec2(grid), 0).rg;
    uv = grid / {common.CELLS_PER_REPEAT}.0;
    light = point.g * {common.MAX_LIGHT};
    float height = point.r + offset.z * {skirt};
    gl_Position = p3d_ModelViewProjectionMatrix * vec4(place / {cells}.0, height, 1.0);
}}
"""


def z_up(point: Point) -> p3d.LPoint3:
    return p3d.LPoint3(point[0], -point[2], point[1])


def texture_of(array: NDArray[Any], layout: int) -> p3d.Texture:
    """A texture with row 0 at v = 0; four-channel data must be in Panda's BGRA order."""
    kind = p3d.Texture.T_unsigned_short if array.itemsize == 2 else p3d.Texture.T_unsigned_byte
    texture = p3d.Texture()
    texture.setup_2d_texture(array.shape[1], array.shape[0], kind, layout)
    texture.set_ram_image(array.tobytes())
    texture.keep_ram_image = False
    return texture


class PandaTerrain(common.Peer):
    version = f"ShaderTerrainMesh, Panda3D {p3d.PandaSystem.get_version_string()}"

    def __init__(self, scene: Scene, args: argparse.Namespace) -> None:
        self.scene, self.args = scene, args
        settings = (
            "load-display p3headlessgl",
            "gl-version 3 3",
            "gl-check-errors false",
            "sync-video false",
            "textures-power-2 none",
            "stm-max-views 1",
            "stm-max-chunk-count 16384",
        )
        p3d.load_prc_file_data("", "\n".join(settings))
        self.engine = p3d.GraphicsEngine.get_global_ptr()
        pipe = p3d.GraphicsPipeSelection.get_global_ptr().make_default_pipe()
        layout = p3d.FrameBufferProperties()
        layout.set_rgba_bits(8, 8, 8, 8)
        layout.depth_bits = 24

        def off_screen(size: tuple[int, int], *shared: object) -> p3d.GraphicsOutput:
            window, flags = p3d.WindowProperties(size=size), p3d.GraphicsPipe.BF_refuse_window
            return self.engine.make_output(pipe, "buffer", 0, layout, window, flags, *shared)

        host = off_screen((1, 1))  # owns the context
        self.target = off_screen(scene.size, host.gsg, host)
        self.target.clear_color = common.SKY

        lens = p3d.PerspectiveLens()
        half_height = np.tan(np.radians(scene.fov_y) / 2)
        fov_x = 2 * np.degrees(np.arctan(half_height * scene.size[0] / scene.size[1]))
        lens.set_fov(fov_x, scene.fov_y)
        lens.set_near_far(scene.near, scene.far)
        self.world = p3d.NodePath("world")
        self.camera = self.world.attach_new_node(p3d.Camera("camera", lens))
        self.target.make_display_region().camera = self.camera

    def load(self) -> None:
        scene, args = self.scene, self.args
        samples = scene.samples()
        cells = len(samples) - 1
        extent = cells * scene.cell_size

        # Panda needs a power-of-two heightfield, for its bounds and detail only: it gets all but
        # one row and column, while the shader reads the whole map.
        mesh = p3d.ShaderTerrainMesh()
        mesh.heightfield = texture_of(samples[:0:-1, :-1], p3d.Texture.F_r16)
        mesh.chunk_size = args.chunk
        mesh.target_triangle_width = args.knob
        if not mesh.generate():
            raise SystemExit("ShaderTerrainMesh refused the heightmap")
        self.terrain = self.world.attach_new_node(mesh)
        self.terrain.set_scale(extent, extent, scene.height_scale)
        self.terrain.set_y(-extent)

        light = (scene.light(samples) * 65535).astype(np.uint16)
        field = texture_of(np.stack([samples, light], axis=-1), p3d.Texture.F_rg16)
        ground = texture_of(scene.ground()[..., [2, 1, 0, 3]], p3d.Texture.F_rgba8)
        ground.minfilter = p3d.SamplerState.FT_linear_mipmap_linear
        self.terrain.set_shader_inputs(field=field, ground=ground)
        look = common.LIT_PER_VERTEX
        if args.per_pixel:
            look = common.lit_per_pixel(cells + 1)
            lightmap = texture_of((light >> 8).astype(np.uint8), p3d.Texture.F_red)
            lightmap.wrap_u = lightmap.wrap_v = p3d.SamplerState.WM_clamp
            self.terrain.set_shader_input("lightmap", lightmap)

        vertex = vertex_shader(cells, SKIRT_SPACINGS * scene.cell_size / scene.height_scale)
        self.lit, self.depth = (
            p3d.Shader.make(p3d.Shader.SL_GLSL, vertex, fragment)
            for fragment in (look, common.DEPTH_AS_BYTES)
        )
        self.show_depth(False)

    def draw(self, eye: Point, target: Point) -> None:
        self.camera.set_pos(z_up(eye))
        self.camera.look_at(z_up(target))
        self.engine.render_frame()

    def show_depth(self, on: bool) -> None:
        self.terrain.set_shader(self.depth if on else self.lit)

    def pixels(self) -> NDArray[Any]:
        data = np.frombuffer(self.target.get_screenshot().get_ram_image_as("RGBA"), np.uint8)
        return data.reshape(*self.scene.size[::-1], 4)[::-1]


if __name__ == "__main__":
    parser = common.arguments(__doc__, knob=80)
    parser.add_argument("--chunk", type=int, default=32, help="cells along a chunk's side")
    parser.add_argument("--per-pixel", action="store_true", help="light pixels, not vertices")
    common.race(PandaTerrain, parser.parse_args())
