#version 450
#include "frame.glsl"
#include "chunk.glsl"
#include "baked.glsl"

layout(push_constant) uniform BakePush {
    vec2 atlas_size;
};

layout(location = 0) out vec2 out_atlas_uv;
layout(location = 1) out vec3 out_ground;
layout(location = 2) out vec3 out_tangent;
layout(location = 3) flat out vec2 out_square_and_away;
layout(location = 4) out vec3 out_sun;

// Lays a chunk flat in its slot, as seen from above.
void main() {
    vec2 texel = position.xz / chunk_extent() * slot.z;
    gl_Position = vec4(((slot.xy + texel) / atlas_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    // The outer texels' centres lie on the chunk's edges, so that neighbours agree there.
    vec2 cells = (texel - 0.5) / (slot.z - 1.0) * chunk_extent();
    out_atlas_uv = tile.xy + cells * tile.zw;
    out_ground = ground_of(vec3(cells.x, position.y, cells.y));
    out_sun = sun_at(position);
    out_tangent = tangent;
    out_square_and_away = vec2(slot.w, baked_away);
}
