#version 450
#include "frame.glsl"
#include "display.glsl"
#include "picture.glsl"
#include "shadows.glsl"
#include "tile.glsl"

layout(binding = 0) uniform sampler2D baked_atlas;

layout(location = 0) in vec2 baked_uv;
// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 1) centroid in vec3 transmittance;
layout(location = 2) centroid in vec3 inscatter;
layout(location = 3) in vec4 detail_uvs;
layout(location = 4) centroid in vec3 detail;
layout(location = 5) in vec3 shadow_map_place;
layout(location = 6) centroid in vec3 in_shadow;
layout(location = 7) in vec2 own_uv;
layout(location = 8) flat in vec4 baked_bounds;
layout(location = 0) out vec4 out_colour;

// What a material's bumps and brightness add to the light.
float relief(float map, vec2 uv) {
    return dot(texture(materials, vec3(uv, map)).xyz - 128.0 / 255.0, vec3(detail.xy, 1.0));
}

void main() {
    vec4 texel = textureLod(baked_atlas, kept_within(baked_uv, baked_bounds), 0.0);
    vec3 light = texel.rgb * picture_colour(own_uv);
    // Close up a baked texel spans many pixels, and textures fill in what it leaves out.
    if (BAND != FAR && DETAIL && COLOURING == MATERIALS) {
        float added_light = relief(ROCK_MAP, detail_uvs.xy) * texel.a;
        if (BAND == NEAR) added_light += relief(GRASS_MAP, detail_uvs.zw) * min(texel.a * 3.0, 0.9);
        light *= 1.0 + added_light * clamp(detail.z, 0.0, 1.0);
    }
    if (BAND == NEAR) light *= mix(in_shadow, vec3(1.0), unshaded(shadow_map_place));
    out_colour = vec4(dithered(light * transmittance + inscatter, gl_FragCoord.xy), 1.0);
}
