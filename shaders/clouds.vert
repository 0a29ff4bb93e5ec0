#version 450
#include "uniforms.glsl"

layout(location = 0) out vec3 out_ray;

// One triangle that covers the picture.
void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0);
    out_ray = (clip_to_direction * gl_Position).xyz;
}
