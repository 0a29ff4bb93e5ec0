#version 450
#include "compaction.glsl"
#include "views.glsl"

// There is a bin for each shape in each of the three views.
layout(constant_id = 2) const uint SHAPES = 1;

struct PlacedModel {
    vec3 centre;
    uint tint;
    vec4 rotation;
    vec3 half_size;
    uint shape;
};

layout(binding = 2) readonly buffer Candidates { PlacedModel bodies[]; };

layout(push_constant) uniform ModelsPush {
    uint count;
};

void main() {
    PlacedModel body = bodies[min(gl_GlobalInvocationID.x, count - 1)];
    float radius = length(body.half_size);
    bvec3 wanted = bvec3(is_seen(body.centre, radius), is_reflected(body.centre, radius), is_on_shadow_map(body.centre, radius));
    uvec3 bins = mix(uvec3(NO_BIN), uvec3(0, 1, 2) * SHAPES + body.shape, wanted);
    if (gl_GlobalInvocationID.x >= count) bins = uvec3(NO_BIN);
    compact(bins, body.centre, body.tint, body.rotation, vec4(body.half_size, 0.0));
}
