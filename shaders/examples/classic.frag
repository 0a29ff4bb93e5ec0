#version 450

layout(binding = 0) uniform sampler2D ground;

layout(location = 0) in vec2 ground_uv;
layout(location = 1) in float light;
layout(location = 0) out vec4 out_colour;

void main() {
    out_colour = vec4(texture(ground, ground_uv).rgb * light, 1.0);
}
