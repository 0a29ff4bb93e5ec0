#version 450
#include "compaction.glsl"
#include "views.glsl"

// There is a bin for each shape in each view.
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
    uint views = gl_GlobalInvocationID.x < count ? views_of(body.centre, length(body.half_size)) : 0, bins = 0;
    for (uint view = 0; view < BINS / SHAPES; view++) bins |= (views >> view & 1) << view * SHAPES + body.shape;
    compact(bins, body.centre, body.tint, body.rotation, vec4(body.half_size, 0.0));
}
