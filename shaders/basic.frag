#version 450
#include "basic.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D ground;

layout(location = 0) in vec4 uvs;
layout(location = 1) flat in vec4 light_plane;
layout(location = 2) in vec4 plain;
layout(location = 3) flat in vec4 bounds;
layout(location = 0) out vec4 out_colour;

void main() {
    vec2 lighting = kept_within(uvs.xy, bounds);
    float light = lighting.x;
    if (!VERTEX_LIT) light = max(dot(texture(atlas, lighting).xyz, light_plane.xyz) + light_plane.w, AMBIENT);

    vec3 colour = CHUNK_COLOURS ? plain.rgb : vec3(MEAN_RED, MEAN_GREEN, MEAN_BLUE);
    if (TEXTURED && !CHUNK_COLOURS) {
        // Near chunks are too near for the texture to have begun to fade.
        vec3 texel = texture(ground, uvs.zw).rgb;
        colour = VERTEX_LIT ? texel : mix(colour, texel, plain.a);
    }
    out_colour = vec4(colour * light, 1.0);
}
