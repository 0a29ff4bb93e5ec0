#version 450
#include "frame.glsl"
#include "clouds.glsl"
#include "display.glsl"
#include "envelope.glsl"
#include "picture.glsl"
#include "shadows.glsl"
#include "materials.glsl"
#include "srgb.glsl"
#include "surface.glsl"
#include "tile.glsl"

layout(location = 0) in vec4 uvs;
layout(location = 1) in vec3 ground;
// With anti-aliasing, a pixel's centre may lie outside the triangle; its centroid never does.
layout(location = 2) centroid in vec3 transmittance;
layout(location = 3) centroid in vec3 inscatter;
layout(location = 4) in vec3 tangent;
layout(location = 5) in vec3 shadow_map_place;
layout(location = 6) flat in vec4 atlas_bounds;
layout(location = 7) flat in vec3 envelope;
layout(location = 8) in vec3 local_sun;
layout(location = 0) out vec4 out_colour;

// As in src/terrain/select/lod.rs. The second is in texels.
const float PIXELS_PER_TEXEL = 2.0, FURTHEST_SPLIT = 7.0 * 128.0;

void main() {
    vec2 atlas_uv = kept_within(uvs.xy, atlas_bounds);
    // A tile turns into its next mip level before a coarser one takes its place, so that the light doesn't jump.
    float away = length(ground), split_distance = max(envelope.x, envelope.y) * min(focal_length / PIXELS_PER_TEXEL, FURTHEST_SPLIT * zoom);
    float coarseness = max(log2(away / split_distance), 0.0);
    float mip_level = floor(coarseness) + smoothstep(0.35, 1.0, fract(coarseness));
    vec2 aside = through_envelope(atlas_uv, ground, envelope.xy, envelope.z * ENVELOPE_REACH);
    atlas_uv += aside / vec2(textureSize(atlas, 0));
    vec4 texel = textureLod(atlas, atlas_uv, mip_level * (1.0 - envelope.z));
    vec4 tile = vec4(decode_normal(texel), height_at(atlas_uv));
    Land land = land_at(ground + vec3(aside * envelope.xy, 0.0).xzy);
    land.wetness = decode_wetness(texel);
    float closeness = BAND == NEAR ? clamp(2.0 - 2.0 * away / fine_end, 0.0, 1.0) : 0.0;
    sharpening = slant_bias * max(log2(abs(dot(ground, tile.xyz)) / away + 1e-3), -3.5);
    Material surface = material(ground, tile, land, closeness, away);
    if (COLOURING == PARTIAL_DRAPE) {
        vec4 over = imagery_at(uvs.zw);
        surface.albedo = mix(surface.albedo, BLANK * from_srgb(over.rgb / max(over.a, 1e-3)), over.a);
        surface.bump *= 1.0 - over.a;
        surface.roughness *= 1.0 - over.a;
    } else {
        surface.albedo *= from_srgb(picture_colour(uvs.zw));
    }

    // Between blades that stand close by, the soil is in their shade.
    if (GRASSY) surface.albedo *= 1.0 - 0.35 * surface.turf * (1.0 - smoothstep(3.0, 25.0, away * true_scale));
    float let_by = unclouded(ground) * (BAND != FAR ? unshaded(shadow_map_place) : 1.0);
    vec4 light = lit_surface(surface, tile, tangent, CURVED ? local_sun : sun_in_ground, land, let_by);
    vec3 seen = light.rgb * transmittance + inscatter;
    out_colour = vec4(to_picture(seen), sky_share(light.aaa * transmittance, seen));
    // A little of what is under the water stays, or sky would show along the shore.
    if (REFLECTED && ground.y - from_cells[3].y - mirror_level < -0.002 * away) discard;
}
