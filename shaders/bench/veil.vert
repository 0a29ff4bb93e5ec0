#version 450
#include "quad.glsl"

layout(location = 0) out vec2 out_place;

void main() {
    out_place = quad_corner() * 2.0 - 1.0;
    gl_Position = vec4(out_place, 0.0, 1.0);
}
