#version 450

layout(push_constant) uniform Push { mat4 transform; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
layout(location = 0) out vec4 shade;

void main() {
    gl_Position = transform * vec4(position, 1.0);
    gl_PointSize = 9.0;
    shade = colour;
}
