#version 450
#include "basic.glsl"
#include "chunk.glsl"

// The atlas's coordinates, then the ground texture's.
layout(location = 0) out vec4 out_uvs;
layout(location = 1) out vec3 out_tint;

void main() {
    vec4 cells = chunk_position();
    gl_Position = cells_to_clip * cells;
    out_uvs = vec4(chunk_atlas_uv(), DRAPED ? drape.xy + cells.xz * drape.zw : uv + corner.zw);
    out_tint = tint.rgb;
}
