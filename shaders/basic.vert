#version 450
#include "basic.glsl"
#include "chunk.glsl"
#include "tile.glsl"

layout(push_constant) uniform BasicPush {
    mat4 cells_to_clip;
    vec4 drape;
    vec3 to_sun;
    float plain_from;
};

// The atlas's coordinates or else the light, then the ground texture's.
layout(location = 0) out vec4 out_uvs;
// The light is this plane's value at a texel of the atlas. It is passed on from here because
// lavapipe reads a flat input much faster than a push constant.
layout(location = 1) flat out vec4 out_light;
// The chunk's own colour, and how much of the texture is left.
layout(location = 2) out vec4 out_plain;
// The least and the greatest that the first two of `out_uvs` may be.
layout(location = 3) flat out vec4 out_bounds;

void main() {
    vec4 cells = chunk_position();
    gl_Position = cells_to_clip * cells;
    out_uvs.xy = VERTEX_LIT ? vec2(AMBIENT + max(dot(normal, to_sun), 0.0)) : chunk_atlas_uv();
    out_uvs.zw = DRAPED ? drape.xy + cells.xz * drape.zw : uv + corner.zw;
    out_light = vec4(to_sun * TILE_SCALE, AMBIENT + dot(to_sun, vec3(TILE_OFFSET)));
    out_bounds = VERTEX_LIT ? AMBIENT + vec4(0.0, 0.0, 1.0, 1.0) : chunk_atlas_bounds();
    // It has faded out before the far pipeline takes over, so the change doesn't show.
    out_plain = vec4(tint.rgb * 0.7, clamp(3.3 - 4.0 * gl_Position.w / plain_from, 0.0, 1.0));
}
