// The terrain's two streams: `TerrainVertex` and `ChunkInstance` in src/render/chunks.rs.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 tangent;
layout(location = 4) in vec4 corner;
layout(location = 5) in vec4 tile;
layout(location = 6) in vec2 hem;
layout(location = 7) in vec4 tint;
layout(location = 8) in vec2 extent;

bool is_hem() {
    return float(gl_VertexIndex) >= hem.x;
}

// Whole cells from the eye's cell, and the height. The sum is exact, so two chunks put a vertex
// that they share on the very same spot.
vec4 chunk_position() {
    vec2 cells = position.xz + corner.xy;
    return vec4(cells.x, position.y - (is_hem() ? hem.y : 0.0), cells.y, 1.0);
}

vec2 chunk_atlas_uv() {
    return tile.xy + position.xz * tile.zw;
}

vec4 chunk_atlas_bounds() {
    return vec4(tile.xy, tile.xy + extent * tile.zw);
}

// A factor for linear light.
vec3 chunk_tint() {
    return tint.rgb * tint.rgb * 1.5;
}
