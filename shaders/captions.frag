#version 450

layout(binding = 0) uniform sampler2D captions;

layout(location = 0) in vec2 texel;

layout(location = 0) out vec4 out_colour;

void main() {
    out_colour = texelFetch(captions, ivec2(texel), 0);
}
