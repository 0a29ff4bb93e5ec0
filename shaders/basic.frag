#version 450
#include "basic.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D ground;

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec2 lighting;
layout(location = 1) in vec2 ground_uv;
layout(location = 2) in vec4 plain;
layout(location = 0) out vec4 out_colour;

void main() {
    float light = VERTEX_LIT ? lighting.x : light_on(decode_tile(texture(atlas, lighting)).xyz);
    vec3 colour = CHUNK_COLOURS ? plain.rgb : mean_colour;
    if (TEXTURED) {
        // Near chunks are too near for the texture to have begun to fade.
        vec3 texel = texture(ground, ground_uv).rgb;
        colour = VERTEX_LIT && !CHUNK_COLOURS ? texel : mix(colour, texel, plain.a);
    }
    out_colour = vec4(colour * light, 1.0);
}
