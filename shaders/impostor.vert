#version 450
#include "frame.glsl"
#include "air.glsl"
#include "bend.glsl"
#include "clouds.glsl"
#include "impostor.glsl"
#include "shadows.glsl"
#include "plant.glsl"
#include "wind.glsl"

layout(location = 0) out Surroundings out_around;
layout(location = 5) out vec3 out_point;
layout(location = 6) flat out vec4 out_card;
layout(location = 7) flat out vec4 out_tint;
layout(location = 8) flat out vec4 out_rotation;
// Where it is on the shadow map, and how far a unit of its picture's depth moves that.
layout(location = 9) out vec3 out_on_shadow_map;
layout(location = 10) flat out vec3 out_depth_step;

void main() {
    vec3 middle = vec3(0.0, IMPOSTOR_MIDDLE, 0.0), back;
    out_point = card_point(REFLECTED ? -placed(middle) * vec3(1.0, 0.0, 1.0) : -placed(middle), out_card, back);
    vec3 point = out_point + middle, place = placed(point) + sway(point, 0.0);
    // It is drawn as near as the crown's front, or a slope would cut through it.
    vec3 seen = as_seen(place);
    gl_Position = to_clip * vec4(seen * (1.0 - min(0.6 * out_card.w * half_size.x / length(seen), 0.5)), 1.0);
    out_around = surroundings(place, mix(point.y, 0.8, back.y));
    out_tint = tint;
    out_rotation = rotation;
    out_on_shadow_map = on_shadow_map(place, vec3(0.0));
    out_depth_step = mat3(to_light) * (placed(back) - centre);
}
