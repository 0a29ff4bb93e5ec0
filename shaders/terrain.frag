#version 450
#include "frame.glsl"
#include "clouds.glsl"
#include "display.glsl"
#include "picture.glsl"
#include "shade.glsl"
#include "materials.glsl"
#include "srgb.glsl"
#include "surface.glsl"
#include "tile.glsl"

layout(location = 0) in vec4 uvs;
layout(location = 1) in vec3 ground;
// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 2) centroid in vec3 kept;
layout(location = 3) centroid in vec3 added;
layout(location = 4) in vec3 tangent;
layout(location = 5) in vec3 shadow_map_place;
layout(location = 6) flat in vec4 atlas_bounds;
layout(location = 0) out vec4 out_colour;

void main() {
    // Biased, because at a slant the usual mip level suits one direction and blurs the other.
    vec4 tile = decode_tile(texture(atlas, kept_within(uvs.xy, atlas_bounds), -1.0));
    float away = length(ground);
    Shade shade = shade_at(ground, away);
    float closeness = BAND == NEAR ? clamp(2.0 - 2.0 * away / fine_end, 0.0, 1.0) : 0.0;
    sharpening = slant_bias * max(log2(abs(dot(ground, tile.xyz)) / away + 1e-3), -3.5);
    Material surface = material(ground, tile, shade, closeness, away);
    surface.albedo *= from_srgb(picture_colour(uvs.zw));

    float let_by = unclouded(ground) * (BAND == NEAR ? unshaded(shadow_map_place) : 1.0);
    out_colour = vec4(to_picture(lit_surface(surface, tile, tangent, shade, let_by) * kept + added), 1.0);
    // A little of what is under the water stays, or sky would show along the shore.
    if (REFLECTED && over_water(mat3(ground_to_world) * ground) < -0.002 * away) discard;
}
