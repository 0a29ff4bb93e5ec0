#version 450
#include "uniforms.glsl"
#include "chunk.glsl"

void main() {
    vec3 point = chunk_point();
    gl_Position = clip_of(point, chunk_place(point));
}
