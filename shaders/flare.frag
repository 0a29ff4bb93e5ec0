#version 450

layout(binding = 0) uniform sampler2D sprites;

layout(location = 0) in vec2 uv;
layout(location = 1) flat in vec3 colour;
layout(location = 0) out vec4 out_colour;

void main() {
    // Additive blending ignores the alpha. Alpha blending shows each sprite's whole square with it.
    out_colour = vec4(texture(sprites, uv).rgb * colour, 0.4);
}
