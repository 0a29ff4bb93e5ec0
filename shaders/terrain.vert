#version 450
#include "frame.glsl"
#include "air.glsl"
#include "chunk.glsl"
#include "shade.glsl"

layout(constant_id = 0) const uint COLOURING = 0;
layout(constant_id = 1) const bool CHUNK_COLOURS = false;
const uint DRAPE = 2;

layout(push_constant) uniform ChunkPush {
    mat4 cells_to_clip;
};

// The atlas's coordinates, then the user's picture's.
layout(location = 0) out vec4 out_uvs;
layout(location = 1) out vec3 out_ground;
layout(location = 2) out vec3 out_kept;
layout(location = 3) out vec3 out_added;
layout(location = 4) out vec3 out_tangent;
layout(location = 5) out vec3 out_on_shadow_map;

void main() {
    vec4 cells = chunk_position();
    gl_Position = cells_to_clip * cells;
    out_uvs = vec4(chunk_atlas_uv(), COLOURING == DRAPE ? drape.xy + cells.xz * drape.zw : uv + corner.zw);
    out_ground = (from_cells * cells).xyz;
    out_tangent = tangent;

    vec3 place = mat3(ground_to_world) * out_ground;
    out_on_shadow_map = on_shadow_map(place, vec3(0.0));
    haze(place, life_eye.y + out_ground.y * life_scale, out_kept, out_added);
    if (CHUNK_COLOURS) out_kept *= tint.rgb * tint.rgb * 1.5;
}
