"""What the peer adapters share: the scene, the look, and the timing protocol.

Each adapter is run as `python ADAPTER SCENE.json --knob K --out DIR [--depth]` and needs no
display (headless EGL). It writes DIR/result.json and, with --depth, DIR/depth-NNNN.f32 and
DIR/color-NNNN.png for the frames that the scene lists as judged.
"""

import argparse
import ctypes
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

os.environ.pop("DISPLAY", None)
os.environ.setdefault("EGL_PLATFORM", "surfaceless")

SKY = (0.55, 0.7, 0.9, 1.0)
CELLS_PER_REPEAT = 30
MAX_LIGHT = 1.3  # ambient 0.3 plus full sun; light maps hold fractions of this

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Scene:
    heightmap: Path
    cell_size: float
    height_scale: float
    texture: Path
    size: tuple[int, int]
    fov_y: float
    near: float
    far: float
    frames: list[tuple[Point, Point]]  # eye, target
    judged: list[int]

    @staticmethod
    def load(path: Path) -> "Scene":
        raw = json.loads(path.read_text())
        return Scene(
            heightmap=path.parent / raw["heightmap"],
            texture=path.parent / raw["texture"],
            size=tuple(raw["size"]),
            judged=raw["judged"],
            frames=[(tuple(frame["eye"]), tuple(frame["target"])) for frame in raw["frames"]],
            **{key: raw[key] for key in ("cell_size", "height_scale", "fov_y", "near", "far")},
        )

    def samples(self) -> NDArray[Any]:
        """The heightmap as uint16 [row, column]."""
        return np.asarray(Image.open(self.heightmap), np.uint16)

    def metres(self, samples: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(samples * np.float32(self.height_scale / 65535))

    def light(self, samples: NDArray[Any]) -> NDArray[Any]:
        """0.3 + max(0, n.l) at each sample, over MAX_LIGHT. The sun is fixed, so it is baked."""
        dz, dx = np.gradient(self.metres(samples), np.float32(self.cell_size))
        # n is along (-dx, 1, -dz) and l along (-1, 1, -1).
        sun = (dx + dz + 1) / np.sqrt(3 * (dx * dx + dz * dz + 1))
        return np.asarray((0.3 + np.maximum(sun, 0)) / MAX_LIGHT)

    def ground(self) -> NDArray[Any]:
        """The ground texture as uint8 [row, column, RGBA]."""
        return np.array(Image.open(self.texture).convert("RGBA"))


# Fragment shaders. A vertex shader gives them `uv` (in repeats of the ground texture) and `light`.
LIT_PER_VERTEX = """#version 330 core
uniform sampler2D ground;
in vec2 uv;
in float light;
out vec4 colour;
void main() { colour = vec4(texture(ground, uv).rgb * light, 1.0); }
"""

# Stores the four bytes of the float32 view depth in the ordinary RGBA8 target, so nothing is lost
# to the depth buffer's precision. The sky's alpha of 255 is the top byte of no positive float.
DEPTH_AS_BYTES = """#version 330 core
out vec4 colour;
void main() {
    uvec4 bits = uvec4(floatBitsToUint(1.0 / gl_FragCoord.w));
    colour = vec4((bits >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
}
"""


def lit_per_pixel(side: int) -> str:
    """The fragment shader that reads `lightmap` (side x side, row 0 at z = 0) at every pixel."""
    return f"""#version 330 core
uniform sampler2D ground, lightmap;
in vec2 uv;
out vec4 colour;
void main() {{
    float light = texture(lightmap, uv * {CELLS_PER_REPEAT / side} + {0.5 / side}).r;
    colour = vec4(texture(ground, uv).rgb * (light * {MAX_LIGHT}), 1.0);
}}
"""


class Peer(Protocol):
    """A renderer. Constructing it opens its OpenGL context, which must then stay current."""

    version: str

    def load(self) -> None:
        """Read the heightmap and build the terrain."""

    def settle(self) -> None:
        """Wait for any background work that loading began, so that it slows no timed frame."""

    def draw(self, eye: Point, target: Point) -> None:
        """Move the camera, choose the detail and submit one frame."""

    def show_depth(self, on: bool) -> None:
        """Draw with DEPTH_AS_BYTES from now on, or with the usual look."""

    def pixels(self) -> NDArray[Any]:
        """The last frame as uint8 [row, column, RGBA], top row first."""


def gl(name: str) -> Callable[..., None]:
    """An OpenGL function of the current context; it takes integers and ctypes references."""
    lookup = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    lookup.restype = ctypes.c_void_p
    return ctypes.CFUNCTYPE(None)(lookup(name.encode()))


def count_triangles(peer: Peer, eye: Point, target: Point) -> int:
    """Draw a frame and ask OpenGL how many triangles it was given, skirts and degenerates too."""
    primitives_generated, query_result = 0x8C87, 0x8866
    query, count = ctypes.c_uint(), ctypes.c_uint()
    gl("glGenQueries")(1, ctypes.byref(query))
    gl("glBeginQuery")(primitives_generated, query)
    peer.draw(eye, target)
    gl("glEndQuery")(primitives_generated)
    gl("glGetQueryObjectuiv")(query, query_result, ctypes.byref(count))
    gl("glDeleteQueries")(1, ctypes.byref(query))
    if not query.value:
        raise RuntimeError("no current OpenGL context, so glFinish would wait for nothing")
    return count.value


def dump(peer: Peer, scene: Scene, out: Path) -> None:
    """Fly once more, writing the colour and depth of the judged frames."""
    for index, frame in enumerate(scene.frames):
        peer.draw(*frame)
        if index not in scene.judged:
            continue
        Image.fromarray(peer.pixels()).convert("RGB").save(out / f"color-{index:04}.png")
        peer.show_depth(True)
        peer.draw(*frame)
        packed = np.ascontiguousarray(peer.pixels())
        peer.show_depth(False)
        depth = np.where(packed[..., 3] == 255, np.inf, packed.view("<f4")[..., 0])
        depth.astype("<f4").tofile(out / f"depth-{index:04}.f32")


def peak_rss_mb() -> float:
    """From VmHWM, because getrusage's figure starts at the parent's."""
    status = Path("/proc/self/status").read_text()
    return round(int(status.split("VmHWM:")[1].split()[0]) / 1024, 1)


def arguments(description: str | None, knob: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--knob", type=float, default=knob)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--depth", action="store_true", help="also write depth and colour images")
    return parser


def race(make_peer: Callable[[Scene, argparse.Namespace], Peer], args: argparse.Namespace) -> None:
    """Run the protocol and end the process."""
    scene = Scene.load(args.scene)
    args.out.mkdir(parents=True, exist_ok=True)
    peer = make_peer(scene, args)
    finish = gl("glFinish")

    def seconds_for(frame: tuple[Point, Point]) -> float:
        start = time.perf_counter()
        peer.draw(*frame)
        finish()
        return time.perf_counter() - start

    start = time.perf_counter()
    peer.load()
    seconds_for(scene.frames[0])
    startup = time.perf_counter() - start

    peer.settle()
    triangles = [count_triangles(peer, *frame) for frame in scene.frames]  # also the warm-up
    seconds_for(scene.frames[-1])  # so that the first timed frame does not follow a query
    result = {
        "frame_ms": [round(1000 * seconds_for(frame), 3) for frame in scene.frames],
        "triangles": triangles,
        "startup_s": round(startup, 3),
        "peak_rss_mb": peak_rss_mb(),
        "version": peer.version,
    }
    (args.out / "result.json").write_text(json.dumps(result))
    if args.depth:
        dump(peer, scene, args.out)
    os._exit(0)  # Python would free the engines' objects in an order they do not allow
