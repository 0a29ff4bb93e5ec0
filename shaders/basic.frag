#version 450
#include "basic.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D ground;

layout(location = 0) in vec4 uvs;
layout(location = 1) in vec4 plain;
layout(location = 0) out vec4 out_colour;

void main() {
    vec3 normal = decode_tile(texture(atlas, uvs.xy)).xyz;
    vec3 colour = CHUNK_COLOURS ? plain.rgb : mean_colour;
    if (TEXTURED) colour = mix(colour, texture(ground, uvs.zw).rgb, plain.a);
    out_colour = vec4(colour * (0.3 + max(dot(normal, to_sun), 0.0)), 1.0);
}
