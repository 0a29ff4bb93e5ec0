#version 450
#include "frame.glsl"
#include "air.glsl"
#include "quad.glsl"

// `ChunkInstance` in src/render/chunks.rs.
layout(location = 0) in vec4 corner;
layout(location = 1) in vec4 tile;
layout(location = 4) in vec2 extent;

layout(push_constant) uniform ChunkPush {
    mat4 cells_to_clip;
};

layout(location = 0) out vec2 out_atlas_uv;
layout(location = 1) out vec3 out_ground;
layout(location = 2) out vec3 out_kept;
layout(location = 3) out vec3 out_added;
layout(location = 4) flat out vec4 out_atlas_bounds;

void main() {
    vec2 within = quad_corner() * extent;
    vec4 cells = vec4(corner.x + within.x, water_level, corner.y + within.y, 1.0);
    gl_Position = cells_to_clip * cells;
    out_atlas_uv = tile.xy + within * tile.zw;
    out_atlas_bounds = vec4(tile.xy, tile.xy + extent * tile.zw);
    out_ground = (from_cells * cells).xyz;
    // A mesh may stand a pixel or two above shallows. Drawing the water that much nearer leaves the
    // shore to the tile.
    gl_Position.z *= 1.0 + min(0.004 * length(out_ground) / abs(out_ground.y), 0.02);
    haze(mat3(ground_to_world) * out_ground, water_level * life_scale, out_kept, out_added);
}
