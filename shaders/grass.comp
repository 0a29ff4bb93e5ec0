#version 450
#include "compaction.glsl"
#include "views.glsl"

// There is a bin for each ring round the eye.

// Eight by eight sods, of which those from `first` up to `end` lie on one chunk.
struct SodBlock {
    ivec2 first;
    ivec2 end;
    // In ground space, from the survey's eye.
    vec2 corner;
    // Where that corner is in the atlas, and how far a sod reaches there.
    vec2 texel;
    vec2 texels;
    // The last texel that a cell of this tile can start at.
    vec2 last_texel;
    uint seed;
    uint unused;
};

layout(binding = 2) readonly buffer Candidates { SodBlock blocks[]; };
layout(binding = 3) uniform sampler2D atlas;
layout(binding = 4) uniform sampler2D height_atlas;

layout(push_constant) uniform SodsPush {
    mat4 ground_to_world;
    // Its x and z are from the survey's eye.
    vec3 eye;
    // A sod's.
    float side;
    // In sods.
    float ring_ends[6];
    float tallest;
    // A sod's seeds are this far apart.
    uint seeds_per_sod;
};

// On the true surface, whose cells are two triangles. It clears `is_solid` over a hole.
float surface_height(vec2 texel, vec2 last_texel, inout bool is_solid) {
    ivec2 corner = ivec2(min(texel, last_texel));
    vec2 part = texel - vec2(corner);
    is_solid = is_solid && texelFetch(atlas, corner, 0).a > 0.5;
    vec4 heights = textureGather(height_atlas, vec2(corner + 1) / vec2(textureSize(height_atlas, 0)));
    bool is_first_triangle = part.x + part.y <= 1.0;
    return is_first_triangle ? heights.w + dot(heights.zx - heights.w, part) : heights.y + dot(heights.xz - heights.y, 1.0 - part);
}

void main() {
    SodBlock block = blocks[gl_WorkGroupID.x];
    ivec2 sod = ivec2(gl_LocalInvocationIndex % 8, gl_LocalInvocationIndex / 8);
    bool grows = clamp(sod, block.first, block.end - 1) == sod;
    vec2 texel = block.texel + vec2(clamp(sod, block.first, block.end - 1)) * block.texels;
    vec4 heights;
    for (int i = 0; i < 4; i++) {
        heights[i] = surface_height(texel + vec2(i & 1, i >> 1) * block.texels, block.last_texel, grows) - eye.y;
    }

    vec2 corner = block.corner + vec2(sod) * side - eye.xz;
    vec2 lows = min(heights.xy, heights.zw), highs = max(heights.xy, heights.zw);
    vec3 low = vec3(corner, min(lows.x, lows.y)).xzy, high = vec3(corner + side, max(highs.x, highs.y)).xzy;
    float away = length(clamp(vec3(0.0), low, high)) / side;
    uint ring = 0;
    for (int i = 0; i < ring_ends.length(); i++) ring += uint(away >= ring_ends[i]);
    vec3 centre = bent(mat3(ground_to_world) * (low + high) / 2.0);
    grows = grows && ring < BINS && is_seen(centre, distance(low, high) / 2.0 + tallest * side);

    vec4 tile = vec4(texel + 0.5, block.texels) / vec2(textureSize(atlas, 0)).xyxy;
    uint seed = block.seed + gl_LocalInvocationIndex * seeds_per_sod;
    compact(uint(grows) << ring, vec3(corner, 0.0), seed, heights, tile);
}
