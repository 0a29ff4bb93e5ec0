#version 450
#include "basic.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D ground;

layout(location = 0) in vec4 uvs;
layout(location = 1) in vec3 tint;
layout(location = 0) out vec4 out_colour;

void main() {
    vec3 normal = decode_tile(texture(atlas, uvs.xy)).xyz;
    vec3 colour = mean_colour;
    if (TEXTURED) {
        // It has faded out before the far pipeline takes over, so the change doesn't show.
        float fade = clamp(4.0 / (plain_from * gl_FragCoord.w) - 2.3, 0.0, 1.0);
        colour = mix(texture(ground, uvs.zw).rgb, colour, fade);
    }
    if (CHUNK_COLOURS) colour = tint * 0.7;
    out_colour = vec4(colour * (0.3 + max(dot(normal, to_sun), 0.0)), 1.0);
}
