#version 450
#include "chunk.glsl"

layout(push_constant) uniform RimPush {
    mat4 cells_to_clip;
    vec3 colour;
    float base;
    float top;
};

layout(location = 0) out vec3 out_colour;

void main() {
    vec4 cells = chunk_position();
    if (is_hem()) cells.y = base;
    gl_Position = cells_to_clip * cells;
    out_colour = colour * mix(0.7, 1.15, (cells.y - base) / (top - base));
}
