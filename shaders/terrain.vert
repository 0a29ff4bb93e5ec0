#version 450
#include "frame.glsl"
#include "air.glsl"
#include "chunk.glsl"
#include "picture.glsl"
#include "shade.glsl"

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
layout(location = 6) flat out vec4 out_atlas_bounds;

void main() {
    vec4 cells = chunk_position();
    gl_Position = cells_to_clip * vec4(cells.x, REFLECTED ? 2.0 * water_level - cells.y : cells.y, cells.zw);
    out_atlas_bounds = chunk_atlas_bounds();
    out_uvs = vec4(chunk_atlas_uv(), picture_uv(cells.xz, uv + corner.zw));
    out_ground = (from_cells * cells).xyz;
    out_tangent = tangent;

    vec3 place = mat3(ground_to_world) * out_ground;
    out_on_shadow_map = on_shadow_map(place, vec3(0.0));
    haze(place, life_eye.y + out_ground.y * life_scale, out_kept, out_added);
    if (CHUNK_COLOURS) out_kept *= chunk_tint();
}
