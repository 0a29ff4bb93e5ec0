#version 450
#include "frame.glsl"
#include "air.glsl"
#include "bend.glsl"
#include "clouds.glsl"
#include "model.glsl"
#include "shadows.glsl"
#include "srgb.glsl"
#include "tone.glsl"
#include "wind.glsl"

// The light that reaches the eye from the sun, if nothing near is in its way; from the sky; and from the air.
// In the far band, the first is the finished colour.
layout(location = 0) out vec3 out_sunlit;
layout(location = 1) out vec3 out_skylit;
layout(location = 2) out vec3 out_inscatter;
layout(location = 3) out vec3 out_on_shadow_map;
// The third is a factor for the alpha.
layout(location = 4) out vec3 out_uv;

void main() {
    vec3 place = placed(position) + (CUT_OUT ? sway(position, colour.a) : vec3(0.0));
    vec3 facing = model_normal();
    gl_Position = to_clip * vec4(as_seen(place), 1.0);
    out_on_shadow_map = on_shadow_map(place, facing);
    out_uv = vec3(uv, mix(1.0, ramp(length(place) / leaves_from - 0.8, 0.4), colour.a));

    // It takes the shade of the ground under it.
    vec3 ground = CURVED ? unbent(place) : place * mat3(ground_to_world);
    Land land = land_at(ground);
    vec3 transmittance;
    haze(place, true_eye.y + ground.y * true_scale, transmittance, out_inscatter);
    vec3 seen = from_srgb(model_colour()) * 0.8 * transmittance;
    float sun = max(dot(facing, to_sun) * 0.9 + 0.1, 0.0);
    // Leaves glow when the sun is behind them.
    if (CUT_OUT) sun += colour.a * 0.28 * pow(max(dot(normalize(place), to_sun), 0.0), 4.0);
    out_sunlit = seen * sun_light * land.sun * unclouded(ground) * sun;
    out_skylit = seen * ambient_light(CUT_OUT ? 0.4 + 0.6 * facing.y : facing.y, land.hollow) * 1.3;
    if (BAND == FAR) out_sunlit = tone_mapped(out_sunlit * through_leaves(out_on_shadow_map) + out_skylit + out_inscatter);
}
