#version 450
#include "basic.glsl"
#include "chunk.glsl"

// The atlas's coordinates or else the light.
layout(location = 0) out vec2 out_lighting;
layout(location = 1) out vec2 out_ground_uv;
// What stands in for the texture, and how much of the texture is left.
layout(location = 2) out vec4 out_plain;
layout(location = 3) flat out vec4 out_atlas_bounds;

void main() {
    vec4 cells = chunk_position();
    gl_Position = cells_to_clip * cells;
    out_lighting = VERTEX_LIT ? vec2(light_on(normal)) : chunk_atlas_uv();
    out_atlas_bounds = chunk_atlas_bounds();
    out_ground_uv = DRAPED ? drape.xy + cells.xz * drape.zw : uv + corner.zw;
    // It has faded out before the far pipeline takes over, so the change doesn't show.
    float kept = clamp(3.3 - 4.0 * gl_Position.w / plain_from, 0.0, 1.0);
    out_plain = CHUNK_COLOURS ? vec4(tint.rgb * 0.7, 0.0) : vec4(mean_colour, kept);
}
