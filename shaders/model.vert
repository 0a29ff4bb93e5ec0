#version 450
#include "frame.glsl"
#include "air.glsl"
#include "model.glsl"
#include "shade.glsl"
#include "srgb.glsl"

// The light that reaches the eye from the sun, if nothing near is in its way, and from all else.
layout(location = 0) out vec3 out_sunlit;
layout(location = 1) out vec3 out_rest;
layout(location = 2) out vec3 out_on_shadow_map;

void main() {
    vec3 place = model_position();
    vec3 facing = model_normal();
    gl_Position = to_clip * vec4(place, 1.0);
    out_on_shadow_map = on_shadow_map(place, facing);

    // It takes the shade of the ground under it.
    vec3 ground = place * mat3(ground_to_world);
    Shade shade = shade_at(ground, length(ground), true);
    vec3 kept, added;
    haze(place, life_eye.y + ground.y * life_scale, kept, added);
    vec3 seen = from_srgb(model_colour()) * 0.8 * kept;
    out_sunlit = seen * sun_light * shade.sun * max(dot(facing, to_sun) * 0.9 + 0.1, 0.0);
    out_rest = seen * ambient_light(facing.y, shade.hollow) * 1.2 + added;
}
