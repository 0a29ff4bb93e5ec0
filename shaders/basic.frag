#version 450
#include "basic.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D ground;

// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 0) centroid in vec4 uvs;
layout(location = 1) in vec4 plain;
layout(location = 0) out vec4 out_colour;

void main() {
    float light = VERTEX_LIT ? uvs.x : light_on(decode_tile(texture(atlas, uvs.xy)).xyz);
    vec3 colour = CHUNK_COLOURS ? plain.rgb : mean_colour;
    if (TEXTURED) {
        // Near chunks are too near for the texture to have begun to fade.
        vec3 texel = texture(ground, uvs.zw).rgb;
        colour = VERTEX_LIT && !CHUNK_COLOURS ? texel : mix(colour, texel, plain.a);
    }
    out_colour = vec4(colour * light, 1.0);
}
