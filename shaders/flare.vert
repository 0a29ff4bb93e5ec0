#version 450
#include "quad.glsl"

layout(location = 0) in vec4 rectangle;
layout(location = 1) in vec3 colour;
layout(location = 2) in uint tile;
layout(location = 3) in vec2 sun;

layout(binding = 1) uniform sampler2D depths;

layout(location = 0) out vec2 out_uv;
layout(location = 1) flat out vec3 out_colour;

const uvec2 TILES = uvec2(4, 2);

const int TAPS = 32;
// In the picture's heights.
const float SUN_WIDTH = 0.016;

// How much of the sun shows between whatever is in the picture. Beyond its edge, what is on that edge stands in.
float unhidden() {
    vec2 size = vec2(textureSize(depths, 0));
    float open = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        vec2 aside = vec2(cos(2.4 * tap), sin(2.4 * tap)) * sqrt((tap + 0.5) / TAPS) * SUN_WIDTH * size.y / size;
        open += float(textureLod(depths, sun * vec2(0.5, -0.5) + 0.5 + aside, 0.0).r == 0.0);
    }
    return min(2.0 * open / TAPS, 1.0);
}

void main() {
    vec2 corner = quad_corner();
    gl_Position = vec4(rectangle.xy + (corner * 2.0 - 1.0) * rectangle.zw, 0.0, 1.0);
    out_uv = (vec2(tile % TILES.x, tile / TILES.x) + corner) / vec2(TILES);
    out_colour = colour * unhidden();
}
