#version 450
#include "basic.glsl"

layout(binding = 0) uniform sampler2D atlas;
layout(binding = 1) uniform sampler2D own_picture;
layout(binding = 2) readonly buffer ImageryTable { uint imagery_table[]; };
#include "imagery.glsl"

layout(location = 0) in vec4 uvs;
layout(location = 1) flat in vec4 light_plane;
layout(location = 2) in vec4 plain;
layout(location = 3) flat in vec4 bounds;

layout(location = 0) out vec4 out_colour;

void main() {
    vec2 lighting = kept_within(uvs.xy, bounds);
    float light = lighting.x;
    // On curved ground the sun's way changes across a triangle.
    vec4 plane = CURVED && !CHUNK_COLOURS ? light_toward(plain.rgb) : light_plane;
    if (!VERTEX_LIT) light = max(dot(texture(atlas, lighting).xyz, plane.xyz) + plane.w, AMBIENT);

    vec3 colour = CHUNK_COLOURS ? plain.rgb : vec3(MEAN_RED, MEAN_GREEN, MEAN_BLUE);
    if (COLOURING >= DRAPE && !CHUNK_COLOURS) {
        vec4 over = imagery_at(uvs.zw);
        colour = over.rgb + colour * (1.0 - over.a);
    } else if (TEXTURED && !CHUNK_COLOURS) {
        // Near chunks are too near for the texture to have begun to fade.
        vec3 texel = texture(own_picture, uvs.zw).rgb;
        colour = VERTEX_LIT ? texel : mix(colour, texel, plain.a);
    }
    out_colour = vec4(colour * light, 1.0);
}
