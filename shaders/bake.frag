#version 450
#include "frame.glsl"
#include "shadows.glsl"
#include "materials.glsl"
#include "surface.glsl"
#include "tile.glsl"
#include "tone.glsl"

layout(location = 0) in vec2 atlas_uv;
layout(location = 1) in vec3 ground;
layout(location = 2) in vec3 tangent;
layout(location = 3) flat in vec2 square_and_away;
layout(location = 4) in vec3 local_sun;
layout(location = 0) out vec4 out_texel;

void main() {
    vec4 texel = texture(atlas, atlas_uv), tile = vec4(decode_normal(texel), height_at(atlas_uv));
    Land land = decode_land(clipmap_square(ground, square_and_away.x));
    land.wetness = decode_wetness(texel);
    Material surface = material(ground, tile, land, 1.0, square_and_away.y);
    out_texel = vec4(tone_mapped(lit_surface(surface, tile, tangent, local_sun, land, 1.0).rgb), surface.roughness);
}
