#version 450
#include "basic.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D ground;

layout(location = 0) in vec2 lighting;
layout(location = 1) in vec2 ground_uv;
layout(location = 2) in vec4 plain;
layout(location = 3) flat in vec4 atlas_bounds;
layout(location = 0) out vec4 out_colour;

const vec4 LIGHT_BOUNDS = vec4(0.3, 0.3, 1.3, 1.3);

void main() {
    float light = VERTEX_LIT ? kept_within(lighting, LIGHT_BOUNDS).x : light_on(decode_tile(texture(atlas, kept_within(lighting, atlas_bounds))).xyz);
    vec3 colour = CHUNK_COLOURS ? plain.rgb : mean_colour;
    if (TEXTURED) {
        // Near chunks are too near for the texture to have begun to fade.
        vec3 texel = texture(ground, ground_uv).rgb;
        colour = VERTEX_LIT && !CHUNK_COLOURS ? texel : mix(colour, texel, plain.a);
    }
    out_colour = vec4(colour * light, 1.0);
}
