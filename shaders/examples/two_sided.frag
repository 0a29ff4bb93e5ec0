#version 450

layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 out_colour;

void main() {
    out_colour = shade * (gl_FrontFacing ? vec4(1.0, 0.72, 0.25, 1.0) : vec4(0.3, 0.58, 1.0, 1.0));
}
