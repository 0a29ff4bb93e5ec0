#version 450
#include "frame.glsl"
#include "shade.glsl"
#include "materials.glsl"
#include "surface.glsl"
#include "tile.glsl"
#include "tone.glsl"

layout(location = 0) in vec2 atlas_uv;
layout(location = 1) in vec3 ground;
layout(location = 2) in vec3 tangent;
layout(location = 3) flat in vec2 square_and_away;
layout(location = 0) out vec4 out_texel;

void main() {
    vec4 tile = decode_tile(texture(atlas, atlas_uv));
    Shade shade = decode_shade(shade_square(ground, square_and_away.x));
    Material surface = material(ground, tile, shade, 1.0, square_and_away.y);
    out_texel = vec4(tone_mapped(lit_surface(surface, tile, tangent, shade, 1.0)), surface.roughness);
}
