#version 450
#include "frame.glsl"
#include "air.glsl"
#include "tone.glsl"

layout(push_constant) uniform SkyPush {
    vec2 grid;
};

layout(location = 0) out vec3 out_ray;
layout(location = 1) out vec3 out_colour;

void main() {
    // Each instance is one row of a grid that covers the picture, at the far end of depth.
    vec2 corner = vec2(gl_VertexIndex >> 1, gl_InstanceIndex + (gl_VertexIndex & 1));
    gl_Position = vec4(corner / grid * 2.0 - 1.0, 0.0, 1.0);
    out_ray = (clip_to_direction * gl_Position).xyz;
    if (FAST) {
        out_ray = normalize(out_ray);
        out_colour = tone_mapped(sky_colour(out_ray, 1.0));
    }
}
