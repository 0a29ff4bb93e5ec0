#version 450

layout(binding = 0) uniform Tint { float strength; vec4 tint; };
layout(binding = 1) uniform sampler2D picture;

layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 out_colour;

void main() {
    out_colour = texture(picture, shade.rg) * tint * strength;
}
