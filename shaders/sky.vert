#version 450
#include "frame.glsl"
#include "air.glsl"
#include "tone.glsl"

layout(push_constant) uniform SkyPush {
    vec2 grid;
};

layout(location = 0) out vec3 out_ray;
layout(location = 1) out vec3 out_colour;
// The ray's parts across the way to the sun, in the sun's radii, and along it.
layout(location = 2) out vec4 out_by_sun;
// The sun's light, and its radii above the horizon.
layout(location = 3) flat out vec4 out_sun;
// How much of space, the floor and the stars shows. As inputs, a branch on them costs lavapipe no new shader.
layout(location = 4) flat out vec3 out_shares;

void main() {
    // Each instance is one row of a grid that covers the picture, at the far end of depth.
    vec2 corner = vec2(gl_VertexIndex >> 1, gl_InstanceIndex + (gl_VertexIndex & 1));
    gl_Position = vec4(corner / grid * 2.0 - 1.0, 0.0, 1.0);
    out_ray = (clip_to_direction * gl_Position).xyz;
    if (FAST) out_colour = tone_mapped(sky_colour(normalize(out_ray), 1.0));
    float along = dot(out_ray, to_sun);
    out_by_sun = vec4((out_ray - along * to_sun) / sun_radius, along);
    out_sun = vec4(sun_light * (1.0 - submerged()), (to_sun.y + max(dip, aloft)) / sun_radius);
    out_shares = vec3(aloft, floor_strength, stars * (1.0 - submerged()));
}
