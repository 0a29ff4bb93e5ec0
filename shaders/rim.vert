#version 450
#include "uniforms.glsl"
#include "chunk.glsl"

layout(push_constant) uniform RimPush {
    vec3 colour;
    float base;
    float top;
};

layout(location = 0) out vec3 out_colour;

void main() {
    vec3 point = vec3(position.x, is_hem() ? base : position.y, position.z);
    gl_Position = clip_of(point, place_of(point));
    out_colour = colour * mix(0.7, 1.15, (point.y - base) / (top - base));
}
