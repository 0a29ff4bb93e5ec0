"""The tutorial method: the whole map as one indexed triangle strip. It ignores the knob."""

import argparse
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

import common
from common import Point, Scene

VERTEX = """#version 330 core
uniform mat4 view_projection;
uniform float repeats_per_metre;
layout(location = 0) in vec4 vertex;  // x, y, z, light
out vec2 uv;
out float light;
void main() {
    uv = vertex.xz * repeats_per_metre;
    light = vertex.w;
    gl_Position = view_projection * vec4(vertex.xyz, 1.0);
}
"""


def strip_indices(side: int) -> NDArray[Any]:
    """Every row of cells, left to right, with its ends repeated to join it to its neighbours."""
    row = np.pad((np.arange(side)[:, None] + [0, side]).ravel(), 1, mode="edge").astype(np.uint32)
    starts = np.arange(side - 1, dtype=np.uint32) * side
    return (starts[:, None] + row).ravel()[1:-1]


def view_projection(scene: Scene, eye: Point, target: Point) -> NDArray[Any]:
    back = np.subtract(eye, target) / np.linalg.norm(np.subtract(eye, target))
    right = np.cross([0, 1, 0], back)
    right /= np.linalg.norm(right)
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    zoom, near, far = 1 / np.tan(np.radians(scene.fov_y) / 2), scene.near, scene.far
    projection = np.diag([zoom * scene.size[1] / scene.size[0], zoom, 0, 0])
    projection[2:, 2:] = [(far + near) / (near - far), 2 * far * near / (near - far)], [-1, 0]
    return projection @ view


class FullStrip(common.Peer):
    version = f"full triangle strip, moderngl {moderngl.__version__}"

    def __init__(self, scene: Scene, _: argparse.Namespace) -> None:
        self.scene = scene
        self.context = moderngl.create_context(standalone=True, backend="egl")
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.target = self.context.simple_framebuffer(scene.size)
        self.target.use()

    def load(self) -> None:
        scene, context = self.scene, self.context
        samples = scene.samples()
        side = len(samples)
        vertices = np.empty((side, side, 4), np.float32)
        vertices[..., 0] = np.arange(side) * scene.cell_size
        vertices[..., 1] = scene.metres(samples)
        vertices[..., 2] = np.arange(side)[:, None] * scene.cell_size
        vertices[..., 3] = scene.light(samples) * common.MAX_LIGHT
        content = [(context.buffer(vertices), "4f", "vertex")]
        del vertices
        indices = context.buffer(strip_indices(side))
        self.lit, self.depth = (
            context.vertex_array(context.program(VERTEX, fragment), content, indices)
            for fragment in (common.LIT_PER_VERTEX, common.DEPTH_AS_BYTES)
        )
        self.lit.program["repeats_per_metre"] = 1 / (common.CELLS_PER_REPEAT * scene.cell_size)
        self.mesh = self.lit

        image = scene.ground()
        self.ground = context.texture(image.shape[1::-1], 4, image)
        self.ground.build_mipmaps()  # also selects trilinear filtering
        self.ground.use()

    def draw(self, eye: Point, target: Point) -> None:
        matrix = view_projection(self.scene, eye, target)
        self.mesh.program["view_projection"].write(matrix.T.astype(np.float32).tobytes())
        self.target.clear(*common.SKY)
        self.mesh.render(moderngl.TRIANGLE_STRIP)

    def show_depth(self, on: bool) -> None:
        self.mesh = self.depth if on else self.lit

    def pixels(self) -> NDArray[Any]:
        data = np.frombuffer(self.target.read(components=4), np.uint8)
        return data.reshape(*self.scene.size[::-1], 4)[::-1]


if __name__ == "__main__":
    common.race(FullStrip, common.arguments(__doc__, knob=0).parse_args())
