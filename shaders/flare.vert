#version 450
#include "quad.glsl"

layout(location = 0) in vec4 rectangle;
layout(location = 1) in vec3 colour;
layout(location = 2) in uint tile;

layout(location = 0) out vec2 out_uv;
layout(location = 1) flat out vec3 out_colour;

const uvec2 TILES = uvec2(4, 2);

void main() {
    vec2 corner = quad_corner();
    gl_Position = vec4(rectangle.xy + (corner * 2.0 - 1.0) * rectangle.zw, 0.0, 1.0);
    out_uv = (vec2(tile % TILES.x, tile / TILES.x) + corner) / vec2(TILES);
    out_colour = colour;
}
