#version 450
#include "frame.glsl"
#include "air.glsl"
#include "chunk.glsl"
#include "baked.glsl"
#include "shadows.glsl"
#include "tone.glsl"

layout(binding = 0) uniform sampler2D baked_atlas;

layout(location = 0) out vec2 out_baked_uv;
// Haze, as a factor and a sum for colours that are tone-mapped already.
layout(location = 1) out vec3 out_transmittance;
layout(location = 2) out vec3 out_inscatter;
// The rock texture's coordinates, then the grass's.
layout(location = 3) out vec4 out_detail_uvs;
// What a bump's lean along the tangent and the bitangent does to the light, and how much detail shows.
layout(location = 4) out vec3 out_detail;
layout(location = 5) out vec3 out_on_shadow_map;
// The share of the light that is left in a shadow.
layout(location = 6) out vec3 out_in_shadow;
layout(location = 7) out vec2 out_picture_uv;
layout(location = 8) flat out vec4 out_baked_bounds;

void main() {
    vec3 point = chunk_point(), ground = ground_of(point), place = chunk_place(point);
    gl_Position = clip_of(point, place);
    out_baked_bounds = (slot.xyxy + vec4(0.5, 0.5, slot.zz - 0.5)) / vec2(textureSize(baked_atlas, 0)).xyxy;
    out_baked_uv = mix(out_baked_bounds.xy, out_baked_bounds.zw, position.xz / chunk_extent());
    out_picture_uv = COLOURING == DRAPE ? ground.xz : uv + corner.zw;

    vec3 transmittance, inscatter;
    haze(place, true_eye.y + ground.y * true_scale, transmittance, inscatter);
    // The straight line that is right for a dark colour and a bright one is near enough for the rest.
    const vec3 DARK = vec3(0.025), BRIGHT = vec3(0.4);
    vec3 hazy_dark = tone_mapped(DARK * transmittance + inscatter);
    out_transmittance = (tone_mapped(BRIGHT * transmittance + inscatter) - hazy_dark) / (tone_mapped(BRIGHT) - tone_mapped(DARK));
    out_inscatter = hazy_dark - out_transmittance * tone_mapped(DARK);
    if (CHUNK_COLOURS) out_transmittance *= sqrt(chunk_tint());
    if (BAND == FAR) return;

    float away = length(ground);
    Land land = decode_land(clipmap_square(ground, slot.w));
    vec3 ambient = ambient_light(normal.y, land.hollow);
    vec3 light = ambient + sun_light * land.sun * max(dot(normal, sun_in_ground), 0.0);
    vec2 toward_sun = vec2(dot(tangent, sun_in_ground), dot(cross(tangent, normal), sun_in_ground));
    out_detail = vec3(toward_sun * min(sun_light.g * land.sun / light.g, 2.0) * 0.65, 2.0 - 2.0 * away / fine_end);
    vec3 near = fine_place(ground);
    // Rock is laid on at a slant that few faces lie along, so that it doesn't stretch on a cliff.
    out_detail_uvs = vec4(vec2(near.x + 0.625 * near.z, 0.75 * near.z - near.y) / 48.0, near.xz / 6.0);
    out_on_shadow_map = on_shadow_map(place, vec3(0.0));
    out_in_shadow = pow(ambient / light, vec3(0.65));
}
