// The terrain's two streams: `TerrainVertex` and `ChunkInstance` in src/render/caches/chunks.rs.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec3 tangent;
#define FIRST_OF_CHUNK 4
#include "curve.glsl"

bool is_hem() {
    return float(gl_VertexIndex) >= hem.x;
}

// This vertex, lowered if it is on a skirt's hem.
vec3 chunk_point() {
    return vec3(position.x, is_hem() ? max(position.y - hem.y, hem.z) : position.y, position.z);
}

// Where it is in the world. Round a pole, the hem is drawn in to there, and so the skirt closes the gap.
vec3 chunk_place(vec3 point) {
    int pole = CURVED && is_hem() ? pole_beyond(position.z) : -1;
    if (pole < 0) return place_of(point);
    vec4 top = pole == 0 ? poles[0] : poles[1];
    return raised(top.xyz, top.w);
}

vec2 chunk_atlas_uv() {
    return tile.xy + position.xz * tile.zw;
}

vec4 chunk_atlas_bounds() {
    return vec4(tile.xy, tile.xy + chunk_extent() * tile.zw);
}

// A hue for each level, in a chequer of light and dark.
vec3 chunk_colour() {
    vec3 phases = abs(fract(floor(traits.w) / 6.0 + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0);
    return mix(vec3(0.35), vec3(1.0), clamp(phases - 1.0, 0.0, 1.0)) * (1.0 - fract(traits.w));
}

// The same as a factor for linear light.
vec3 chunk_tint() {
    return chunk_colour() * chunk_colour() * 1.5;
}
