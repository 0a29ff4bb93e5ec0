#version 450

layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 out_colour;
layout(location = 1) out vec4 out_light;

void main() {
    out_colour = shade;
    out_light = shade * 1000.0;
}
