#version 450
#include "frame.glsl"
#include "quad.glsl"

layout(location = 0) out vec3 out_direction;

void main() {
    // One triangle that covers the picture, at the far end of depth.
    gl_Position = vec4(quad_corner() * 4.0 - 1.0, 0.0, 1.0);
    out_direction = (clip_to_direction * gl_Position).xyz;
}
