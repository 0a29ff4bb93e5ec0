#version 450
#include "compaction.glsl"
#include "views.glsl"

// Each ring round the eye has a bin for each kind. After those in view come two for the water and two
// for the shadow map.
layout(constant_id = 2) const uint KINDS = 1;
layout(constant_id = 3) const uint RINGS = 1;
layout(constant_id = 4) const uint BOULDER = 0;

// Lengths in these two are the source's own metres.
struct PropRun {
    // The plot's corner, from the survey's eye.
    vec2 corner;
    uint first;
    uint count;
};

struct PlantedProp {
    // From the plot's corner.
    vec2 place;
    float base;
    float height;
    // The distance at which it is gone.
    float range;
    // Bytes: its bearing, its shade, its girth and its kind.
    uint traits;
};

layout(binding = 2) readonly buffer Candidates { PropRun runs[]; };
layout(binding = 3) readonly buffer Props { PlantedProp props[]; };

layout(push_constant) uniform TreesPush {
    mat4 to_world;
    // A quaternion.
    vec4 upright;
    // In heights of the thing seen.
    vec4 ring_ends;
    // Its x and z are from the survey's eye.
    vec3 eye;
    // Metres of the world to one of the source.
    float size;
    // Nearer than this many heights, the finest mesh is seen.
    float finest_until;
};

void main() {
    PropRun run = runs[gl_WorkGroupID.x];
    PlantedProp prop = props[run.first + min(gl_LocalInvocationIndex, run.count - 1)];
    vec3 place = vec3(run.corner + prop.place, prop.base).xzy - eye, centre = bent(mat3(to_world) * place);
    float away = length(place), radius = 1.2 * prop.height * size;
    // It grows out of the ground while it is a few pixels tall, and so never pops.
    float grown = min(5.0 - 5.0 * away / prop.range, 1.0);

    uint kind = prop.traits >> 24, ring = uint(dot(step(ring_ends * prop.height, vec4(away)), vec4(1.0)));
    uint is_far = uint(away > finest_until * prop.height);
    bool casts = away * size < 2.0 * shadow_radius && is_on_shadow_map(centre, radius);
    uvec3 bins = uvec3(ring, RINGS + is_far, RINGS + 2 + is_far) * KINDS + kind;
    bins = mix(uvec3(NO_BIN), bins, bvec3(is_seen(centre, radius), is_reflected(centre, radius), casts));
    if (gl_LocalInvocationIndex >= run.count || grown <= 0.0) bins = uvec3(NO_BIN);

    vec3 traits = unpackUnorm4x8(prop.traits).xyz;
    float half_turn = traits.x * 3.14159265, shade = traits.y, girth = traits.z, width = 0.95 + 0.4 * girth;
    vec4 rotation = upright * cos(half_turn) + upright.zwxy * vec4(-1.0, 1.0, 1.0, -1.0) * sin(half_turn);
    // Most trees are a deep green, and a few turn toward yellow.
    vec3 leaves = vec3(0.66 + 0.34 * shade * shade, 0.76 + 0.2 * shade, 0.72 + 0.26 * girth);
    uint tint = packUnorm4x8(kind == BOULDER ? vec4(vec3(0.8 + 0.2 * shade), 0.0) : vec4(leaves, 1.0));
    compact(bins, centre, tint, rotation, vec4(width, 1.0, width, 0.0) * prop.height * size * grown);
}
